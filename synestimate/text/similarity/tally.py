"""Which contexts each word has, and how often each context occurs, summed over pieces of text."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy import sparse


class Tally(NamedTuple):
    keys: np.ndarray
    """The contexts in order: the numbers of two tokens in one integer, the smaller first."""
    context_counts: np.ndarray
    """How often each stands around a single word."""
    has: sparse.csr_array
    """Rows × contexts, true where the word or phrase was seen in that context."""
    row_counts: np.ndarray


def count(rows: np.ndarray, before: np.ndarray, after: np.ndarray, single: np.ndarray) -> Tally:
    """From one entry for each occurrence; `single` is false for those of phrases."""
    packed = np.minimum(before, after).astype(np.int64) << 32 | np.maximum(before, after)
    keys, columns = np.unique(packed, return_inverse=True)
    row_counts = np.bincount(rows, minlength=1)
    entries = np.ones(len(rows), bool), (rows, columns.astype(np.int32))
    has = sparse.csr_array(entries, shape=(len(row_counts), len(keys)))
    return Tally(keys, np.bincount(columns[single], minlength=len(keys)), has, row_counts)


def total(tallies: Iterable[Tally]) -> Tally:
    """Only tallies of like size are merged, so that no entry is copied more than a few times."""
    stack: list[Tally] = []
    for tally in tallies:
        stack.append(tally)
        while len(stack) > 1 and stack[-2].has.nnz <= 2 * stack[-1].has.nnz:
            stack.append(_merged(stack.pop(), stack.pop()))
    return reduce(_merged, reversed(stack))


def _merged(one: Tally, other: Tally) -> Tally:
    # A stable sort merges two sorted runs in one pass.
    keys = np.sort(np.concatenate([one.keys, other.keys]), kind="stable")
    keys = keys[np.diff(keys, prepend=-1) > 0]
    shape = max(len(one.row_counts), len(other.row_counts)), len(keys)
    context_counts, row_counts = np.zeros(shape[1], np.int64), np.zeros(shape[0], np.int64)
    matrices = []
    for part in (one, other):
        columns = np.searchsorted(keys, part.keys).astype(np.int32)
        context_counts[columns] += part.context_counts
        row_counts[: len(part.row_counts)] += part.row_counts
        starts = np.pad(part.has.indptr, (0, shape[0] - len(part.row_counts)), "edge")
        matrices.append(sparse.csr_array((part.has.data, columns[part.has.indices], starts), shape))
    return Tally(keys, context_counts, matrices[0] + matrices[1], row_counts)
