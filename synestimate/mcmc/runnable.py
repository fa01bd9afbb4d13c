"""`Runnable`: what the driver needs of a posterior and its chains. This needs no JAX."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from synestimate._base.arrays import Floats
from synestimate._base.notices import Notice
from synestimate.mcmc.samples import Statistics
from synestimate.model.base import Model
from synestimate.model.table import Table
from synestimate.model.totals import Totals

# A chain after more draws, their points and statistics, and their totals.
Extension = tuple[Any, Statistics, Totals]


class Budget(NamedTuple):
    """A chain's warm-up draws; and the least and most cost of all chains, as `Model` counts it."""

    warmup: int = 300
    least: float = 8e9
    most: float = 2.5e11


@dataclass(frozen=True, eq=False)
class Runnable(ABC):
    table: Table
    model: Model

    @abstractmethod
    def warm_up_all(
        self, draws: int, rngs: list[np.random.Generator], workers: int
    ) -> Iterable[Any]:
        """A chain for each generator."""

    @abstractmethod
    def extend_all(self, chains: list[Any], count: int, workers: int) -> Iterable[Extension]:
        """At least `count` more draws of each. A chain of several walkers gives each `walker`."""

    @abstractmethod
    def parameters(self, points: Floats, lp: Floats, rng: np.random.Generator) -> dict[str, Floats]:
        """(draws, ...) of each parameter, with classes matched."""

    @property
    def maximum(self) -> float:
        """Of N, if there is a `prior` that gives one. The driver keeps no draw above it."""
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
