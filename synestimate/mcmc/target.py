"""`Target`: what NUTS needs to know of a posterior, and how a chain over it runs by default."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import jax
import numpy as np

from synestimate._base.arrays import Array, Floats
from synestimate._base.notices import Notice
from synestimate.mcmc import transitions
from synestimate.mcmc.samples import Statistics
from synestimate.mcmc.transitions import Draws, Jumps, State, Style
from synestimate.mcmc.whitening import BlockWhitening, Whitening
from synestimate.model.base import Model
from synestimate.model.table import Table
from synestimate.model.totals import Totals

# Transitions are compiled, and run, this many at a time.
STRETCH = 25
# Shares of the warm-up. The last tunes only the step size.
WINDOWS = (0.1, 0.15, 0.25, 0.35, 0.15)
EARLY, _USUAL, _BETWEEN_JUMPS = Style(6, 0.8), Style(8, 0.85), Style(6, 0.95)
_STUCK_SHARE, _SHORTER, _MOST_REPAIRS = 0.1, 0.8, 4


class Budget(NamedTuple):
    """A chain's warm-up draws; and the least and most cost of all chains, as `Model` counts it."""

    warmup: int = 300
    least: float = 8e9
    most: float = 2.5e11


class Jumper(Protocol):
    """Moves of another kind, which a chain makes before each transition."""

    @property
    def is_useful(self) -> bool: ...

    def learnt(self, data: Any, points: Floats) -> "Jumper":
        """Adapted to a window of the warm-up."""

    def within(self, frame: Any) -> "Jumper":
        """Ready to move a position in this whitening."""

    def jumps(self, on_device: Any, count: int, rng: np.random.Generator) -> Jumps: ...

    def restored(self, data: Any, points: Floats) -> Floats | None:
        """A point as probable as the last, if the chain has strayed from what was learnt."""


@dataclass(frozen=True)
class Chain:
    point: Floats
    frame: Whitening | BlockWhitening
    state: State
    rng: np.random.Generator
    jumper: Jumper | None = None
    shortenings: int = 0
    restorations: int = 0

    @classmethod
    def at(cls, point: Floats, rng: np.random.Generator) -> "Chain":
        frame = Whitening(np.zeros(len(point)), np.eye(len(point)))
        return cls(point, frame, transitions.new_state(point, int(rng.integers(2**32))), rng)

    @property
    def style(self) -> Style:
        return _BETWEEN_JUMPS if self.jumper and self.jumper.is_useful else _USUAL


@dataclass(frozen=True, eq=False)
class Target(ABC):
    """A log density in coordinates of its own, where chains start, and the way back."""

    table: Table
    model: Model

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

    @abstractmethod
    def parameters(self, points: Floats, lp: Floats, rng: np.random.Generator) -> dict[str, Floats]:
        """(draws, ...) of each parameter, with classes matched."""

    @property
    def maximum(self) -> float:
        """Of N, if the target has a `prior` that gives one. The driver keeps no draw above it."""
        return getattr(getattr(self, "prior", None), "maximum", np.inf)

    @property
    def budget(self) -> Budget:
        return Budget()

    @property
    def step_cost(self) -> float:
        """Of the dearest leapfrog step."""
        return self.model.sweep_cost(self.table)

    def cost(self, statistics: Statistics) -> float:
        return statistics["n_steps"].sum() * self.step_cost

    def cautions(self, totals: Totals) -> list[Notice]:
        return []

    def warm_up(self, number: int, draws: int, rng: np.random.Generator) -> Any:
        """Tune the whitening and the step size over growing windows."""
        chain, last = self.start(number, rng), len(WINDOWS) - 1
        for place, share in enumerate(WINDOWS):
            style = EARLY if place < 2 else chain.style
            chain, window = self.tuned(self.data, chain, share * draws, style)
            if place < last:
                chain = rewhitened(chain, window)
            if chain.jumper and 0 < place < last:
                chain = replace(chain, jumper=chain.jumper.learnt(self.data, window.point))
        return chain

    def extend(self, chain: Any, count: int) -> tuple[Any, Statistics, Totals]:
        """The chain after `count` more draws, their points and statistics, and their totals."""
        chain, moved = self._move(self.data, chain, count, False, chain.style)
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
        jumper, parts = chain.jumper and chain.jumper.within(chain.frame), []
        with jax.enable_x64(True):
            arrays, frame, jumping = jax.device_put((data, chain.frame, jumper))
            for _ in range(int(-(-count // STRETCH))):
                jumps = jumper.jumps(jumping, STRETCH, chain.rng) if jumper else None
                state, part = transitions.advance(
                    self.potential, STRETCH, arrays, frame, chain.state, tune, style, jumps
                )
                chain = replace(chain, point=part.point[-1], state=state)
                chain = chain if tune else _repaired(data, chain, part)
                parts.append(part)
        return chain, transitions.joined(parts)


def rewhitened(chain: Chain, window: Draws) -> Chain:
    # Draws from before the first move have the gradient that `tuned` made up.
    moved = window.gradient.any(axis=1)
    if moved.sum() < 2:
        return chain
    return replace(chain, frame=chain.frame.rewhitened(window.point[moved], window.gradient[moved]))


def _repaired(data: Any, chain: Chain, latest: Draws) -> Chain:
    """Mend what the warm-up did not foresee. The limit on repairs keeps the chain valid."""
    if chain.jumper and chain.jumper.is_useful and chain.restorations < _MOST_REPAIRS:
        point = chain.jumper.restored(data, latest.point)
        if point is not None:
            # A jump comes next, and evaluates the potential afresh.
            state = chain.state._replace(position=chain.frame.position(point))
            return replace(chain, point=point, state=state, restorations=chain.restorations + 1)
    if latest.diverging.mean() > _STUCK_SHARE and chain.shortenings < _MOST_REPAIRS:
        state = chain.state._replace(step_size=_SHORTER * chain.state.step_size)
        return replace(chain, state=state, shortenings=chain.shortenings + 1)
    return chain
