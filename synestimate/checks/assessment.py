"""`assess`: how far the estimators agree."""

from typing import Any, Unpack

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.notices import Notice
from synestimate._base.options import spelt_out
from synestimate.annotations.compressed import Annotations
from synestimate.checks.estimators import LIMITS, LOG_LINEAR_SOURCES, Task, side_by_side
from synestimate.fitting.options import (
    ComparisonOptions,
)
from synestimate.results.fit import Fit

_NOTABLE_SPREAD = 1.5
_NOTABLE_RISE = 1.25


@spelt_out
def assess(
    data: Any, *, total: str | None = None, **options: Unpack[ComparisonOptions]
) -> pd.DataFrame:
    """Estimate one total in every way: a row for each estimator, and for their `consensus`.

    The columns are estimate, lower and upper; they are NaN where an estimator does not apply.
    `attrs` holds the `total`, its `observed` and `at_least`, the `level`, each model's `elbo`, and
    `warnings`.

    Args:
        data: as for `fit`; or a `Fit` or its file, which then stands for its own model.
        total: "pairs" (the default) or "concepts"; "items" for a table without concepts.
    """
    task = Task.given(data, options)
    name = task.total(total)
    return assessment(task.data, task.fit_all(options.get("progress")), name, task.level)


def assessment(data: Annotations, fits: dict[str, Fit], total: str, level: float) -> pd.DataFrame:
    table = side_by_side(data, fits, total, level)
    best = best_fitting(fits)
    table.attrs = {
        "total": total,
        "level": level,
        "observed": best.table.observed[total],
        "at_least": min(best.at_least[total], float(table.estimate["consensus"])),
        "elbo": {name: one.elbo for name, one in fits.items()},
        "warnings": _warnings(data, fits, table.estimate),
    }
    return table


def as_assessment(table: Any) -> pd.DataFrame:
    """A table from `assess`, even if it has been written to a file and read back."""
    if not isinstance(table, pd.DataFrame) or not set(LIMITS) <= set(table.columns):
        raise InputError("Expected a table from se.assess.")
    return table.set_index("estimator") if "estimator" in table else table


def best_fitting(fits: dict[str, Fit]) -> Fit:
    """The model with the highest ELBO among those of the whole table; or the logit one."""
    if "logit" in fits:
        return fits["logit"]
    whole = (one for one in fits.values() if one.data.sources == fits["mixture"].data.sources)
    return max(whole, key=lambda one: one.elbo or 0)


def _warnings(data: Annotations, fits: dict[str, Fit], all_estimates: pd.Series) -> list[Notice]:
    warnings, estimates = list(data.warnings), all_estimates[list(fits)]
    if (spread := estimates.max() / estimates.min()) > _NOTABLE_SPREAD:
        warnings.append(
            Notice(
                "models_disagree",
                f"The models disagree by a factor of {spread:.1f}, from {estimates.min():,.0f} "
                f"({estimates.idxmin()}) to {estimates.max():,.0f} ({estimates.idxmax()}). Quote "
                "the consensus with its interval, and not one model's.",
                [estimates.idxmin(), estimates.idxmax()],
            )
        )
    if all_estimates["consensus"] > _NOTABLE_RISE * estimates.max():
        raiser = all_estimates[["chao", "log_linear"]].idxmax()
        warnings.append(
            Notice(
                "consensus_above_models",
                "The consensus is well above every model's estimate, so it rests on one classical "
                f"estimator ({raiser}) and on how far the models' intervals reach.",
                [raiser],
            )
        )
    if len(data.sources) > LOG_LINEAR_SOURCES:
        merged = len(data.sources) - LOG_LINEAR_SOURCES + 1
        warnings.append(
            Notice(
                "log_linear_merged",
                f"log_linear counts the {merged} smallest sources as one.",
                ["log_linear"],
            )
        )
    said: dict[Notice, list[str]] = {}
    for name, one in fits.items():
        for warning in one.warnings:
            said.setdefault(warning, []).append(name)
    return warnings + [
        warning if len(names) == len(fits) else warning.about(", ".join(names), names)
        for warning, names in said.items()
        if warning not in data.warnings and warning.code != "size_prior_matters"
    ]
