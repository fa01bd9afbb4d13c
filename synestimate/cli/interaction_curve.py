"""`synestimate interaction-curve`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from synestimate._base.notices import for_json, lines_of, some
from synestimate.cli import comparing
from synestimate.cli.flags import Json, names_in
from synestimate.cli.inputs import Input
from synestimate.cli.outputs import PLOT, TABLE, save_plot


def interaction_curve(
    request: Input,
    lists: Annotated[
        list[str] | None,
        Option(help="The lists that the assumption is about; by default all.", metavar="NAME,..."),
    ] = None,
    xi: Annotated[
        list[float] | None, Option(help="A value of ξ, may be repeated; 0.25 to 4.", metavar="X")
    ] = None,
    level: Annotated[float, Option(help="The intervals' level of confidence.")] = 0.95,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the curve to this CSV or Parquet."), TABLE
    ] = None,
    plot: Annotated[
        Path | None, Option(help="Draw the curve to this PNG, SVG or PDF."), PLOT
    ] = None,
    as_json: Json = False,
) -> None:
    """Show a capture table's total against the interaction of all its lists, which it cannot test.

    FILE may be a fit saved by `fit --save`, which is then placed on the curve.
    """
    from synestimate.checks.log_linear import curve
    from synestimate.terminology.export import write_table

    data = request.read_or_load()
    table = curve.interaction_curve(data, names_in(lists) or None, xi=xi or None, level=level)
    about = table.attrs
    if output:
        write_table(table.reset_index(), output)
    if plot:
        from synestimate.report.capture_plots import plot_interaction_curve

        save_plot(plot_interaction_curve(table), plot)
    if as_json:
        rows = json.loads(table.reset_index().to_json(orient="records"))
        print(json.dumps({"curve": rows} | about | for_json(about["warnings"])))
        return
    said = f"The total at each ξ, the interaction of {some(about['lists'], 12)}, with "
    said += f"{100 * level:g}% intervals. At 1 there is none."
    if implied := about.get("implied"):
        said += f" The fit's {implied['estimate']:,.0f} lies at {implied['xi']:.3g}."
    if len(possible := table.dropna()) < len(table):
        said += f" From {table.index[len(possible)]:.3g} on, it would be below the number seen."
    comparing.show(said, possible.rename("{:.3g}".format), *lines_of(warnings=about["warnings"]))
