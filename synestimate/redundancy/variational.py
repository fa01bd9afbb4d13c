"""The closed-form Beta guide of the geometric family."""

from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.optimize import brentq
from scipy.special import digamma

from synestimate.redundancy.likelihoods import Likelihood
from synestimate.redundancy.spares import Spares


class BetaGuide(NamedTuple):
    """q(γ) = Beta(stops, spares): the uniform prior, plus how many K there are and their sum."""

    stops: float
    spares: float

    def draws(self, count: int, rng: np.random.Generator) -> Spares:
        chances = rng.permutation((np.arange(count) + 0.5) / count)
        return Spares(stats.betaprime.ppf(chances, self.spares, self.stops), np.ones(count))


def update(likelihood: Likelihood, guide: BetaGuide) -> BetaGuide:
    """One sweep of coordinate ascent: q(K) given q(γ), then q(γ) given q(K)."""
    return BetaGuide(1 + likelihood.units, 1 + likelihood.expected_spares(_tilted_mean(guide)))


def fit_guide(likelihood: Likelihood) -> BetaGuide:
    """The fixed point of `update`, found as a root, since sweeps crawl when γ is small."""
    stops = 1 + likelihood.units

    def change(log_spares: float) -> float:
        return np.log(update(likelihood, BetaGuide(stops, np.exp(log_spares))).spares) - log_spares

    low, high = 0.0, 1.0
    while change(high) > 0:
        low, high = high, high + 1
    return BetaGuide(stops, float(np.exp(brentq(change, low, high))))


def elbo(likelihood: Likelihood, guide: BetaGuide) -> float:
    mean = _tilted_mean(guide)
    log_gamma = digamma(guide.stops) - digamma(sum(guide))
    # The weights exp E log γ and exp E log(1−γ) sum to less than one.
    shortfall = likelihood.units * (log_gamma + np.log1p(mean))
    return float(
        likelihood.log_likelihood(Spares(mean, 1.0)) + shortfall + stats.beta.entropy(*guide)
    )


def _tilted_mean(guide: BetaGuide) -> float:
    """The mean of the geometric whose ratio is exp E log(1−γ)."""
    return float(1 / np.expm1(digamma(sum(guide)) - digamma(guide.spares)))
