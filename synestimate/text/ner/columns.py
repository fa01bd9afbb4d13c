"""Categorical features, as hashes and then as rows of a table of weights."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

_MULTIPLIER = 0x100000001B3


class Column(NamedTuple):
    """A feature whose value for token i is values[places[i]], or values[i] without places."""

    values: np.ndarray
    places: np.ndarray | None = None

    def by_token(self) -> np.ndarray:
        return self.values if self.places is None else self.values[self.places]


class Features(NamedTuple):
    """Categorical columns, and tokens × measures."""

    columns: list[Column]
    measures: np.ndarray


def hashed(texts: Iterable[str]) -> np.ndarray:
    return np.array([crc32(text.encode("utf-8", "surrogatepass")) for text in texts], np.int64)


def mixed(*parts: np.ndarray) -> np.ndarray:
    """One hash for each combination of values. Overflow is meant."""
    total = parts[0].astype(np.int64)
    for part in parts[1:]:
        total = total * _MULTIPLIER + part
    return total


def crossed(*columns: Column) -> Column:
    return Column(mixed(*(column.by_token() for column in columns)))


class Codebook(NamedTuple):
    """The values that each column had in training, ascending, from `edges[i]` to `edges[i + 1]`.

    A value's row is its place plus one. Row 0 is for values that training did not have.
    """

    values: np.ndarray
    edges: np.ndarray

    @classmethod
    def of(cls, columns: Sequence[Column]) -> "Codebook":
        seen = [np.unique(column.by_token()) for column in columns]
        return cls(np.concatenate(seen).astype(np.int64), np.cumsum([0, *map(len, seen)]))

    def check(self, table: np.ndarray) -> None:
        """A sparse product does not check its indices, so a short table must never reach one."""
        if self.edges.min() < 0 or len(table) != len(self.values) + 1:
            raise ValueError("The table does not fit the codebook.")

    def rows(self, columns: Sequence[Column]) -> np.ndarray:
        """Tokens × columns."""
        found = []
        for column, start, end in zip(columns, self.edges[:-1], self.edges[1:], strict=True):
            known = self.values[start:end]
            places = np.searchsorted(known, column.values)
            seen = len(known) and known.take(places, mode="clip") == column.values
            found.append(Column((seen * (start + 1 + places)).astype(np.int32), column.places))
        return np.array([column.by_token() for column in found]).T
