"""Listings, the form that every input is first brought to, and their compression."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_PATTERN_CELLS, check_limit
from synestimate._base.notices import counted, some
from synestimate.annotations.compressed import Annotations, Concepts, IdType
from synestimate.annotations.overlap import overlap_warnings
from synestimate.annotations.suspicions import Form
from synestimate.terminology.log import Log
from synestimate.terminology.strings import encode_sorted

_READING = pd.Index(["read", "merged", "dropped", "kept"])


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
        details: a row for each pair, with its term or its covariates; None unless asked for.
        id_type: the type that `ids` had when they were given.
        licensed: the sources whose terms may not be passed on.
        form: how they were given.
    """

    sources: tuple[str, ...]
    rows: sparse.csr_array
    weights: NDArray[np.int64] | None = None
    concept_of: NDArray[np.integer] | None = None
    ids: NDArray[np.object_] | None = None
    labels: NDArray[np.object_] | None = None
    strata: NDArray[np.object_] | None = None
    details: pd.DataFrame | None = None
    id_type: IdType = "str"
    licensed: frozenset[str] = frozenset()
    form: Form = field(default_factory=Form)

    def take(self, chosen: NDArray) -> "Listings":
        """Only some of the pairs."""
        per_pair = {
            name: getattr(self, name) for name in ("rows", "weights", "concept_of", "strata")
        }
        taken = {name: each[chosen] for name, each in per_pair.items() if each is not None}
        return replace(
            self, details=None if self.details is None else self.details.iloc[chosen], **taken
        )


def compress(listings: Listings, log: Log) -> Annotations:
    listings = _without_unlisted_pairs(listings, log)
    rows = listings.rows
    weights = np.ones(rows.shape[0], np.int64) if listings.weights is None else listings.weights
    pattern_of, examples = _distinct_rows(rows.indptr, rows.indices.astype(">u2"))
    check_limit(
        len(examples) * rows.shape[1],
        MAX_PATTERN_CELLS,
        "distinct patterns times sources",
        "Merge or leave out some sources.",
    )
    patterns = rows[examples].astype(bool).toarray()
    pattern_counts = np.zeros(len(patterns), np.int64)
    np.add.at(pattern_counts, pattern_of, weights)

    sizes = np.einsum("p,ps->s", pattern_counts, patterns)
    sources = tuple(name for name, size in zip(listings.sources, sizes, strict=True) if size)
    names = [*listings.sources, *sorted(set(log.dropped).difference(listings.sources))]
    if idle := [name for name in names if name not in sources]:
        log.note(
            "empty_source_dropped",
            f"Dropped {counted(len(idle), 'source')} listing nothing: {some(idle)}.",
        )
        patterns = np.ascontiguousarray(patterns[:, sizes > 0])
    return Annotations(
        sources=sources,
        patterns=patterns,
        pattern_counts=pattern_counts,
        concepts=_concepts(listings, pattern_of, weights, len(patterns)),
        reading=_reading(names, weights @ rows, sizes, log),
        notes=tuple(log.notes),
        warnings=(*log.warnings, *overlap_warnings(sources, patterns, pattern_counts)),
        rows=_rows(listings, pattern_of, weights),
        licensed=listings.licensed.intersection(sources),
    )


def _distinct_rows(starts: NDArray, entries: NDArray) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """Number the distinct rows of a sparse matrix in sorted order, and give an example of each.

    Each row's entries are viewed as one byte string, so the work is one pass of a hash table.
    """
    offsets = starts.astype(np.int64) * entries.strides[0]
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(entries.reshape(-1).view(np.uint8))]
    codes, distinct = encode_sorted(
        pa.Array.from_buffers(pa.large_binary(), len(starts) - 1, buffers)
    )
    examples = np.empty(len(distinct), np.intp)
    examples[codes] = np.arange(len(codes))
    return codes, examples


def _without_unlisted_pairs(listings: Listings, log: Log) -> Listings:
    listed = np.diff(listings.rows.indptr) > 0
    if not listed.all():
        rows = int((~listed).sum())
        items = rows if listings.weights is None else int(listings.weights[~listed].sum())
        if items:
            weight = "" if items == rows else f", with a count of {items:,}"
            log.note(
                "unlisted_dropped", f"Dropped {counted(rows, 'row')} that no source lists{weight}."
            )
    if listings.weights is not None:
        listed &= listings.weights > 0
    if not listed.any():
        raise InputError(" ".join(["No source lists anything.", *log.notes, *log.warnings]))
    return listings if listed.all() else listings.take(listed)


def _concepts(
    listings: Listings, pattern_of: NDArray[np.int32], weights: NDArray[np.int64], patterns: int
) -> Concepts | None:
    if listings.concept_of is None or listings.ids is None:
        return None
    shape = (len(listings.ids), patterns)
    tally = sparse.csr_array((weights, (listings.concept_of, pattern_of)), shape=shape)
    tally.sum_duplicates()
    seen = np.diff(tally.indptr) > 0
    if not seen.all():
        tally = tally[seen]
    entries = np.column_stack([tally.indices, tally.data]).astype(">u8")
    multiset_of, examples = _distinct_rows(tally.indptr, entries)
    labels = np.full(len(seen), "", object) if listings.labels is None else listings.labels
    return Concepts(
        multisets=tally[examples],
        counts=np.bincount(multiset_of).astype(np.int64),
        ids=listings.ids[seen],
        labels=labels[seen],
        multiset_of=multiset_of.astype(np.int64),
        id_type=listings.id_type,
    )


def _rows(listings: Listings, pattern_of: NDArray, weights: NDArray) -> pd.DataFrame | None:
    if listings.details is None:
        return None
    rows = listings.details.reset_index(drop=True).assign(pattern=pattern_of, count=weights)
    if listings.ids is not None:
        rows.insert(0, "concept", pd.array(listings.ids, "str").take(listings.concept_of))
    return rows


def _reading(names: list[str], used: NDArray, kept: NDArray, log: Log) -> pd.DataFrame:
    table = np.zeros((len(names), 4), np.int64)
    table[: len(kept), 1] = used - kept
    table[:, 2] = [log.dropped[name] for name in names]
    table[: len(kept), 3] = kept
    table[:, 0] = table.sum(axis=1)
    return pd.DataFrame(table, pd.Index(names, name="source"), _READING)
