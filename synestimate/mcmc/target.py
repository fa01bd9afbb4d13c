"""`Target`: what NUTS on JAX needs to know of a posterior, and how a chain over it runs."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import jax
import numpy as np

from synestimate._base.arrays import Array, Floats
from synestimate._base.workers import run_all
from synestimate.mcmc import transitions
from synestimate.mcmc.runnable import Budget, Extension, Runnable
from synestimate.mcmc.transitions import Draws, State, Style
from synestimate.mcmc.whitening import BlockWhitening, Whitening
from synestimate.model.totals import Totals

__all__ = ["EARLY", "STRETCH", "WINDOWS", "Budget", "Chain", "Target", "rewhitened"]

# Transitions are compiled, and run, this many at a time.
STRETCH = 25
# Shares of the warm-up. The last tunes only the step size.
WINDOWS = (0.1, 0.15, 0.25, 0.35, 0.15)
EARLY, _USUAL = Style(6, 0.8), Style(8, 0.85)
_STUCK_SHARE, _SHORTER, _MOST_REPAIRS = 0.1, 0.8, 4
_COST_WORTH_WORKERS = 1e5


@dataclass(frozen=True)
class Chain:
    point: Floats
    frame: Whitening | BlockWhitening
    state: State
    rng: np.random.Generator
    shortenings: int = 0

    @classmethod
    def at(cls, point: Floats, rng: np.random.Generator) -> "Chain":
        frame = Whitening(np.zeros(len(point)), np.eye(len(point)))
        return cls(point, frame, transitions.new_state(point, int(rng.integers(2**32))), rng)


@dataclass(frozen=True, eq=False)
class Target(Runnable):
    """A log density in coordinates of its own, where chains start, and the way back."""

    @property
    @abstractmethod
    def potential(self) -> Callable[[Any, Array], Array]:
        """Minus the log density, of `data` and a point. Equal functions share compiled code."""

    @property
    @abstractmethod
    def data(self) -> Any:
        """The arrays that `potential` takes."""

    @abstractmethod
    def start(self, number: int, rng: np.random.Generator) -> Any:
        """Chain `number` before its warm-up, such as `Chain.at` gives."""

    @abstractmethod
    def totals(self, points: Floats, rng: np.random.Generator) -> Totals:
        """A draw of the totals at each of (draws, coordinates) points."""

    def warm_up_all(
        self, draws: int, rngs: list[np.random.Generator], workers: int
    ) -> Iterable[Any]:
        starts = [(number, draws, rng) for number, rng in enumerate(rngs)]
        return run_all(self.warm_up, starts, self._worthwhile(workers))

    def extend_all(self, chains: list[Any], count: int, workers: int) -> Iterable[Extension]:
        return run_all(self.extend, [(chain, count) for chain in chains], self._worthwhile(workers))

    def _worthwhile(self, workers: int) -> int:
        """XLA runs one program at a time in a process, and a second must compile its own."""
        dear = self.step_cost > _COST_WORTH_WORKERS
        return workers if dear and jax.default_backend() == "cpu" else 1

    def warm_up(self, number: int, draws: int, rng: np.random.Generator) -> Any:
        """Tune the whitening and the step size over growing windows."""
        chain, last = self.start(number, rng), len(WINDOWS) - 1
        for place, share in enumerate(WINDOWS):
            style = EARLY if place < 2 else _USUAL
            chain, window = self.tuned(self.data, chain, share * draws, style)
            if place < last:
                chain = rewhitened(chain, window)
        return chain

    def extend(self, chain: Any, count: int) -> Extension:
        """The chain after `count` more draws, their points and statistics, and their totals."""
        chain, moved = self._move(self.data, chain, count, False, _USUAL)
        draws = {name: each[:count] for name, each in moved._asdict().items() if name != "gradient"}
        return chain, draws, self.totals(draws["point"], chain.rng)

    def tuned(self, data: Any, chain: Chain, count: float, style: Style) -> tuple[Chain, Draws]:
        """Tune the step size afresh. The first move finds the gradient, so no more is compiled."""
        with jax.enable_x64(True):
            energy = np.float64(self.potential(data, chain.point))
        position, gradient = chain.frame.position(chain.point), np.zeros(len(chain.point))
        state = chain.state._replace(position=position, potential=energy, gradient=gradient)
        return self._move(
            data, replace(chain, state=transitions.retuned(state)), count, True, style
        )

    def _move(
        self, data: Any, chain: Chain, count: float, tune: bool, style: Style
    ) -> tuple[Chain, Draws]:
        parts = []
        with jax.enable_x64(True):
            arrays, frame = jax.device_put((data, chain.frame))
            for _ in range(int(-(-count // STRETCH))):
                state, part = transitions.advance(
                    self.potential, STRETCH, arrays, frame, chain.state, tune, style
                )
                chain = replace(chain, point=part.point[-1], state=state)
                chain = chain if tune else _repaired(chain, part)
                parts.append(part)
        return chain, transitions.joined(parts)


def rewhitened(chain: Chain, window: Draws) -> Chain:
    # Draws from before the first move have the gradient that `tuned` made up.
    moved = window.gradient.any(axis=1)
    if moved.sum() < 2:
        return chain
    return replace(chain, frame=chain.frame.rewhitened(window.point[moved], window.gradient[moved]))


def _repaired(chain: Chain, latest: Draws) -> Chain:
    """Mend what the warm-up did not foresee. The limit on repairs keeps the chain valid."""
    if latest.diverging.mean() > _STUCK_SHARE and chain.shortenings < _MOST_REPAIRS:
        state = chain.state._replace(step_size=_SHORTER * chain.state.step_size)
        return replace(chain, state=state, shortenings=chain.shortenings + 1)
    return chain
