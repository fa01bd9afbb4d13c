"""Texts as sparse vectors of token counts."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

Analyser = Callable[[str], list[str]]


class Counts(NamedTuple):
    """`matrix[text, vocabulary[token]]` is how often the text has the token."""

    vocabulary: Mapping[str, int]
    matrix: csr_array


def count_tokens(
    texts: Iterable[str], analyse: Analyser, known: Mapping[str, int] | None = None
) -> Counts:
    """Tokens that are `known` keep their columns, and the others get new ones after those."""
    known = known or {}
    new: dict[str, int] = {}
    columns: list[int] = []
    ends = [0]
    for text in texts:
        columns += [
            known[token] if token in known else new.setdefault(token, len(known) + len(new))
            for token in analyse(text)
        ]
        ends.append(len(columns))
    matrix = csr_array(
        (np.ones(len(columns)), np.array(columns, np.int32), np.array(ends, np.int32)),
        shape=(len(ends) - 1, len(known) + len(new)),
    )
    matrix.sum_duplicates()
    # Copying a large vocabulary would cost more than counting a few texts.
    return Counts(ChainMap(new, known) if known else new, matrix)  # type: ignore[arg-type]


def unit_rows(matrix: csr_array) -> csr_array:
    """Each row divided by its length; an empty row stays empty."""
    scaled = matrix.copy()
    scaled.data /= row_lengths(matrix.data, matrix.indptr)
    return scaled


def row_lengths(data: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For each entry of a CSR matrix, the length of its row."""
    sizes = ends[1:] - ends[:-1]
    filled = sizes > 0
    return np.sqrt(np.add.reduceat(data**2, ends[:-1][filled])).repeat(sizes[filled])


def row_products(left: csr_array, right: csr_array) -> np.ndarray:
    """The dot product of each row with the same row of the other matrix."""
    return np.asarray(left.multiply(right).sum(axis=1))
