"""The uncompressed form that every kind of input is first brought to."""

from dataclasses import dataclass, replace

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
        strata: (pairs,) each pair's stratum, empty where it has none; None unless asked for.
    """

    sources: tuple[str, ...]
    rows: sparse.csr_array
    weights: NDArray[np.int64] | None = None
    concept_of: NDArray[np.integer] | None = None
    ids: NDArray[np.object_] | None = None
    labels: NDArray[np.object_] | None = None
    strata: NDArray[np.object_] | None = None

    def take(self, chosen: NDArray) -> "Listings":
        """Only some of the pairs."""
        per_pair = {
            name: getattr(self, name) for name in ("rows", "weights", "concept_of", "strata")
        }
        return replace(self, **{k: v[chosen] for k, v in per_pair.items() if v is not None})
