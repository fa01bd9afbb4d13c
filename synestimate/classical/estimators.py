"""The classical estimators of what no source lists, which need only the counts of patterns."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import ndtri

from synestimate._base.arrays import Floats, Integers
from synestimate.annotations.compressed import Annotations

Patterns = NDArray[np.bool_]


class Unseen(NamedTuple):
    """An estimate of the unseen count, and its slope in the count of each pattern."""

    estimate: float
    slope: Floats

    def limits(self, data: Annotations, level: float) -> tuple[float, float]:
        """A concept's terms come and go together, so it is one unit."""
        counts, slope = data.pattern_counts, self.slope
        if data.concepts is not None:
            counts, slope = data.concepts.counts, data.concepts.multisets @ slope
        return log_normal_limits(self.estimate, float(counts @ slope**2), level)


def log_normal_limits(count: float, variance: float, level: float) -> tuple[float, float]:
    """Limits on a Poisson count whose estimated mean has this variance."""
    if count <= 0:
        return 0.0, 0.0
    spread = np.sqrt(np.log1p((variance + count) / count**2))
    factor = float(np.exp(ndtri((1 + level) / 2) * spread))
    return count / factor, count * factor


def chao(patterns: Patterns, counts: Integers | Floats) -> Unseen:
    """Chao's lower bound, in the form that allows sources to differ in size.

    If an item's ease shifts every source's logit alike, then for any two sources the unseen are
    expected to number at least (only in one) × (only in the other) / (in just those two). This
    pools all such ratios; the added one keeps it finite and removes its small-sample bias.
    """
    once, twice = (patterns.sum(axis=1) == times for times in (1, 2))
    alone = counts * once * 1.0
    others = alone.sum() - alone
    doubles = counts @ twice + 1.0
    count = alone @ others / 2 / doubles
    return Unseen(count, (once * others - twice * count) / doubles)


def jackknife(patterns: Patterns, counts: Integers) -> Unseen:
    """Burnham and Overton's jackknife of the second order."""
    times, sources = patterns.sum(axis=1), patterns.shape[1]
    slope = (times == 1) * (2 * sources - 3) - (times == 2) * (sources - 2) ** 2 / (sources - 1)
    return Unseen(max(float(counts @ slope) / sources, 0), slope / sources)


def independence(patterns: Patterns, counts: Integers) -> Unseen:
    """Darroch's estimate for independent sources and like items; with two sources, Petersen's."""
    seen, sizes = float(counts.sum()), counts @ patterns * 1.0

    def excess(log_unseen: float) -> float:
        total = seen + np.exp(log_unseen)
        unlisted = -np.log1p(sizes / (seen - sizes + np.exp(log_unseen))).sum()
        return total * (-np.log1p(seen / np.exp(log_unseen)) - unlisted)

    if excess(low := -20.0) >= 0:
        return Unseen(0.0, np.zeros(len(counts)))
    count = float(np.exp(brentq(excess, low, 2 * np.log(seen) + 1)))
    unlisted, total = seen - sizes + count, seen + count
    common = (len(sizes) - 1) / total
    slope = (~patterns @ (1 / unlisted) - common) / (1 / count + common - (1 / unlisted).sum())
    return Unseen(count, slope)
