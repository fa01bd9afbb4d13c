"""A table as one 0/1 array, which is the form that the NumPyro distributions take."""

from math import prod

import numpy as np
from numpy.typing import NDArray

from synestimate._base.limits import MAX_LISTINGS, check_limit
from synestimate.annotations.compressed import Annotations


def listings_shape(data: Annotations) -> tuple[int, ...]:
    if data.concepts is None:
        return data.pair_count, len(data.sources)
    most_terms = int(data.concepts.multisets.sum(axis=1).max())
    return len(data.concepts.ids), most_terms + 1, len(data.sources)


def as_listings(data: Annotations) -> NDArray[np.bool_]:
    shape = listings_shape(data)
    check_limit(prod(shape), MAX_LISTINGS, "entries in the padded array of listings")
    if data.concepts is None:
        return _frozen(data.patterns.repeat(data.pattern_counts, axis=0))
    terms = data.concepts.multisets[data.concepts.multiset_of]
    sizes = terms.sum(axis=1)
    concept = np.arange(len(sizes)).repeat(sizes)
    place = np.arange(len(concept)) - (sizes.cumsum() - sizes)[concept]
    listings = np.zeros(shape, bool)
    listings[concept, place] = data.patterns[terms.indices.repeat(terms.data)]
    return _frozen(listings)


def _frozen(listings: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """An array that cannot change need be compressed only once."""
    listings.flags.writeable = False
    return listings
