"""`synestimate report`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from synestimate.cli import model_options as shared
from synestimate.cli.inputs import Request, with_request
from synestimate.cli.outputs import PAGE, TABLE


@with_request
def report(
    request: Request,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="The HTML file; report.html, if that is free."),
        PAGE,
    ] = None,
    title: Annotated[str | None, Option(help="By default, the files' names.")] = None,
    csv: Annotated[
        Path | None, Option(help="Also write the concepts and their missing synonyms here."), TABLE
    ] = None,
    assess: Annotated[bool, Option(help="Compare other assumptions.")] = True,
    backtest: Annotated[bool, Option(help="Test on each source; the slowest part.")] = True,
    level: shared.Level = None,
    seed: shared.Seed = None,
    effort: shared.Effort = 1.0,
    workers: shared.Workers = None,
    progress: shared.Progress = True,
) -> None:
    """Write one HTML page for a curator, from tables or from a fit saved by `fit --save`."""
    from synestimate.report.page import write_report

    written = write_report(
        request.data,
        output,
        assessment=assess,
        backtest=backtest,
        title=title or ", ".join(path.name for path in request.files),
        csv=csv,
        progress=progress,
        **shared.fit_keywords(level=level, seed=seed, effort=effort, workers=workers),
        **request.keywords,
    )
    print(f"Wrote {written}", file=sys.stderr)
