"""Statistics of a table, and the same statistics of tables that the model would produce."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from synestimate._base.arrays import Floats, Integers
from synestimate.annotations.overlap import shared_counts
from synestimate.model.parameters import Parameters
from synestimate.model.table import Table
from synestimate.model.totals import Totals, poisson

Statistics = dict[str, Integers]

# The lowest number of terms in each bin; the last is open.
SIZE_BINS = np.array([1, 2, 3, 4, 5, 6, 8, 11, 16, 24, 36, 54, 81, 122, 200, 400])
SIZE_LABELS = [
    *(f"{low}–{high - 1}" if high > low + 1 else str(low) for low, high in pairwise(SIZE_BINS)),
    f"{SIZE_BINS[-1]}+",
]


def observed_statistics(table: Table) -> Statistics:
    statistics = pattern_statistics(table.design[:-1, 1:].astype(bool), table.pattern_counts)
    if table.multisets is not None:
        bins = np.searchsorted(SIZE_BINS, table.multisets.sum(axis=1) - 1, side="right") - 1
        statistics["terms_per_concept"] = np.bincount(bins, table.counts, len(SIZE_BINS)).astype(
            int
        )
    return statistics


class _Seen(NamedTuple):
    """A mixture's classes, as what is seen shows them. An item is a concept of one term.

    Attributes:
        listing: (H, L, T) p, short of one.
        found: (H, L) the chance that a term has the class and is seen.
        chance: (H,) the chance that a concept has the class and is seen.
        stopping: (H,) the chance that a seen term is its concept's last.
    """

    listing: Floats
    found: Floats
    chance: Floats
    stopping: Floats

    @classmethod
    def of(cls, mixture: Parameters) -> "_Seen":
        listing = np.minimum(mixture.listing, 1 - 1e-16)
        found = mixture.term_share * -np.expm1(np.log1p(-listing).sum(axis=-1)) + 1e-300
        gamma, chance = 1.0 if mixture.gamma is None else mixture.gamma, found.sum(axis=1)
        # A geometric number of terms, thinned and known to be positive, is geometric again.
        scale = gamma + (1 - gamma) * chance
        return cls(listing, found, mixture.concept_share * chance / scale, gamma / scale)

    def by_class(self, seen: int, rng: np.random.Generator) -> Integers:
        return rng.multinomial(seen, self.chance / self.chance.sum())


def replicate_statistics(parameters: Parameters, seen: int, rng: np.random.Generator) -> Statistics:
    """The statistics of one new table with as many seen concepts, or items, as the real one."""
    shown, statistics, pairs = _Seen.of(parameters.as_mixture()), {}, np.array([seen])
    if parameters.gamma is not None:
        classes = np.arange(len(shown.chance)).repeat(shown.by_class(seen, rng))
        sizes = rng.geometric(shown.stopping[classes])
        pairs = np.bincount(classes, sizes, len(shown.chance)).astype(np.int64)
        bins = np.searchsorted(SIZE_BINS, sizes, side="right") - 1
        statistics["terms_per_concept"] = np.bincount(bins, minlength=len(SIZE_BINS))
    by_class = rng.multinomial(pairs, shown.found / shown.found.sum(axis=1, keepdims=True)).ravel()
    patterns, counts, _ = draw_patterns(shown.listing.reshape(len(by_class), -1), by_class, rng)
    return pattern_statistics(patterns, counts) | statistics


def observed_listings(table: Table) -> Integers:
    """How many listings each multiset, or pattern, has in all."""
    listings = table.design[:, 1:].sum(axis=1)
    return (listings[:-1] if table.multisets is None else table.multisets @ listings).astype(int)


def replicate_listings(parameters: Parameters, seen: int, rng: np.random.Generator) -> Integers:
    """How many listings each of so many new seen concepts, or items, has in all."""
    mixture = parameters.as_mixture()
    shown, sources = _Seen.of(mixture), mixture.listing.shape[-1]
    by_number = np.zeros((sources + 1, *shown.found.shape))
    by_number[0] = mixture.term_share
    for chance in np.moveaxis(shown.listing, -1, 0):
        by_number = by_number * (1 - chance) + np.roll(by_number, 1, axis=0) * chance
    chances = by_number[1:].sum(axis=-1).T + 1e-300
    chances /= chances.sum(axis=1, keepdims=True)
    classes = rng.choice(len(chances), seen, p=shown.chance / shown.chance.sum())
    sizes = rng.geometric(np.clip(shown.stopping, 1e-12, 1)[classes])
    return rng.multinomial(sizes, chances[classes]) @ np.arange(1, sources + 1)


def prior_totals(
    parameters: Parameters,
    seen: int | None,
    total_prior: tuple[float, float],
    rng: np.random.Generator,
) -> Totals:
    """One draw of the totals, given the parameters and any number seen, but not the table."""
    mixture, (shape, rate) = parameters.as_mixture(), total_prior
    shown = _Seen.of(mixture)
    missed = rate * np.maximum(mixture.concept_share - shown.chance, 0)
    if seen is None:
        seen = int(rng.poisson(rng.gamma(shape) * rate / (1 - rate) * shown.chance.sum()))
    unseen = poisson(rng.gamma(seen + shape) * missed / (1 - missed.sum()), rng)
    total = seen + unseen.sum(keepdims=True)
    if mixture.gamma is None:
        return {"items": total}
    concepts, odds = shown.by_class(seen, rng), shown.stopping / mixture.gamma - 1

    def beyond(counts: np.ndarray, ratio: Floats) -> Floats:
        return poisson(rng.gamma(counts) * np.maximum(ratio, 0), rng)

    terms = concepts + beyond(concepts, 1 / shown.stopping - 1)
    phi = (unseen + beyond(unseen, odds)).sum(keepdims=True)
    pairs = phi + (terms + beyond(terms + concepts, odds)).sum()
    return {"concepts": total, "pairs": pairs, "synonyms": pairs - total, "phi": phi}


def draw_patterns(
    listing: Floats, counts: Integers, rng: np.random.Generator, again: Floats | None = None
) -> tuple[NDArray[np.bool_], Integers, Integers]:
    """Split each class's seen pairs source by source: the patterns, counts and classes that occur.

    `again` takes the place of `listing` once an earlier source has the pair.
    """
    again = listing if again is None else again
    still_possible = -np.expm1(np.log1p(-listing)[:, ::-1].cumsum(axis=1)[:, ::-1])
    first = np.minimum(listing / np.maximum(still_possible, 1e-300), 1)
    first[:, -1] = 1
    classes, seen = np.arange(len(counts)), np.zeros(len(counts), bool)
    steps = []
    for source in range(listing.shape[1]):
        hits = rng.binomial(counts, np.where(seen, again[classes, source], first[classes, source]))
        both = np.concatenate([counts - hits, hits])
        listed, parents = np.divmod(np.flatnonzero(both), len(counts))
        counts, classes, seen = both[both > 0], classes[parents], seen[parents] | (listed > 0)
        steps.append((listed > 0, parents.astype(np.int32)))
    patterns = np.empty((len(steps), len(counts)), bool)
    rows: Integers = np.arange(len(counts))
    for source, (was_listed, came_from) in reversed(list(enumerate(steps))):
        patterns[source], rows = was_listed[rows], came_from[rows].astype(int)
    return patterns.T, counts, classes


def pattern_statistics(patterns: NDArray[np.bool_], counts: Integers) -> Statistics:
    overlap = shared_counts(patterns, counts)
    by_sources = np.bincount(patterns.sum(axis=1), counts, patterns.shape[1] + 1)[1:]
    return {
        "sources_per_pair": by_sources.astype(np.int64),
        "source_size": overlap.diagonal(),
        "overlap": overlap,
    }
