"""NumPyro's NUTS in whitened coordinates, run in short stretches of one compiled shape."""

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

STRETCH = 25
MAX_TREE_DEPTH = 8
STATISTICS = ("lp", "energy", "diverging", "n_steps", "acceptance_rate", "step_size")
_TARGET_ACCEPTANCE = 0.8
# As many draws as this count for as much as the whitening in hand.
_WHITENING_WEIGHT = 5


class Chain(NamedTuple):
    """A chain at `centre + root @ position`, with the potential and its gradient there."""

    centre: Floats
    root: Floats
    position: Floats
    potential: Any
    gradient: Floats
    step_size: Any
    key: Any


class Draws(NamedTuple):
    """A row per draw. `position` is not whitened; `gradient` is."""

    position: Floats
    gradient: Floats
    lp: Floats
    energy: Floats
    diverging: np.ndarray
    n_steps: np.ndarray
    acceptance_rate: Floats
    step_size: Floats


def joined(parts: list[Draws]) -> Draws:
    return Draws(*map(np.concatenate, zip(*parts, strict=True)))


def start_chain(centre: Floats, root: Floats, position: Floats, seed: int) -> Chain:
    # With no potential to beat, the first transition is taken, and fills these in.
    unknown = np.float64(np.inf), np.zeros(len(centre))
    step_size = np.float64(len(centre) ** -0.25)
    return Chain(centre, root, position, *unknown, step_size, np.array([0, seed], np.uint32))


@partial(jax.jit, static_argnums=0)
def _stretch(
    potential: Callable, data: Any, chain: Chain, averaging: tuple, adapt: jax.Array
) -> tuple[Chain, tuple, Draws]:
    def whitened(position: jax.Array) -> jax.Array:
        return potential(data, chain.centre + chain.root @ position)

    initialise, transition = hmc(whitened, algo="NUTS")
    state = initialise(
        ParamInfo(chain.position, chain.potential, chain.gradient),
        0,
        step_size=1.0,
        adapt_step_size=False,
        adapt_mass_matrix=False,
        max_tree_depth=MAX_TREE_DEPTH,
        rng_key=chain.key,
    )

    def step(carry: tuple, _: None) -> tuple[tuple, Draws]:
        state, averaging = carry
        size = jnp.where(adapt, jnp.exp(averaging[0]), chain.step_size)
        state = transition(state._replace(adapt_state=state.adapt_state._replace(step_size=size)))
        averaging = dual_averaging()[1](_TARGET_ACCEPTANCE - state.accept_prob, averaging)
        statistics: tuple = (
            state.energy,
            state.diverging,
            state.num_steps,
            state.accept_prob,
            size,
        )
        return (state, averaging), Draws(
            state.z, state.z_grad, -state.potential_energy, *statistics
        )

    (state, averaging), draws = jax.lax.scan(step, (state, averaging), length=STRETCH)
    moved = chain._replace(
        position=state.z,
        potential=state.potential_energy,
        gradient=state.z_grad,
        step_size=jnp.where(adapt, jnp.exp(averaging[1]), chain.step_size),
        key=state.rng_key,
    )
    return moved, averaging, draws


def advance(
    potential: Callable, data: Any, chain: Chain, draws: int, *, adapt: bool = False
) -> tuple[Chain, Draws]:
    """At least `draws` transitions; with `adapt`, the step size is tuned on the way."""
    log_size = np.log(chain.step_size)
    averaging: tuple = (log_size, log_size, np.float64(0), np.int64(0), log_size)
    parts = []
    # Threads do not inherit this setting.
    with jax.enable_x64(True):
        for _ in range(-(-draws // STRETCH)):
            result = _stretch(potential, data, chain, averaging, np.bool_(adapt))
            chain, averaging, part = jax.device_get(result)
            parts.append(part._replace(position=chain.centre + part.position @ chain.root.T))
    return chain, joined(parts)


def rewhiten(chain: Chain, draws: Draws) -> Chain:
    """Whiten by the geometric mean of the draws' covariance and their gradients' inverse one.

    Gradients make this exact for a Gaussian from few draws (Seyboldt, Carlson and Carpenter).
    """
    positions = np.linalg.solve(chain.root, (draws.position - chain.centre).T).T
    wide, steep = (
        (len(x) - 1) * np.atleast_2d(np.cov(x.T)) + _WHITENING_WEIGHT * np.eye(x.shape[1])
        for x in (positions, draws.gradient)
    )
    half = _power(steep, 0.5)
    change = np.linalg.solve(half, _power(half @ wide @ half, 0.25))
    return chain._replace(
        root=chain.root @ change,
        position=np.linalg.solve(change, chain.position),
        gradient=chain.gradient @ change,
    )


def _power(matrix: Floats, exponent: float) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * np.maximum(values, 1e-12) ** exponent) @ vectors.T


def warm_up(potential: Callable, data: Any, chain: Chain, draws: int) -> Chain:
    """Tune the whitening over windows that double, and then the step size alone."""
    for share in (0.1, 0.15, 0.25, 0.35):
        chain, window = advance(potential, data, chain, int(share * draws), adapt=True)
        if share > 0.1:
            chain = rewhiten(chain, window)
    return advance(potential, data, chain, max(int(0.15 * draws), 2 * STRETCH), adapt=True)[0]
