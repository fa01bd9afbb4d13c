"""Limits on the unseen: by profile likelihood, over several models, and from a bootstrap."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import betaln, digamma, ndtr, ndtri, softmax

from synestimate._base.arrays import Floats
from synestimate.classical.log_linear.cells import Counts
from synestimate.classical.log_linear.solving import Solution, constrained

# A profile that has not fallen by this many unseen for each one seen is taken never to.
_FURTHEST = 1e6
_FEWEST = 1e-3


def profile_limits(table: Counts, solution: Solution, level: float) -> tuple[float, float]:
    """From the multinomial likelihood of the total (Cormack 1992)."""
    cells, seen = table.cells(solution.model.alike), table.seen
    columns = solution.model.columns(table.lists, table.most_times)
    design, used = cells.with_unseen(0).design(columns), np.ones((1, len(columns)), bool)
    start = solution.start or cells.start

    @cache
    def profile(log_unseen: float) -> tuple[float, float]:
        """The log-likelihood less a constant, and its slope in the unseen."""
        whole = cells.with_unseen(unseen := np.exp(log_unseen))
        log_means = constrained(whole, design, used, start)[0].log_means[0]
        present = np.flatnonzero(cells.counts)
        found = np.exp(log_means[:-1]).sum()
        log_total = np.logaddexp(np.log(found), log_means[-1])
        log_missed = -np.logaddexp(0, np.log(found) - log_means[-1])
        height = cells.counts[present] @ (log_means[present] - log_total) + unseen * log_missed
        slope = digamma(seen + unseen + 1) - digamma(unseen + 1) + log_missed
        return height - betaln(unseen + 1, seen), slope

    ends = np.log(_FEWEST), np.log(_FURTHEST * max(seen, solution.unseen))
    centre = max(solution.effects[0], ends[0])
    stride = min(np.sqrt(solution.variances[0] + np.exp(-centre)), 1)
    uphill = 1 if profile(centre)[1] > 0 else -1
    peak = _crossing(lambda x: uphill * profile(x)[1], centre, uphill * stride / 2, ends)
    cut = profile(peak)[0] - ndtri((1 + level) / 2) ** 2 / 2
    low, high = (
        _crossing(lambda x: profile(x)[0] - cut, peak, side * stride, ends) for side in (-2, 2)
    )
    return (0.0 if low == ends[0] else np.exp(low)), (np.inf if high == ends[1] else np.exp(high))


def _crossing(
    function: Callable[[float], float], start: float, stride: float, ends: tuple[float, float]
) -> float:
    """Where a function that is positive at the start stops being so; or the end on that side."""
    while function(further := float(np.clip(start + stride, *ends))) > 0:
        if further in ends:
            return further
        start, stride = further, 2 * stride
    return brentq(function, start, further, xtol=1e-6 * abs(stride)) if further != start else start


def weights_of(solutions: Sequence[Solution], penalty: float) -> Floats:
    """Akaike's or Schwarz's weights. A model without an estimate has none."""
    return softmax([-each.score(penalty) / 2 if each.exists else -np.inf for each in solutions])


def averaged_limits(
    solutions: Sequence[Solution], weights: Floats, level: float
) -> tuple[float, float]:
    """Where the weighted tails of the models' log-normal intervals add up (Turek and Fletcher)."""
    kept = np.flatnonzero(weights > 1e-9).tolist()
    centres, variances = np.array(
        [(solutions[k].effects[0], solutions[k].variances[0]) for k in kept]
    ).T
    spreads = np.sqrt(variances + np.log1p(np.exp(-centres)))
    low, high = (centres - 10 * spreads).min(), (centres + 10 * spreads).max()
    shares = weights[kept] / weights[kept].sum()

    def limit(tail: float) -> float:
        found = brentq(lambda x: shares @ ndtr((x - centres) / spreads) - tail, low, high)
        return float(np.exp(found)) if found < 100 else np.inf

    return limit((1 - level) / 2), limit((1 + level) / 2)


def acceleration(left_out: Floats, counts: Floats) -> float:
    """Efron's a, from the estimates without one item of each kind, and how many each kind has."""
    known = np.isfinite(left_out)
    left_out, counts = left_out[known], counts[known]
    influence = np.average(left_out, weights=counts) - left_out
    spread = counts @ influence**2
    return float(counts @ influence**3 / (6 * spread**1.5)) if spread > 0 else 0.0


def bootstrap_limits(
    replicates: Floats, estimate: float, skew: float, level: float
) -> tuple[float, float]:
    """The BCa interval. A replicate without an estimate counts against both limits."""
    failed = np.isnan(replicates)
    below = (replicates < estimate).sum() + ((replicates == estimate) | failed).sum() / 2
    bias = ndtri((below + 0.5) / (len(replicates) + 1))
    shifted = bias + ndtri(np.array([1 - level, 1 + level]) / 2)
    tails = ndtr(bias + shifted / np.maximum(1 - skew * shifted, 1e-9))
    low, high = (
        float(np.quantile(np.where(failed, worst, replicates), tail, method="inverted_cdf"))
        for worst, tail in zip((0, np.inf), tails, strict=True)
    )
    return low, high
