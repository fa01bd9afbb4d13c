"""The uncompressed form that every kind of input is first brought to."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


@dataclass(frozen=True)
class Listings:
    """Which sources list which pairs.

    Attributes:
        sources: the names of the sources.
        rows: (pairs, sources), how many rows of the input say that the source lists the pair.
        weights: (pairs,) how many pairs each stands for; None for one each.
        concept_of: (pairs,) each pair's place in `ids`; None for an ordinary capture table.
        ids: (concepts,) the concepts' identifiers, in sorted order.
        labels: (concepts,) a term to show for each concept; None if there are no terms.
    """

    sources: tuple[str, ...]
    rows: sparse.csr_array
    weights: NDArray[np.int64] | None = None
    concept_of: NDArray[np.integer] | None = None
    ids: NDArray[np.object_] | None = None
    labels: NDArray[np.object_] | None = None
