"""exp(rows @ scores) for a sparse matrix of counts, with few exponentials.

Rows that all differ have far fewer distinct halves, and those have fewer still. So the columns are
dealt into two hands, again and again, and a row's value is the product of its two halves' values.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from synestimate._base.arrays import Floats, Integers

# What each step costs, as a multiple of one stored count's part in a sparse product.
_EXPONENTIAL, _PRODUCT, _CALL = 10, 2, 600
# With fewer values than this, halving would add more in calls than it saves.
_FEW_VALUES = 10_000


@dataclass(frozen=True, eq=False)
class Products:
    rows: sparse.csr_array

    def __call__(self, scores: Floats) -> Floats:
        """No score may be positive, or a half could overflow where its row does not."""
        if self.rows.shape[0] * scores.shape[1] < _FEW_VALUES or not self._halves:
            values = self.rows @ scores
            return np.exp(values, out=values)
        values, others = (half(scores).take(places, axis=0) for half, places in self._halves)
        values *= others
        return values

    @cached_property
    def _halves(self) -> list[tuple["Products", Integers]]:
        """Each half's distinct rows, and these rows' places among them; none if that is dearer."""
        uses = np.bincount(self.rows.indices, minlength=self.rows.shape[1])
        if self._cost([]) < 4 * _CALL or np.count_nonzero(uses) < 2:
            return []
        hand = (np.argsort(np.argsort(-uses, kind="stable")) % 2)[self.rows.indices]
        return min([], [self._part(hand == side) for side in (0, 1)], key=self._cost)

    def _cost(self, halves: list[tuple["Products", Integers]]) -> int:
        rows = self.rows.shape[0]
        if not halves:
            return _CALL + self.rows.nnz + _EXPONENTIAL * rows
        return _PRODUCT * rows + sum(half._cost(half._halves) for half, _ in halves)

    def _part(self, kept: np.ndarray) -> tuple["Products", Integers]:
        rows, ends = self.rows, np.append(0, kept.cumsum())[self.rows.indptr]
        part = sparse.csr_array((rows.data[kept], rows.indices[kept], ends), rows.shape)
        # Rows are told apart by a random 64-bit hash, as sorting the rows themselves is slow.
        salts = np.random.default_rng(0).integers(2**64, size=rows.shape[1], dtype=np.uint64)
        hashes = part.astype(np.uint64) @ salts
        _, firsts, places = np.unique(hashes, return_index=True, return_inverse=True)
        return Products(part[firsts]), places
