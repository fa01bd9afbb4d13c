"""The exact posterior and the maximum of the likelihood, on grids that close in on them.

The coordinates are log μ and log φ. Each has a standard logistic prior, which makes 1/(1+μ) and
1/(1+φ) uniform; for the geometric family the first of those is γ.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline, PchipInterpolator
from scipy.optimize import minimize_scalar

from synestimate.redundancy.likelihoods import Likelihood
from synestimate.redundancy.spares import Spares

# The prior has a mass of 3e-11 beyond this, on either side.
BOUND = 25.0
_NODES = 49
_MOST_NODES = 769
_AGREEMENT = 0.01
_FINE = np.linspace(0, 1, 1537)
# How far below its peak the log posterior is followed.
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
    nodes = np.linspace(log_dispersions.min(), log_dispersions.max(), 2 * _NODES)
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
    def log_likelihood(log_means: np.ndarray) -> np.ndarray:
        rows = max(_BLOCK_VALUES // (likelihood.width * log_means.shape[1]), 1)
        blocks = (slice(start, start + rows) for start in range(0, len(dispersions), rows))
        spares = (Spares(np.exp(log_means[b]), dispersions[b, None]) for b in blocks)
        return np.concatenate([likelihood.log_likelihood(block) for block in spares])

    return _marginal(log_likelihood, len(dispersions))


def _marginal(log_likelihood: Callable[[np.ndarray], np.ndarray], rows: int) -> Marginal:
    def log_posterior(grid: np.ndarray) -> np.ndarray:
        return log_likelihood(grid) - np.logaddexp(0, grid) - np.logaddexp(0, -grid)

    low, high, logs = _close_in(log_posterior, rows)
    while True:
        top = logs.max(axis=1, keepdims=True)
        density, trusted = _interpolate(logs - top)
        if trusted[top[:, 0] > top.max() - _DROP].all() or logs.shape[1] >= _MOST_NODES:
            break
        logs = log_posterior(np.linspace(low, high, 2 * logs.shape[1] - 1, axis=1))
    points = np.linspace(low, high, len(_FINE), axis=1)
    cumulative = cumulative_trapezoid(density, points, initial=0)
    mass = cumulative[:, -1:]
    return Marginal(points, cumulative / mass, (np.log(mass) + top)[:, 0])


def _close_in(log_posterior: Callable, rows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Narrow each row's grid until the posterior fills it; give its ends and its values."""
    low, high, row = np.full(rows, -BOUND), np.full(rows, BOUND), np.arange(rows)
    for _ in range(_MOST_ZOOMS):
        grid = np.linspace(low, high, _NODES, axis=1)
        logs = log_posterior(grid)
        inside = logs > logs.max(axis=1, keepdims=True) - _DROP
        first = np.maximum(inside.argmax(axis=1) - 1, 0)
        last = np.minimum(_NODES - inside[:, ::-1].argmax(axis=1), _NODES - 1)
        if (last - first > _NODES / 2).all():
            break
        low, high = grid[row, first], grid[row, last]
    return grid[:, 0], grid[:, -1], logs


def _interpolate(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Densities on the fine grid, and for each row whether its nodes were close enough.

    A spline of the log is exact for a Gaussian, but overshoots wildly beside a cliff. It is used
    only where a monotone interpolant, which cannot overshoot, bears it out.
    """
    nodes = np.linspace(0, 1, logs.shape[1])
    smooth = np.exp(np.minimum(CubicSpline(nodes, logs, axis=1)(_FINE), _DROP))
    safe = np.exp(PchipInterpolator(nodes, logs, axis=1)(_FINE))
    trusted = np.abs(smooth - safe).sum(axis=1) < _AGREEMENT * safe.sum(axis=1)
    return np.where(trusted[:, None], smooth, safe), trusted
