"""Who listed what, reduced to the distinct patterns that the likelihood depends on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from synestimate._base.notices import Notice

IdType = Literal["str", "int", "float"]


@dataclass(frozen=True, eq=False)
class Concepts:
    """The seen concepts, grouped by the multiset of patterns that their terms have.

    Attributes:
        multisets: (multisets, patterns) int64, how many of a concept's terms have each pattern.
        counts: (multisets,) int64, how many concepts have each multiset.
        ids: (concepts,) str, each concept's identifier.
        labels: (concepts,) str, a term to show for each concept; empty where there is none.
        multiset_of: (concepts,) int64, each concept's row of `multisets`.
        id_type: the type that the identifiers had when they were given.
    """

    multisets: sparse.csr_array
    counts: NDArray[np.int64]
    ids: NDArray[np.object_]
    labels: NDArray[np.object_]
    multiset_of: NDArray[np.int64]
    id_type: IdType = "str"

    @cached_property
    def identifiers(self) -> NDArray:
        """`ids` as they were given, to join with the user's own tables."""
        # Alignment may have renamed numbers to prefixed identifiers.
        numbers = None if self.id_type == "str" else pd.to_numeric(self.ids, errors="coerce")
        if numbers is None or np.isnan(numbers).any():
            return self.ids
        return self.ids.astype(float) if self.id_type == "float" else numbers

    def covered_by(self, patterns: NDArray[np.bool_]) -> sparse.csr_array:
        """(multisets, sources) bool: a source has a concept if it lists any of its terms."""
        return (self.multisets @ sparse.csr_array(patterns)).astype(bool)

    def count_by_source(self, patterns: NDArray[np.bool_]) -> NDArray[np.int64]:
        return self.counts @ self.covered_by(patterns)


@dataclass(frozen=True, eq=False)
class Annotations:
    """A validated, compressed table.

    Attributes:
        sources: the names of the sources.
        patterns: (patterns, sources) bool, the distinct sets of sources that list a pair.
        pattern_counts: (patterns,) int64, how many pairs have each pattern.
        concepts: the grouping of pairs into concepts; None for an ordinary capture table.
        reading: per source, the rows `read`, `merged` as duplicates, `dropped` and `kept`.
        notes: what was done to the input, in sentences.
        warnings: properties of the input that put an estimate in doubt, in sentences.
        rows: where there are terms or covariates, a row for each seen pair or weighted row: those,
            its `concept` (one of `concepts.ids`) if it has one, its `pattern` and its `count`.
            A term is empty if it was left out of the file that the table was loaded from.
        licensed: the sources whose terms may not be passed on, such as those of UMLS.
    """

    sources: tuple[str, ...]
    patterns: NDArray[np.bool_]
    pattern_counts: NDArray[np.int64]
    concepts: Concepts | None
    reading: pd.DataFrame
    notes: tuple[Notice, ...] = ()
    warnings: tuple[Notice, ...] = ()
    rows: pd.DataFrame | None = None
    licensed: frozenset[str] = frozenset()

    @property
    def pair_count(self) -> int:
        """The seen pairs, or the seen items of a table without concepts."""
        return int(self.pattern_counts.sum())

    @property
    def terms(self) -> pd.Series | None:
        """The term of each of `rows`, if they have any."""
        return None if self.rows is None or self.concepts is None else self.rows.get("term")

    def pair_rows(self) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
        """A concept's place, a pattern and a count: for each of `terms`, or each such pair."""
        concepts, rows = self.concepts, self.rows
        assert concepts is not None
        if rows is None or self.terms is None:
            tally = concepts.multisets[concepts.multiset_of].tocoo()
            return tally.row, tally.col, tally.data
        places = pd.Index(concepts.ids, dtype="str").get_indexer(pd.Index(rows["concept"]))
        return places, rows["pattern"].to_numpy(np.int64), rows["count"].to_numpy(np.int64)

    @property
    def source_sizes(self) -> NDArray[np.int64]:
        """The pairs that each source lists."""
        return self.pattern_counts @ self.patterns
