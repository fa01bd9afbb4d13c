"""Whitened NUTS transitions on NumPyro's tree building, in stretches that share compiled code."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpyro.infer.hmc_util import IntegratorState, build_tree, dual_averaging, velocity_verlet

from synestimate._base.arrays import Floats
from synestimate.mcmc.whitening import Frame

MAX_TREE_DEPTH = 8
_DEEPEST_TREE = 10
_TARGET_ACCEPTANCE = 0.8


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


class Style(NamedTuple):
    """How transitions are made. Changing it compiles nothing."""

    depth: int = MAX_TREE_DEPTH
    acceptance: float = _TARGET_ACCEPTANCE


def _stretch(
    potential: Callable,
    length: int,
    data: Any,
    frame: Frame,
    start: State,
    tune: jax.Array,
    style: Style,
) -> tuple[State, Draws]:
    def whitened(position: jax.Array) -> jax.Array:
        return potential(data, frame.point(position))

    def kinetic(_: jax.Array, momentum: jax.Array) -> jax.Array:
        return momentum @ momentum / 2

    def step(state: State, _: None) -> tuple[State, Draws]:
        position, energy, gradient = state[:3]
        size = jnp.where(tune, jnp.exp(state.averaging[0]), start.step_size)
        key, pushing, building = jax.random.split(state.key, 3)
        tree = build_tree(
            velocity_verlet(whitened, kinetic)[1],
            kinetic,
            IntegratorState(position, jax.random.normal(pushing, position.shape), energy, gradient),
            jnp.ones(len(position)),
            size,
            building,
            max_tree_depth=(style.depth, _DEEPEST_TREE),
        )
        accepted = tree.sum_accept_probs / tree.num_proposals
        averaging = dual_averaging()[1](style.acceptance - accepted, state.averaging)
        state = State(
            tree.z_proposal, tree.z_proposal_pe, tree.z_proposal_grad, size, averaging, key
        )
        place: tuple = (frame.point(state.position), state.gradient, -state.potential)
        statistics: tuple = (tree.z_proposal_energy, tree.diverging, tree.num_proposals)
        tuning: tuple = (accepted, size)
        return state, Draws(*place, *statistics, *tuning)

    first = start._replace(key=jax.random.split(start.key, 3)[0])
    state, draws = jax.lax.scan(step, first, None, length)
    size = jnp.where(tune, jnp.exp(state.averaging[1]), start.step_size)
    return state._replace(step_size=size), draws


@cache
def _compiled_stretch() -> Callable:
    """XLA's older code generator for CPUs takes half the time to compile, where it still exists."""
    options: Any = {"xla_cpu_use_fusion_emitters": False}
    try:
        jax.jit(jnp.negative, compiler_options=options)(1)
    except jax.errors.JaxRuntimeError:
        options = None
    return jax.jit(_stretch, static_argnums=(0, 1), compiler_options=options)


def advance(
    potential: Callable,
    length: int,
    data: Any,
    frame: Frame,
    state: State,
    tune: bool,
    style: Style | None = None,
) -> tuple[State, Draws]:
    """`length` transitions; with `tune`, the step size is tuned on the way."""
    arguments = (data, frame, state, np.bool_(tune), style or Style())
    return jax.device_get(_compiled_stretch()(potential, length, *arguments))
