"""Products of Dirichlets, held as one flat vector of concentrations."""

import numpy as np
from scipy import sparse
from scipy.special import digamma, gammaln

from synestimate.model.structure import Floats, Structure


def simplex_totals(structure: Structure, cells: Floats) -> Floats:
    """The sum over each simplex, of one flat vector or a batch."""
    return np.add.reduceat(cells, structure.simplex_starts, axis=-1)


def mean(structure: Structure, concentration: Floats) -> Floats:
    return concentration / simplex_totals(structure, concentration)[..., structure.simplex_of]


def expected_log(structure: Structure, concentration: Floats) -> Floats:
    totals = simplex_totals(structure, concentration)
    return digamma(concentration) - digamma(totals)[structure.simplex_of]


def log_weights(structure: Structure, concentration: Floats, point: bool) -> Floats:
    """E log θ or, for a point estimate, the log of E θ."""
    return (
        np.log(mean(structure, concentration)) if point else expected_log(structure, concentration)
    )


def log_normaliser(structure: Structure, concentration: Floats) -> Floats:
    """The log of the multivariate Beta function, per simplex."""
    totals = simplex_totals(structure, concentration)
    return simplex_totals(structure, gammaln(concentration)) - gammaln(totals)


def divergence(structure: Structure, concentration: Floats, prior: Floats) -> Floats:
    """KL(q ‖ prior), per simplex."""
    gained = (concentration - prior) * expected_log(structure, concentration)
    normalisers = log_normaliser(structure, prior) - log_normaliser(structure, concentration)
    return normalisers + simplex_totals(structure, gained)


def log_normalise(structure: Structure, log_weights: Floats) -> Floats:
    """Log probabilities from log weights, by a softmax over each simplex."""
    top = np.maximum.reduceat(log_weights, structure.simplex_starts, axis=-1)
    shifted = log_weights - top[..., structure.simplex_of]
    shifted -= np.log(simplex_totals(structure, np.exp(shifted)))[..., structure.simplex_of]
    return shifted


def draw_log(
    structure: Structure, concentration: Floats, draws: int, rng: np.random.Generator
) -> Floats:
    """(draws, cells) log probabilities, finite however small the concentrations."""
    shape = (draws, structure.cell_count)
    log_gamma = np.log(rng.standard_gamma(concentration + 1, shape))
    return log_normalise(structure, log_gamma - rng.standard_exponential(shape) / concentration)


def log_covariance(structure: Structure, concentration: Floats, point: bool) -> sparse.csr_array:
    """The covariance of the log probabilities; with `point`, its Laplace approximation."""
    variance = np.reciprocal if point else trigamma
    cells = np.arange(structure.cell_count)
    member = sparse.csr_array((np.ones(len(cells)), (cells, structure.simplex_of)))
    shared = sparse.diags_array(variance(simplex_totals(structure, concentration)))
    return sparse.diags_array(variance(concentration)) - member @ shared @ member.T


def log_covariance_times(
    structure: Structure, concentration: Floats, vector: Floats, point: bool
) -> Floats:
    """`log_covariance` times a vector, without building the matrix."""
    cells = len(concentration)
    variance = np.reciprocal if point else trigamma
    curvature = variance(np.concatenate([concentration, simplex_totals(structure, concentration)]))
    shared = curvature[cells:] * simplex_totals(structure, vector)
    return curvature[:cells] * vector - shared[structure.simplex_of]


def trigamma(x: Floats) -> Floats:
    """ψ′ to five digits or better, and ten times as fast as SciPy's."""
    r = 1 / (x + 2)
    return 1 / x**2 + 1 / (x + 1) ** 2 + r * (1 + r * (1 / 2 + r * (1 / 6 - r * r / 34)))
