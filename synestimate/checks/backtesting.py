"""`backtest`: each source in turn is the whole population, whose size the others must estimate."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pandas as pd
from joblib import cpu_count

from synestimate._base import arguments
from synestimate._base.arguments import as_names
from synestimate._base.cluster import run_in_order
from synestimate._base.errors import InputError
from synestimate._base.notices import some
from synestimate._base.options import spelt_out
from synestimate._base.progress import reporter
from synestimate.annotations.reshape import without_source
from synestimate.answer.calibration import Calibration, Cases
from synestimate.answer.ranges import LIMITS
from synestimate.checks.assessment import assessment
from synestimate.checks.estimators import CLASSICAL, Task
from synestimate.fitting.options import (
    ComparisonOptions,
)
from synestimate.results.answers import Answer, checked

FEWEST_OVERLAPS = 20
MAIN_COLUMNS = ["truth", "observed", "at_least", "consensus", "lower", "upper"]
_PREFIXES = {"pairs": "", "items": "", "concepts": "concepts_"}


@spelt_out
def backtest(
    data: Any,
    *,
    hold_out: str | Sequence[str] | None = None,
    calibration: Cases | None = "default",
    cluster: str | None = None,
    **options: Unpack[ComparisonOptions],
) -> pd.DataFrame:
    """A row for each source: its true size, and the estimates from the others' listings of it.

    For pairs, or items, the columns are `truth`, `observed`, the answer's `at_least`, the answer as
    `consensus` with `lower` and `upper`, and each estimator of `assess` with its own `_lower` and
    `_upper`. The same names after `concepts_` are for concepts. A source that cannot be tested has
    the reason under `skipped`.
    `attrs` holds the `level`, and the `warnings` about the input.

    Args:
        data: as for `assess`.
        hold_out: the only sources to test; the others still help to estimate them.
        calibration: as for `Fit.answer`.
        cluster: the address of a Dask scheduler, to use instead of local processes.
    """
    task, report = Task.given(data, options), reporter(options.get("progress"))
    sources, (cases, _) = task.data.sources, checked(task.data, calibration)
    names = list(sources) if hold_out is None else _held_out(hold_out, sources)
    each = replace(task, options=task.options | {"workers": 1}, known=None)
    workers, rows = min(task.options["workers"] or cpu_count(), len(names)), []
    report(f"Backtest: {len(task.models)} models for each of {len(names)} sources")
    jobs = [(each, sources.index(name), cases) for name in names]
    for row in run_in_order(_one_source, jobs, workers, cluster, report):
        rows.append(row)
        report(f"Backtest: source {len(rows)} of {len(names)} is done")
    estimators = [*task.models, *CLASSICAL]
    columns = [*MAIN_COLUMNS, *estimators]
    columns += [f"{name}_{end}" for name in estimators for end in LIMITS[1:]]
    if task.data.concepts is not None:
        columns += [_PREFIXES["concepts"] + name for name in columns]
    table = pd.DataFrame(rows, pd.Index(names, name="source"), [*columns, "skipped"])
    table.attrs = {"level": task.level, "warnings": list(task.data.warnings)}
    return table


def _held_out(given: Any, sources: tuple[str, ...]) -> list[str]:
    """Names match in any letter case, as they do in `exclude`."""
    spelt = {name.casefold(): name for name in sources} | {name: name for name in sources}
    asked = as_names(given if isinstance(given, Collection) else [given])
    names = [spelt.get(name) or spelt.get(name.casefold(), name) for name in asked]
    if unknown := [name for name in names if name not in sources]:
        raise InputError(f"There is no source {some(unknown)}; there are {some(sources, 20)}.")
    if not names:
        raise InputError("`hold_out` names no source.")
    return list(dict.fromkeys(names))


def _one_source(task: Task, source: int, calibration: Calibration | None) -> dict[str, Any]:
    data, listed = task.data, task.data.patterns[:, source]
    others = (data.patterns.sum(axis=1) - 1) * listed
    row = {"truth": data.source_sizes[source], "observed": data.pattern_counts @ (others > 0)}
    if data.concepts is not None:
        truth, observed = data.concepts.count_by_source(np.column_stack([listed, others > 0]))
        row |= {"concepts_truth": truth, "concepts_observed": observed}
    if len(data.sources) < 3:
        return row | {"skipped": "a backtest needs three sources"}
    if (overlaps := data.pattern_counts @ (others > 1)) < FEWEST_OVERLAPS:
        reason = f"two others list {overlaps} of its entries, and {FEWEST_OVERLAPS} are needed"
        return row | {"skipped": f"too little overlap: {reason}"}

    rest = without_source(data, source, within=True)
    fits = replace(task, data=rest).fit_all()
    answer = Answer.on(task.leading(fits), calibration, None)
    for total in ("items",) if data.concepts is None else ("pairs", "concepts"):
        table = assessment(rest, fits, total, task.level, answer)
        found = {"at_least": table.attrs["at_least"]}
        for name, values in table.iterrows():
            found |= dict(zip(_columns_of(str(name)), values, strict=True))
        row |= {_PREFIXES[total] + name: value for name, value in found.items()}
    return row | {"skipped": ""}


def _columns_of(estimator: str) -> list[str]:
    own = "" if estimator == "consensus" else f"{estimator}_"
    return [estimator, f"{own}lower", f"{own}upper"]


def as_backtest(table: Any) -> pd.DataFrame:
    """A table from `backtest`, even if it has been written to a file and read back."""
    if not isinstance(table, pd.DataFrame) or not {*MAIN_COLUMNS, "skipped"} <= set(table.columns):
        raise InputError("Expected a table from se.backtest.")
    if "source" in table:
        table = table.astype({"source": "str"}).set_index("source")
    return table.assign(skipped=table.skipped.astype("str").fillna(""))


def tested_sources(table: Any) -> pd.DataFrame:
    table = as_backtest(table)
    return table[table.skipped == ""]


def summarise_backtest(table: pd.DataFrame, total: str = "pairs") -> pd.DataFrame:
    """A row for each estimator, over the sources that were tested.

    A *factor* is the larger of estimate / truth and truth / estimate. `above_truth` and `covered`
    count the cases in which the estimate was too high, and the interval held the truth.
    """
    prefix = _PREFIXES[arguments.one_of("total", total, *_PREFIXES)]
    tested = tested_sources(table).filter(regex=f"^{prefix}")
    if f"{prefix}truth" not in tested:
        raise InputError(f"This table is not a backtest of {total}.")
    tested = tested.rename(columns=lambda name: name.removeprefix(prefix))
    estimators = [
        name.removesuffix("_lower")
        for name in tested
        if name.endswith("_lower") and not name.startswith(_PREFIXES["concepts"])
    ]
    rows = {}
    for name in ["observed", "at_least", *estimators, "consensus"]:
        cases = tested[tested[name].notna()]
        ratio = (cases[name] / cases.truth).astype(float)
        factor, (_, lower, upper) = np.maximum(ratio, 1 / ratio), _columns_of(name)
        covered = cases.truth.between(cases[lower], cases[upper]).sum() if lower in cases else None
        rows[name] = (len(cases), factor.median(), factor.max(), (ratio > 1).sum(), covered)
    columns = ["cases", "median_factor", "worst_factor", "above_truth", "covered"]
    summary = pd.DataFrame.from_dict(rows, "index", columns=columns)
    return summary.astype({"covered": float}).rename_axis("estimator")
