"""Draws of the parameters around one solution that keep to the posterior's curved ridges.

The widened Gaussian has the right spread, but strays from those ridges, so that its draws explain
the table badly. Each is therefore moved by a few sweeps of the Gibbs sampler, in which the imputed
counts are taken to be normal, with the Hessian of log Z as their covariance.
"""

import numpy as np

from synestimate._base.arrays import Floats
from synestimate.model import dirichlet
from synestimate.model.priors import Prior
from synestimate.model.table import Table
from synestimate.variational.ascent import Solution
from synestimate.variational.response import draw_weights, respond

# In the units of `Model.sweep_cost`. A large table's posterior is nearer a Gaussian.
_WORK = 1e10
_SWEEPS = (2, 24)


def draw_logs(
    table: Table, prior: Prior, solution: Solution, draws: int, rng: np.random.Generator
) -> Floats:
    """(draws, cells) of log θ, independent of each other."""
    model, response = solution.model, respond(table, prior, solution)
    base = prior.concentrations(model)
    variances, axes = np.linalg.eigh(response.curvature.hessian)
    root = model.ties_transposed @ (axes * np.sqrt(np.maximum(variances, 0)))
    root /= np.sqrt(np.maximum(solution.concentration - base, 1e-9))[:, None]
    logs = dirichlet.log_normalise(model, draw_weights(response, draws, rng))
    for _ in range(int(np.clip(_WORK / draws / model.sweep_cost(table), *_SWEEPS))):
        slopes = model.expected_counts(table, model.natural(logs), prior.total).reshape(draws, -1)
        counts = np.maximum(model.ties_transposed @ slopes.T, 0).T
        counts += np.sqrt(counts) * (rng.standard_normal((draws, root.shape[1])) @ root.T)
        logs = dirichlet.draw_log(model, base + np.maximum(counts, 0), draws, rng)
    return logs
