"""The collapsed posterior in log-ratio coordinates: each cell against the last of its simplex."""

from dataclasses import dataclass
from math import prod
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from scipy import sparse

from synestimate._base.arrays import Floats, Integers
from synestimate.mcmc.whitening import Whitening
from synestimate.model import dirichlet
from synestimate.model.base import Model
from synestimate.model.device import log_z
from synestimate.model.layout import Cells
from synestimate.model.likelihood import Data
from synestimate.model.priors import Prior
from synestimate.variational.response import Response, log_posterior


def _free_cells(model: Model) -> tuple[Integers, Integers]:
    """The cells that have a coordinate, and the last cell of each one's simplex."""
    last = (model.simplex_starts + model.simplex_sizes - 1)[model.simplex_of]
    free = np.flatnonzero(last != np.arange(len(last)))
    return free, last[free]


def log_cells(model: Model, positions: Floats) -> Floats:
    """Log probabilities from log ratios, or from a batch of them."""
    weights = np.zeros((*positions.shape[:-1], model.cell_count))
    weights[..., _free_cells(model)[0]] = positions
    return dirichlet.log_normalise(model, weights)


def potential_and_gradient(
    table: Data, model: Model, prior: Prior, logs: Floats
) -> tuple[float, Floats]:
    """`Potential` and its gradient at these log probabilities, with nothing to compile."""
    log_density, slope = log_posterior(table, model, prior, logs)
    return -log_density, -slope[_free_cells(model)[0]]


def whitening(response: Response) -> Whitening:
    """The centre of the widened variational posterior, and a square root of its covariance."""
    model, concentration = response.solution.model, response.solution.concentration
    identity, (free, last) = (
        sparse.eye_array(model.cell_count, format="csr"),
        _free_cells(model),
    )
    contrast = identity[free] - identity[last]
    spread = contrast @ response.spread
    mean_field = contrast @ dirichlet.log_covariance(model, concentration, False) @ contrast.T
    centre = contrast @ dirichlet.expected_log(model, concentration)
    return Whitening(centre, np.linalg.cholesky(mean_field.toarray() + spread @ spread.T))


@dataclass(frozen=True)
class Potential:
    """Minus the NumPyro model's log density, Jacobian included, up to a constant."""

    model: Model
    prior: Prior

    def __call__(self, table: Any, position: jax.Array) -> jax.Array:
        concentrations = self.model.split(self.prior.concentrations(self.model))
        parts, start = [], 0
        for *batch, length in self.model.shapes:
            end = start + prod(batch) * (length - 1)
            free = position[start:end].reshape(*batch, length - 1)
            parts.append(jax.nn.log_softmax(jnp.append(free, jnp.zeros((*batch, 1)), axis=-1)))
            start = end
        log_prior = sum((c * part).sum() for c, part in zip(concentrations, parts, strict=True))
        natural = self.model.device_natural(Cells(*parts))
        return -log_z(self.model, table, natural, self.prior.total) - log_prior
