"""Eq. 4 of Blair et al. (2014), and the background that eq. 5 measures it against."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from synestimate._base.progress import Report

_BLOCK_ENTRIES = 4_000_000
# A variance this small beside the squares that it came from is rounding error.
_FLAT = 1e-12


class Profiles(NamedTuple):
    shared: sparse.csr_array
    """Rows × the contexts that several rows have, holding the root of each one's information."""
    totals: np.ndarray
    """The information of all of a row's contexts."""

    @classmethod
    def of(cls, contexts: sparse.csr_array, information: np.ndarray) -> "Profiles":
        common = np.flatnonzero(np.bincount(contexts.indices, minlength=len(information)) > 1)
        shared = contexts[:, common].astype(np.float64)
        shared.data = np.sqrt(information[common])[shared.indices]
        return cls(shared, contexts @ information)


def similarities(profiles: Profiles, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Eq. 4 for each pair of rows."""
    shared, totals = profiles
    sizes, overlap = np.diff(shared.indptr), np.zeros(len(first))
    for block in _blocks(sizes[first].astype(np.int64) + sizes[second]):
        overlap[block] = shared[first[block]].multiply(shared[second[block]]).sum(axis=1)
    ratio = _ratio(2 * overlap, totals[first] + totals[second])
    return np.where(first == second, 1.0, np.minimum(ratio, 1))


def standard_scores(
    profiles: Profiles,
    first: np.ndarray,
    second: np.ndarray,
    values: np.ndarray,
    background: np.ndarray,
    report: Report,
) -> np.ndarray:
    """Eq. 5 for each pair, whose eq. 4 is in `values`; NaN where the background does not vary.

    A headword's background is the rows marked in `background`, less itself and its partners.
    """
    heads, head_of = np.unique(first, return_inverse=True)
    sums, squares = _background_sums(profiles, heads, np.flatnonzero(background), report)
    _, distinct = np.unique(first.astype(np.int64) << 32 | second, return_index=True)
    partners = distinct[background[second[distinct]] & (first != second)[distinct]]

    def of_partners(power: int) -> np.ndarray:
        return np.bincount(head_of[partners], values[partners] ** power, len(heads))

    size = background.sum() - background[heads] - of_partners(0)
    mean = _ratio(sums - of_partners(1), size)
    variance = _ratio(squares - of_partners(2), size) - mean**2
    spread = np.sqrt(np.where(variance * size > _FLAT * squares, variance, np.nan))
    return (values - mean[head_of]) / spread[head_of]


def _background_sums(
    profiles: Profiles, heads: np.ndarray, others: np.ndarray, report: Report
) -> np.ndarray:
    """The sums of eq. 4 and of its square over the other rows, for each headword."""
    shared, totals = profiles
    by_context, sums = shared[others].T.tocsr(), np.zeros((2, len(heads)))
    most_partners = np.minimum(
        shared[heads].astype(bool) @ np.diff(by_context.indptr).astype(float), len(others)
    )
    for number, block in enumerate(_blocks(most_partners), 1):
        overlap = (shared[heads[block]] @ by_context).tocoo()
        head, other = heads[block][overlap.row], others[overlap.col]
        values = np.where(head == other, 0, 2 * overlap.data / (totals[head] + totals[other]))
        sums[:, block] = [
            np.bincount(overlap.row, x, overlap.shape[0]) for x in (values, values**2)
        ]
        if number % 25 == 0:
            report(f"Found the backgrounds of {block.stop:,} of {len(heads):,} headwords")
    return sums


def _blocks(costs: np.ndarray) -> Iterator[slice]:
    """Runs whose costs sum to about one block."""
    starts = np.flatnonzero(np.diff(np.cumsum(costs) // _BLOCK_ENTRIES, prepend=-1))
    return map(slice, starts, [*starts[1:], len(costs)])


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom > 0)
