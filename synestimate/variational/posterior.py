"""A variational fit: the search, and then the intervals around what it found."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synestimate._base.arrays import Floats
from synestimate._base.limits import MAX_PARAMETERS
from synestimate._base.notices import Notice
from synestimate._base.progress import Report
from synestimate._base.workers import one_thread, run_all
from synestimate.model.priors import Prior
from synestimate.model.table import Table
from synestimate.model.total_prior import below, capped, check_room
from synestimate.model.totals import Totals, expected_totals
from synestimate.variational.ascent import Problem, Solution, ascend
from synestimate.variational.pooling import Member, members, polish, pooled, weigh
from synestimate.variational.response import Doubt
from synestimate.variational.search import Search, distinct, search, selection_table

_DRAWS_AT_LEAST = 1000
_NOTABLE_WEIGHT = 0.02
NOTABLE_RATIO = 1.25


@dataclass(frozen=True, eq=False)
class Variational:
    """What the variational engine found.

    Attributes:
        totals: the draws behind the default interval, of each total, φ and a concept's size.
        mean_field: draws of the totals under the paper's own posterior, at the best solution.
        pool: the solutions behind the default interval, best first, each followed by its twin.
        rivals: other modes of the best solution's size, from which NUTS may start.
        solutions: a row for each of `pool`, with its weight and its estimate of the main total.
        selection: a row for each size of model tried.
        per_class: for a fit with one γ, the totals' means once each class is given its own.
    """

    totals: Totals
    mean_field: Totals
    pool: tuple[Solution, ...]
    rivals: tuple[Solution, ...]
    solutions: pd.DataFrame
    selection: pd.DataFrame
    per_class: dict[str, float]

    @property
    def best(self) -> Solution:
        return self.pool[0]

    def with_sources(self, places: NDArray[np.intp]) -> "Variational":
        pool = tuple(solution.with_sources(places) for solution in self.pool)
        return replace(self, pool=pool, rivals=tuple(s.with_sources(places) for s in self.rivals))


def fit_variational(
    problem: Problem, level: float, seed: int, draws: int, workers: int, report: Report
) -> tuple[Variational, list[Notice]]:
    """The posterior, and the reasons to doubt it that the search and the curvature give."""
    with one_thread():
        return _fit(problem, level, seed, draws, workers, report)


def _fit(
    problem: Problem, level: float, seed: int, draws: int, workers: int, report: Report
) -> tuple[Variational, list[Notice]]:
    check_room(problem.prior.maximum, problem.table.seen)
    searching, widening, pooling = np.random.SeedSequence(seed).spawn(3)
    found = search(problem, searching, workers, report)
    # Large models are dear to draw from, and share the weight among many solutions.
    cheap = found.candidates[0].model.free_parameters < 200
    each = draws if cheap else max(draws // len(found.candidates), _DRAWS_AT_LEAST)
    seeds = widening.spawn(len(found.candidates))
    tasks = [(problem, one, each, key) for one, key in zip(found.candidates, seeds, strict=True)]
    pairs = []
    for pair in run_all(members, tasks, workers):
        pairs.append(pair)
        report(f"Interval for solution {len(pairs)} of {len(tasks)}")
    pairs.sort(key=lambda pair: -pair[0].elbo)

    pool, weights = [member for pair in pairs for member in pair], weigh(pairs, found.temperature)
    best, polished = pool[0].solution, [pair[0].solution for pair in pairs]
    totals = pooled(problem.table, pairs, weights, draws, np.random.default_rng(pooling))
    solutions = _pool_table(pool, weights, problem.table.main_total, level)
    rivals = [rival for rival in polished + found.rivals if rival.size == best.size]
    per_class: dict[str, float] = {}
    if best.model.size_prior == "shared" and best.size[0] > 1:
        per_class = _with_gamma_per_class(problem, best)
    posterior = Variational(
        totals=below(totals, problem.prior.maximum),
        mean_field=capped(pool[0].mean_field, problem.prior.maximum),
        pool=tuple(member.solution for member in pool),
        rivals=tuple(distinct(problem, rivals)[1:]),
        solutions=solutions,
        selection=selection_table(problem, found, polished, best),
        per_class=per_class,
    )
    return posterior, _cautions(problem, found, pool, solutions)


def _pool_table(pool: list[Member], weights: Floats, total: str, level: float) -> pd.DataFrame:
    tails = [0.5, (1 - level) / 2, (1 + level) / 2]
    rows = [
        (
            *m.solution.size,
            m.solution.point,
            m.elbo,
            weight,
            *np.quantile(m.totals[total], tails),
            *m.doubt,
        )
        for m, weight in zip(pool, weights.repeat(2), strict=True)
    ]
    columns = ["concept_classes", "term_classes", "relaxed", "elbo", "weight"]
    return pd.DataFrame(rows, columns=[*columns, "estimate", "lower", "upper", *Doubt._fields])


def _cautions(
    problem: Problem, found: Search, pool: list[Member], solutions: pd.DataFrame
) -> list[Notice]:
    cautions = []
    notable = solutions[solutions.weight > _NOTABLE_WEIGHT]
    if not all(pool[index].solution.converged for index in (0, *notable.index)):
        cautions.append(
            Notice(
                "ascent_unconverged",
                "The fit did not converge within its limit on sweeps; raise `effort`.",
            )
        )
    if found.cut_short:
        cautions.append(
            Notice(
                "search_cut_short",
                "The search stopped at its limit on work (see `effort`) or on parameters "
                f"({MAX_PARAMETERS:,}), so a larger model may fit better and give other totals.",
            )
        )
    low, high = notable.estimate[~notable.relaxed].agg(["min", "max"])
    if high > NOTABLE_RATIO * low:
        cautions.append(
            Notice(
                "solutions_disagree",
                f"Solutions that fit about equally well put the {problem.table.main_total} "
                f"anywhere from {low:,.0f} to {high:,.0f}. The default interval weighs them all.",
            )
        )
    if np.average([not member.doubt.is_small for member in pool], weights=solutions.weight) > 0.25:
        cautions.append(
            Notice(
                "curvature_doubtful",
                "The posterior has flat or skewed directions, so its curvature is not to be "
                "trusted and the intervals are rough. Check them with NUTS.",
            )
        )
    return cautions


def _with_gamma_per_class(problem: Problem, shared: Solution) -> dict[str, float]:
    """The mean totals where an ascent from this solution ends, once each class has its own γ."""
    problem = replace(problem, model=replace(shared.model, size_prior="per_class"))
    model, cells = problem.model, shared.cells
    shares = cells.concept_share[:, None] / cells.concept_share.sum()
    stopping = np.maximum(shares * cells.stopping, problem.prior.gamma)
    start = model.join(cells._replace(stopping=stopping))
    freed = polish(problem, ascend(problem.table, model, problem.prior, start, max_sweeps=1))
    means = expected_totals(problem.table, freed.expectation(problem.table, problem.prior))
    return {name: float(mean) for name, mean in means.items()}


def refit(
    best: Solution, former: Prior, table: Table, kept: list[int], prior: Prior, seed: int
) -> Totals:
    """Draws of the totals around where a solution goes, with another table or another prior.

    `kept` are the places, among the solution's sources, of those that the table has.
    """
    old, model = best.model, replace(best.model, sources=len(kept))
    problem = Problem(table, prior, model, best.size[:1], best.size[1:])
    counts = old.split(np.maximum(best.concentration - former.concentrations(old), 0))
    counts = counts._replace(listing=counts.listing[:, :, kept], coverage=counts.coverage[:, kept])
    start = prior.concentrations(model) + model.join(counts)
    moved = ascend(problem.table, model, prior, start, max_sweeps=1)
    pair = members(problem, moved, _DRAWS_AT_LEAST, np.random.SeedSequence(seed))
    totals = pooled(problem.table, [pair], np.ones(1), _DRAWS_AT_LEAST, np.random.default_rng(0))
    return capped(totals, prior.maximum)
