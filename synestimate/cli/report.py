"""`synestimate report`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from synestimate.cli.comparing import Effort, Progress, Workers
from synestimate.cli.inputs import Request, with_request

_NETCDF_START = b"\x89HDF\r\n\x1a\n"


@with_request
def report(
    request: Request,
    output: Annotated[Path, Option("--output", "-o", help="The HTML file to write.")] = Path(
        "report.html"
    ),
    title: Annotated[str | None, Option(help="By default, the files' names.")] = None,
    csv: Annotated[
        Path | None, Option(help="Also write the concepts and their missing synonyms here.")
    ] = None,
    assess: Annotated[bool, Option(help="Compare other assumptions.")] = True,
    backtest: Annotated[bool, Option(help="Test on each source; the slowest part.")] = True,
    level: Annotated[
        float | None, Option(help="The probability that an interval holds; 0.95.")
    ] = None,
    seed: int | None = None,
    effort: Effort = 1.0,
    workers: Workers = None,
    progress: Progress = True,
) -> None:
    """Write one HTML page for a curator, from tables or from a fit saved by `fit --save`."""
    from synestimate.report.page import write_report
    from synestimate.saved import load

    data = request.data
    paths = data if isinstance(data, list) else []
    if len(paths) == 1 and _is_saved_fit(paths[0]):
        data = load(paths[0])
    given = {"level": level, "seed": seed, "effort": effort, "workers": workers}
    keywords: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    write_report(
        data,
        output,
        assessment=assess,
        backtest=backtest,
        title=title or ", ".join(path.name for path in paths),
        csv=csv,
        progress=progress,
        **keywords,
        **request.keywords,
    )
    print(f"Wrote {output}", file=sys.stderr)


def _is_saved_fit(path: Path) -> bool:
    from synestimate.terminology.files import File

    with File(path).binary() as stream:
        return stream.read(len(_NETCDF_START)) == _NETCDF_START
