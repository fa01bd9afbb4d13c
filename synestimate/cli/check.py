"""`synestimate check`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from synestimate.errors import InputError
from synestimate.files import check_writable, replacing

_PICTURES = (".png", ".svg", ".pdf")


def check(
    saved: Annotated[Path, Argument(metavar="FIT", help="A file from `synestimate fit --save`.")],
    plot: Annotated[Path | None, Option(help="Draw the checks to this PNG, SVG or PDF.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the table as JSON.")] = False,
) -> None:
    """Compare the table with what the fitted model predicts."""
    from synestimate.checks.predictive import check_fit
    from synestimate.inference.storage import load

    if plot:
        check_writable(plot)
        if plot.suffix.lower() not in _PICTURES:
            raise InputError(f"The plot's name must end in one of {', '.join(_PICTURES)}.")
    table = check_fit(load(saved))
    if plot:
        from synestimate.report.plots import plot_checks

        with replacing(plot) as temporary:
            plot_checks(table).savefig(temporary, dpi=130)
    if as_json:
        print(table.to_json(orient="records"))
    else:
        print(table.to_string(index=False, float_format="{:.1f}".format))
