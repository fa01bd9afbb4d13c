"""A fit's parameters, as draws and as means, whether it is variational or from NUTS."""

from typing import TYPE_CHECKING

import numpy as np

from synestimate._base.workers import one_thread
from synestimate.inference.response import draw_weights, respond
from synestimate.model import dirichlet
from synestimate.model.parameters import Parameters, by_name, flat_logs
from synestimate.model.structure import Floats
from synestimate.model.totals import main_total

if TYPE_CHECKING:
    from synestimate.inference.result import Fit


def parameter_draws(fit: "Fit", step: int) -> dict[str, Floats]:
    if fit.samples:
        return {name: values[:, ::step] for name, values in fit.samples.items()}
    count = len(range(0, fit.totals[main_total(fit.table)].shape[1], step))
    weights = widened_draws(fit, count, np.random.default_rng(fit.seed))
    return by_name(fit.structure, np.exp(dirichlet.log_normalise(fit.structure, weights))[None])


def widened_draws(fit: "Fit", count: int, rng: np.random.Generator) -> Floats:
    """(count, cells) log weights around the best variational solution."""
    with one_thread():
        return draw_weights(respond(fit.table, fit.beta_prior, fit.pool[0]), count, rng)


def sampled_logs(fit: "Fit", wanted: int) -> Floats:
    """(draws, cells) of log θ, about so many of NUTS's draws, evenly spaced."""
    step = max(fit.totals[main_total(fit.table)].size // wanted, 1)
    return flat_logs(fit.structure, fit.parameter_draws(step)).reshape(-1, fit.structure.cell_count)


def mean_parameters(fit: "Fit") -> Parameters:
    if fit.modes is None:
        return Parameters.of(
            fit.structure, dirichlet.mean(fit.structure, fit.pool[0].concentration)
        )
    chains = list(fit.modes.chains.iloc[0])
    means = {name: values[chains].mean(axis=(0, 1)) for name, values in fit.samples.items()}
    return Parameters.of(fit.structure, np.exp(flat_logs(fit.structure, means)))
