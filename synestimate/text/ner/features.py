"""The features of tokens, in the form that every learner takes, and those that spelling gives.

A categorical feature is a *column* of hashes, which a codebook turns into rows of a table of
weights. A numeric feature is a *measure*.
"""

import re
import string
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from synestimate.text.ner.tokens import Tokens

_MULTIPLIER = 0x100000001B3
_KINDS = str.maketrans(
    string.ascii_uppercase + string.ascii_lowercase + string.digits, "A" * 26 + "a" * 26 + "0" * 10
)
_RUN = re.compile(r"(?<=(.))\1+")
_LONGEST_AFFIX, _LONGEST_PATTERN = 6, 8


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


def spelling_features(tokens: Tokens) -> dict[str, np.ndarray]:
    """A hash for each form, and last for no token at all, as beyond a sentence's ends."""
    forms = [*tokens.forms, ""]
    lower = [form.lower() for form in forms]
    patterns = [
        form[:_LONGEST_PATTERN].translate(_KINDS) + form[-1:].translate(_KINDS) for form in forms
    ]
    shapes = {pattern: _RUN.sub("", pattern) for pattern in set(patterns)}
    heads, tails = _letters(lower), _letters([form[: -_LONGEST_AFFIX - 1 : -1] for form in lower])
    return {
        "form": hashed(forms),
        "key": hashed([*tokens.keys, ""]),
        "pattern": hashed(patterns),
        "shape": hashed(map(shapes.__getitem__, patterns)),
        **{f"prefix{size}": mixed(*heads[:size]) for size in (2, 3, 4, 6)},
        **{f"suffix{size}": mixed(*tails[:size]) for size in (1, 2, 3, 4, 5)},
    }


def _letters(words: list[str]) -> np.ndarray:
    """Places × words: the code points of each word's first letters."""
    return np.array(words, f"U{_LONGEST_AFFIX}").view(np.uint32).reshape(-1, _LONGEST_AFFIX).T
