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
    by_pattern: Annotated[
        bool, Option("--by-pattern", help="For a capture table: each pattern's residual instead.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the table as JSON.")] = False,
) -> None:
    """Compare the table with what the fitted model predicts."""
    from synestimate.api import one_fit
    from synestimate.checks.predictive import check_fit
    from synestimate.checks.residuals import residuals

    table = residuals(saved).reset_index() if by_pattern else check_fit(one_fit(saved))
    if plot:
        from synestimate.report.capture_plots import plot_residuals
        from synestimate.report.plots import plot_checks

        save_plot((plot_residuals if by_pattern else plot_checks)(table), plot)
    if as_json:
        print(table.to_json(orient="records"))
    else:
        print(table.to_string(index=False, float_format="{:.1f}".format))
