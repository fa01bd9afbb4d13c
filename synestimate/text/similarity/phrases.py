"""Finding every occurrence of many phrases in an array of token numbers."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np


class Level(NamedTuple):
    """The prefixes of one length: a level of a trie."""

    keys: np.ndarray
    """In order: the place of the prefix one token shorter, and the last token, in one integer."""
    rows: np.ndarray
    """The row of the phrase that each prefix spells, or −1."""


def build_trie(phrases: Mapping[tuple[int, ...], int]) -> list[Level]:
    levels = []
    places: dict[tuple[int, ...], int] = {(): 0}
    for length in range(1, max(map(len, phrases), default=0) + 1):
        prefixes = sorted({phrase[:length] for phrase in phrases if len(phrase) >= length})
        keys = [places[prefix[:-1]] << 32 | prefix[-1] for prefix in prefixes]
        rows = [phrases.get(prefix, -1) for prefix in prefixes]
        levels.append(Level(np.array(keys, np.int64), np.array(rows, np.int32)))
        places = {prefix: place for place, prefix in enumerate(prefixes)}
    return levels


def find(
    trie: list[Level], tokens: np.ndarray, starts: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each length: the rows of the phrases found, their starts, and the places after them."""
    places = np.zeros(len(starts), np.int64)
    for length, level in enumerate(trie, 1):
        keys = places << 32 | tokens[starts + length - 1]
        places = np.searchsorted(level.keys, keys).clip(max=len(level.keys) - 1)
        found = level.keys[places] == keys
        starts, places = starts[found], places[found]
        whole = level.rows[places] >= 0
        yield level.rows[places[whole]], starts[whole], starts[whole] + length
