"""The data as the two-stage model reads them: each multiset under every coverage set it allows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from synestimate._base.arrays import Array, Floats, Integers

MAX_SOURCES = 12
MAX_ENTRIES = 10_000_000


@dataclass(frozen=True, eq=False)
class CoverageTable:
    """A *case* is a seen pattern within a coverage set; a *row* is a multiset within one.

    Attributes:
        sets: (S, 2T) for each source, whether it is in the set and whether it is not.
        design: (E + S, 2T) for each source, whether it lists the term and whether it covers the
            concept but does not; the cases, and then the unseen pattern within each set.
        rows: (R, E + 2S) a row's terms by case, then a one under its set, then its terms plus one
            under its set again. A multiset's rows are adjacent.
        set_of: (R,) each row's set.
        lengths: (M,) the rows of each multiset.
        counts: (M,) the concepts with each multiset.
    """

    sets: Floats
    design: Floats
    rows: sparse.csr_array
    set_of: Integers
    lengths: Integers
    counts: Integers
    seen: int

    @classmethod
    def of(cls, design: Floats, multisets: sparse.csr_array, counts: Integers) -> "CoverageTable":
        """From these fields of a `Table`."""
        sources = design.shape[1] - 1
        every = np.arange(1 << sources)
        members = (every[:, None] >> np.arange(sources) & 1).astype(float)
        bits = design[:-1, 1:].astype(np.int64) @ (1 << np.arange(sources))
        terms = multisets[:, :-1]
        pattern_of, case_set = _supersets(bits, every)
        multiset_of, set_of = _supersets(
            np.bitwise_or.reduceat(bits[terms.indices], terms.indptr[:-1]), every
        )
        repeated = terms[multiset_of].tocoo()
        case = np.searchsorted(
            pattern_of << sources | case_set,
            repeated.col.astype(np.int64) << sources | set_of[repeated.row],
        )
        row, exposure = np.arange(len(set_of)), multisets.sum(axis=1)
        values = np.concatenate([repeated.data, np.ones(len(row)), exposure[multiset_of]])
        own = len(case_set) + set_of
        where = np.concatenate([[repeated.row, case], [row, own], [row, own + len(every)]], axis=1)
        listed = np.vstack([design[pattern_of, 1:], 0 * members])
        return cls(
            sets=_paired(members, 1 - members),
            design=_paired(listed, members[np.append(case_set, every)] - listed),
            rows=sparse.csr_array((values, tuple(where)), (len(row), len(listed) + len(every))),
            set_of=set_of,
            lengths=np.bincount(multiset_of),
            counts=counts,
            seen=int(counts.sum()),
        )

    @cached_property
    def starts(self) -> Integers:
        return np.cumsum(self.lengths) - self.lengths

    def memberships(self, scores: Floats, scale: Floats | int = 1) -> tuple[Floats, Floats]:
        """(R, H) each set and class's chance given the multiset, times `scale`; and log c_i.

        A last axis of draws on `scores` passes to both.
        """
        classes, draws = scores.shape[1], scores.shape[2:]
        flat = (self.rows @ scores.reshape(len(scores), -1)).reshape(-1, *draws)
        starts, lengths = self.starts * classes, self.lengths * classes
        top = np.maximum.reduceat(flat, starts)
        flat -= top.repeat(lengths, axis=0)
        # Vanishing chances would slow the products with subnormal numbers.
        np.exp(np.maximum(flat, -200, out=flat), out=flat)
        total = np.add.reduceat(flat, starts)
        flat *= (scale / total.T).T.repeat(lengths, axis=0)
        return flat.reshape(-1, *scores.shape[1:]), top + np.log(total)

    def log_rows(self, scores: Floats) -> Floats:
        return self.memberships(scores)[1]

    def mix(self, scores: Floats) -> tuple[Array, Floats]:
        """Σ_i log c_i and its gradient; both arrays are (E + 2S, H), or a batch of such."""
        columns = scores.T.swapaxes(0, 1)
        members, log_total = self.memberships(columns, self.counts.astype(float))
        gradient = (self.rows.T @ members.reshape(len(members), -1)).reshape(columns.shape)
        return self.counts @ log_total, gradient.swapaxes(0, 1).T


def entry_count(design: Floats, multisets: sparse.csr_array) -> float:
    """The stored numbers of a table's `CoverageTable`, found without building it."""
    covering = (multisets @ design[:, 1:] > 0).sum(axis=1)
    free = design.shape[1] - 1 - covering
    return float((np.diff(multisets.indptr) + 1) @ 2.0**free)


def _supersets(bits: Integers, every: Integers) -> tuple[Integers, Integers]:
    """Each place in `bits` with each set that holds it, in order."""
    distinct, which = np.unique(bits, return_inverse=True)
    holds = sparse.csr_array(distinct[:, None] & ~every == 0)[which].tocoo()
    return holds.row.astype(np.int64), holds.col.astype(np.int64)


def _paired(yes: Floats, no: Floats) -> Floats:
    return np.stack([yes, no], axis=-1).reshape(len(yes), -1)
