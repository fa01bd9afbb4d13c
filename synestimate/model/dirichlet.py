"""Products of Dirichlets, held as one flat vector of concentrations."""

import numpy as np
from scipy import sparse
from scipy.special import digamma, gammaln

from synestimate._base.arrays import Floats
from synestimate.model.layout import Layout

# Below this concentration a gamma draw may round to zero, so its log is drawn instead.
_SMALL = 0.1


def simplex_totals(layout: Layout, cells: Floats) -> Floats:
    """The sum over each simplex, of one flat vector or a batch."""
    if cells.ndim == 1:
        return np.bincount(layout.simplex_of, cells).astype(float, copy=False)
    return np.add.reduceat(cells, layout.simplex_starts, axis=-1)


def mean(layout: Layout, concentration: Floats) -> Floats:
    return concentration / simplex_totals(layout, concentration)[..., layout.simplex_of]


def expected_log(layout: Layout, concentration: Floats) -> Floats:
    totals = simplex_totals(layout, concentration)
    return digamma(concentration) - digamma(totals)[layout.simplex_of]


def log_weights(layout: Layout, concentration: Floats, point: bool) -> Floats:
    """E log θ or, for a point estimate, the log of E θ."""
    return np.log(mean(layout, concentration)) if point else expected_log(layout, concentration)


def log_normaliser(layout: Layout, concentration: Floats) -> Floats:
    """The log of the multivariate Beta function, per simplex."""
    totals = simplex_totals(layout, concentration)
    return simplex_totals(layout, gammaln(concentration)) - gammaln(totals)


def divergence(layout: Layout, concentration: Floats, prior: Floats) -> Floats:
    """KL(q ‖ prior), per simplex."""
    gained = (concentration - prior) * expected_log(layout, concentration)
    normalisers = log_normaliser(layout, prior) - log_normaliser(layout, concentration)
    return normalisers + simplex_totals(layout, gained)


def log_normalise(layout: Layout, log_weights: Floats) -> Floats:
    """Log probabilities from log weights, by a softmax over each simplex."""
    top = np.maximum.reduceat(log_weights, layout.simplex_starts, axis=-1)
    shifted = log_weights - top[..., layout.simplex_of]
    shifted -= np.log(simplex_totals(layout, np.exp(shifted)))[..., layout.simplex_of]
    return shifted


def draw_log(layout: Layout, concentration: Floats, draws: int, rng: np.random.Generator) -> Floats:
    """(draws, cells) log probabilities, finite however small the concentrations."""
    shape, small = (draws, layout.cell_count), concentration < _SMALL
    gammas = rng.standard_gamma(concentration + small, shape)
    if np.any(small):
        logs = np.log(gammas) - small * rng.standard_exponential(shape) / concentration
        return log_normalise(layout, logs)
    gammas /= simplex_totals(layout, gammas).take(layout.simplex_of, axis=1)
    return np.log(gammas, out=gammas)


def log_covariance(layout: Layout, concentration: Floats, point: bool) -> sparse.csr_array:
    """The covariance of the log probabilities; with `point`, its Laplace approximation."""
    variance = np.reciprocal if point else trigamma
    cells = np.arange(layout.cell_count)
    member = sparse.csr_array((np.ones(len(cells)), (cells, layout.simplex_of)))
    shared = sparse.diags_array(variance(simplex_totals(layout, concentration)))
    return sparse.diags_array(variance(concentration)) - member @ shared @ member.T


def log_covariance_times(
    layout: Layout, concentration: Floats, vector: Floats, point: bool
) -> Floats:
    """`log_covariance` times a vector, without building the matrix."""
    cells = len(concentration)
    variance = np.reciprocal if point else trigamma
    curvature = variance(np.concatenate([concentration, simplex_totals(layout, concentration)]))
    shared = curvature[cells:] * simplex_totals(layout, vector)
    return curvature[:cells] * vector - shared[layout.simplex_of]


def trigamma(x: Floats) -> Floats:
    """ψ′ to five digits or better, and ten times as fast as SciPy's."""
    r = 1 / (x + 2)
    return 1 / x**2 + 1 / (x + 1) ** 2 + r * (1 + r * (1 / 2 + r * (1 / 6 - r * r / 34)))
