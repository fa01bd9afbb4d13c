"""The default interval: curvature-corrected draws, pooled over the good solutions.

The ELBO charges a class for every parameter as if its unseen members had been observed, and a
uniform prior favours terms that are easy to find. Both lower the totals just where the data say
least. So each solution has a *relaxed twin*, the nearby mode with neither pull, which is close to
maximum likelihood. Twins leave the median alone, and set either limit where theirs is further out.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaln, ndtri, softmax

from synestimate._base.arrays import Floats
from synestimate.model.priors import Prior
from synestimate.model.table import Table
from synestimate.model.totals import Totals
from synestimate.variational.ascent import Problem, Solution, ascend
from synestimate.variational.lineage import Lineage
from synestimate.variational.response import Doubt, Response, draw_weights, respond, tangent_rates

_TWIN_RESHUFFLES = 2
# With this many sets of term classes, reshuffling them leaves a twin's totals as they were.
_MANY_SETS = 16
_SLIVER = 0.1
# The twins set each tail from this quantile on.
_FULL_STRETCH = 0.975
_VALUES_AT_ONCE = 2_000_000
_POLISH_WORK = 2e10


@dataclass(frozen=True, eq=False)
class Member:
    """A solution in the pool, with draws of the totals around it.

    `elbo` is under the user's prior even for a twin; `evidence` adds what mean field leaves out.
    """

    solution: Solution
    elbo: float
    evidence: float
    doubt: Doubt
    totals: Totals
    mean_field: Totals


def polish(problem: Problem, solution: Solution) -> Solution:
    """Converge tightly, as the curvature needs a true maximum."""
    sweeps = problem.effort * np.clip(
        _POLISH_WORK / solution.model.sweep_cost(problem.table), 200, 3000
    )
    return ascend(
        problem.table,
        solution.model,
        problem.prior,
        solution.concentration,
        tolerance=problem.rough_tolerance / 100,
        max_sweeps=int(sweeps),
        to_mode=problem.to_mode,
    )


def by_share(solution: Solution) -> Solution:
    """The same solution, with the classes of each kind in order of size."""
    return replace(solution, concentration=solution.model.by_share(solution.concentration))


def relaxed_prior(prior: Prior) -> Prior:
    """The prior less what a uniform one puts on easy terms and on a large N.

    A sliver of a count stays on each p and c, to keep the mode off the boundary.
    """
    listing, coverage = (
        (max(yes - 1, 0) + _SLIVER * min(yes, 1), no) for yes, no in (prior.listing, prior.coverage)
    )
    shape, rate = prior.total
    prior = replace(prior, total_median=None, total_upper=None)
    return replace(prior, listing=listing, coverage=coverage, total=(max(shape - 1, 0), rate))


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
    few_sets = solution.model.term_sets < _MANY_SETS
    for _ in range(_TWIN_RESHUFFLES * (solution.size[1] > 1 and few_sets)):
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
    table, model = problem.table, solution.model
    response = respond(table, prior, solution)
    elbo = ascend(table, model, problem.prior, solution.concentration, max_sweeps=1).elbo
    evidence = elbo + response.evidence_gap + _log_labellings(response)
    batches = -(-draws * model.cell_count // _VALUES_AT_ONCE)
    parts = []
    for count in map(len, np.array_split(range(draws), batches)):
        weights = draw_weights(response, count, rng)
        rates = tangent_rates(response, weights, count, rng)
        parts.append(model.totals_at(table, rates, prior.total, rng) | model.size_moments(weights))
    totals = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    fixed = tangent_rates(response, solution.log_weights[None], draws, rng)
    mean_field = model.totals_at(table, fixed, prior.total, rng)
    return Member(solution, elbo, evidence, response.doubt, totals, mean_field)


def _log_labellings(response: Response) -> float:
    """Each way of numbering the classes is a mode of its own, of which q covers one."""
    classes, terms = response.solution.size
    term_sets = response.solution.model.term_sets
    return float(gammaln(classes + 1) + term_sets * gammaln(terms + 1))


def weigh(pairs: list[tuple[Member, Member]], temperature: float) -> Floats:
    """A weight for each solution, which its twin has too."""
    return softmax(np.array([max(one.evidence for one in pair) for pair in pairs]) / temperature)


def pooled(
    table: Table,
    pairs: list[tuple[Member, Member]],
    weights: Floats,
    draws: int,
    rng: np.random.Generator,
) -> Totals:
    """Draws from all the solutions, with each half stretched out to their twins'."""
    counts = np.diff(np.round(np.cumsum(weights) * draws), prepend=0).astype(int)
    order = rng.permutation(draws)

    def gathered(name: str, kind: int) -> Floats:
        parts = zip(pairs, counts, strict=True)
        return np.concatenate([np.resize(pair[kind].totals[name], n) for pair, n in parts])[order]

    totals = {name: _stretched(gathered(name, 0), gathered(name, 1)) for name in pairs[0][0].totals}
    totals = {name: x if name.startswith("size") else x.round() for name, x in totals.items()}
    return pairs[0][0].solution.model.reconciled(table, totals)


def _stretched(draws: Floats, twins: Floats) -> Floats:
    """Each draw, moved towards the twins' of the same rank if that is further from the median."""
    ranks = draws.argsort(kind="stable").argsort()
    pull = np.clip(ndtri((ranks + 0.5) / len(draws)) / ndtri(_FULL_STRETCH), -1, 1)
    return draws + pull * np.maximum(np.sign(pull) * (np.sort(twins)[ranks] - draws), 0)
