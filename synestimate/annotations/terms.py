"""Listings from rows of concept, term and source."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_SOURCES, check_limit
from synestimate._base.notices import some
from synestimate.annotations.compress import Listings
from synestimate.terminology.licences import licensed_sources
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions
from synestimate.terminology.strings import (
    best_terms,
    encode,
    encode_sorted,
    fold,
    to_arrow,
    to_mask,
    to_series,
)
from synestimate.terminology.table_options import doubts
from synestimate.terminology.twins import Twins


def term_listings(
    terms: pd.DataFrame, log: Log, options: ReadingOptions, *, keep_terms: bool
) -> Listings:
    """Make one pair of each concept and term, however many rows give it."""
    source_of, sources = _number_sources(terms["source"])
    concept_of, ids = encode_sorted(to_arrow(terms["concept"]))
    text = to_arrow(terms["term"])
    term_of, spellings = encode(fold(text) if options["clean"] != "none" else text)
    _check_twins(ids, concept_of, term_of, options, log)
    stride = len(spellings)
    del spellings
    pairs, pair_of = np.unique(concept_of.astype(np.int64) * stride + term_of, return_inverse=True)
    rows = sparse.csr_array(
        (np.ones(len(terms), np.int32), (pair_of, source_of)), shape=(len(pairs), len(sources))
    )
    rows.sum_duplicates()

    pair_concepts, pair_terms = (each.astype(np.int32) for each in np.divmod(pairs, max(stride, 1)))
    if len(sources) > 1:
        twins = Twins(sources, rows, pair_concepts, pair_terms, ids)
        settled = options["unaligned"] == "keep" or (options["unaligned"] and log.accounts)
        if doubt := (None if settled else twins.obstacle(log.accounts)) or twins.warning():
            log.warnings.append(doubt)
        del twins

    merit = np.diff(rows.indptr).astype(np.int32)[pair_of]
    if "preferred" in terms:
        merit += MAX_SOURCES * terms["preferred"].to_numpy(np.int32)
    details = None
    if keep_terms:
        details = pd.DataFrame({"term": to_series(_spellings(pair_of, len(pairs), text, merit))})
    if licensed := licensed_sources(terms):
        log.note(
            "licensed_sources",
            f"Terms that only licensed sources list ({some(sorted(licensed))}) stay out of pages "
            "and saved fits; --terms all keeps them.",
        )
    return Listings(
        licensed=licensed,
        details=details,
        sources=sources,
        rows=rows,
        concept_of=pair_concepts,
        ids=ids.to_numpy(zero_copy_only=False),
        labels=best_terms(concept_of, text, merit).to_numpy(zero_copy_only=False),
    )


def _spellings(pair_of: NDArray, pairs: int, text: pa.Array, merit: NDArray) -> pa.Array:
    """`best_terms` of each pair, with no search among the many that are spelt in one way."""
    example = np.empty(pairs, np.int64)
    example[pair_of] = np.arange(len(pair_of))
    varied = np.zeros(pairs, bool)
    varied[pair_of[to_mask(pc.not_equal(text, text.take(example[pair_of])))]] = True
    rows = varied[pair_of]
    best = best_terms((varied.cumsum() - 1)[pair_of[rows]], text.filter(rows), merit[rows])
    return pc.replace_with_mask(text.take(example), pa.array(varied), best)


def _number_sources(column: pd.Series) -> tuple[NDArray[np.int16], tuple[str, ...]]:
    codes, distinct = encode(to_arrow(column))
    check_limit(len(distinct), MAX_SOURCES, "sources", "Merge or leave out some.")
    found = distinct.to_pylist()
    names = tuple(sorted(found, key=lambda name: (name.casefold(), name)))
    return np.array([names.index(name) for name in found], np.int16)[codes], names


def _check_twins(
    ids: pa.Array, concept_of: NDArray, term_of: NDArray, options: ReadingOptions, log: Log
) -> None:
    """Words may differ in case alone. Codes that do, and share a term, are likely one."""
    codes, distinct = encode(fold(ids))
    if len(distinct) < len(ids):
        twins = np.flatnonzero(np.bincount(codes)[codes] > 1)
        coded = twins[to_mask(pc.match_substring_regex(ids.take(twins), r"\d"))]
        rows = np.isin(concept_of, coded)
        pairs = pd.DataFrame({"id": concept_of[rows], "term": term_of[rows]}).drop_duplicates()
        pairs["key"] = codes[pairs["id"]]
        shared = pairs[pairs.duplicated(["key", "term"], keep=False)].sort_values(
            ["key", "term", "id"]
        )
        if len(shared) and doubts(options, "twins"):
            one, other = ids.take(shared["id"].to_numpy()[:2]).to_pylist()
            raise InputError(
                f"The identifiers {one!r} and {other!r} differ only in case or spacing, and share "
                "a term. If such identifiers are one concept, give --align headword; if they are "
                "not, --as-is twins."
            )
        shown = some(ids.take(twins[np.argsort(codes[twins], kind="stable")]).to_pylist(), 4)
        log.warn(
            "identifier_twins",
            f"Concepts whose identifiers differ only in case or spacing were kept apart: {shown}. "
            "If they are the same, --align headword joins them.",
        )
