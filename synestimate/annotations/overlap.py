"""How much the sources share, and what about that puts an estimate in doubt."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import pdtr

from synestimate._base.arrays import Integers
from synestimate._base.notices import Notice, some

CONTAINED_SHARE = 0.9
# A source with a handful of pairs falls inside a large one by chance.
CONTAINED_MIN_PAIRS = 20
# A copy leaves at most this share of the expected misses, and so few only with this chance.
_OF_EXPECTED, _BY_CHANCE = 1 / 3, 1e-4
_DENSE_CELLS = 100_000


def shared_counts(patterns: NDArray[np.bool_], counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """(sources, sources): what each two sources both list, with their sizes on the diagonal."""
    if patterns.size <= _DENSE_CELLS:
        # Floats use BLAS, and are exact up to the limit on counts.
        rows = patterns.astype(float)
        return ((rows.T * counts) @ rows).astype(np.int64)
    listed = sparse.csr_array(patterns)
    return (listed.T @ listed.multiply(counts[:, None])).toarray()


def overlap_warnings(
    sources: Sequence[str], patterns: NDArray[np.bool_], counts: NDArray[np.int64]
) -> list[Notice]:
    if len(sources) < 2:
        return []
    shared = shared_counts(patterns, counts)
    sizes = shared.diagonal().copy()
    np.fill_diagonal(shared, 0)
    warnings = []
    if alone := [name for name, row in zip(sources, shared, strict=True) if not row.any()]:
        warnings.append(
            Notice(
                "source_without_overlap",
                f"No other source overlaps {some(alone, 10)}. All that such a source lists counts "
                "as found once, which inflates the estimate: check its identifiers, or leave it "
                "out.",
            )
        )
    listings = patterns.sum(axis=1)
    for inner, outer in enumerate(shared.argmax(axis=1)):
        share, missed = shared[inner, outer] / sizes[inner], sizes[inner] - shared[inner, outer]
        if share < CONTAINED_SHARE or sizes[inner] < CONTAINED_MIN_PAIRS:
            continue
        expected = _expected_misses(patterns[:, inner], patterns[:, outer], listings, counts)
        # Only a third source can tell a copy from a source that misses little of anything.
        if len(sources) == 2 or (
            missed < _OF_EXPECTED * expected and pdtr(missed, expected) < _BY_CHANCE
        ):
            warnings.append(
                Notice(
                    "source_contained",
                    f"{sources[inner]} is nearly contained in {sources[outer]}, which lists "
                    f"{share:.1%} of what it does. If one copies the other they are not "
                    "independent and the estimate is too low: merge them, or leave one out.",
                )
            )
    return warnings


def _expected_misses(
    inner: NDArray[np.bool_], outer: NDArray[np.bool_], listings: Integers, counts: Integers
) -> float:
    """How many of the inner source's entries the outer one would miss, were it no copy.

    That goes by what it misses of other entries that are as easy to find, being on as many of the
    other sources. Those on none are seen only through these two, so they count as on one.
    """
    others = listings - inner - outer
    known = counts * (~inner & (others > 0))
    lacking, alike = (np.bincount(others, each, 2) for each in (known * ~outer, known))
    # A rate that rests on few misses may be high by chance, so it is taken three errors lower.
    trust = (1 - 1.5 / max(np.sqrt(lacking.sum()), 1.5)) ** 2
    return float(trust * (counts * inner) @ (lacking / (alike + 1))[np.maximum(others, 1)])
