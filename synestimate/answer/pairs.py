"""A table as rows of seen pairs, which is the form that the answer's regressions need."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from synestimate._base.arrays import Floats, Integers
from synestimate.annotations.compressed import Annotations
from synestimate.terminology.strings import to_arrow


@dataclass(frozen=True, eq=False)
class Pairs:
    """A row for each seen pair or, without terms, for a concept's pairs of one pattern.

    Attributes:
        patterns: (patterns, sources) bool.
        pattern: (rows,) each row's place in `patterns`.
        concept: (rows,) its place among the table's concepts.
        count: (rows,) the pairs that it stands for.
        concepts: how many places there are. Some may have no row left.
        terms: (rows,) the text, if there is any. A term that was withheld is empty.
    """

    patterns: NDArray[np.bool_]
    pattern: Integers
    concept: Integers
    count: Floats
    concepts: int
    terms: pa.Array | None = None

    @classmethod
    def of(cls, data: Annotations) -> "Pairs":
        assert data.concepts is not None
        concept, pattern, count = data.pair_rows()
        terms = None if data.terms is None else to_arrow(data.terms)
        return cls(
            data.patterns, pattern, concept, count.astype(float), len(data.concepts.ids), terms
        )

    @cached_property
    def times(self) -> Integers:
        """(rows,) how many sources list each."""
        return self.patterns.sum(axis=1)[self.pattern]

    @cached_property
    def sizes(self) -> Floats:
        """(concepts,) the seen terms of each."""
        return self.by_concept(np.ones(len(self.count)))

    @cached_property
    def listings(self) -> sparse.csr_array:
        """(concepts, sources): how many of the concept's terms the source lists."""
        shape = (self.concepts, len(self.patterns))
        tally = sparse.csr_array((self.count, (self.concept, self.pattern)), shape=shape)
        return tally @ sparse.csr_array(self.patterns.astype(float))

    def by_concept(self, values: NDArray) -> Floats:
        """(concepts,) the sum over each one's pairs of a value for each row."""
        return np.bincount(self.concept, self.count * values, self.concepts).astype(float)

    def take(self, chosen: NDArray[np.bool_]) -> "Pairs":
        return replace(
            self,
            pattern=self.pattern[chosen],
            concept=self.concept[chosen],
            count=self.count[chosen],
            terms=None if self.terms is None else self.terms.filter(pa.array(chosen)),
        )

    def listed_by(self, sources: NDArray | list[int]) -> NDArray[np.bool_]:
        """(rows,) whether any of these sources lists each."""
        return np.any(self.patterns[:, sources], axis=1)[self.pattern]

    def seen_by(self, sources: NDArray | list[int]) -> "Pairs":
        """What these sources alone would show."""
        return replace(self.take(self.listed_by(sources)), patterns=self.patterns[:, sources])
