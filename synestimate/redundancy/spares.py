"""The number K of a mention's spare synonyms: one distribution, of which three are special cases.

K is negative binomial with mean μ and variance μ + φμ². It is geometric at φ = 1, and Poisson as φ
tends to 0. No formula here subtracts two log-gammas of 1/φ, which is what makes the usual ones fail
near that limit. `xp` is NumPy or `jax.numpy`.
"""

from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammaln

# φ for each family, or None where it is estimated. Float64 cannot tell 1e-40 from the limit.
DISPERSIONS: dict[str, float | None] = {
    "geometric": 1.0,
    "poisson": 1e-40,
    "negative_binomial": None,
}
# One less a sum of probabilities is mostly rounding error below this.
_SMALLEST_REMAINDER = 1e-8


class Spares(NamedTuple):
    """μ and φ, as arrays that broadcast together."""

    mean: Any
    dispersion: Any

    def columns(self, xp: ModuleType = np) -> "Spares":
        """With a last axis, to broadcast against levels or values of K."""
        return Spares(*(xp.asarray(value)[..., None] for value in self))

    def median(self) -> "Spares":
        return Spares(*(float(np.median(value)) for value in self))


def log_none_kept(spares: Spares, kept: Any, xp: ModuleType = np) -> Any:
    """log E (1−ρ)^K: that every spare synonym is removed. At ρ = 1, that there is none."""
    return -xp.log1p(spares.mean * spares.dispersion * kept) / spares.dispersion


def log_missed(spares: Spares, kept: Any, xp: ModuleType = np) -> Any:
    """log P(a mention is no longer recalled), when each synonym is kept with probability ρ."""
    return xp.log1p(-kept) + log_none_kept(spares, kept, xp)


def recall(spares: Spares, kept: Any) -> Any:
    return kept - (1 - kept) * np.expm1(log_none_kept(spares, kept))


def with_gamma(gamma: float, dispersion: float) -> Spares:
    """The distribution that has P(K = 0) = γ."""
    return Spares(np.expm1(-dispersion * np.log(gamma)) / dispersion, dispersion)


def probabilities(spares: Spares, last: int, xp: ModuleType = np) -> Any:
    """P(K = 0), …, P(K = last − 1) and P(K ≥ last), along a new last axis."""
    column = spares.columns(xp)
    mean, dispersion = column
    k = np.arange(last + 1.0)
    rising = xp.log1p(k * dispersion)
    log_odds = xp.log(mean) - xp.log1p(mean * dispersion)
    each = xp.exp(
        (xp.cumsum(rising, axis=-1) - rising - gammaln(k + 1))
        + k * log_odds
        + log_none_kept(column, 1.0, xp)
    )
    remainder = 1 - each[..., :-1].sum(axis=-1, keepdims=True)
    # So far out, the terms fall by a nearly constant ratio.
    ratio = xp.exp(log_odds + rising[..., -1:]) / (last + 1)
    far_tail = each[..., -1:] / xp.maximum(1 - ratio, _SMALLEST_REMAINDER)
    tail = xp.where(remainder > _SMALLEST_REMAINDER, remainder, far_tail)
    return xp.concatenate([each[..., :-1], tail], axis=-1)


def draw_total(spares: Spares, mentions: int, rng: np.random.Generator) -> np.ndarray:
    """The sum of K over that many mentions, once for each value of the parameters."""
    rate = spares.mean * spares.dispersion * rng.gamma(mentions / spares.dispersion)
    return rng.poisson(np.minimum(rate, 1e18))
