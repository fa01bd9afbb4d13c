"""`sensitivity`: how one model's total moves when its data or its assumptions are changed."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd
from joblib import cpu_count

from synestimate._base import arguments
from synestimate._base.arrays import Floats
from synestimate._base.notices import Notice, some
from synestimate._base.options import part, spelt_out
from synestimate._base.progress import reporter
from synestimate._base.workers import run_all
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import why_no_estimate
from synestimate.annotations.reshape import without_source, without_typos
from synestimate.api import fit, fit_or_data
from synestimate.checks.estimators import LIMITS, refuse_with_fit
from synestimate.fitting.fit import fit_table
from synestimate.fitting.options import (
    FitOptions,
    FittingOptions,
    fitting_options,
)
from synestimate.fitting.separation import NoEstimate
from synestimate.model.priors import LogitPrior, Prior
from synestimate.model.table import Table
from synestimate.results.fit import Fit
from synestimate.results.outlook import Stock, limits
from synestimate.variational.posterior import refit

_PRIOR_FACTOR = 2.0
_MOST_LEFT_OUT = 20


class _Case(NamedTuple):
    data: Annotations
    prior: Prior | LogitPrior


@spelt_out
def sensitivity(
    data: Any,
    *,
    floors: float | Iterable[float] = (0.05, 0.2),
    typos: float | Iterable[float] = (0.1,),
    **options: Unpack[FitOptions],
) -> pd.DataFrame:
    """The pairs, or items, under each change: estimate, lower, upper, and `ratio` to the first row.

    The changes are leaving out each of the 20 largest sources, wider and narrower priors, a floor
    on detection, and typos. Each refit starts from the best solution and keeps its size, so that
    the luck of a new search is not taken for an effect. A row is NaN if no estimate is left.
    `attrs` holds `warnings`.

    Args:
        data: what `fit` takes, with its keywords; or a `Fit` or its file, with `level`, and the
            `effort` and `draws` of refits under the logit prior.
        floors: no class of terms is taken to have less than this chance of being seen.
        typos: this share of the pairs that one source alone lists is taken to be no term at all.
    """
    floors, typos = shares("A floor", floors), shares("A share of typos", typos)
    base = fit_or_data(data, options)
    settings = fitting_options(part(FittingOptions, options))
    workers, report = settings["workers"] or cpu_count(), reporter(settings["progress"])
    sampling = FittingOptions(effort=settings["effort"], draws=settings["draws"])
    if isinstance(base, Fit):
        refuse_with_fit(options, *sampling, "level", "workers", "progress")
    else:
        base = fit(base, **options | {"progress": report, "workers": workers})
    # The copy also leaves behind what the fit has cached, which workers would have to be sent.
    base = replace(base, level=options.get("level") or base.level)
    cases, rows, unmixed = _cases(base, typos), {}, []
    refitted = run_all(_refit, [(base, case, sampling) for case in cases.values()], workers)
    for name, (row, mixed) in zip(cases, refitted, strict=True):
        rows[name] = row
        unmixed += [name] * (not mixed)
        report(f"Sensitivity: refit {len(rows)} of {len(cases)}")
    for floor in floors:
        rows[f"detection at least {100 * floor:g}%"] = _floored(base, rows["unchanged"], floor)
    table = pd.DataFrame.from_dict(rows, "index", float, LIMITS).round().rename_axis("change")
    said = Notice(
        "chains_unconverged",
        f"The chains did not converge for {some(unmixed, 10)}, so such a change may be noise.",
    )
    table.attrs = {"warnings": [said] if unmixed else []}
    return table.assign(ratio=table.estimate / table.estimate.iloc[0])


def shares(name: str, values: Any) -> list[float]:
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return [arguments.between(name, value, 0, 1) for value in (values if several else [values])]


def _cases(base: Fit, typos: list[float]) -> dict[str, _Case]:
    data, prior, rng = base.data, base.prior, np.random.default_rng(base.seed)
    cases = {"unchanged": _Case(data, prior)}
    # An occasion that is left out of the table would still have caused a behavioural response.
    most = 0 if base.regression and len(base.regression.design.basis) > 1 else _MOST_LEFT_OUT
    for source in sorted(np.argsort(-data.source_sizes, kind="stable")[:most]):
        cases[f"without {data.sources[source]}"] = _Case(without_source(data, source), prior)
    cases["wider priors"] = _Case(data, _widened(prior, _PRIOR_FACTOR))
    cases["narrower priors"] = _Case(data, _widened(prior, 1 / _PRIOR_FACTOR))
    for share in typos:
        name = f"{100 * share:g}% of single listings are typos"
        cases[name] = _Case(without_typos(data, share, rng), prior)
    return cases


def _widened(prior: Prior | LogitPrior, factor: float) -> Prior | LogitPrior:
    """Concentrations divided by the factor, and spreads multiplied; the prior on N stays."""
    changes: dict[str, Any] = {"term_share": prior.term_share / factor}
    if isinstance(prior, LogitPrior):
        changes["list_effect"] = (prior.list_effect[0], prior.list_effect[1] * factor)
        for name in ("class_spread", "interaction_spread", "item_spread", "covariate_effect"):
            if hasattr(prior, name):
                changes[name] = getattr(prior, name) * factor
    else:
        for name in ("concept_share", "listing", "gamma", "coverage"):
            changes[name] = np.divide(getattr(prior, name), factor).tolist()
    return replace(prior, **changes)


def _refit(base: Fit, case: _Case, sampling: FittingOptions) -> tuple[Floats, bool]:
    """The estimate and its limits, and whether any chains behind them converged."""
    if why_no_estimate(case.data):
        return np.full(3, np.nan), True
    if isinstance(case.prior, Prior):
        found, former = base.variational_for()
        kept, table = list(map(base.data.sources.index, case.data.sources)), Table.of(case.data)
        draws, mixed = refit(found.best, former, table, kept, case.prior, base.seed), True
    elif case.data is base.data and case.prior is base.prior:
        draws, mixed = base.totals, base.converged
    else:
        own = FittingOptions(term_classes=base.term_classes, seed=base.seed, prior=case.prior)
        if base.regression:
            normal = base.regression.heterogeneity == "normal"
            own |= {
                "covariates": base.covariates,
                "term_classes": "auto" if normal else base.term_classes,
            }
        try:
            quiet = sampling | own | {"workers": 1, "progress": False}
            sampled = fit_table(case.data, quiet, adapting=False)
        except NoEstimate:
            return np.full(3, np.nan), True
        draws, mixed = sampled.totals, sampled.converged
    return base.quantiles({0: draws[base.table.main_total]}).to_numpy()[0], mixed


def _floored(base: Fit, unchanged: Floats, floor: float) -> Floats:
    """The unseen, shrunk as they are when each class may hide only what the floor allows."""

    def unseen(stock: Stock) -> Floats:
        capped = np.minimum(stock.unseen, stock.seen * (1 - floor) / floor)
        return np.stack([stock.unseen.sum(axis=1), capped.sum(axis=1)], axis=1)

    free, capped = limits(base, base.outlook.evaluate(unseen)).to_numpy()
    seen = base.data.pair_count
    shrunk = seen + (unchanged - seen) * np.minimum(capped / free, 1)
    estimate, lower, upper = np.minimum(shrunk, seen / floor)
    return np.array([estimate, min(lower, estimate), max(upper, estimate)])
