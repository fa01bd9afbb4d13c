"""A variational fit: the search, and then the intervals around what it found."""

from dataclasses import replace

import numpy as np

from synestimate._base.progress import Report
from synestimate._base.workers import run_all
from synestimate.annotations.compressed import Annotations
from synestimate.inference.ascent import Solution, ascend
from synestimate.inference.cautions import size_prior_caution, variational_cautions
from synestimate.inference.pooling import members, polish, pool_table, pooled, weigh
from synestimate.inference.problem import Problem
from synestimate.inference.result import Fit
from synestimate.inference.search import distinct, search, selection_table
from synestimate.model.priors import Prior
from synestimate.model.table import Table
from synestimate.model.totals import Totals, expected_totals, main_total

_DRAWS_AT_LEAST = 1000


def fit_variational(
    data: Annotations,
    problem: Problem,
    level: float,
    seed: int,
    draws: int,
    workers: int,
    report: Report,
) -> Fit:
    searching, widening, pooling = np.random.SeedSequence(seed).spawn(3)
    found = search(problem, searching, workers, report)
    # Large models are dear to draw from, and share the weight among many solutions.
    cheap = found.candidates[0].structure.free_parameters < 200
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
    solutions = pool_table(pool, weights, main_total(problem.table), level)
    rivals = [rival for rival in polished + found.rivals if rival.size == best.size]
    cautions = variational_cautions(problem, found, pool, solutions, totals)
    per_class: dict[str, float] = {}
    if problem.size_prior == "shared" and best.size[0] > 1:
        (per_class,) = run_all(_with_gamma_per_class, [(problem, best)], 1)
        estimate = float(np.quantile(totals["pairs"], 0.5, method="inverted_cdf"))
        cautions += size_prior_caution(estimate, per_class["pairs"])
    return Fit(
        data=data,
        structure=best.structure,
        prior=problem.prior,
        method="variational",
        level=level,
        seed=seed,
        totals={name: values[None] for name, values in totals.items()},
        pooled=totals,
        mean_field=pool[0].mean_field,
        pool=tuple(member.solution for member in pool),
        rivals=tuple(distinct(problem, rivals)[1:]),
        solutions=solutions,
        selection=selection_table(found, polished, best),
        per_class=per_class,
        warnings=[*data.warnings, *cautions],
    )


def _with_gamma_per_class(problem: Problem, shared: Solution) -> dict[str, float]:
    """The mean totals where an ascent from this solution ends, once each class has its own γ."""
    problem = replace(problem, size_prior="per_class")
    structure, cells = problem.structure(*shared.size), shared.cells
    shares = cells.concept_share[:, None] / cells.concept_share.sum()
    stopping = np.maximum(shares * cells.stopping, problem.prior.gamma)
    start = structure.join(cells._replace(stopping=stopping))
    freed = polish(problem, ascend(problem.table, structure, problem.prior, start, max_sweeps=1))
    means = expected_totals(problem.table, freed.expectation(problem.table, problem.prior))
    return {name: float(mean) for name, mean in means.items()}


def refit(fit: Fit, data: Annotations, prior: Prior) -> Totals:
    """Draws of the totals around where the best solution goes, with other data or another prior.

    The data may lack some of the fit's sources.
    """
    old, best = fit.structure, fit.pool[0]
    problem = Problem(Table.of(data), prior, old.size_prior, *best.size, two_stage=old.two_stage)
    structure, kept = problem.structure(*best.size), list(map(fit.data.sources.index, data.sources))
    counts = old.split(np.maximum(best.concentration - fit.beta_prior.concentrations(old), 0))
    counts = counts._replace(listing=counts.listing[:, :, kept], coverage=counts.coverage[:, kept])
    start = prior.concentrations(structure) + structure.join(counts)
    moved = ascend(problem.table, structure, prior, start, max_sweeps=1)
    pair = members(problem, moved, _DRAWS_AT_LEAST, np.random.SeedSequence(fit.seed))
    return pooled(problem.table, [pair], np.ones(1), _DRAWS_AT_LEAST, np.random.default_rng(0))
