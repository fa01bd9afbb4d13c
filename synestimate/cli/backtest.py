"""`synestimate backtest`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from synestimate._base.notices import for_json
from synestimate.cli import comparing
from synestimate.cli.answering import CalibrationFile, read_calibration
from synestimate.cli.flags import Json
from synestimate.cli.inputs import COMPARING, Input
from synestimate.cli.outputs import TABLE
from synestimate.cli.studies import Cluster
from synestimate.fitting.options import SharedOptions


def backtest(
    request: Input,
    options: Annotated[SharedOptions, COMPARING],
    hold_out: Annotated[
        list[str] | None, Option(help="Test only this source; may be repeated.", metavar="NAME")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Write every estimate to this CSV or Parquet."),
        TABLE,
    ] = None,
    calibration: CalibrationFile = "default",
    cluster: Cluster = None,
    as_json: Json = False,
) -> None:
    """Estimate each source's known size from the others, to see how far to trust each method.

    FILE may be a fit saved by `fit --save`.
    """
    from synestimate.checks import backtesting
    from synestimate.terminology.export import write_table

    data, cases = request.read_or_load(), read_calibration(calibration)
    table = backtesting.backtest(
        data, hold_out=hold_out, calibration=cases, cluster=cluster, **options
    )
    if output:
        write_table(table.reset_index(), output)
    totals = {"pairs": "", "concepts": "concepts_"} if "concepts_truth" in table else {"items": ""}
    summaries = {total: backtesting.summarise_backtest(table, total) for total in totals}
    if as_json:
        summary = {total: comparing.as_rows(rows) for total, rows in summaries.items()}
        about = table.attrs | for_json(table.attrs["warnings"])
        print(json.dumps({"sources": comparing.as_rows(table), "summary": summary} | about))
        return
    tested, columns, blocks = backtesting.tested_sources(table), backtesting.MAIN_COLUMNS, []
    for total, prefix in totals.items() if len(tested) else ():
        shown = tested[[prefix + name for name in columns]].set_axis(columns, axis=1)
        blocks += [
            f"Each source's {total}, estimated from the others; consensus is the answer:",
            shown,
            summaries[total],
        ]
    blocks += [f"{name} was not tested: {why}." for name, why in table.skipped.items() if why]
    comparing.show(*blocks, *(f"Warning: {warning}" for warning in table.attrs["warnings"]))
