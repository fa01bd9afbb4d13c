"""`synestimate check`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from synestimate.cli.outputs import PLOT, save_plot


def check(
    saved: Annotated[Path, Argument(metavar="FIT", help="A file from `synestimate fit --save`.")],
    plot: Annotated[
        Path | None, Option(help="Draw the checks to this PNG, SVG or PDF."), PLOT
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the table as JSON.")] = False,
) -> None:
    """Compare the table with what the fitted model predicts."""
    from synestimate.api import one_fit
    from synestimate.checks.predictive import check_fit

    table = check_fit(one_fit(saved))
    if plot:
        from synestimate.report.plots import plot_checks

        save_plot(plot_checks(table), plot)
    if as_json:
        print(table.to_json(orient="records"))
    else:
        print(table.to_string(index=False, float_format="{:.1f}".format))
