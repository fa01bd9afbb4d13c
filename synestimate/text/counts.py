"""Texts as sparse vectors of token counts."""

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
    vocabulary = dict(known or {})
    columns: list[int] = []
    ends = [0]
    for text in texts:
        columns.extend([vocabulary.setdefault(token, len(vocabulary)) for token in analyse(text)])
        ends.append(len(columns))
    matrix = csr_array(
        (np.ones(len(columns)), np.array(columns, np.int32), np.array(ends, np.int32)),
        shape=(len(ends) - 1, len(vocabulary)),
    )
    matrix.sum_duplicates()
    return Counts(vocabulary, matrix)


def unit_rows(matrix: csr_array) -> csr_array:
    """Each row divided by its length; an empty row stays empty."""
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    scaled = matrix.copy()
    scaled.data /= np.repeat(lengths, np.diff(matrix.indptr))
    return scaled


def row_products(left: csr_array, right: csr_array) -> np.ndarray:
    """The dot product of each row with the same row of the other matrix."""
    return np.asarray(left.multiply(right).sum(axis=1))
