"""The search for H, L and the best modes: several lineages, and what they found."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from synestimate._base.progress import Report
from synestimate._base.workers import run_all
from synestimate.model.priors import log_constant
from synestimate.variational.ascent import Problem, Size, Solution
from synestimate.variational.lineage import LARGE_MODEL, NEIGHBOUR_WINDOW, Lineage, anneal, grow

_FIRST_LINEAGES = 2
# Further lineages, and candidates in all. A large model's ELBO is a sum of many small choices, so
# it gains more from the moves within a lineage than from another one, and its winners
# differ in size already.
_BREADTH, _BREADTH_IF_LARGE = (4, 8), (2, 4)
_SEARCH_WORK = 5e10
_CANDIDATE_WORK = 2e10


@dataclass(frozen=True)
class Search:
    """What all the lineages found.

    Attributes:
        candidates: the good solutions, best first: each lineage's winner, then nearby sizes.
        rivals: every lineage's best at each size.
        tries: the ascents made at each size.
        noise: how far the winners' ELBOs fall short of the best, on average.
        cut_short: whether a limit, and not the ELBO, stopped the model's growth.
    """

    candidates: list[Solution]
    rivals: list[Solution]
    tries: dict[Size, int]
    noise: float
    cut_short: bool

    @property
    def temperature(self) -> float:
        """What divides the evidence when solutions are weighed.

        A lead within the search's own noise is luck, and must not decide the answer.
        """
        return 1 + 2 * self.noise


def search(problem: Problem, seed: np.random.SeedSequence, workers: int, report: Report) -> Search:
    lineages = _run(problem, seed.spawn(_FIRST_LINEAGES), 0, workers, report)
    large = min(one.winner.model.free_parameters for one in lineages) >= LARGE_MODEL
    further, most = _BREADTH_IF_LARGE if large else _BREADTH
    if not (problem.model.two_starts_suffice and _agree(*lineages)):
        affordable = problem.effort * _SEARCH_WORK / np.mean([one.work for one in lineages])
        more = min(problem.effort * further, affordable - len(lineages))
        lineages += _run(problem, seed.spawn(2 * max(round(more / 2), 0)), 2, workers, report)

    winners = _by_elbo([lineage.winner for lineage in lineages])
    rivals = _by_elbo([solution for lineage in lineages for solution in lineage.best.values()])
    noise = float(np.mean([winners[0].elbo - other.elbo for other in winners[1:]]))
    floor = winners[0].elbo - NEIGHBOUR_WINDOW - 4 * noise
    at_size = {s.size: s for s in reversed(rivals) if problem.admits(s.size) and s.elbo > floor}
    cost = winners[0].model.curvature_cost(problem.table) + 300 * winners[0].model.sweep_cost(
        problem.table
    )
    count = int(np.clip(problem.effort * _CANDIDATE_WORK / cost, 2, max(most, len(winners))))
    candidates = distinct(problem, winners + _by_elbo(list(at_size.values())))[:count]
    tries = {s.size: sum(lineage.tries.get(s.size, 0) for lineage in lineages) for s in rivals}
    return Search(candidates, rivals, tries, noise, any(one.cut_short for one in lineages))


def _run(
    problem: Problem, seeds: list[np.random.SeedSequence], done: int, workers: int, report: Report
) -> list[Lineage]:
    tasks: list[tuple] = [(problem, seed) for seed in seeds]
    constant = log_constant(problem.prior.total, problem.table.seen)
    for verb, job in (("grown", grow), ("annealed", anneal)):
        lineages = []
        for lineage in run_all(job, tasks, workers):
            # A worker sends back its own copy of the table, which need not be kept.
            lineages.append(replace(lineage, problem=problem))
            (classes, terms), elbo = lineage.winner.size, lineage.winner.elbo + constant
            report(f"Start {done + len(lineages)} {verb}: {classes} × {terms}, ELBO {elbo:,.1f}")
        tasks = [(lineage,) for lineage in lineages]
    return lineages


def _by_elbo(solutions: list[Solution]) -> list[Solution]:
    return sorted(solutions, key=lambda solution: -solution.elbo)


def _agree(one: Lineage, other: Lineage) -> bool:
    return _alike(one.problem, one.winner, other.winner)


def _alike(problem: Problem, one: Solution, other: Solution) -> bool:
    if one.size != other.size or abs(one.elbo - other.elbo) > 5 * problem.rough_tolerance:
        return False
    unseen = [s.expectation(problem.table, problem.prior).unseen_terms.sum() for s in (one, other)]
    return abs(unseen[0] - unseen[1]) < 0.02 * max(unseen) + 0.1


def distinct(problem: Problem, solutions: list[Solution]) -> list[Solution]:
    """The first of each set of solutions that are one mode, as far as ELBO and total can tell."""
    kept: list[Solution] = []
    for solution in solutions:
        if not any(_alike(problem, solution, other) for other in kept):
            kept.append(solution)
    return kept


def selection_table(
    problem: Problem, found: Search, polished: list[Solution], best: Solution
) -> pd.DataFrame:
    """Where ranges were asked for, the sizes on the way to them are left out."""
    ranged = max(len(problem.concept_classes), len(problem.term_classes)) > 1
    at_size = {s.size: s for s in reversed(_by_elbo(found.rivals + polished))}
    rows = [
        (*size, s.model.free_parameters, s.elbo, found.tries[size], size == best.size)
        for size, s in sorted(at_size.items())
        if problem.admits(size) or not ranged
    ]
    columns = ["concept_classes", "term_classes", "parameters", "elbo", "tries", "chosen"]
    return pd.DataFrame(rows, columns=columns)
