"""Which concepts an audit looks at, and in what order."""

import hashlib
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from synestimate._base.arrays import Floats, Integers
from synestimate.answer.pairs import Pairs


@dataclass(frozen=True, eq=False)
class Frame:
    """Each seen concept's chance of being drawn first, and a code for the table.

    Neither depends on the terms' text or on any name, which a saved fit may lack.
    """

    chances: Floats
    code: str

    @classmethod
    def of(cls, pairs: Pairs) -> "Frame":
        """Terms that only one source lists are the best sign of terms that none does."""
        singles = pairs.by_concept(pairs.times == 1)
        sizes = (pairs.sizes > 0) + singles
        counts = np.stack([pairs.sizes, singles, pairs.by_concept(pairs.times)]).astype("<i8")
        return cls(sizes / sizes.sum(), hashlib.sha256(counts.tobytes()).hexdigest()[:10])

    def order(self, seed: int) -> Integers:
        """All the concepts, as drawn one after another without replacement.

        This is part of a sheet's format, so it uses the raw stream, which NumPy never changes.
        """
        bits = np.random.PCG64(seed).random_raw(len(self.chances)) >> np.uint64(12)
        places = np.flatnonzero(self.chances)
        waits = -np.log((bits[places] + 0.5) / 2.0**52) / self.chances[places]
        return places[np.argsort(waits, kind="stable")]

    def standing_for(self, drawn: Integers) -> Floats:
        """How much of the undrawn concepts' chance each drawn one stands for, against a tiny one.

        A concept of chance p is among n draws with probability 1 − exp(−t p), for the t at which
        those add up to n (Rosén 1997). One that was sure to be drawn stands only for itself.
        """
        if len(drawn) == np.count_nonzero(self.chances):
            return np.ones(len(drawn))
        chances, counts = np.unique(self.chances, return_counts=True)
        latest = 50 / chances[chances > 0][0]
        time = brentq(lambda t: -counts @ np.expm1(-t * chances) - len(drawn), 0, latest)
        exposure = np.minimum(time * self.chances[drawn], 500)
        return exposure / np.expm1(exposure)
