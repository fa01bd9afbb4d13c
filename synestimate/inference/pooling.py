"""The default interval: curvature-corrected draws, pooled over good solutions and their twins.

The ELBO charges a class for every parameter as if its unseen members had been observed, and a
uniform prior favours terms that are easy to find. Both lower the totals just where the data say
least. Each solution therefore shares its weight with a *relaxed twin*: the nearby mode with neither
pull, close to maximum likelihood. Where the data are clear the two coincide.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import gammaln, softmax

from synestimate.inference.ascent import Solution, ascend
from synestimate.inference.lineage import Lineage
from synestimate.inference.problem import Problem
from synestimate.inference.response import Doubt, Response, draw_weights, respond, tangent_rates
from synestimate.model import dirichlet
from synestimate.model.priors import Prior
from synestimate.model.structure import Structure
from synestimate.model.totals import Totals, draw_totals, size_moments

_TWIN_RESHUFFLES = 2
_SLIVER = 0.1
# Enough to stretch an interval, and little enough to leave the median with the stated prior.
_TWIN_SHARE = 0.25
_POLISH_WORK = 2e10


@dataclass(frozen=True, eq=False)
class Member:
    """A solution in the pool, with draws of the totals around it.

    `elbo` is under the user's prior even for a twin; `evidence` adds what mean field leaves out.
    """

    solution: Solution
    relaxed: bool
    elbo: float
    evidence: float
    doubt: Doubt
    totals: Totals
    mean_field: Totals


def polish(problem: Problem, solution: Solution) -> Solution:
    """Converge tightly, as the curvature needs a true maximum."""
    sweeps = problem.effort * np.clip(_POLISH_WORK / problem.sweep_cost(solution.size), 200, 3000)
    return ascend(
        problem.table,
        solution.structure,
        problem.prior,
        solution.concentration,
        tolerance=problem.rough_tolerance / 100,
        max_sweeps=int(sweeps),
        to_mode=problem.to_mode,
    )


def by_share(solution: Solution) -> Solution:
    """The same solution, with the classes of each kind in order of size."""
    cells = solution.cells
    concepts = np.argsort(-cells.concept_share, kind="stable")
    terms = np.argsort(-cells.term_share[concepts], axis=1, kind="stable")
    order = solution.structure.reordering(concepts, terms)
    return replace(solution, concentration=solution.concentration[order])


def relaxed_prior(prior: Prior) -> Prior:
    """The prior less what a uniform one puts on easy terms and on a large N.

    A sliver of a count stays on each p, to keep the mode off the boundary.
    """
    (listed, unlisted), (shape, rate) = prior.listing, prior.total
    listed = max(listed - 1, 0) + _SLIVER * min(listed, 1)
    return replace(prior, listing=(listed, unlisted), total=(max(shape - 1, 0), rate))


def members(
    problem: Problem, candidate: Solution, draws: int, seed: np.random.SeedSequence
) -> tuple[Member, Member]:
    """A candidate, converged, and its relaxed twin."""
    rng = np.random.default_rng(seed)
    solution = by_share(polish(problem, candidate))
    relaxed = replace(problem, prior=relaxed_prior(problem.prior), to_mode=True)
    lineage = Lineage(relaxed, rng)
    twin = lineage.climb(solution.size, solution.concentration)
    # An emptied class does not refill by ascent alone.
    if (
        solution.size[0] > 1
        and solution.cells.concept_share.min() < problem.prior.concept_share + 1
    ):
        lineage.regrouped(twin, 1, 1, twin.elbo)
    for _ in range(_TWIN_RESHUFFLES * (solution.size[1] > 1)):
        twin = lineage.best[solution.size]
        lineage.with_terms(twin, solution.size[1], twin.elbo)
    twin = polish(relaxed, lineage.best[solution.size])
    return (
        _member(problem, problem.prior, solution, draws, rng),
        _member(problem, relaxed.prior, twin, draws, rng),
    )


def _member(
    problem: Problem, prior: Prior, solution: Solution, draws: int, rng: np.random.Generator
) -> Member:
    table, structure = problem.table, solution.structure
    response = respond(table, prior, solution)
    elbo = ascend(table, structure, problem.prior, solution.concentration, max_sweeps=1).elbo
    evidence = elbo + response.evidence_gap + _log_labellings(response)
    weights = draw_weights(response, draws, rng)
    totals = draw_totals(table, tangent_rates(table, response, weights, draws, rng), prior, rng)
    totals |= size_moments(structure, weights)
    fixed = solution.log_weights
    mean_field = draw_totals(
        table, tangent_rates(table, response, fixed[None], draws, rng), prior, rng
    )
    relaxed = prior is not problem.prior
    return Member(solution, relaxed, elbo, evidence, response.doubt, totals, mean_field)


def _log_labellings(response: Response) -> float:
    """Each way of numbering the classes is a mode of its own, of which q covers one."""
    classes, terms = response.solution.size
    return float(gammaln(classes + 1) + classes * gammaln(terms + 1))


def weigh(pairs: list[tuple[Member, Member]], temperature: float) -> np.ndarray:
    """A weight for each member of each pair, laid flat."""
    evidence = np.array([max(member.evidence for member in pair) for pair in pairs])
    return np.outer(softmax(evidence / temperature), [1 - _TWIN_SHARE, _TWIN_SHARE]).ravel()


def pooled(pool: list[Member], weights: np.ndarray, draws: int, rng: np.random.Generator) -> Totals:
    counts = np.diff(np.round(np.cumsum(weights) * draws), prepend=0).astype(int)
    order = rng.permutation(draws)
    return {
        name: np.concatenate(
            [np.resize(m.totals[name], count) for m, count in zip(pool, counts, strict=True)]
        )[order]
        for name in pool[0].totals
    }


def pool_table(pool: list[Member], weights: np.ndarray, total: str, level: float) -> pd.DataFrame:
    tails = [0.5, (1 - level) / 2, (1 + level) / 2]
    rows = [
        (
            *m.solution.size,
            m.relaxed,
            m.elbo,
            weight,
            *np.quantile(m.totals[total], tails),
            *m.doubt,
        )
        for m, weight in zip(pool, weights, strict=True)
    ]
    columns = ["concept_classes", "term_classes", "relaxed", "elbo", "weight"]
    return pd.DataFrame(rows, columns=[*columns, "estimate", "lower", "upper", *Doubt._fields])
