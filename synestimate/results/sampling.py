"""Giving an estimate its draws from NUTS, and judging any variational answer by them."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from synestimate._base.arrays import Floats
from synestimate._base.workers import one_thread
from synestimate.mcmc.dirichlet_target import DirichletTarget
from synestimate.mcmc.driver import Settings, sample
from synestimate.mcmc.logit_target import LogitTarget
from synestimate.mcmc.samples import Samples
from synestimate.mcmc.target import Target
from synestimate.model.priors import LogitPrior
from synestimate.results.cautions import cautions_of
from synestimate.results.estimate import AnyEstimate, Estimate

_SHIFT_LIMIT = 0.5
_WIDTH_LIMITS = (0.75, 1.5)
_NOTABLE_STRETCH = 1.25


def with_nuts(fit: AnyEstimate, settings: Settings) -> AnyEstimate:
    if isinstance(fit.prior, LogitPrior):
        return _sampled(fit, LogitTarget(fit.table, fit.likelihood, fit.prior), settings)
    settings.check(fit.likelihood)
    with one_thread():
        target = DirichletTarget.around(
            fit.table, fit.prior, fit.variational_for()[0], settings.chains
        )
        k = target.pareto_k(settings.generators()[-1])
    fit = _sampled(fit, target, settings)
    assert fit.sampled
    return replace(fit, verdict=_verdict(fit, fit.sampled, k))


def _sampled(fit: AnyEstimate, target: Target, settings: Settings) -> AnyEstimate:
    fit = replace(fit, sampled=sample(target, settings))
    return replace(fit, warnings=cautions_of(fit, target.cautions(fit.totals)))


def _verdict(fit: Estimate, samples: Samples, k: float) -> dict[str, Any]:
    """NUTS samples one size under one prior, so it judges the best solution, not stretched."""
    name, converged, found = fit.table.main_total, samples.converged, fit.variational_for()[0]
    draws = {"default": found.totals, "mean_field": found.mean_field, "nuts": samples.totals}
    table = fit.quantiles({kind: totals[name] for kind, totals in draws.items()})
    best = found.solutions.loc[0, list(table)].astype(float)
    own = _against(best, table.loc["nuts"], samples.totals[name])
    mean_field = _against(table.loc["mean_field"], table.loc["nuts"], samples.totals[name])
    judgement = "agrees with NUTS" if own["agrees"] else "differs from NUTS, which is more exact"
    if not converged:
        judgement = "cannot be confirmed, as the chains have not mixed or do not agree"
    text = (
        "The best variational solution's {}, {:,.0f} ({:,.0f} to {:,.0f}), ".format(name, *best)
        + f"{judgement}: shift {own['shift']:+.2f} standard deviations, interval "
        f"{own['width_ratio']:.2f} times as wide, Pareto k {k:.2f}."
    )
    default = table.loc["default"]
    stretch = max(default.upper - default.lower, 1) / max(best.upper - best.lower, 1)
    if stretch > _NOTABLE_STRETCH:
        text += (
            f" The total is sensitive to the prior or to the choice of solution: allowing for "
            f"those, as NUTS does not, gives {default.lower:,.0f} to {default.upper:,.0f}."
        )
    return own | {
        "total": name,
        "variational": best.to_dict(),
        "default": default.to_dict(),
        "stretch": float(stretch),
        "mean_field": mean_field,
        "pareto_k": k,
        "converged": converged,
        "agrees": own["agrees"] and converged,
        "text": text,
    }


def _against(interval: pd.Series, nuts: pd.Series, sampled: Floats) -> dict[str, Any]:
    spread = max(float(np.diff(np.quantile(sampled, [0.1587, 0.8413]))[0]) / 2, 1)
    shift = float((interval.estimate - nuts.estimate) / spread)
    ratio = float(max(interval.upper - interval.lower, 1) / max(nuts.upper - nuts.lower, 1))
    agrees = abs(shift) <= _SHIFT_LIMIT and _WIDTH_LIMITS[0] <= ratio <= _WIDTH_LIMITS[1]
    return {"shift": shift, "width_ratio": ratio, "agrees": agrees}
