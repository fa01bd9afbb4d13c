"""What `simulate` and `calibrate` share: their options for running, and their output."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from synestimate._base.outputs import postponing_failure
from synestimate._base.writing import free_names, write_bytes
from synestimate.cli.outputs import (
    Writes,
    plot_bytes,
)

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Replicates = Annotated[int, Option(help="Tables to simulate, for each scenario.")]
Nuts = Annotated[bool, Option("--nuts", help="Run NUTS on each table as well.")]
Workers = Annotated[int | None, Option(help="Local processes; by default one a core.")]
Cluster = Annotated[str | None, Option(help="A Dask scheduler to run on.", metavar="ADDRESS")]
Folder = Annotated[
    Path, Option(help="Where results go. Run again with it to resume."), Writes(may_be_folder=True)
]
Json = Annotated[bool, Option("--json", help="Print the summary as JSON.")]


def publish(
    folder: Path, results: "pd.DataFrame", summary: "pd.DataFrame", plot: "Figure", as_json: bool
) -> None:
    from synestimate.checks.study_folder import FORMAT_VERSION
    from synestimate.terminology.export import csv_bytes

    settings = {"format": FORMAT_VERSION, **results.attrs["settings"]}
    contents = {
        "results.csv": csv_bytes(_with_settings(results, settings)),
        "summary.csv": csv_bytes(_with_settings(summary, settings)),
        "plot.png": plot_bytes(plot, ".png", json.dumps(settings)),
        "settings.json": json.dumps(settings, indent=1).encode(),
    }
    files = free_names(folder, contents)
    with postponing_failure():
        for path, content in files.items():
            write_bytes(path, content)
        print(f"Wrote {', '.join(path.name for path in files)} to {folder}", file=sys.stderr)
    if as_json:
        print(summary.to_json(orient="records"))
    else:
        print(summary.to_string(index=False, float_format="{:.3f}".format))


def _with_settings(table: "pd.DataFrame", settings: dict[str, Any]) -> "pd.DataFrame":
    """Each row with the seed and its design. Parameters are too long, and are in settings.json."""
    designs = {
        design.get("name"): json.dumps(
            design | {"parameters": "given"} if design.get("parameters") else design
        )
        for design in settings["designs"]
    }
    own = table["scenario"].map(designs) if "scenario" in table else designs[None]
    return table.assign(seed=settings["seed"], settings=own)
