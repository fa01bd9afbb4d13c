"""The collapsed posterior in log-ratio coordinates: each cell against the last of its simplex."""

from dataclasses import dataclass
from math import prod
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from scipy import sparse

from synestimate.inference.response import Response, log_posterior
from synestimate.inference.sampler import Whitening
from synestimate.model import dirichlet
from synestimate.model.likelihood import Data
from synestimate.model.numpyro_model import log_likelihood
from synestimate.model.priors import Prior
from synestimate.model.structure import Cells, Floats, Integers, Structure


def _free_cells(structure: Structure) -> tuple[Integers, Integers]:
    """The cells that have a coordinate, and the last cell of each one's simplex."""
    last = (structure.simplex_starts + structure.simplex_sizes - 1)[structure.simplex_of]
    free = np.flatnonzero(last != np.arange(len(last)))
    return free, last[free]


def log_cells(structure: Structure, positions: Floats) -> Floats:
    """Log probabilities from log ratios, or from a batch of them."""
    weights = np.zeros((*positions.shape[:-1], structure.cell_count))
    weights[..., _free_cells(structure)[0]] = positions
    return dirichlet.log_normalise(structure, weights)


def potential_and_gradient(
    table: Data, structure: Structure, prior: Prior, logs: Floats
) -> tuple[float, Floats]:
    """`Potential` and its gradient at these log probabilities, with nothing to compile."""
    log_density, slope = log_posterior(table, structure, prior, logs)
    return -log_density, -slope[_free_cells(structure)[0]]


def whitening(response: Response) -> Whitening:
    """The centre of the widened variational posterior, and a square root of its covariance."""
    structure, concentration = response.solution.structure, response.solution.concentration
    identity, (free, last) = (
        sparse.eye_array(structure.cell_count, format="csr"),
        _free_cells(structure),
    )
    contrast = identity[free] - identity[last]
    spread = contrast @ response.spread
    mean_field = contrast @ dirichlet.log_covariance(structure, concentration, False) @ contrast.T
    centre = contrast @ dirichlet.expected_log(structure, concentration)
    return Whitening(centre, np.linalg.cholesky(mean_field.toarray() + spread @ spread.T))


@dataclass(frozen=True)
class Potential:
    """Minus the NumPyro model's log density, Jacobian included, up to a constant."""

    structure: Structure
    prior: Prior

    def __call__(self, table: Any, position: jax.Array) -> jax.Array:
        concentrations = self.structure.split(self.prior.concentrations(self.structure))
        parts, start = [], 0
        for *batch, length in self.structure.shapes:
            end = start + prod(batch) * (length - 1)
            free = position[start:end].reshape(*batch, length - 1)
            parts.append(jax.nn.log_softmax(jnp.append(free, jnp.zeros((*batch, 1)), axis=-1)))
            start = end
        log_prior = sum((c * part).sum() for c, part in zip(concentrations, parts, strict=True))
        return -log_likelihood(table, self.structure, Cells(*parts), self.prior) - log_prior
