"""NumPyro's NUTS in whitened coordinates, run in short stretches that share compiled code."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpyro.infer.hmc import hmc
from numpyro.infer.hmc_util import dual_averaging
from numpyro.infer.util import ParamInfo

from synestimate.model.structure import Floats

MAX_TREE_DEPTH = 8
_TARGET_ACCEPTANCE = 0.8
# As many draws as this count for as much as the whitening in hand.
_WHITENING_WEIGHT = 5


class Whitening(NamedTuple):
    """The sampler moves `position`, and the point is `centre + root @ position`."""

    centre: Floats
    root: Floats


class State(NamedTuple):
    """Where a chain is, with the potential and its whitened gradient there, and its tuning."""

    position: Floats
    potential: Any
    gradient: Floats
    step_size: Any
    averaging: tuple
    key: Any


class Draws(NamedTuple):
    """A row per draw. The point is not whitened; the gradient is."""

    point: Floats
    gradient: Floats
    lp: Floats
    energy: Floats
    diverging: np.ndarray
    n_steps: np.ndarray
    acceptance_rate: Floats
    step_size: Floats


def joined(parts: list[Draws]) -> Draws:
    return Draws(*map(np.concatenate, zip(*parts, strict=True)))


def new_state(position: Floats, seed: int) -> State:
    """Its potential and gradient are still to be filled in."""
    step_size, key = np.float64(len(position) ** -0.25), np.array([0, seed], np.uint32)
    return retuned(State(position, np.nan, np.nan * position, step_size, (), key))


def retuned(state: State) -> State:
    """The state with the tuning of its step size begun afresh, from the size that it has."""
    size = np.log(state.step_size)
    return state._replace(averaging=(size, size, np.float64(0), np.int64(0), size))


@partial(jax.jit, static_argnums=(0, 1))
def _stretch(
    potential: Callable, length: int, data: Any, frame: Whitening, start: State, tune: jax.Array
) -> tuple[State, Draws]:
    def whitened(position: jax.Array) -> jax.Array:
        return potential(data, frame.centre + frame.root @ position)

    initialise, transition = hmc(whitened, algo="NUTS")
    state = initialise(
        ParamInfo(start.position, start.potential, start.gradient),
        0,
        step_size=1.0,
        adapt_step_size=False,
        adapt_mass_matrix=False,
        max_tree_depth=MAX_TREE_DEPTH,
        rng_key=start.key,
    )

    def step(carry: tuple, _: None) -> tuple[tuple, Draws]:
        state, averaging = carry
        size = jnp.where(tune, jnp.exp(averaging[0]), start.step_size)
        state = transition(state._replace(adapt_state=state.adapt_state._replace(step_size=size)))
        averaging = dual_averaging()[1](_TARGET_ACCEPTANCE - state.accept_prob, averaging)
        place: tuple = (frame.centre + frame.root @ state.z, state.z_grad, -state.potential_energy)
        statistics: tuple = (
            state.energy,
            state.diverging,
            state.num_steps,
            state.accept_prob,
            size,
        )
        return (state, averaging), Draws(*place, *statistics)

    (state, averaging), draws = jax.lax.scan(step, (state, start.averaging), length=length)
    size = jnp.where(tune, jnp.exp(averaging[1]), start.step_size)
    return State(
        state.z, state.potential_energy, state.z_grad, size, averaging, state.rng_key
    ), draws


def advance(
    potential: Callable, length: int, data: Any, frame: Whitening, state: State, tune: bool
) -> tuple[State, Draws]:
    """`length` transitions; with `tune`, the step size is tuned on the way."""
    return jax.device_get(_stretch(potential, length, data, frame, state, np.bool_(tune)))


def rewhiten(frame: Whitening, points: Floats, gradients: Floats) -> Whitening:
    """Whiten by the geometric mean of the draws' covariance and their gradients' inverse one.

    The gradients, which are whitened by `frame`, make this exact for a Gaussian from few draws.
    """
    wide, steep = (
        (len(x) - 1) * np.atleast_2d(np.cov(x.T)) + _WHITENING_WEIGHT * np.eye(x.shape[1])
        for x in (np.linalg.solve(frame.root, points.T).T, gradients)
    )
    half = _power(steep, 0.5)
    return frame._replace(root=frame.root @ np.linalg.solve(half, _power(half @ wide @ half, 0.25)))


def _power(matrix: Floats, exponent: float) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * np.maximum(values, 1e-12) ** exponent) @ vectors.T
