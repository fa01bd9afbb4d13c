"""`synestimate report`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from synestimate.cli.answering import AuditSheet, CalibrationFile, read_calibration
from synestimate.cli.flags import TermsKept
from synestimate.cli.inputs import COMPARING, Input
from synestimate.cli.outputs import PAGE, TABLE
from synestimate.fitting.options import SharedOptions


def report(
    request: Input,
    options: Annotated[
        SharedOptions, COMPARING._replace(only=["level", "seed", "effort", "workers"])
    ],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="The HTML file; report.html, if that is free."),
        PAGE,
    ] = None,
    title: Annotated[str | None, Option(help="By default, the files' names.")] = None,
    about: Annotated[
        str | None, Option(help="A sentence on what the data are.", metavar="TEXT")
    ] = None,
    unit: Annotated[
        str | None, Option(help="What a capture table counts, such as deaths.", metavar="PLURAL")
    ] = None,
    terms: TermsKept = "open",
    csv: Annotated[
        Path | None, Option(help="Also write the concepts and their missing synonyms here."), TABLE
    ] = None,
    audit: AuditSheet = None,
    calibration: CalibrationFile = "default",
    assess: Annotated[bool, Option(help="Also fit the other models, to compare them.")] = False,
    backtest: Annotated[bool, Option(help="Also test them all on each source; slow.")] = False,
) -> None:
    """Write one HTML page for a curator, from tables or a file from `fit` or `strata --save`."""
    from synestimate.report.writing import write_report

    written = write_report(
        request.data,
        output,
        audit=audit,
        calibration=read_calibration(calibration),
        assessment=assess,
        backtest=backtest,
        title=title or ", ".join(path.name for path in request.files),
        about=about,
        unit=unit,
        terms=terms,
        csv=csv,
        **options,
        **request.keywords,
    )
    print(f"Wrote {written}", file=sys.stderr)
