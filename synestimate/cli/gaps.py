"""`synestimate gaps`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, counted, tell
from synestimate._base.outputs import guarded, postponing_failure
from synestimate._base.writing import write_bytes
from synestimate.cli.config import Config
from synestimate.cli.flags import Flags, Json, names_in
from synestimate.cli.inputs import Input
from synestimate.cli.outputs import PAGE, TABLE, Writes
from synestimate.curation.gates import Gates
from synestimate.curation.options import KGCL_ENDINGS, ROBOT_ENDINGS, SSSOM_ENDINGS, OwnOptions


def _file(purpose: str, *flags: str) -> Any:
    return Option(*flags, help=f"Write {purpose}.", metavar="FILE")


def gaps(
    request: Input,
    options: Annotated[OwnOptions, Flags(OwnOptions)],
    mine: Annotated[
        str | None, Option(help="My source.  [default: the first file]", metavar="NAME")
    ] = None,
    output: Annotated[Path | None, _file("the sheet to review", "--output", "-o"), TABLE] = None,
    page: Annotated[Path | None, _file("a page to review in a browser"), PAGE] = None,
    robot: Annotated[
        Path | None, _file("the terms to add as a ROBOT template"), Writes(ROBOT_ENDINGS)
    ] = None,
    kgcl: Annotated[Path | None, _file("them as KGCL"), Writes(KGCL_ENDINGS)] = None,
    sssom: Annotated[
        Path | None, _file("the mappings that labels propose"), Writes(SSSOM_ENDINGS)
    ] = None,
    suspects: Annotated[Path | None, _file("the suspect mappings"), TABLE] = None,
    scorecard: Annotated[Path | None, _file("the scorecard of every branch"), TABLE] = None,
    changes: Annotated[Path | None, _file("the terms gained and lost"), TABLE] = None,
    audit_sheet: Annotated[Path | None, _file("a sample of my classes to audit"), TABLE] = None,
    audit_size: Annotated[int, Option(help="The classes in that sample.", metavar="N")] = 50,
    markdown: Annotated[Path | None, _file("a summary in Markdown"), Writes((".md",))] = None,
    fail_under: Annotated[
        str | None,
        Option(help="Exit with 3 if I have less of the siblings' terms.", metavar="SHARE"),
    ] = None,
    fail_on: Annotated[
        list[str] | None,
        Option(help="Exit with 4 at a notice with such a code, or any `warning`.", metavar="CODE"),
    ] = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Say what my ontology lacks, and rank the terms to add.

    Give my file first, and then its siblings. Or give a table of several sources, and --mine.
    """
    gates = Gates.of(fail_under, names_in(fail_on))
    if changes and not options.get("against"):
        raise InputError("--changes needs --against.")
    from synestimate.answer.sheet import check_not_filled
    from synestimate.curation import analysis, exports
    from synestimate.curation.review import check_not_reviewed
    from synestimate.terminology.export import write_table

    for path in filter(None, (output, robot, sssom, suspects, scorecard, changes, audit_sheet)):
        check_not_reviewed(path)
        check_not_filled(path)
    found = analysis.gaps(request.data, mine, **request.keywords, **options)
    # What may be refused is made before anything is written.
    tables = {
        output: found.sheet,
        robot: found.robot_template,
        suspects: lambda: found.suspect_mappings,
        scorecard: found.scorecard.reset_index,
        changes: lambda: found.release and found.release.changes,
        audit_sheet: lambda: found.audit_sheet(audit_size, extend=options.get("audit")),
    }
    made = {path: table() for path, table in tables.items() if path}
    texts = {}
    if kgcl:
        texts[kgcl], doubts = exports.kgcl(found.to_add, found.holdings)
        found.warnings.extend(doubts)
    if markdown:
        texts[markdown] = found.to_markdown()
    if page:
        from synestimate.report.gaps_page import render

        texts[page] = render(found)
    if (robot or kgcl) and found.accepted is None:
        amount = counted(len(found.to_add), "suggestion")
        said = f"Exported {amount} with no clash or doubt. With --reviewed, only accepted ones are."
        found.notes.append(Notice("unreviewed_export", said))
    tell(found.notes)
    print(json.dumps(found.to_dict(), indent=2) if as_json else found)
    # A failed write is reported at this block's end, so a failed gate cannot hide it.
    with guarded([], prints_json=as_json):
        for path, table in made.items():
            write_table(table, path)
        for path, text in texts.items():
            with postponing_failure():
                write_bytes(path, text.encode("utf-8", "replace"))
        if sssom:
            metadata, table = exports.sssom(found.proposed_mappings, found.holdings)
            write_table(table, sssom, metadata)
    share = found.scorecard["sibling_share"].iloc[0]
    if failures := gates.failures(share, found.notes, found.warnings):
        print(*(f"Failed: {said}" for _, said in failures), sep="\n", file=sys.stderr)
        raise Exit(failures[0][0])
