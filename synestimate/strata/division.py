"""A whole table, and the stratum that each part of it is in."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from synestimate._base.arrays import Floats, Integers
from synestimate.annotations.compress import Listings, compress
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.reshape import listings_of
from synestimate.terminology.log import Log

# A list is taken not to operate in a stratum if its having nothing there is so unlikely.
_UNLIKELY = 1e-6


@dataclass(frozen=True, eq=False)
class Division:
    """`members` is (strata, concepts) with a one for each, or else (strata, patterns) of counts."""

    whole: Annotations
    names: tuple[str, ...]
    members: sparse.csr_array

    @classmethod
    def of(cls, whole: Annotations, tables: Mapping[str, Annotations]) -> "Division":
        keys, counts = zip(*(_units(table, whole) for table in tables.values()), strict=True)
        known = pd.Index(_units(whole, whole)[0])
        strata = np.arange(len(keys)).repeat(list(map(len, keys)))
        entries = np.concatenate(counts), (strata, known.get_indexer(np.concatenate(keys)))
        return cls(whole, tuple(tables), sparse.csr_array(entries, (len(keys), len(known))))

    @cached_property
    def pattern_counts(self) -> sparse.csr_array:
        """(strata, patterns)."""
        concepts = self.whole.concepts
        if concepts is None:
            return self.members
        return self.members @ concepts.multisets[concepts.multiset_of]

    @cached_property
    def seen(self) -> Integers:
        """(strata,) pairs, or items."""
        return self.pattern_counts.sum(axis=1)

    @property
    def overlaps(self) -> Integers:
        """(strata,) those of them that several sources list."""
        return self.pattern_counts @ (self.whole.patterns.sum(axis=1) > 1)

    @property
    def absent(self) -> NDArray[np.bool_]:
        """(strata, sources) where a source lists nothing, and not by chance."""
        listed = self.pattern_counts @ self.whole.patterns.astype(float)
        rates = listed.sum(axis=0) / (self.seen @ (listed > 0) + 1)
        # A concept's terms come and go together.
        chances = np.outer(self.members.sum(axis=1), np.log1p(-rates))
        return (listed == 0) & (chances < np.log(_UNLIKELY))

    def rare(self, of_concepts: bool = False) -> tuple[Floats, Floats]:
        """(strata, sources) what one source alone lists, and (strata,) what just two do."""
        counts, patterns = self.pattern_counts, sparse.csr_array(self.whole.patterns)
        if of_concepts and (concepts := self.whole.concepts):
            patterns = concepts.covered_by(self.whole.patterns)[concepts.multiset_of]
            counts = self.members
        times = patterns.sum(axis=1)
        singles = counts @ patterns.multiply((times == 1)[:, None]).astype(float)
        return singles.toarray(), counts @ (times == 2).astype(float)

    @property
    def stratum_of(self) -> NDArray[np.object_]:
        """(concepts,) the name of each one's stratum."""
        return np.array(self.names, object)[self.members.tocsc().indices]

    def table(self, name: str) -> Annotations:
        own, listings = self.members[[self.names.index(name)]].toarray()[0], self._listings
        if listings.concept_of is None:
            return compress(replace(listings, weights=own), Log())
        return compress(listings.take(np.flatnonzero(own[listings.concept_of])), Log())

    @cached_property
    def _listings(self) -> Listings:
        return listings_of(self.whole)[0]


def _units(table: Annotations, whole: Annotations) -> tuple[NDArray[np.object_], Integers]:
    """A key and a count for each concept, or else for each pattern among all the sources."""
    if table.concepts is not None:
        return table.concepts.ids, np.ones(len(table.concepts.ids), np.int64)
    patterns = np.zeros((len(table.patterns), len(whole.sources)), bool)
    patterns[:, pd.Index(whole.sources).get_indexer(table.sources)] = table.patterns
    return np.array([row.tobytes() for row in patterns], object), table.pattern_counts
