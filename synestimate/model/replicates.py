"""Statistics of a table, and the same statistics of tables that the model would produce."""

import numpy as np
from numpy.typing import NDArray

from synestimate._base.arrays import Floats, Integers
from synestimate.annotations.overlap import shared_counts
from synestimate.model.parameters import Parameters
from synestimate.model.table import Table

Statistics = dict[str, Integers]

# The lowest number of terms in each bin; the last is open.
SIZE_BINS = np.array([1, 2, 3, 4, 5, 6, 8, 11, 16, 24, 36, 54, 81, 122, 200, 400])


def observed_statistics(table: Table) -> Statistics:
    statistics = _pattern_statistics(table.design[:-1, 1:].astype(bool), table.pattern_counts)
    if table.multisets is not None:
        bins = np.searchsorted(SIZE_BINS, table.multisets.sum(axis=1) - 1, side="right") - 1
        statistics["terms_per_concept"] = np.bincount(bins, table.counts, len(SIZE_BINS)).astype(
            int
        )
    return statistics


def replicate_statistics(parameters: Parameters, seen: int, rng: np.random.Generator) -> Statistics:
    """The statistics of one new table with as many seen concepts, or items, as the real one."""
    mixture = parameters.as_mixture()
    listing, gamma = np.minimum(mixture.listing, 1 - 1e-16), mixture.gamma
    found = mixture.term_share * -np.expm1(np.log1p(-listing).sum(axis=-1)) + 1e-300
    chance = found.sum(axis=1)
    statistics, pairs = {}, np.array([seen])
    if gamma is not None:
        # A geometric number of terms, thinned and known to be positive, is geometric again.
        stopping = gamma / (gamma + (1 - gamma) * chance)
        weight = mixture.concept_share * chance * stopping / gamma
        classes = np.arange(len(weight)).repeat(rng.multinomial(seen, weight / weight.sum()))
        sizes = rng.geometric(stopping[classes])
        pairs = np.bincount(classes, sizes, len(weight)).astype(np.int64)
        bins = np.searchsorted(SIZE_BINS, sizes, side="right") - 1
        statistics["terms_per_concept"] = np.bincount(bins, minlength=len(SIZE_BINS))
    by_class = rng.multinomial(pairs, found / chance[:, None]).ravel()
    patterns, counts = _draw_patterns(listing.reshape(len(by_class), -1), by_class, rng)
    return _pattern_statistics(patterns, counts) | statistics


def _draw_patterns(
    listing: Floats, counts: Integers, rng: np.random.Generator
) -> tuple[NDArray[np.bool_], Integers]:
    """Split each class's seen pairs source by source, keeping only the groups that occur."""
    still_possible = -np.expm1(np.log1p(-listing)[:, ::-1].cumsum(axis=1)[:, ::-1])
    first = np.minimum(listing / np.maximum(still_possible, 1e-300), 1)
    first[:, -1] = 1
    classes, seen = np.arange(len(counts)), np.zeros(len(counts), bool)
    steps = []
    for source in range(listing.shape[1]):
        hits = rng.binomial(
            counts, np.where(seen, listing[classes, source], first[classes, source])
        )
        both = np.concatenate([counts - hits, hits])
        listed, parents = np.divmod(np.flatnonzero(both), len(counts))
        counts, classes, seen = both[both > 0], classes[parents], seen[parents] | (listed > 0)
        steps.append((listed > 0, parents.astype(np.int32)))
    patterns = np.empty((len(steps), len(counts)), bool)
    rows: Integers = np.arange(len(counts))
    for source, (was_listed, came_from) in reversed(list(enumerate(steps))):
        patterns[source], rows = was_listed[rows], came_from[rows].astype(int)
    return patterns.T, counts


def _pattern_statistics(patterns: NDArray[np.bool_], counts: Integers) -> Statistics:
    overlap = shared_counts(patterns, counts)
    by_sources = np.bincount(patterns.sum(axis=1), counts, patterns.shape[1] + 1)[1:]
    return {
        "sources_per_pair": by_sources.astype(np.int64),
        "source_size": overlap.diagonal(),
        "overlap": overlap,
    }
