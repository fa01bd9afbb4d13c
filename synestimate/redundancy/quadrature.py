"""The exact posterior and the maximum of the likelihood, on grids that close in on them.

The coordinates are log μ and log φ. Each has a standard logistic prior, which makes 1/(1+μ) and
1/(1+φ) uniform; for the geometric family the first of those is γ.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline
from scipy.optimize import minimize_scalar

from synestimate.redundancy.likelihoods import Likelihood
from synestimate.redundancy.spares import Spares

# The prior has a mass of 3e-11 beyond this, on either side.
BOUND = 25.0
_NODES = np.linspace(0, 1, 49)
_FINE = np.linspace(0, 1, 1025)
_DROP = 18.0
_MOST_ZOOMS = 12
_BLOCK_VALUES = 2_000_000


class Marginal(NamedTuple):
    """Densities of one coordinate, a row each."""

    points: np.ndarray
    cumulative: np.ndarray
    log_mass: np.ndarray

    def quantiles(self, chances: np.ndarray) -> np.ndarray:
        rows = zip(self.cumulative, self.points, strict=True)
        return np.array([np.interp(chances, *row) for row in rows])


class Posterior(NamedTuple):
    draws: Spares
    log_evidence: float


def integrate(
    likelihood: Likelihood, dispersion: float | None, draws: int, rng: np.random.Generator
) -> Posterior:
    """The draws are evenly spaced quantiles in random order, so their own are nearly exact."""
    chances = rng.permutation((np.arange(draws) + 0.5) / draws)
    if dispersion is not None:
        means = _means_given(likelihood, np.array([dispersion]))
        spares = Spares(np.exp(means.quantiles(chances)[0]), np.full(draws, dispersion))
        return Posterior(spares, float(means.log_mass[0]))

    # A grid for μ at each φ follows the posterior along a ridge, however thin or curved.
    outer = _marginal(lambda logs: _means_given(likelihood, np.exp(logs[0])).log_mass[None], 1)
    log_dispersions = outer.quantiles(rng.permutation(chances))[0]
    nodes = np.linspace(log_dispersions.min(), log_dispersions.max(), 2 * len(_NODES))
    at_nodes = _means_given(likelihood, np.exp(nodes)).quantiles(chances)
    log_means = [np.interp(x, nodes, y) for x, y in zip(log_dispersions, at_nodes.T, strict=True)]
    return Posterior(Spares(np.exp(log_means), np.exp(log_dispersions)), float(outer.log_mass[0]))


def maximise(likelihood: Likelihood, dispersion: float | None) -> tuple[Spares, float]:
    """The maximum-likelihood estimate, and the log-likelihood there."""
    if dispersion is None:
        log_best, _ = _peak(np.vectorize(lambda log: maximise(likelihood, np.exp(log))[1]))
        dispersion = float(np.exp(log_best))
    log_mean, best = _peak(lambda logs: likelihood.log_likelihood(Spares(np.exp(logs), dispersion)))
    return Spares(float(np.exp(log_mean)), dispersion), best


def _peak(function: Callable) -> tuple[float, float]:
    """A coarse grid comes first, as a search alone can lose its way where the function is flat."""
    grid = np.linspace(-BOUND, BOUND, 21)
    values = function(grid)
    top = int(values.argmax())
    around = grid[max(top - 1, 0)], grid[min(top + 1, len(grid) - 1)]
    found = minimize_scalar(lambda x: -function(x), bounds=around, options={"xatol": 1e-7})
    if -found.fun < values[top]:
        return float(grid[top]), float(values[top])
    return float(found.x), float(-found.fun)


def _means_given(likelihood: Likelihood, dispersions: np.ndarray) -> Marginal:
    rows = max(_BLOCK_VALUES // (likelihood.width * len(_NODES)), 1)

    def log_likelihood(log_means: np.ndarray) -> np.ndarray:
        blocks = (slice(start, start + rows) for start in range(0, len(dispersions), rows))
        spares = (Spares(np.exp(log_means[b]), dispersions[b, None]) for b in blocks)
        return np.concatenate([likelihood.log_likelihood(block) for block in spares])

    return _marginal(log_likelihood, len(dispersions))


def _marginal(log_likelihood: Callable[[np.ndarray], np.ndarray], rows: int) -> Marginal:
    """Narrow each row's grid until the posterior fills it, then integrate a spline of its log."""
    low, high, row = np.full(rows, -BOUND), np.full(rows, BOUND), np.arange(rows)
    for _ in range(_MOST_ZOOMS):
        grid = low[:, None] + np.outer(high - low, _NODES)
        logs = log_likelihood(grid) - np.logaddexp(0, grid) - np.logaddexp(0, -grid)
        top = logs.max(axis=1, keepdims=True)
        inside = logs > top - _DROP
        first = np.maximum(inside.argmax(axis=1) - 1, 0)
        last = np.minimum(len(_NODES) - inside[:, ::-1].argmax(axis=1), len(_NODES) - 1)
        if (last - first > len(_NODES) / 2).all():
            break
        low, high = grid[row, first], grid[row, last]
    points = grid[:, :1] + (grid[:, -1:] - grid[:, :1]) * _FINE
    density = np.exp(CubicSpline(_NODES, logs - top, axis=1)(_FINE))
    cumulative = cumulative_trapezoid(density, points, initial=0)
    mass = cumulative[:, -1:]
    return Marginal(points, cumulative / mass, (np.log(mass) + top)[:, 0])
