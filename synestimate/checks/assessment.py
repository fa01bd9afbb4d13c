"""`assess`: the answer, beside every estimator."""

from typing import Any, Unpack

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.notices import Notice
from synestimate._base.options import spelt_out
from synestimate._base.paths import Location
from synestimate.annotations.compressed import Annotations
from synestimate.answer.calibration import Cases
from synestimate.answer.ranges import LIMITS
from synestimate.checks.estimators import Task, side_by_side
from synestimate.checks.log_linear.planning import SEARCHED_LISTS
from synestimate.fitting.options import (
    ComparisonOptions,
)
from synestimate.results.answers import Answer, checked
from synestimate.results.fit import Fit


@spelt_out
def assess(
    data: Any,
    *,
    total: str | None = None,
    calibration: Cases | None = "default",
    audit: pd.DataFrame | Location | None = None,
    **options: Unpack[ComparisonOptions],
) -> pd.DataFrame:
    """Estimate one total in every way: a row for each estimator, and `consensus` for `Fit.answer`.

    The columns are estimate, lower and upper; they are NaN where an estimator does not apply.
    `attrs` holds the `total`, its `observed` and `at_least`, the `level`, each model's `elbo`, and
    `warnings`.

    Args:
        data: as for `fit`; or a `Fit` or its file, which then stands for its own model.
        total: "pairs" (the default) or "concepts"; "items" for a table without concepts.
        calibration: as for `Fit.answer`.
        audit: likewise.
    """
    task = Task.given(data, options)
    name, basis = task.total(total), checked(task.data, calibration, audit)
    fits = task.fit_all(options.get("progress"))
    return assessment(task.data, fits, name, task.level, Answer.on(task.leading(fits), *basis))


def assessment(
    data: Annotations, fits: dict[str, Fit], total: str, level: float, answer: Answer | None = None
) -> pd.DataFrame:
    """The consensus is the first fit's answer, unless one is given."""
    answer = answer or Answer.of(next(iter(fits.values())))
    table, best = side_by_side(data, fits, total, level), answer.table(level).loc[total]
    table.loc["consensus"] = best[LIMITS]
    table.attrs = {
        "total": total,
        "level": level,
        "observed": int(best.observed),
        "at_least": float(best.at_least),
        "elbo": {name: one.elbo for name, one in fits.items()},
        "warnings": [*_warnings(data, fits), *answer.warnings],
    }
    return table


def as_assessment(table: Any) -> pd.DataFrame:
    """A table from `assess`, even if it has been written to a file and read back."""
    if not isinstance(table, pd.DataFrame) or not set(LIMITS) <= set(table.columns):
        raise InputError("Expected a table from se.assess.")
    return table.set_index("estimator") if "estimator" in table else table


def _warnings(data: Annotations, fits: dict[str, Fit]) -> list[Notice]:
    warnings = list(data.warnings)
    if len(data.sources) > SEARCHED_LISTS:
        merged = len(data.sources) - SEARCHED_LISTS + 1
        warnings.append(
            Notice(
                "log_linear_merged",
                f"log_linear counts the {merged} smallest sources as one.",
                ["log_linear"],
            )
        )
    said: dict[Notice, list[str]] = {}
    for name, one in fits.items():
        for warning in Answer.of(one).warnings_of_fit:
            said.setdefault(warning, []).append(name)
    return warnings + [
        warning if len(names) == len(fits) else warning.about(", ".join(names), names)
        for warning, names in said.items()
        if warning not in data.warnings
    ]
