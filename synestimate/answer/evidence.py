"""All that the answer takes from a table: a few counts, and Chao's estimates."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from synestimate._base.arrays import Floats
from synestimate._base.workers import one_thread
from synestimate.annotations.compressed import Annotations
from synestimate.answer import features
from synestimate.answer.pairs import Pairs
from synestimate.classical.covariates import chao_with_covariates
from synestimate.classical.estimators import chao

# Concepts are outsized if each has this many terms, and this many times those of a large concept,
# and together they have this share of all pairs. No shipped case has any.
_OUTSIZED_TERMS, _OUTSIZED_RATIO, _OUTSIZED_SHARE = 100, 10, 0.02
# The quantile that makes a concept large, and the share of concepts that are never outsized.
_LARGE, _ORDINARY = 0.95, 0.75


@dataclass(frozen=True)
class Evidence:
    """The fields are part of the formats of a fit and of a calibration.

    Attributes:
        sources: how many there are.
        pairs: those that are seen.
        concepts: those that are seen.
        overlaps: the pairs that several sources list.
        concept_overlaps: the concepts that several sources list.
        chao_concepts: the unseen concepts, by Chao's bound.
        chao_apart: their pairs, if each is like a concept that one source lists.
        chao_pairs: the unseen pairs, by Chao's estimator with what a concept's other terms show.
        chao_text: the same with what the terms' text shows instead; None without terms.
        outsized: the places of concepts that are too large to say anything of the rest.
        outsized_pairs: their pairs, which are among `pairs` but stand for no unseen ones.
    """

    sources: int
    pairs: int
    concepts: int
    overlaps: int
    concept_overlaps: int
    chao_concepts: float
    chao_apart: float
    chao_pairs: float
    chao_text: float | None
    outsized: tuple[int, ...] = ()
    outsized_pairs: int = 0

    @classmethod
    def of(cls, seen: Pairs) -> "Evidence":
        outsized = _outsized(seen)
        pairs = seen.take(~outsized[seen.concept]) if outsized.any() else seen
        listings = pairs.listings
        times = np.diff(listings.indptr)
        chao_concepts = _chao_of_concepts(pairs)
        return cls(
            sources=seen.patterns.shape[1],
            pairs=int(seen.count.sum()),
            concepts=int(np.count_nonzero(seen.sizes)),
            overlaps=int(pairs.count @ (pairs.times > 1)),
            concept_overlaps=int((times > 1).sum()),
            chao_concepts=chao_concepts,
            chao_apart=float(
                chao_concepts * (pairs.sizes @ (times == 1)) / max((times == 1).sum(), 1)
            ),
            chao_pairs=chao_of_pairs(pairs, features.of_siblings(pairs)),
            chao_text=_chao_by_text(pairs),
            outsized=tuple(np.flatnonzero(outsized).tolist()),
            outsized_pairs=int(seen.sizes @ outsized),
        )


def evidence_of(data: Annotations) -> Evidence | None:
    """None for a table without concepts, to which no calibration applies."""
    return None if data.concepts is None else Evidence.of(Pairs.of(data))


def _outsized(pairs: Pairs) -> NDArray[np.bool_]:
    """Each is measured against the smaller ones alone, so that many cannot hide one another."""
    sizes = pairs.sizes
    ordered = np.sort(sizes[sizes > 0])
    large = ordered[(_LARGE * np.arange(-1, len(ordered) - 1)).clip(0).astype(int)]
    beyond = ordered >= np.maximum(_OUTSIZED_TERMS, _OUTSIZED_RATIO * large)
    beyond &= np.searchsorted(ordered, ordered) >= int(_ORDINARY * len(ordered))
    apart = sizes >= ordered[beyond].min(initial=np.inf)
    return apart & (sizes @ apart >= _OUTSIZED_SHARE * sizes.sum())


def _chao_of_concepts(pairs: Pairs) -> float:
    listings, sources = pairs.listings, pairs.patterns.shape[1]
    times = np.diff(listings.indptr)
    singles = np.bincount(listings[times == 1].indices, minlength=sources)
    # Which two sources list a concept makes no difference, so one pattern stands for all.
    patterns = np.vstack([np.eye(sources, dtype=bool), np.arange(sources) < 2])
    return float(chao(patterns, np.append(singles, (times == 2).sum())).estimate)


def chao_of_pairs(pairs: Pairs, covariates: Floats) -> float:
    """Given (rows, covariates)."""
    rare = pairs.times <= 2
    alone = np.bincount(pairs.pattern, pairs.count * (pairs.times == 1), len(pairs.patterns))
    singles = alone.astype(float) @ pairs.patterns
    with one_thread():
        return chao_with_covariates(
            covariates[rare], pairs.times[rare] == 2, pairs.count[rare], singles
        )


def _chao_by_text(pairs: Pairs) -> float | None:
    if pairs.terms is None or pc.any(pc.equal(pairs.terms, "")).as_py():
        return None
    return chao_of_pairs(pairs, features.of_text(pairs.terms))
