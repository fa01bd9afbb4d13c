"""The collapsed posterior in log-ratio coordinates: each cell against the last of its simplex."""

from dataclasses import dataclass
from math import prod

import jax
import jax.numpy as jnp
import numpy as np
from scipy import sparse

from synestimate.inference.response import Response
from synestimate.model import dirichlet
from synestimate.model.device_table import DeviceTable, log_z, natural_weights
from synestimate.model.priors import Prior
from synestimate.model.structure import Cells, Floats, Structure


def ratios(structure: Structure) -> sparse.csr_array:
    """The matrix that takes log cells to log ratios."""
    last = (structure.simplex_starts + structure.simplex_sizes - 1)[structure.simplex_of]
    free = np.flatnonzero(last != np.arange(len(last)))
    identity = sparse.eye_array(len(last), format="csr")
    return identity[free] - identity[last[free]]


def log_cells(structure: Structure, positions: Floats) -> Floats:
    """Log probabilities from (draws, free parameters) log ratios."""
    return dirichlet.log_normalise(structure, positions @ ratios(structure).maximum(0))


def whitening(response: Response) -> tuple[Floats, Floats]:
    """The centre of the widened variational posterior, and a square root of its covariance."""
    structure, concentration = response.solution.structure, response.solution.concentration
    contrast = ratios(structure)
    spread = contrast @ response.spread
    mean_field = contrast @ dirichlet.log_covariance(structure, concentration) @ contrast.T
    centre = contrast @ dirichlet.expected_log(structure, concentration)
    return centre, np.linalg.cholesky(mean_field.toarray() + spread @ spread.T)


@dataclass(frozen=True)
class Potential:
    """Minus the NumPyro model's log density, Jacobian included, up to a constant."""

    structure: Structure
    prior: Prior

    def __call__(self, table: DeviceTable, position: jax.Array) -> jax.Array:
        concentrations = self.structure.split(self.prior.concentrations(self.structure))
        parts, start = [], 0
        for *batch, length in self.structure.shapes:
            end = start + prod(batch) * (length - 1)
            free = position[start:end].reshape(*batch, length - 1)
            parts.append(jax.nn.log_softmax(jnp.append(free, jnp.zeros((*batch, 1)), axis=-1)))
            start = end
        log_prior = sum((c * part).sum() for c, part in zip(concentrations, parts, strict=True))
        return -log_z(table, natural_weights(Cells(*parts)), self.prior.total) - log_prior
