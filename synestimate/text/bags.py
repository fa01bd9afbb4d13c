"""Phrases as bags of words, so that "renal cysts" finds "Cyst, Renal".

Each word is a random number of 64 bits, and a bag is their sum. Running totals then give the bag of
any stretch of text in one subtraction, and a word is swapped for another by one addition.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b

import numpy as np

_SIEVE_BITS = 23


@lru_cache(maxsize=2**18)
def number_of(word: str) -> int:
    """The same in every process and release, as saved indexes hold these."""
    return int.from_bytes(blake2b(word.encode(errors="replace"), digest_size=8).digest(), "little")


def bag_of(words: Iterable[str]) -> int:
    return sum(map(number_of, words)) % 2**64


def totals(values: np.ndarray) -> np.ndarray:
    """The sum before each place, and then the whole."""
    kind = np.uint64 if values.dtype == np.uint64 else np.int64
    found = np.zeros(len(values) + 1, kind)
    np.cumsum(values, out=found[1:])
    return found


def spread(starts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each place of each range, and the range that it is in."""
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return np.arange(len(owner)) + (starts - totals(sizes)[:-1])[owner], owner


@dataclass(frozen=True, eq=False)
class Bags:
    """Bags in ascending order, some perhaps equal, among which many can be sought at once."""

    keys: np.ndarray

    @cached_property
    def _sieve(self) -> np.ndarray:
        """Nearly all that is sought is absent, and this tells so without a search."""
        sieve = np.zeros(2**_SIEVE_BITS, bool)
        sieve[_mesh(self.keys)] = True
        return sieve

    def __reduce__(self) -> tuple:
        return Bags, (self.keys,)

    def has(self, sought: np.ndarray) -> np.ndarray:
        found = self._sieve[_mesh(sought)]
        likely = sought[found]
        found[found] = self.keys.take(self.keys.searchsorted(likely), mode="clip") == likely
        return found

    def find(self, sought: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pair of a place in `keys` and one in `sought` that hold the same bag."""
        likely = np.flatnonzero(self._sieve[_mesh(sought)])
        low, high = (self.keys.searchsorted(sought[likely], side) for side in ("left", "right"))
        places, owner = spread(low, high - low)
        return places, likely[owner]


def _mesh(keys: np.ndarray) -> np.ndarray:
    return (keys >> np.uint64(64 - _SIEVE_BITS)).view(np.int64)


def stretches(
    opens: np.ndarray, goes_on: np.ndarray, longest: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Starts and ends of the stretches of each length, from a word that `opens` one.

    `goes_on` tells whether each word may follow the one before it.
    """
    starts, goes_on = np.flatnonzero(opens), np.append(goes_on, False)
    for length in range(1, longest + 1):
        yield starts, starts + length
        starts = starts[goes_on[starts + length]]
        if not len(starts):
            return
