"""NUTS in NumPy for many walkers at once, so that they share the cost of each call.

Nothing is compiled. Every array has the walkers on its last axis. All trees double together, and a
walker drops out when its own has turned. A tree's leaves lie several leapfrog steps apart, and only
they need the log density, which is dearer than its gradient.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from synestimate._base.arrays import Floats
from synestimate.mcmc.samples import Statistics

DEPTH = 3
_DIVERGENT_ENERGY = 1000
# Of position, momentum and gradient, for an end of a trajectory that is to grow the other way.
_REVERSED = np.array([1.0, -1.0, 1.0])[:, None, None]

# From positions, and whether the log density is wanted, to that and its gradient.
Density = Callable[[Floats, bool], tuple[Floats, Floats]]


class Walkers(NamedTuple):
    position: Floats
    lp: Floats
    gradient: Floats

    def where(self, kept: np.ndarray, others: "Walkers") -> "Walkers":
        return Walkers(*(np.where(kept, *both) for both in zip(self, others, strict=True)))


def transition(
    density: Density, start: Walkers, step: Floats, stride: int, rng: np.random.Generator
) -> tuple[Walkers, Statistics]:
    """One for each walker, with its own `step`. `unturned` marks the trees that hit `DEPTH`."""
    now, momentum = Walkers(*map(np.copy, start)), rng.standard_normal(start.position.shape)
    count, energy = len(step), _dot(momentum, momentum) / 2 - start.lp
    near = far = np.stack([start.position, momentum, start.gradient])
    going, log_weight, first = np.arange(count), np.zeros(count), energy.copy()
    accepted, leaves, diverging = np.zeros(count), np.zeros(count, int), np.zeros(count, bool)
    for depth in range(DEPTH):
        turn = rng.random(len(going)) < 0.5
        near, far = np.where(turn, far * _REVERSED, near), np.where(turn, near * _REVERSED, far)
        states, lp = _leaves(density, near, step[going], stride, 1 << depth)
        gain = first[going] + lp - _dot(states[:, 1], states[:, 1]) / 2
        gain[~np.isfinite(gain)] = -np.inf
        accepted[going] += np.exp(np.minimum(gain, 0)).sum(axis=0)
        leaves[going] += len(gain)
        diverging[going] = (gain < -_DIVERGENT_ENERGY).any(axis=0)
        sound = ~diverging[going]
        for width in 2 << np.arange(depth):
            sound &= ~_turned(states[::width], states[width - 1 :: width]).any(axis=0)

        added = np.logaddexp.reduce(gain, axis=0)
        taken = np.flatnonzero(sound & (added - log_weight > -rng.exponential(size=len(going))))
        leaf, moved = (gain + rng.gumbel(size=gain.shape)).argmax(axis=0)[taken], going[taken]
        now.position[:, moved], _, now.gradient[:, moved] = states[leaf, ..., taken].transpose(
            1, 2, 0
        )
        now.lp[moved], energy[moved] = lp[leaf, taken], first[moved] - gain[leaf, taken]

        on = sound & ~_turned(far, states[-1])
        going, near, far = going[on], states[-1][..., on], far[..., on]
        log_weight = np.logaddexp(log_weight, added)[on]
        if not len(going):
            break
    return now, {
        "energy": energy,
        "diverging": diverging,
        "n_steps": leaves * stride,
        "acceptance_rate": accepted / leaves,
        "step_size": step,
        "unturned": np.isin(np.arange(count), going),
    }


def _leaves(
    density: Density, state: Floats, step: Floats, stride: int, count: int
) -> tuple[Floats, Floats]:
    """The next `count` leaves after this one, and their log densities."""
    states, lp = np.empty((count, *state.shape)), np.empty((count, len(step)))
    position, momentum, gradient = state
    for leaf in range(count):
        momentum = momentum + step / 2 * gradient
        for left in reversed(range(stride)):
            position = position + step * momentum
            lp[leaf], gradient = density(position, not left)
            momentum += (step if left else step / 2) * gradient
        states[leaf] = position, momentum, gradient
    return states, lp


def _turned(first: Floats, last: Floats) -> np.ndarray:
    """Whether either end of a stretch of trajectory has begun to move toward the other."""
    span = last[..., 0, :, :] - first[..., 0, :, :]
    return (_dot(span, first[..., 1, :, :]) < 0) | (_dot(span, last[..., 1, :, :]) < 0)


def _dot(one: Floats, other: Floats) -> Floats:
    return np.einsum("...dw,...dw->...w", one, other)
