"""Giving an estimate its draws from NUTS, and judging any variational answer by them."""

from dataclasses import replace
from typing import Any

import numpy as np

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
    """How the default interval for the main total compares with NUTS's."""
    name, converged = fit.table.main_total, samples.converged
    sampled = samples.totals[name]
    both = fit.quantiles({"default": fit.variational_for()[0].totals[name], "nuts": sampled})
    widths = np.maximum(both.upper - both.lower, 1)
    spread = max(float(np.diff(np.quantile(sampled, [0.1587, 0.8413]))[0]) / 2, 1)
    shift = float((both.estimate["default"] - both.estimate["nuts"]) / spread)
    ratio = float(widths["default"] / widths["nuts"])
    agrees = abs(shift) <= _SHIFT_LIMIT and _WIDTH_LIMITS[0] <= ratio <= _WIDTH_LIMITS[1]
    judgement = "agrees with NUTS" if agrees else "differs from NUTS's, which is the one to report"
    if not converged:
        judgement = "cannot be confirmed, as the chains have not mixed or do not agree"
    estimate, lower, upper = both.loc["default"]
    return {
        "total": name,
        "variational": both.loc["default"].to_dict(),
        "shift": shift,
        "width_ratio": ratio,
        "pareto_k": k,
        "converged": converged,
        "agrees": agrees and converged,
        "text": (
            f"The variational answer for {name}, {estimate:,.0f} ({lower:,.0f} to {upper:,.0f}), "
            f"{judgement}: shift {shift:+.2f} standard deviations, interval {ratio:.2f} times as "
            f"wide, Pareto k {k:.2f}."
        ),
    }
