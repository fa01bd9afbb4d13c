"""`synestimate log-linear`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from synestimate.checks.log_linear.options import EstimateOptions, estimate_options
from synestimate.cli.flags import Flags, Json, Progress
from synestimate.cli.inputs import Input
from synestimate.cli.outputs import PLOT, TABLE, save_plot


def log_linear(
    request: Input,
    options: Annotated[EstimateOptions, Flags(EstimateOptions)],
    model: Annotated[
        list[str] | None,
        Option(
            help='Such as "[12,13,4]", "A*B + A*C", M0, Mt, pairs or saturated. Repeat it to '
            "choose among several; by default, among all."
        ),
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Write the table of models to this CSV or Parquet."),
        TABLE,
    ] = None,
    residuals: Annotated[
        Path | None, Option(help="Write each pattern's residual to this CSV or Parquet."), TABLE
    ] = None,
    plot: Annotated[
        Path | None, Option(help="Draw the residuals to this PNG, SVG or PDF."), PLOT
    ] = None,
    progress: Progress = True,
    as_json: Json = False,
) -> None:
    """Estimate a capture table's total by log-linear models, as Rcapture and SparseMSE do.

    FILE may be a fit saved by `fit --save`.
    """
    from synestimate.checks.log_linear.fitting import capture_table, fit_log_linear
    from synestimate.classical.log_linear.notation import as_whole
    from synestimate.terminology.export import write_table

    settings = estimate_options(options | {"progress": progress})
    models = [as_whole(each) for each in model] if model else None
    fit = fit_log_linear(capture_table(request.read_or_load(), {}), models, settings)
    if output:
        write_table(fit.models.reset_index(), output)
    if residuals:
        write_table(fit.residuals().reset_index(), residuals)
    if plot:
        from synestimate.report.capture_plots import plot_residuals

        save_plot(plot_residuals(fit), plot)
    print(json.dumps(fit.to_dict()) if as_json else fit)
