"""Draws of a fit's parameters, whether it is variational or from NUTS."""

import numpy as np

from synestimate._base.arrays import Floats
from synestimate._base.workers import one_thread
from synestimate.model import dirichlet
from synestimate.results.estimate import Estimate
from synestimate.variational.response import draw_weights, respond


def parameter_draws(fit: Estimate, step: int) -> dict[str, Floats]:
    if fit.samples:
        return {name: values[:, ::step] for name, values in fit.samples.items()}
    count = len(range(0, fit.totals[fit.table.main_total].shape[1], step))
    weights = widened_draws(fit, count, np.random.default_rng(fit.seed))
    return fit.likelihood.by_name(np.exp(dirichlet.log_normalise(fit.likelihood, weights))[None])


def widened_draws(fit: Estimate, count: int, rng: np.random.Generator) -> Floats:
    """(count, cells) log weights around the best variational solution."""
    found, prior = fit.variational_for()
    with one_thread():
        return draw_weights(respond(fit.table, prior, found.best), count, rng)


def sampled_logs(fit: Estimate, wanted: int) -> Floats:
    """(draws, cells) of log θ, about so many of NUTS's draws, evenly spaced."""
    step = max(fit.totals[fit.table.main_total].size // wanted, 1)
    return fit.likelihood.flat_logs(parameter_draws(fit, step)).reshape(
        -1, fit.likelihood.cell_count
    )
