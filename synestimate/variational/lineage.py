"""One independent attempt at the best model: grow it from a single class, then anneal it."""

from dataclasses import dataclass, field
from itertools import pairwise
from math import prod
from typing import NamedTuple

import numpy as np

from synestimate._base.arrays import Floats
from synestimate._base.limits import MAX_PARAMETERS
from synestimate.model.base import Standing
from synestimate.variational.ascent import WINDOW, Problem, Size, Solution, ascend

_SWEEPS_PER_CLIMB = 250
_MOVES_PER_CLASS = 2
_MAX_MOVES = 16
# Classes beyond the first few are grown this share at a time.
_GROWTH = 0.6
# Past three classes, a step adds no more than the last step's gain would pay for at this rate.
_GAIN_PER_PARAMETER = 5
# In the units of `Model.sweep_cost`. Counting work, not seconds, keeps a seed's result fixed.
_GROWTH_WORK = 4e10
_ANNEALING_WORK = 6e9
NEIGHBOUR_WINDOW = 25.0
# From this many parameters, a split or a merge leaves most of a model as it was.
LARGE_MODEL = 300


@dataclass
class Lineage:
    """The best solution that one attempt found at each size, and how many it tried there.

    Attributes:
        idle_reshuffles: how many reshuffles of a large model's term classes gained nothing.
    """

    problem: Problem
    rng: np.random.Generator
    best: dict[Size, Solution] = field(default_factory=dict)
    tries: dict[Size, int] = field(default_factory=dict)
    idle_reshuffles: int = 0
    work: float = 0.0
    cut_short: bool = False

    @property
    def winner(self) -> Solution:
        admitted = (s for size, s in self.best.items() if self.problem.admits(size))
        return max(admitted, key=lambda solution: solution.elbo)

    def can_grow(self, size: Size) -> bool:
        """Whether a model of this size is within the limits; if not, that is noted."""
        small = self.problem.sized(size).free_parameters <= MAX_PARAMETERS
        allowed = small and self.work < self.problem.effort * _GROWTH_WORK
        self.cut_short |= not allowed
        return allowed

    def climb(
        self, size: Size, start: Floats, target: float = -np.inf, window: int = WINDOW
    ) -> Solution:
        problem = self.problem
        solution = ascend(
            problem.table,
            problem.sized(size),
            problem.prior,
            start,
            tolerance=problem.rough_tolerance * window / WINDOW,
            window=window,
            max_sweeps=_SWEEPS_PER_CLIMB,
            target=target,
            to_mode=problem.to_mode,
        )
        self.tries[size] = self.tries.get(size, 0) + 1
        self.work += solution.sweeps * solution.model.sweep_cost(problem.table)
        if size not in self.best or solution.elbo > self.best[size].elbo:
            self.best[size] = solution
        return solution

    def with_terms(self, current: Solution, term_classes: int, target: float) -> Solution:
        start = current.model.resize_terms(self._standing(current), term_classes)
        found = self.climb((current.size[0], term_classes), start, target)
        if found.size == current.size and current.model.free_parameters >= LARGE_MODEL:
            self.idle_reshuffles += found.elbo < current.elbo + self.problem.rough_tolerance
        return found

    def regrouped(self, current: Solution, splits: int, merges: int, target: float) -> Solution:
        start = current.model.regroup(self._standing(current), splits, merges)
        size = current.size[0] + splits - merges, current.size[1]
        # Other starts cross plateaus, and would be given up on them.
        settled = current.model.holds_classes and current.model.free_parameters >= LARGE_MODEL
        return self.climb(size, start, target, WINDOW // 2 if settled else WINDOW)

    def _standing(self, at: Solution) -> Standing:
        table, prior, rough = self.problem.table, self.problem.prior, self.problem.rough_tolerance
        return Standing(table, prior, at.concentration, at.log_weights, self.rng, rough, ascend)


def grow(problem: Problem, seed: np.random.SeedSequence) -> Lineage:
    """Seed each model from a smaller one, for as long as the ELBO rises."""
    lineage = Lineage(problem, np.random.default_rng(seed))
    smallest = problem.sized((1, 1))
    start = problem.prior.concentrations(smallest) + smallest.single_class(problem.table)
    current = lineage.climb((1, 1), start)
    if (terms := min(problem.term_classes, default=2)) > 1:
        wider = lineage.with_terms(current, terms, -np.inf)
        current = wider if problem.term_classes or wider.elbo > current.elbo else current
    while True:
        size = current.size
        current = _grow_terms(lineage, _grow_concepts(lineage, current))
        if current.size[1] == size[1]:
            break
    if max(len(problem.concept_classes), len(problem.term_classes)) > 1:
        _survey(lineage, current)
    return lineage


def _survey(lineage: Lineage, corner: Solution) -> None:
    """Climb at every size that was asked for, from smaller neighbours and then from larger ones."""
    problem, below = lineage.problem, list[Size]()
    for terms in problem.term_classes or corner.size[1:]:
        if terms != corner.size[1]:
            corner = lineage.with_terms(corner, terms, -np.inf)
        row = [_grow_concepts(lineage, corner)]
        for classes in problem.concept_classes[1:]:
            row.append(_grow_terms(lineage, _split_to(lineage, row[-1], classes)))
        for size in below[1:]:
            lineage.with_terms(lineage.best[size], terms, lineage.best[size[0], terms].elbo)
        for larger, smaller in pairwise(reversed(row)):
            merges, target = larger.size[0] - smaller.size[0], lineage.best[smaller.size].elbo
            lineage.regrouped(lineage.best[larger.size], 0, merges, target)
        below = [solution.size for solution in row]


def _split_to(lineage: Lineage, current: Solution, classes: int) -> Solution:
    while (have := current.size[0]) < classes:
        current = lineage.regrouped(current, min(_stride(have), classes - have), 0, -np.inf)
    return current


def _grow_concepts(lineage: Lineage, current: Solution) -> Solution:
    if wanted := lineage.problem.concept_classes:
        return _split_to(lineage, current, wanted[0])
    splits = _stride(current.size[0])
    while splits:
        if not lineage.can_grow((current.size[0] + splits, current.size[1])):
            splits //= 3
            continue
        larger = lineage.regrouped(current, splits, 0, current.elbo)
        if larger.elbo > current.elbo:
            each = larger.model.free_parameters / larger.size[0]
            earned = int((larger.elbo - current.elbo) / each / _GAIN_PER_PARAMETER)
            current, splits = larger, min(_stride(larger.size[0]), max(earned, 3))
        else:
            splits //= 3
    return current


def _stride(classes: int) -> int:
    return max(1, int(_GROWTH * classes))


def _grow_terms(lineage: Lineage, current: Solution) -> Solution:
    if lineage.problem.term_classes:
        return current
    for step in (1, -1):
        before = current
        while (terms := current.size[1] + step) >= 1:
            if step > 0 and not lineage.can_grow((current.size[0], terms)):
                break
            other = lineage.with_terms(current, terms, current.elbo)
            if other.elbo <= current.elbo:
                break
            current = other
        if current is not before:
            break
    return current


def anneal(lineage: Lineage) -> Lineage:
    """Simulated annealing over split, merge and reshuffling moves, then a look at each side."""
    problem, current = lineage.problem, lineage.winner
    moves = int(problem.effort * min(_MOVES_PER_CLASS * prod(current.size), _MAX_MOVES))
    limit = lineage.work + problem.effort * _ANNEALING_WORK
    for move in range(moves):
        if lineage.work > limit:
            break
        temperature = 0.02 * current.model.free_parameters * (1 - move / moves)
        target = current.elbo - temperature * lineage.rng.standard_exponential()
        steps = _steps(lineage, current.size)
        chances = np.array(list(steps.values())) / sum(steps.values())
        if steps:
            step = list(steps)[lineage.rng.choice(len(steps), p=chances)]
            proposal = _take(lineage, current, step, target)
            current = proposal if proposal.elbo > target else current
    winner = None
    while winner is not lineage.winner:
        winner = lineage.winner
        for step in _steps(lineage, winner.size):
            if step.size_from(winner.size) not in lineage.best:
                _take(lineage, winner, step, winner.elbo - NEIGHBOUR_WINDOW)
    return lineage


class _Step(NamedTuple):
    splits: int = 0
    merges: int = 0
    terms: int = 0

    def size_from(self, size: Size) -> Size:
        return size[0] + self.splits - self.merges, size[1] + self.terms


def _steps(lineage: Lineage, size: Size) -> dict[_Step, float]:
    """The moves open to a model of this size, and how often each is to be tried."""
    # A change of L touches every set of term classes, and so seldom helps where there are many.
    # A reshuffle tries each set apart, so one that helped none of many is not worth repeating.
    apart = lineage.problem.sized(size).term_sets
    weights = {
        _Step(): (size[1] > 1) / apart**lineage.idle_reshuffles,
        _Step(splits=1, merges=1): 1.0 * (size[0] > 1),
        _Step(splits=1): 1.0,
        _Step(merges=1): 1.5,
        _Step(terms=1): 1 / apart,
        _Step(terms=-1): 1 / apart,
    }
    problem, steps = lineage.problem, {}
    for step, weight in weights.items():
        new = step.size_from(size)
        possible = weight and min(new) >= 1 and problem.admits(new)
        if possible and problem.sized(new).free_parameters <= MAX_PARAMETERS:
            steps[step] = weight
    return steps


def _take(lineage: Lineage, current: Solution, step: _Step, target: float) -> Solution:
    if step.splits or step.merges:
        return lineage.regrouped(current, step.splits, step.merges, target)
    return lineage.with_terms(current, current.size[1] + step.terms, target)
