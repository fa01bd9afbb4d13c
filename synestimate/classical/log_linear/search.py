"""Choosing among log-linear models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from math import comb
from typing import NamedTuple

import numpy as np

from synestimate.classical.log_linear.cells import Counts
from synestimate.classical.log_linear.intervals import weights_of
from synestimate.classical.log_linear.poisson import smaller_tails
from synestimate.classical.log_linear.solving import Solution, solve
from synestimate.classical.log_linear.structure import (
    Curve,
    Structure,
    Term,
    hierarchies,
    terms_of_order,
)

# A step of the search fits the likeliest few terms, or as many as this much arithmetic allows.
_FEWEST_TRIED, _STEP_WORK = 2, 4_000_000


class Choice(NamedTuple):
    """The models that were fitted, and the one that was chosen, if any has an estimate."""

    solutions: list[Solution]
    best: Solution | None


@dataclass(frozen=True)
class Plan:
    """How an estimate is made from a table.

    Attributes:
        models: those to choose among or, if there is an `order`, to set out from.
        order: the most lists in an interaction that a search may add; zero for no search.
        select: "bic", "aic", or "stepwise" for tests at the `threshold`.
        average: whether the estimate is the models' weighted mean.
        wary: whether the interval allows for heterogeneity, as nothing was said about that.
    """

    models: tuple[Structure, ...]
    order: int = 0
    select: str = "bic"
    threshold: float = 0.02
    average: bool = False
    wary: bool = False

    @property
    def chooses(self) -> bool:
        return len(self.models) > 1 or self.order > 1

    def penalty(self, table: Counts) -> float:
        return float(np.log(table.seen)) if self.select == "bic" else 2.0

    def choose(self, table: Counts) -> Choice:
        solutions, penalty = solve(table, self.models), self.penalty(table)
        if self.order and self.select == "stepwise":
            return _by_tests(table, solutions[0], self.threshold)
        if self.order:
            solutions = [x for s in solutions for x in _descend(table, s, self.order, penalty)]
        return Choice(solutions, _best(solutions, penalty))

    def compared(self, table: Counts, choice: Choice) -> list[Solution]:
        """The models to set beside the chosen one. Tests fit only those that they accept."""
        if not self.order or choice.best is None:
            return choice.solutions
        fitted = {each.model for each in choice.solutions}
        near = neighbours(table.lists, choice.best.model, self.order)
        others = solve(table, [each for each in near if each not in fitted], choice.best.start)
        return [*choice.solutions, *others]

    def unseen(self, table: Counts, choice: Choice) -> float:
        if choice.best is None or not self.average:
            return choice.best.unseen if choice.best else np.nan
        each = np.nan_to_num([solution.unseen for solution in choice.solutions])
        return float(weights_of(choice.solutions, self.penalty(table)) @ each)


@lru_cache(maxsize=16)
def all_models(
    lists: int, order: int, curves: tuple[Curve | None, ...], most: int
) -> tuple[Structure, ...]:
    """Every hierarchical model with each kind of heterogeneity; or none, if there are more."""
    if order > 1 and 2 ** comb(lists, 2) > most:
        return ()
    found = list(islice(hierarchies(lists, order), most + 1))
    if len(found) > most:
        return ()
    return tuple(Structure(terms, curve) for curve in curves for terms in found)


def neighbours(lists: int, model: Structure, order: int) -> list[Structure]:
    """The models with one interaction more, or one less."""
    return [model.toggled(term) for term in (*model.additions(lists, order), *model.maximal)]


def _best(solutions: Sequence[Solution], penalty: float) -> Solution | None:
    """Of models that fit alike but for rounding, the first."""
    usable = (each for each in solutions if each.exists)
    return min(usable, key=lambda each: round(each.score(penalty), 5), default=None)


def _descend(table: Counts, current: Solution, order: int, penalty: float) -> list[Solution]:
    """Add or drop one interaction at a time, until none improves the criterion."""
    found = {current.model: current}

    def better(models: list[Structure]) -> Solution:
        new = [model for model in models if model not in found]
        found.update(zip(new, solve(table, new, current.start), strict=True))
        return _best([current, *(found[model] for model in models)], penalty) or current

    while True:
        moved = better([current.model.toggled(t) for t in _promising(table, current, order)])
        if moved is current:
            moved = better(neighbours(table.lists, current.model, order))
        if moved is current:
            return list(found.values())
        current = moved


def _promising(table: Counts, current: Solution, order: int) -> list[Term]:
    """The terms to add that have the highest score statistics."""
    terms, cells = current.model.additions(table.lists, order), table.cells(False)
    affordable = _STEP_WORK // (len(cells.counts) * (len(current.columns) + len(terms)) ** 2)
    if len(terms) <= (tried := max(affordable, _FEWEST_TRIED)):
        return terms
    (design, means, covariance), waiting = current.information(cells), cells.design(terms).values
    shared = (design.T * means) @ waiting
    variances = means @ waiting - (shared * (covariance @ shared)).sum(axis=0)
    scores = ((cells.counts - means) @ waiting) ** 2 / (np.maximum(variances, 0) + 0.1)
    return [terms[k] for k in np.argsort(-scores, kind="stable")[:tried]]


def _by_tests(table: Counts, current: Solution, threshold: float) -> Choice:
    """Chan, Silverman and Vincent's forward selection.

    The two lists whose overlap is least likely under the model so far get an interaction, unless
    that would leave an effect with no estimate other than minus infinity.
    """
    cells, pairs = table.cells(False), terms_of_order(table.lists, 2)
    both = cells.design(pairs).values
    overlaps, path = cells.counts @ both, [current]
    while True:
        expected = current.means(cells.design(current.columns)) @ both
        tails = smaller_tails(overlaps, expected)
        likeliest = (pairs[k] for k in np.argsort(tails, kind="stable") if tails[k] < threshold)
        for term in (each for each in likeliest if each not in current.model.interactions):
            (tried,) = solve(table, [current.model.toggled(term)], current.start)
            if tried.exists and tried.start:
                path.append(current := tried)
                break
        else:
            return Choice(path, current if current.exists else None)
