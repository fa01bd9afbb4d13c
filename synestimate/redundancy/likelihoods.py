"""The likelihood of the counts (the paper's eq. 3), and of each mention's outcomes."""

from dataclasses import dataclass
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
    discount: float = 1.0
    """How many times over the counts hold their evidence."""

    @classmethod
    def of(cls, data: Experiments) -> "Counts":
        levels = data.by_level()
        hits = levels.recalled.to_numpy(float)
        return cls(levels.index.to_numpy(), hits, levels.repeats.to_numpy() * data.mentions - hits)

    @property
    def units(self) -> float:
        """How many values of K are summed out."""
        return float((self.hits + self.misses).sum()) / self.discount

    @property
    def width(self) -> int:
        """The length of the arrays that one evaluation needs."""
        return len(self.kept)

    def log_likelihood(self, spares: Spares, xp: ModuleType = np) -> Any:
        missed = log_missed(spares.columns(xp), self.kept, xp)
        return (missed @ self.misses + xp.log(-xp.expm1(missed)) @ self.hits) / self.discount

    def expected_spares(self, mean: float) -> float:
        """E ΣK given the data, where K is geometric with this mean."""
        missed = log_missed(Spares(mean, 1.0), self.kept)
        if_missed = mean * (1 - self.kept) / (1 + mean * self.kept)
        if_hit = (mean - np.exp(missed) * if_missed) / -np.expm1(missed)
        return float(self.misses @ if_missed + self.hits @ if_hit) / self.discount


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
    data: Experiments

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
        cells = max(hits.shape) * (_last(kept, repeats) + 1)
        check_limit(cells, _MAX_CELLS, "patterns of outcomes times values of K", _REMEDY)
        return cls(*given_spares(hits, kept, repeats), counts, pattern_of.ravel(), data)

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
        return summed_over_spares(self.given_spares, self.log_scale, spares, xp)

    def log_likelihood(self, spares: Spares, xp: ModuleType = np) -> Any:
        return self.log_patterns(spares, xp) @ self.counts

    def expected_spares(self, mean: float) -> float:
        """E ΣK given the data, where K is geometric with this mean."""
        chances = np.maximum(probabilities(Spares(mean, 1.0), self.last), 1e-150)
        values = np.append(np.arange(self.last), self.last + mean)
        each = self.given_spares @ (chances * values) / (self.given_spares @ chances)
        return float(self.counts @ each)


def given_spares(
    hits: Any, kept: np.ndarray, repeats: np.ndarray, xp: ModuleType = np
) -> tuple[Any, Any]:
    """The first two fields of `Mentions`, for (..., levels) counts of recall."""
    missed = np.outer(np.log1p(-kept), np.arange(1, _last(kept, repeats) + 2))
    logs = hits @ np.log(-np.expm1(missed)) + (repeats - hits) @ missed
    scale = logs.max(axis=-1)
    logs -= scale[..., None]
    # Products that underflow gradually make a matrix product many times slower.
    return xp.exp(xp.where(logs < -300, -np.inf, logs)), scale


def summed_over_spares(given: Any, log_scale: Any, spares: Spares, xp: ModuleType) -> Any:
    chances = xp.maximum(probabilities(spares, given.shape[-1] - 1, xp), 1e-150)
    return xp.log(xp.inner(chances, given)) + log_scale


def _last(kept: np.ndarray, repeats: np.ndarray) -> int:
    return int(np.ceil(np.log(_NEGLIGIBLE / repeats.sum()) / np.log1p(-kept[0])))


Likelihood = Counts | Mentions
