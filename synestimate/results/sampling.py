"""Giving an estimate its draws from NUTS, and judging any variational answer by them."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from synestimate._base.arrays import Floats
from synestimate._base.workers import one_thread
from synestimate.mcmc.driver import Settings, sample
from synestimate.mcmc.logit_target import LogitTarget
from synestimate.mcmc.runnable import Runnable
from synestimate.mcmc.samples import Samples
from synestimate.model.priors import LogitPrior
from synestimate.model.regression_prior import CovariatePrior
from synestimate.results.cautions import cautions_of
from synestimate.results.covariate_cautions import cautions_of_covariates
from synestimate.results.estimate import AnyEstimate, Estimate

_NARROWEST, _WIDEST = 0.5, 1.5
# What an interval that is a quarter too narrow loses of a normal posterior's 95%.
_SHORTFALL = 0.1
_NOTABLE_STRETCH = 1.25


def with_nuts(fit: AnyEstimate, settings: Settings) -> AnyEstimate:
    # JAX takes seconds to load, and the logit prior does without it.
    if fit.regression and isinstance(fit.prior, CovariatePrior):
        from synestimate.mcmc.regression_target import RegressionTarget

        regression = RegressionTarget(fit.table, fit.likelihood, fit.regression, fit.prior)
        why_classes = [each for each in fit.warnings if each.code == "lists_depend"]
        fit = _sampled(fit, regression, settings)
        return replace(fit, warnings=[*why_classes, *fit.warnings, *cautions_of_covariates(fit)])
    if isinstance(fit.prior, LogitPrior):
        return _sampled(fit, LogitTarget(fit.table, fit.likelihood, fit.prior), settings)
    from synestimate.mcmc.dirichlet_target import DirichletTarget

    settings.check(fit.likelihood)
    with one_thread():
        target = DirichletTarget.around(
            fit.table, fit.prior, fit.variational_for()[0], settings.chains
        )
        k = target.pareto_k(settings.generators()[-1])
    fit = _sampled(fit, target, settings)
    assert fit.sampled
    return replace(fit, verdict=_verdict(fit, fit.sampled, k))


def _sampled(fit: AnyEstimate, target: Runnable, settings: Settings) -> AnyEstimate:
    fit = replace(fit, sampled=sample(target, settings))
    return replace(fit, warnings=cautions_of(fit, target.cautions(fit.totals)))


def _verdict(fit: Estimate, samples: Samples, k: float) -> dict[str, Any]:
    """NUTS samples one size under one prior, so it judges that size's solutions, not stretched."""
    name, converged, found = fit.table.main_total, samples.converged, fit.variational_for()[0]
    draws = {"default": found.totals[name], "mean_field": found.mean_field[name]}
    table = fit.quantiles(draws | {"alike": _same_size(fit), "nuts": samples.totals[name]})
    default, paper, alike, nuts = (row for _, row in table.iterrows())
    own = _against(samples.totals[name], nuts, alike, fit.level, default)
    judgement = "agrees with NUTS" if own["agrees"] else "differs from NUTS, which is more exact"
    if not converged:
        judgement = "cannot be confirmed, as the chains have not mixed or do not agree"
    text = (
        f"At this size and prior the variational fit gives {alike.estimate:,.0f} {name} "
        f"({alike.lower:,.0f} to {alike.upper:,.0f}). That {judgement}: shift {own['shift']:+.2f} "
        f"standard deviations, interval {own['width_ratio']:.2f} times as wide, Pareto k {k:.2f}. "
        f"The default interval holds {_held(samples.totals[name], default):.0%} of NUTS's draws."
    )
    stretch = _width(default) / _width(alike)
    if stretch > _NOTABLE_STRETCH:
        text += (
            f" It is {default.lower:,.0f} to {default.upper:,.0f}, as the total is sensitive to "
            "the prior or to the number of classes, which NUTS holds fixed."
        )
    return own | {
        "total": name,
        "variational": alike.to_dict(),
        "default": default.to_dict(),
        "stretch": stretch,
        "mean_field": _against(samples.totals[name], nuts, paper, fit.level, paper),
        "pareto_k": k,
        "converged": converged,
        "agrees": own["agrees"] and converged,
        "text": text,
    }


def _same_size(fit: Estimate, points: int = 4000) -> Floats:
    """Values that stand for the solutions of the sampled size, from each one's three quantiles."""
    pool, parts = fit.solutions_of_size, []
    for one in pool.itertuples():
        count = round(points * one.weight / pool.weight.sum())
        z = ndtri((np.arange(count) + 0.5) / count) / ndtri((1 + fit.level) / 2)
        reach = np.where(z < 0, one.lower, one.upper) - one.estimate
        parts.append(one.estimate + np.abs(z) * reach)
    return np.concatenate(parts)


def _against(
    sampled: Floats, nuts: pd.Series, interval: pd.Series, level: float, shown: pd.Series
) -> dict[str, Any]:
    """A somewhat narrow interval misleads nobody if the one that is `shown` makes up for it."""
    low, high = np.quantile(sampled, [0.1587, 0.8413])
    held = max(_held(sampled, interval), _held(sampled, shown))
    ratio = _width(interval) / _width(nuts)
    central = low - 1 <= interval.estimate <= high + 1
    return {
        "shift": float((interval.estimate - nuts.estimate) / max((high - low) / 2, 1)),
        "width_ratio": ratio,
        "held": held,
        "agrees": bool(central and held >= level - _SHORTFALL and _NARROWEST <= ratio <= _WIDEST),
    }


def _held(sampled: Floats, interval: pd.Series) -> float:
    return float(((interval.lower <= sampled) & (sampled <= interval.upper)).mean())


def _width(interval: pd.Series) -> float:
    return float(max(interval.upper - interval.lower, 1))
