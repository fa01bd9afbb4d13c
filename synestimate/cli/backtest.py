"""`synestimate backtest`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from synestimate.cli import comparing
from synestimate.cli.fit import PriorSettings
from synestimate.cli.inputs import with_input

if TYPE_CHECKING:
    from synestimate.annotations import Annotations

_SHOWN = ["truth", "observed", "at_least", "consensus", "lower", "upper"]


@with_input
def backtest(
    data: "Annotations",
    hold_out: Annotated[
        list[str] | None, Option(help="Test only this source; may be repeated.", metavar="NAME")
    ] = None,
    concept_classes: comparing.ConceptClasses = "auto",
    term_classes: comparing.TermClasses = "auto",
    prior: PriorSettings = None,
    level: comparing.Level = 0.95,
    seed: int = 0,
    effort: comparing.Effort = 1.0,
    workers: comparing.Workers = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write every estimate to this CSV or Parquet.")
    ] = None,
    as_json: comparing.Json = False,
    progress: comparing.Progress = True,
) -> None:
    """Estimate each source's known size from the others, to see how far to trust each method."""
    from synestimate.checks import backtesting
    from synestimate.terminology.export import check_output, write_table

    check_output(output)
    table = backtesting.backtest(
        data,
        hold_out=hold_out,
        level=level,
        seed=seed,
        effort=effort,
        workers=workers,
        progress=progress,
        **comparing.model_keywords(concept_classes, term_classes, prior),
    )
    if output:
        write_table(table.reset_index(), output)
    totals = {"items": ""} if data.concepts is None else {"pairs": "", "concepts": "concepts_"}
    summaries = {total: backtesting.summarise_backtest(table, total) for total in totals}
    if as_json:
        summary = {total: comparing.as_rows(rows) for total, rows in summaries.items()}
        print(json.dumps({"sources": comparing.as_rows(table), "summary": summary}))
        return
    tested, blocks = table[table.skipped == ""], []
    for total, prefix in totals.items() if len(tested) else ():
        shown = tested[[prefix + name for name in _SHOWN]].set_axis(_SHOWN, axis=1)
        blocks += [f"Each source's {total}, estimated from the others:", shown, summaries[total]]
    blocks += [f"{name} was not tested: {why}." for name, why in table.skipped.items() if why]
    comparing.show(*blocks)
