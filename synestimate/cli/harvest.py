"""`synestimate harvest`."""

import re
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from synestimate import text as text_tools
from synestimate._base.notices import Notice, tell
from synestimate.cli import linking_options as linking
from synestimate.cli import text_options as shared
from synestimate.cli.flags import names_in
from synestimate.cli.link import Parser as Parser
from synestimate.cli.outputs import TABLE, Writes
from synestimate.cli.studies import Cluster, Workers


def harvest(
    request: linking.Terminology,
    text: linking.Texts,
    branch: linking.Branch = None,
    train: linking.Train = None,
    tagger: linking.Tagger = None,
    normaliser: linking.Normaliser = None,
    fit: Annotated[Path | None, Option(help="Rank with this file from `fit --save`.")] = None,
    types: shared.Types = None,
    min_score: Annotated[float, Option(help="The least probability of a mention.")] = 0.28,
    lines: linking.Lines = False,
    text_format: linking.TextFormat = None,
    text_encoding: linking.TextEncoding = "utf-8",
    output: linking.Table = None,
    robot: Annotated[
        Path | None, Option(help="Write a ROBOT template, .tsv or .csv."), Writes((".tsv", ".csv"))
    ] = None,
    as_source: Annotated[
        Path | None,
        Option(help="Write all found pairs as a source for `fit`, named as the file."),
        TABLE,
    ] = None,
    workers: Workers = None,
    cluster: Cluster = None,
    seed: int = 0,
) -> None:
    """Propose the terms in a text that the terminology FILE lacks."""
    from synestimate.terminology.export import write_table
    from synestimate.terminology.identifiers import prefix_of
    from synestimate.text import harvest as harvesting
    from synestimate.text import ner
    from synestimate.text.harvest.needs import expected_missing
    from synestimate.text.linking.running import check_run

    # Training takes minutes, so what can fail is tried before it.
    check_run(min_score, workers)
    passages = linking.open_texts(text, text_format, text_encoding, lines)
    with shared.encoding_option("--text-encoding", "--text-format"):
        corpus = ner.read_annotated(train, encoding=text_encoding) if train else None
    loaded, fitted = ner.load_tagger(tagger) if tagger else None, None
    if fit:
        from synestimate.api import one_fit

        fitted = one_fit(fit)
    chosen = linking.normaliser_of(normaliser)
    linker = text_tools.build_linker(linking.terminology_of(request), branch=branch or ())
    tell(linker.notes, linker.warnings)
    if fitted:
        expected_missing(fitted, linker.lexicon)
    told = {*linker.notes, *linker.warnings}
    linker = text_tools.build_linker(
        linker, training=corpus, tagger=loaded, normaliser=chosen, types=names_in(types), seed=seed
    )
    tell(*([each for each in own if each not in told] for own in (linker.notes, linker.warnings)))
    if not (linker.models and linker.models.tagger):
        note = "Without --train or --tagger, only terms that are near listed ones are found."
        tell([Notice("untrained_harvest", note)])

    found = harvesting.harvest(
        passages, linker, fit=fitted, min_score=min_score, workers=workers, cluster=cluster
    )
    tell(found.notes)
    print(f"{found}.", file=sys.stderr)
    write_table(found.proposals.round(4).reset_index(), output)
    if robot:
        write_table(template := found.robot_template(), robot)
        if bare := [each for each in template["concept"][1:] if not prefix_of(each)]:
            said = f"ROBOT needs identifiers with a prefix, and {bare[0]} has none."
            tell(warnings=[Notice("identifiers_without_prefix", said)])
    if as_source:
        stem = Path(re.sub(r"(?i)\.gz$", "", as_source.name)).stem
        write_table(found.as_source(stem), as_source)
