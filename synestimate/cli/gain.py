"""`synestimate gain`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from synestimate._base.notices import tell
from synestimate.cli import linking_options as linking
from synestimate.cli.flags import Json
from synestimate.cli.link import Parser as Parser
from synestimate.cli.studies import Cluster, Workers


def gain(
    request: linking.Terminology,
    suggestions: Annotated[
        list[Path],
        Option(help="A table from `gaps` or `harvest`, reviewed or not.", metavar="FILE"),
    ],
    text: linking.Texts,
    branch: linking.Branch = None,
    output: linking.Table = None,
    as_json: Json = False,
    min_score: Annotated[float, Option(help="The least probability of a mention.")] = 0.4,
    lines: linking.Lines = False,
    text_format: linking.TextFormat = None,
    text_encoding: linking.TextEncoding = "utf-8",
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Count the further mentions that suggested terms let `link` find with the terminology FILE."""
    from synestimate.curation import gains
    from synestimate.terminology.export import write_table

    passages = linking.open_texts(text, text_format, text_encoding, lines)
    found = gains.gain(
        linking.terminology_of(request),
        suggestions,
        passages,
        branch=branch or (),
        min_score=min_score,
        workers=workers,
        cluster=cluster,
    )
    tell(found.notes, found.warnings)
    print(json.dumps(found.to_dict(), indent=2) if as_json else found)
    if output:
        write_table(found.suggestions.round(4), output)
