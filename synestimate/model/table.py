"""The data as log Z reads them, and the one step whose cost grows with the number of concepts."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from synestimate._base.arrays import Array, Floats, Integers
from synestimate.model.coverage_table import CoverageTable
from synestimate.model.products import Products

# The search's workers import this module, and start sooner without pandas.
if TYPE_CHECKING:
    from synestimate.annotations.compressed import Annotations

# Rows are taken in blocks whose class scores stay in the processor's cache.
_BLOCK_ROWS = 10_000
# A pattern in this share of a block's rows, and this many, is cheaper in a dense product.
_DENSE_SHARE, _DENSE_ROWS = 0.15, 400
_TINY = 1e-200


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
    def of(cls, data: "Annotations") -> "Table":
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
        return [
            Block(self.multisets[start:end], self.counts[start:end].astype(float))
            for start, end in pairwise(edges)
        ]

    def mix(self, scores: Floats) -> tuple[Array, Floats]:
        """Σ_i log Σ_h exp(multiset_i · scores_h), and its gradient.

        Both arrays are (H, P + 1), or (draws, H, P + 1) with a value for each draw.
        """
        relative, top = _relative(scores)
        value = top[..., :-1] @ self.pattern_counts + top[..., -1] * self.seen
        gradient = np.zeros(relative.shape)
        for block in self.blocks:
            odds, total, log_total = block.class_odds(relative)
            value += block.counts @ log_total
            gradient += block.pool(odds, total)
        return value, gradient.T

    def log_rows(self, scores: Floats) -> Floats:
        """(M,) each multiset's term of `mix`."""
        relative, top = _relative(scores)
        return np.concatenate([one.class_odds(relative)[2] + one.rows @ top for one in self.blocks])

    def memberships(self, scores: Floats) -> Floats:
        """(M, H) the probability of each concept class, for each multiset."""
        relative = _relative(scores)[0]
        weighed = (block.class_odds(relative) for block in self.blocks)
        return np.concatenate([odds / total[:, None] for odds, total, _ in weighed])


class Block:
    """A run of multisets. Most of a fit's time is spent here."""

    def __init__(self, rows: sparse.csr_array, counts: Floats) -> None:
        self.rows, self.counts = rows, counts
        self._exponential = Products(rows)
        uses = np.bincount(rows.indices, minlength=rows.shape[1])
        common = uses > max(_DENSE_SHARE * len(counts), _DENSE_ROWS)
        self._common, self._dense = np.flatnonzero(common), rows[:, common].T.toarray(order="C")
        self._rare = (rows @ sparse.diags_array(1.0 * ~common)).T
        self._row_of_entry = np.repeat(np.arange(len(counts)), np.diff(self._rare.indptr))

    def class_odds(self, relative: Floats) -> tuple[Floats, Floats, Floats]:
        """Unnormalised class probabilities of each multiset, their sum, and its log."""
        flat, shape = relative.reshape(len(relative), -1), (-1, *relative.shape[1:])
        odds = self._exponential(flat).reshape(shape)
        total = odds @ np.ones(len(flat.T)) if odds.ndim == 2 else np.einsum("mhd->md", odds)
        if not total.min() < _TINY:
            return odds, total, np.log(total)
        # Few rows leave the range of a float, so only those pay for a maximum over the classes.
        tiny = np.unique(np.nonzero(total < _TINY)[0])
        logits, shift = (self.rows[tiny] @ flat).reshape(shape), np.zeros(total.shape)
        shift[tiny] = logits.max(axis=1)
        odds[tiny] = np.exp(logits - shift[tiny, None])
        total[tiny] = odds[tiny].sum(axis=1)
        return odds, total, shift + np.log(total)

    def pool(self, odds: Floats, total: Floats) -> Floats:
        """Σ_i count_i multiset_i ⊗ odds_i / total_i. It may overwrite `odds`."""
        weights, flat = self.counts, odds.reshape(len(odds), -1)
        if total.ndim == 1:
            # Weighting the multisets touches fewer numbers than weighting the odds.
            weights = weights / total
        else:
            odds /= total[:, None]
        rare = copy(self._rare)
        rare.data = rare.data * weights.take(self._row_of_entry)
        pooled = rare @ flat
        pooled[self._common] = (self._dense * weights) @ flat
        return pooled.reshape(-1, *odds.shape[1:])


def _relative(scores: Floats) -> tuple[Floats, Floats]:
    """Each score less the best class's, with the axes reversed; and those best."""
    top = scores.max(axis=-2)
    return np.subtract(scores.T, top.T[:, None], order="C"), top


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
