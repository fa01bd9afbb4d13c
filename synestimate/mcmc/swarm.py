"""Many walkers under one whitening, step size and path length, which they tune together."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from synestimate._base.arrays import Floats
from synestimate.mcmc.lockstep import Density, Walkers, transition
from synestimate.mcmc.samples import Statistics
from synestimate.mcmc.whitening import Whitening

_ACCEPTANCE = 0.8
# In tuning, a divergence counts as so many rejections.
_DIVERGENCE_WEIGHT = 15
# The share of trees that may reach their full depth without turning.
_UNTURNED = 0.4
# Each step size is within this factor of the swarm's, so that no tight spot holds a walker long.
_JITTER = 1.3


@dataclass(frozen=True, eq=False)
class Swarm:
    """
    Attributes:
        points: (coordinates, walkers).
        root: of the whitening; one dimension is a diagonal.
        reach: the length of path from one leaf of a tree to the next.
        longest: the most leapfrog steps that this may take.
        allowed: which of some points a walker may move to, if not all.
        jump: a move of another kind before each transition, from points and their log densities.
    """

    density: Density
    points: Floats
    root: Floats
    rng: np.random.Generator
    step: float = 0.1
    reach: float = 0.2
    longest: int = 16
    allowed: Callable[[Floats], np.ndarray] | None = None
    jump: Callable[[Floats, Floats, np.random.Generator], Floats] | None = None

    def run(self, count: int, *, tune: bool = False) -> tuple["Swarm", Statistics]:
        """The swarm after so many transitions, and their (transitions, ..., walkers) statistics."""
        rng, step, reach, rows, steps = self.rng, self.step, self.reach, [], []
        inverse: Any = np.linalg.inv(self.root) if self.root.ndim == 2 else 1 / self.root

        def placed(points: Floats) -> Walkers:
            position = _times(inverse, points)
            return Walkers(position, *self._whitened(position, True))

        with np.errstate(all="ignore"):
            walkers = placed(self.points)
            for number in range(count):
                if self.jump:
                    walkers = placed(self.jump(self._points(walkers), walkers.lp, rng))
                stride = min(max(int(reach / step + rng.random()), 1), self.longest)
                own = step * _JITTER ** rng.uniform(-1, 1, len(walkers.lp))
                moved, row = transition(self._whitened, walkers, own, stride, rng)
                if self.allowed:
                    moved = moved.where(self.allowed(self._points(moved)), walkers)
                walkers, unturned = moved, row.pop("unturned").mean()
                rows.append(row | {"point": self._points(walkers), "lp": walkers.lp})
                if tune:
                    rows[-1]["gradient"], gain = walkers.gradient, (1 + number) ** -0.5
                    merit = (row["acceptance_rate"] - _DIVERGENCE_WEIGHT * row["diverging"]).mean()
                    step *= np.exp(gain * max(merit - _ACCEPTANCE, -0.6))
                    reach *= np.exp(0.7 * gain * (unturned - _UNTURNED))
                    reach = np.clip(reach, step, step * self.longest)
                steps.append(step)
        drawn = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        step = float(np.mean(steps[count // 2 :]))
        return replace(self, points=drawn["point"][-1], step=step, reach=reach), drawn

    def rewhitened(self, window: Statistics) -> "Swarm":
        points, gradients = (settled(window[name]).T for name in ("point", "gradient"))
        frame = Whitening(np.zeros(len(self.root)), self.root).rewhitened(points, gradients)
        return replace(self, root=frame.root)

    def _points(self, walkers: Walkers) -> Floats:
        return _times(self.root, walkers.position)

    def _whitened(self, position: Floats, with_value: bool) -> tuple[Any, Floats]:
        lp, gradient = self.density(_times(self.root, position), with_value)
        return lp, _times(self.root.T, gradient)


def settled(draws: Floats) -> Floats:
    """The later two thirds of a window's (transitions, ..., walkers), as (..., draws)."""
    return np.concatenate(draws[len(draws) // 3 :], axis=-1)


def _times(root: Floats, columns: Floats) -> Floats:
    return root @ columns if root.ndim == 2 else root[:, None] * columns
