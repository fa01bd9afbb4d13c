"""The total against the interaction of all the lists, which no table identifies.

After Aleshin-Guendel, Sadinle and Wakefield, "The central role of the identifying assumption in
population size estimation".
"""

from collections.abc import Iterable
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from synestimate._base import arguments
from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, some
from synestimate._base.options import check_names, spelt_out
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import why_no_estimate
from synestimate.annotations.options import InputOptions
from synestimate.annotations.reshape import regrouped
from synestimate.api import fit_or_data
from synestimate.checks.log_linear.fitting import capture_table, fit_log_linear
from synestimate.checks.log_linear.options import estimate_options
from synestimate.checks.log_linear.result import LogLinearFit
from synestimate.classical.estimators import log_normal_limits
from synestimate.classical.log_linear.notation import Lists
from synestimate.classical.log_linear.structure import members
from synestimate.results.fit import Fit

_USUAL = (1 / 4, 1 / 3, 1 / 2, 2 / 3, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 2, 3, 4)


class _Basis(NamedTuple):
    """What some lists miss if ξ is 1, and the variance of its log."""

    sources: tuple[str, ...]
    missed: float
    variance: float
    model: str = "saturated"
    warnings: tuple[Notice, ...] = ()


@spelt_out
def interaction_curve(
    data: Any,
    lists: Iterable[str | int] | None = None,
    *,
    xi: float | Iterable[float] | None = None,
    level: float = 0.95,
    **options: Unpack[InputOptions],
) -> pd.DataFrame:
    """The total at each value of ξ: a row of estimate, lower and upper.

    ξ is the product of the chances of the patterns with an odd number of lists, over that of those
    with an even number, the unseen included. Log-linear models without heterogeneity take it to
    be 1. For two lists it is the inverse of their odds ratio: below 1, they find the same items.
    A row is empty if the other lists have seen more items than its ξ allows.

    `attrs` holds the `lists`, `observed`, the `level`, the `model` of the seen patterns, `warnings`
    and, if `data` is a fit, `implied`: its estimate, and the ξ at which the curve gives that.

    Args:
        data: a capture table, as for `fit`; or a `Fit` or `LogLinearFit` of one.
        lists: the names or numbers of those that the assumption is about; by default all.
        xi: the values to take; by default from 1/4 to 4.
    """
    check_names(InputOptions, options)
    level, given = arguments.between("level", level, 0, 1), fit_or_data(data)
    several = isinstance(xi, Iterable) and not isinstance(xi, str)
    values: Any = _USUAL if xi is None else xi if several else [xi]
    if not (ratios := sorted({arguments.between("xi", x, 1e-9, 1e9) for x in values})):
        raise InputError("xi needs at least one value.")
    whole = capture_table(given, options)
    margin = whole if lists is None else _margin(whole, lists)
    basis, seen = _basis(margin), margin.pair_count
    rows = [
        (count, *log_normal_limits(count, count**2 * basis.variance, level))
        for count in basis.missed / np.array(ratios)
    ]
    table = pd.DataFrame(rows, pd.Index(ratios, name="xi"), ["estimate", "lower", "upper"]) + seen
    # The other lists have found some of what these miss, and perhaps more than ξ allows.
    if not (possible := table.upper >= whole.pair_count).any():
        raise InputError(
            f"At these values of ξ, {some(basis.sources)} give a total of at most "
            f"{table.upper.max():,.0f}, but {whole.pair_count:,} were seen. Give a lower xi."
        )
    table = table.clip(lower=whole.pair_count).where(possible, axis=0)
    warnings = [*whole.warnings, *basis.warnings]
    table.attrs = {"lists": list(basis.sources), "observed": whole.pair_count, "level": level}
    table.attrs |= {"model": basis.model, "warnings": list(dict.fromkeys(warnings))}
    if isinstance(given, Fit | LogLinearFit):
        total = float(given.summary().loc["items", "estimate"])
        if total > seen:
            table.attrs["implied"] = {"estimate": total, "xi": basis.missed / (total - seen)}
    return table


def _margin(data: Annotations, lists: Any) -> Annotations:
    given = lists.split(",") if isinstance(lists, str) else lists
    arguments.check_kind(given, Iterable, "the names or numbers of lists")
    places = members(Lists.of(data).term(given))
    if len(places) < 2:
        raise InputError("An interaction is of two lists or more.")
    margin = regrouped(data, {data.sources[k]: [k] for k in places})
    if why_no_estimate(margin):
        raise InputError(f"{some(margin.sources)} never overlap, so they give no total at any ξ.")
    return margin


def _basis(data: Annotations) -> _Basis:
    """From the counts themselves or, if a pattern has none, from the model that BIC chooses."""
    counts, possible = data.pattern_counts, 2 ** len(data.sources) - 1
    if len(counts) == possible:
        signs = np.where(data.patterns.sum(axis=1) % 2, 1, -1)
        return _Basis(data.sources, float(np.exp(signs @ np.log(counts))), (1 / counts).sum())
    fit = fit_log_linear(data, None, estimate_options({}))
    smoothed = Notice(
        "curve_rests_on_model",
        f"Only {len(counts):,} of the patterns of these lists occur, so the curve takes their "
        f"chances from the model {fit.model}, and its band is too narrow. With two or three "
        "lists that overlap well, it needs no model.",
    )
    merged = (each for each in fit.data.warnings if each.code == "log_linear_merged")
    best = fit.best
    return _Basis(fit.data.sources, best.unseen, best.variances[0], fit.model, (*merged, smoothed))
