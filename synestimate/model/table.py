"""The data as log Z reads them, and the one step whose cost grows with the number of concepts."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from synestimate._base.arrays import Floats, Integers
from synestimate.annotations.compressed import Annotations
from synestimate.model.coverage_table import CoverageTable

# Rows are taken in blocks whose class scores stay in the processor's cache.
_BLOCK_ROWS = 2500


@dataclass(frozen=True, eq=False)
class Table:
    """Distinct patterns, and distinct multisets of them.

    Attributes:
        design: (P + 1, 1 + T) a one and then the pattern; the last row is the unseen pattern.
        pattern_counts: (P,) the pairs with each pattern.
        multisets: (M, P + 1) a concept's terms by pattern, and then a one for the concept
            itself. None for a table without concepts.
        counts: (M,) the concepts with each multiset; `pattern_counts` without concepts.
    """

    design: Floats
    pattern_counts: Integers
    multisets: sparse.csr_array | None
    counts: Integers

    @classmethod
    def of(cls, data: Annotations) -> "Table":
        design = np.zeros((len(data.patterns) + 1, 1 + len(data.sources)))
        design[:, 0] = 1
        design[:-1, 1:] = data.patterns
        if data.concepts is None:
            return cls(design, data.pattern_counts, None, data.pattern_counts)
        ones = np.ones((len(data.concepts.counts), 1))
        multisets = sparse.hstack([data.concepts.multisets, ones], format="csr", dtype=np.float64)
        return cls(design, data.pattern_counts, sparse.csr_array(multisets), data.concepts.counts)

    @cached_property
    def seen(self) -> int:
        """The seen concepts, or items."""
        return int(self.counts.sum())

    @cached_property
    def seen_pairs(self) -> int:
        return int(self.pattern_counts.sum())

    @cached_property
    def coverage(self) -> CoverageTable:
        """For the two-stage model."""
        assert self.multisets is not None
        return CoverageTable.of(self.design, self.multisets, self.counts)

    @property
    def sources(self) -> int:
        return self.design.shape[1] - 1

    @cached_property
    def observed(self) -> dict[str, int]:
        """What is seen of each total."""
        if self.multisets is None:
            return {"items": self.seen}
        concepts, pairs = self.seen, self.seen_pairs
        return {"concepts": concepts, "pairs": pairs, "synonyms": pairs - concepts}

    @property
    def main_total(self) -> str:
        """The total by which solutions and chains are compared."""
        return "pairs" if "pairs" in self.observed else "items"

    @property
    def concept_entries(self) -> int:
        """The numbers that a pass over the concepts touches, for each class."""
        return 0 if self.multisets is None else self.multisets.nnz + 2 * len(self.counts)

    @cached_property
    def blocks(self) -> list["Block"]:
        assert self.multisets is not None
        pieces = -(-len(self.counts) // max(_BLOCK_ROWS, len(self.design)))
        edges = np.linspace(0, len(self.counts), pieces + 1).astype(int)
        baseline = np.append(np.log(self.pattern_counts / self.seen_pairs), 0.0)
        return [
            Block(self.multisets[start:end], self.counts[start:end].astype(float), baseline)
            for start, end in pairwise(edges)
        ]

    def mix(self, scores: Floats) -> tuple[float, Floats]:
        """Σ_i log Σ_h exp(multiset_i · scores_h), and its gradient; both arrays are (H, P + 1)."""
        value, gradient = 0.0, np.zeros(scores.shape[::-1])
        for block in self.blocks:
            odds, total, log_total = block.class_odds(scores)
            value += float(block.counts @ log_total)
            gradient += block.pool(odds, block.counts / total)
        return value, gradient.T

    def log_rows(self, scores: Floats) -> Floats:
        """(M,) each multiset's term of `mix`."""
        return np.concatenate([block.class_odds(scores)[2] for block in self.blocks])

    def memberships(self, scores: Floats) -> Floats:
        """(M, H) the probability of each concept class, for each multiset."""
        weighed = (block.class_odds(scores) for block in self.blocks)
        return np.concatenate([odds / total[:, None] for odds, total, _ in weighed])


class Block:
    """A run of multisets. Most of a fit's time is spent here."""

    def __init__(self, rows: sparse.csr_array, counts: Floats, baseline: Floats) -> None:
        self.rows, self.counts = rows, counts
        self._columns = rows.T
        self._row_of_entry = np.repeat(np.arange(len(counts)), np.diff(rows.indptr))
        self._baseline = baseline[:, None]
        self._row_baseline = rows @ baseline

    def class_odds(self, scores: Floats) -> tuple[Floats, Floats, Floats]:
        """Unnormalised class probabilities of each multiset, their sum, and log c_i."""
        # Against the patterns' overall frequencies few rows leave the range of a float, so only
        # those pay for a row maximum, which would otherwise be the dearest step.
        relative = np.subtract(scores.T, self._baseline, order="C")
        odds = self.rows @ relative
        with np.errstate(over="ignore", under="ignore"):
            total = np.exp(odds, out=odds) @ np.ones(len(scores))
        shift = self._row_baseline
        if not (total.min() > 1e-200 and total.max() < 1e200):
            extreme = np.flatnonzero(~((total > 1e-200) & (total < 1e200)))
            logits = self.rows[extreme] @ relative
            top = logits.max(axis=1)
            odds[extreme] = np.exp(logits - top[:, None])
            total[extreme] = odds[extreme].sum(axis=1)
            shift = shift.copy()
            shift[extreme] += top
        return odds, total, shift + np.log(total)

    def pool(self, by_class: Floats, weights: Floats) -> Floats:
        """(P + 1, H) Σ_i weight_i multiset_i ⊗ by_class_i."""
        # Weighting the sparse side touches fewer numbers than weighting `by_class`.
        weighted = copy(self._columns)
        weighted.data = self._columns.data * weights.take(self._row_of_entry)
        return weighted @ by_class


@dataclass(frozen=True, eq=False)
class Assigned:
    """A table whose concepts have been shared out among the classes, as `Expectation.seen`."""

    design: Floats
    pattern_counts: Integers
    seen: int
    by_class: Floats

    @classmethod
    def of(cls, table: Table, by_class: Floats) -> "Assigned":
        return cls(table.design, table.pattern_counts, table.seen, by_class)

    def mix(self, scores: Floats) -> tuple[float, Floats]:
        return float(np.vdot(scores, self.by_class)), self.by_class
