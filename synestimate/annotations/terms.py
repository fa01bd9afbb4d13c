"""Listings from rows of concept, term and source."""

import numpy as np
import pandas as pd
from scipy import sparse

from synestimate.annotations.listings import Listings
from synestimate.terminology.limits import MAX_SOURCES, check_limit
from synestimate.terminology.strings import best_terms, encode, encode_sorted, fold, to_arrow


def term_listings(terms: pd.DataFrame, *, folded: bool) -> Listings:
    """Make one pair of each concept and term, however many rows give it."""
    source_of, sources = encode_sorted(to_arrow(terms["source"]))
    check_limit(len(sources), MAX_SOURCES, "sources", "Merge or leave out some.")
    concept_of, ids = encode_sorted(to_arrow(terms["concept"]))
    text = to_arrow(terms["term"])
    term_of, spellings = encode(fold(text) if folded else text)
    stride = len(spellings)
    del spellings
    pairs, pair_of = np.unique(concept_of.astype(np.int64) * stride + term_of, return_inverse=True)
    rows = sparse.csr_array(
        (np.ones(len(terms), np.int32), (pair_of, source_of)), shape=(len(pairs), len(sources))
    )
    rows.sum_duplicates()

    merit = np.diff(rows.indptr).astype(np.int32)[pair_of]
    if "preferred" in terms:
        merit += MAX_SOURCES * terms["preferred"].to_numpy(np.int32)
    return Listings(
        sources=tuple(sources.to_pylist()),
        rows=rows,
        concept_of=(pairs // max(stride, 1)).astype(np.int32),
        ids=ids.to_numpy(zero_copy_only=False),
        labels=best_terms(concept_of, text, merit).to_numpy(zero_copy_only=False),
    )
