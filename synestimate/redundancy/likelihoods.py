"""The likelihood of the counts (the paper's eq. 3), and of each mention's outcomes."""

from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any

import numpy as np

from synestimate._base.errors import InputError
from synestimate._base.limits import check_limit
from synestimate.redundancy.experiments import Experiments
from synestimate.redundancy.spares import Spares, log_missed, probabilities

SMALLEST_KEPT = 0.001
_MAX_CELLS = 50_000_000
# A mention with the largest K that is summed over is missed at all with less than this chance.
_NEGLIGIBLE = 1e-10
_REMEDY = 'Use likelihood="pooled".'


@dataclass(frozen=True, eq=False)
class Counts:
    """Eq. 3, in which every mention of every experiment has a K of its own."""

    kept: np.ndarray
    hits: np.ndarray
    misses: np.ndarray

    @classmethod
    def of(cls, data: Experiments) -> "Counts":
        levels = data.by_level()
        hits = levels.recalled.to_numpy(float)
        return cls(levels.index.to_numpy(), hits, levels.repeats.to_numpy() * data.mentions - hits)

    @property
    def units(self) -> float:
        """How many values of K are summed out."""
        return float((self.hits + self.misses).sum())

    @property
    def width(self) -> int:
        """The length of the arrays that one evaluation needs."""
        return len(self.kept)

    def log_likelihood(self, spares: Spares, xp: ModuleType = np) -> Any:
        missed = log_missed(spares.columns(xp), self.kept, xp)
        return missed @ self.misses + xp.log(-xp.expm1(missed)) @ self.hits

    def expected_spares(self, mean: float) -> float:
        """E ΣK given the data, where K is geometric with this mean."""
        missed = log_missed(Spares(mean, 1.0), self.kept)
        if_missed = mean * (1 - self.kept) / (1 + mean * self.kept)
        if_hit = (mean - np.exp(missed) * if_missed) / -np.expm1(missed)
        return float(self.misses @ if_missed + self.hits @ if_hit)

    def discounted(self, factor: float) -> "Counts":
        return replace(self, hits=self.hits / factor, misses=self.misses / factor)


def reuse_factor(data: Experiments, spares: Spares) -> float:
    """How many times over eq. 3 counts its evidence, as the experiments share their mentions.

    It is the variance of eq. 3's score for μ when each mention keeps its K, over the variance that
    eq. 3 assumes. A mention is missed in two experiments as it is in one that keeps their union.
    """
    levels = data.by_level()
    kept, repeats = levels.index.to_numpy(), levels.repeats.to_numpy()
    logs = log_missed(spares, kept)
    missed, hit = np.exp(logs), -np.expm1(logs)
    score = kept / (1 + spares.mean * spares.dispersion * kept) / hit
    assumed = repeats @ (score**2 * missed * hit)
    shared = 0.0
    for level, (share, weight) in enumerate(zip(kept, repeats * score, strict=True)):
        union = np.minimum(share + kept - share * kept, np.nextafter(1, 0))
        covariance = np.exp(log_missed(spares, union)) - missed[level] * missed
        shared += weight * (covariance @ (repeats * score) - covariance[level] * score[level])
    return float(1 + max(shared, 0) / max(assumed, 1e-300))


@dataclass(frozen=True, eq=False)
class Mentions:
    """Each mention has one K, given which the experiments are independent.

    Mentions that were recalled equally often at every level share a pattern.
    """

    given_spares: np.ndarray
    """Patterns × K: P(outcomes | K) over its largest value. The last K stands for all beyond."""
    log_scale: np.ndarray
    """The log of that largest value."""
    counts: np.ndarray
    pattern_of: np.ndarray
    """For each mention."""

    @classmethod
    def of(cls, data: Experiments) -> "Mentions":
        if data.outcomes is None:
            raise InputError("The likelihood per mention needs outcomes, not only their counts.")
        levels = data.by_level()
        kept, repeats = levels.index.to_numpy(), levels.repeats.to_numpy()
        if kept[0] < SMALLEST_KEPT:
            raise InputError(
                f"The likelihood per mention needs kept to be 0 or at least {SMALLEST_KEPT}, "
                f"not {kept[0]:g}. {_REMEDY}"
            )
        by_level = np.stack([data.outcomes[data.kept == share].sum(axis=0) for share in kept], 1)
        hits, pattern_of, counts = np.unique(
            by_level, axis=0, return_inverse=True, return_counts=True
        )
        last = int(np.ceil(np.log(_NEGLIGIBLE / repeats.sum()) / np.log1p(-kept[0])))
        cells = max(hits.shape) * (last + 1)
        check_limit(cells, _MAX_CELLS, "patterns of outcomes times values of K", _REMEDY)
        missed = np.outer(np.log1p(-kept), np.arange(1, last + 2))
        logs = hits @ np.log(-np.expm1(missed)) + (repeats - hits) @ missed
        scale = logs.max(axis=1)
        logs -= scale[:, None]
        # Products that underflow gradually make a matrix product many times slower.
        return cls(np.exp(np.where(logs < -300, -np.inf, logs)), scale, counts, pattern_of.ravel())

    @property
    def units(self) -> float:
        return float(len(self.pattern_of))

    @property
    def width(self) -> int:
        return max(self.given_spares.shape)

    @property
    def last(self) -> int:
        return self.given_spares.shape[1] - 1

    def log_patterns(self, spares: Spares, xp: ModuleType = np) -> Any:
        """The log-likelihood of one mention of each pattern, along a new last axis."""
        chances = xp.maximum(probabilities(spares, self.last, xp), 1e-150)
        return xp.log(chances @ self.given_spares.T) + self.log_scale

    def log_likelihood(self, spares: Spares, xp: ModuleType = np) -> Any:
        return self.log_patterns(spares, xp) @ self.counts

    def expected_spares(self, mean: float) -> float:
        """E ΣK given the data, where K is geometric with this mean."""
        chances = np.maximum(probabilities(Spares(mean, 1.0), self.last), 1e-150)
        values = np.append(np.arange(self.last), self.last + mean)
        each = self.given_spares @ (chances * values) / (self.given_spares @ chances)
        return float(self.counts @ each)


Likelihood = Counts | Mentions
