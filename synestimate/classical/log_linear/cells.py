"""A table as the cells of a Poisson regression."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import gammaln, xlogy

from synestimate._base.arrays import Floats, Integers
from synestimate._base.limits import MAX_LOG_LINEAR_CELLS, MAX_LOG_LINEAR_LISTS, check_limit
from synestimate.annotations.compressed import Annotations
from synestimate.classical.estimators import Patterns
from synestimate.classical.log_linear.design import Design
from synestimate.classical.log_linear.structure import ALIKE, Column


@dataclass(frozen=True, eq=False)
class Cells:
    """Every pattern that could be seen or, where the lists are alike, every number of lists.

    Attributes:
        terms: (cells,) each pattern's lists as bits; zero where the lists are alike.
        times: (cells,) how many lists that is.
        offset: (cells,) the log of how many patterns the cell stands for.
        start: effects that fit the counts roughly.
    """

    terms: Integers
    times: Integers
    offset: Floats
    counts: Floats
    start: dict[Column, float]

    def design(self, columns: Sequence[Column]) -> Design:
        check_limit(
            len(self.terms) * len(columns),
            MAX_LOG_LINEAR_CELLS,
            "patterns × parameters in the model",
            "Use fewer lists or interactions.",
        )
        return Design(self.terms, self.times, columns)

    def with_unseen(self, count: float) -> "Cells":
        """The complete table, if so many were unseen. They are the last cell."""
        terms, times, offset = (np.append(x, 0) for x in (self.terms, self.times, self.offset))
        counts = np.append(self.counts, count)
        return replace(self, terms=terms, times=times, offset=offset, counts=counts)


@dataclass(frozen=True, eq=False)
class Counts:
    """The distinct patterns that were seen, and how often."""

    patterns: Patterns
    counts: Floats

    @classmethod
    def of(cls, data: Annotations) -> "Counts":
        return cls(data.patterns, data.pattern_counts.astype(float))

    @property
    def lists(self) -> int:
        return self.patterns.shape[1]

    @cached_property
    def seen(self) -> float:
        return float(self.counts.sum())

    @cached_property
    def most_times(self) -> int:
        return int(self.patterns[self.counts > 0].sum(axis=1).max())

    @cached_property
    def log_factorials(self) -> float:
        return float(gammaln(self.counts + 1).sum())

    @cached_property
    def perfect_fit(self) -> float:
        """The log-likelihood of means that equal the counts."""
        return float(xlogy(self.counts, self.counts).sum()) - self.seen - self.log_factorials

    def cells(self, alike: bool) -> Cells:
        return self._by_times if alike else self._by_pattern

    @cached_property
    def _by_pattern(self) -> Cells:
        check_lists(self.lists)
        terms = np.arange(1, 1 << self.lists)
        counts = np.bincount(as_terms(self.patterns) - 1, self.counts, len(terms)).astype(float)
        start: dict[Column, float] = {1 << k: logit for k, logit in enumerate(self._logits)}
        times = np.bitwise_count(terms).astype(np.int64)
        return Cells(terms, times, np.zeros(len(terms)), counts, start)

    @cached_property
    def _by_times(self) -> Cells:
        times = np.arange(1, self.lists + 1)
        ways = gammaln(self.lists + 1) - gammaln(times + 1) - gammaln(self.lists - times + 1)
        counts = np.bincount(self.patterns.sum(axis=1) - 1, self.counts, self.lists).astype(float)
        return Cells(0 * times, times, ways, counts, {ALIKE: float(self._logits.mean())})

    @property
    def _logits(self) -> Floats:
        """Of independent lists that have found two items in three."""
        sizes = self.counts @ self.patterns + 0.1
        return np.log(sizes / (1.5 * self.seen - sizes))


def check_lists(count: int) -> None:
    remedy = "Merge or exclude some, or use the model M0 or Mh, in which the lists are alike."
    check_limit(count, MAX_LOG_LINEAR_LISTS, "lists for each to have its own effect", remedy)


def as_terms(patterns: Patterns) -> Integers:
    return patterns @ (1 << np.arange(patterns.shape[1]))
