"""A log-linear estimate as plain data, and its intervals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from synestimate._base.arguments import one_of
from synestimate._base.arrays import Floats
from synestimate._base.errors import InputError
from synestimate._base.workers import one_thread
from synestimate.annotations.compressed import Annotations
from synestimate.classical.log_linear.cells import Counts
from synestimate.classical.log_linear.intervals import (
    averaged_limits,
    bootstrap_limits,
    profile_limits,
    weights_of,
)
from synestimate.classical.log_linear.notation import Lists
from synestimate.classical.log_linear.search import Choice, Plan
from synestimate.classical.log_linear.solving import Solution, solve
from synestimate.classical.log_linear.structure import DARROCH


@dataclass(frozen=True, eq=False, repr=False)
class LogLinearEstimate:
    """A table, and the models that were fitted to it.

    Attributes:
        data: the compressed table, with any lists merged that a search had to.
        solutions: of every model, including those without an estimate.
        best: that of the named or chosen model.
        replicates: the bootstrap's totals, NaN where a replicate had none; None without one.
    """

    data: Annotations
    plan: Plan
    solutions: list[Solution]
    best: Solution
    level: float
    replicates: Floats | None = None
    acceleration: float = 0.0

    @cached_property
    def table(self) -> Counts:
        return Counts.of(self.data)

    @cached_property
    def lists(self) -> Lists:
        return Lists.of(self.data)

    @property
    def model(self) -> str:
        """The named or chosen model, as `log_linear` takes it."""
        return self.lists.write(self.best.model)

    @property
    def estimate(self) -> float:
        """The total: the number seen, and the Poisson estimate of the rest."""
        return self.table.seen + self.plan.unseen(self.table, Choice(self.solutions, self.best))

    @cached_property
    def rivals(self) -> list[Solution]:
        """Models with a positive Darroch's term: beside the interactions, and in their place."""
        if any(each.heterogeneity for each in self.plan.models):
            return []
        beside = self.best.model._replace(heterogeneity=DARROCH)
        models = list(dict.fromkeys([beside, beside._replace(interactions=frozenset())]))
        with one_thread():
            found = solve(self.table, models)
        return [x for x in found if x.exists and x.effects[-1] > 0 and np.isfinite(x.variances[-1])]

    def interval_kind(self, asked: str = "default") -> str:
        one_of("interval", asked, "default", "profile", "models", "bootstrap")
        if asked == "bootstrap" and self.replicates is None:
            raise InputError("There is no bootstrap interval without bootstrap=1000, or the like.")
        if asked != "default":
            return asked
        if self.replicates is not None:
            return "bootstrap"
        return "models" if self.plan.chooses else "profile"

    def limits(self, level: float, interval: str = "default") -> tuple[float, float]:
        """On the total. None lies below the number seen."""
        kind, seen = self.interval_kind(interval), self.table.seen
        if kind == "bootstrap":
            assert self.replicates is not None
            ends = bootstrap_limits(self.replicates, self.estimate, self.acceleration, level)
            return max(ends[0], seen), max(ends[1], seen)
        low, high = self.profile(self.best, level)
        if kind == "profile":
            return low, high
        # BIC's weights leave out too many models that are near the truth, and cover too seldom.
        weighed = [*self.solutions, *self.rivals * self.plan.wary]
        ends = averaged_limits(weighed, weights_of(weighed, 2), level)
        return min(low, seen + ends[0], self.estimate), max(high, seen + ends[1], self.estimate)

    def profile(self, solution: Solution, level: float) -> tuple[float, float]:
        """One model's profile-likelihood limits on the total."""
        if not solution.exists:
            return np.nan, np.nan
        if (solution, level) not in self._profiles:
            with one_thread():
                low, high = profile_limits(self.table, solution, level)
            self._profiles[solution, level] = self.table.seen + low, self.table.seen + high
        return self._profiles[solution, level]

    @cached_property
    def _profiles(self) -> dict[tuple[Solution, float], tuple[float, float]]:
        return {}
