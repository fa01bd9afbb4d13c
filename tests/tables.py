"""Tables and parameters that several test modules share."""

import jax
import numpy as np

import synestimate as se
from synestimate.model import dirichlet
from synestimate.model.base import Model
from synestimate.model.table import Table

WELL_IDENTIFIED = se.Parameters(
    concept_share=[0.6, 0.4],
    term_share=[[0.6, 0.4], [0.55, 0.45]],
    listing=[
        [[0.6, 0.5, 0.1, 0.05, 0.05, 0.1], [0.05, 0.1, 0.6, 0.5, 0.05, 0.05]],
        [[0.05, 0.05, 0.05, 0.1, 0.6, 0.5], [0.5, 0.05, 0.4, 0.05, 0.5, 0.05]],
    ],
    gamma=0.3,
)


def small_table(model: Model, seed: int, concepts: int = 60) -> Table:
    simulation = se.simulate(concepts, sources=model.sources, unseen=(0.1, 0.3), seed=seed)
    listed = np.vstack([simulation.listed, np.ones(model.sources, bool)])
    groups = np.append(simulation.concepts, -1) if model.size_prior else None
    return Table.of(se.annotate(listed, concepts=groups))


def random_logs(model: Model, seed: int) -> np.ndarray:
    concentration = np.full(model.cell_count, 3.0)
    return dirichlet.draw_log(model, concentration, 1, np.random.default_rng(seed))[0]


def guide_draws(fit: se.Fit, draws: int) -> dict[str, np.ndarray]:
    """As the closed-form guide's, whose sampler takes JAX seconds to compile."""
    model, rng = fit.likelihood, np.random.default_rng(0)
    logs = dirichlet.draw_log(model, fit.variational.best.concentration, draws, rng)
    return model.by_name(np.exp(logs))


def slopes(function, point, step=1e-5):
    """Central differences, a row for each coordinate."""
    steps = step * np.eye(point.size).reshape(-1, *point.shape)
    return np.array([(function(point + s) - function(point - s)) / (2 * step) for s in steps])


def jit_once(function):
    """For code that runs once, and takes longer to optimise than to run."""
    return jax.jit(function, compiler_options={"xla_backend_optimization_level": 0})
