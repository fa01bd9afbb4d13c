"""What `simulate` and `calibrate` share: their options for running, and their output."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from synestimate.outputs import save_plot

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Replicates = Annotated[int, Option(help="Tables to simulate, for each scenario.")]
Nuts = Annotated[bool, Option("--nuts", help="Run NUTS on each table as well.")]
Workers = Annotated[int | None, Option(help="Local processes; by default one a core.")]
Cluster = Annotated[str | None, Option(help="A Dask scheduler to run on.", metavar="ADDRESS")]
Folder = Annotated[Path, Option(help="Where results go. Run again with it to resume.")]
Json = Annotated[bool, Option("--json", help="Print the summary as JSON.")]
Progress = Annotated[bool, Option(help="Show progress on standard error.")]


def publish(
    folder: Path, results: "pd.DataFrame", summary: "pd.DataFrame", plot: "Figure", as_json: bool
) -> None:
    from synestimate.terminology.export import write_table

    write_table(results, folder / "results.csv")
    write_table(summary, folder / "summary.csv")
    save_plot(plot, folder / "plot.png")
    print(f"Wrote results.csv, summary.csv and plot.png to {folder}", file=sys.stderr)
    if as_json:
        print(summary.to_json(orient="records"))
    else:
        print(summary.to_string(index=False, float_format="{:.3f}".format))
