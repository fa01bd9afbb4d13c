"""New tables from a compressed one: with sources merged or left out, or some pairs only."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from synestimate.annotations.compress import Listings, compress
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.overlap import shared_counts
from synestimate.terminology.log import Log


def listings_of(data: Annotations) -> tuple[Listings, NDArray[np.integer]]:
    """A row for each term, or a weighted one for each pattern of each concept; and its pattern."""
    rows = sparse.csr_array(data.patterns.astype(np.int64))
    if data.concepts is None and data.rows is not None:
        pattern_of, weights = (data.rows[name].to_numpy(np.int64) for name in ("pattern", "count"))
        covariates = data.rows.drop(columns=["pattern", "count"])
        return Listings(data.sources, rows[pattern_of], weights, details=covariates), pattern_of
    if (concepts := data.concepts) is None:
        return Listings(data.sources, rows, data.pattern_counts), np.arange(rows.shape[0])
    concept_of, pattern_of, weights = data.pair_rows()
    listings = Listings(
        data.sources,
        rows[pattern_of],
        weights,
        concept_of,
        concepts.ids,
        concepts.labels,
        details=None if data.terms is None else data.terms.to_frame(),
        id_type=concepts.id_type,
        licensed=data.licensed,
    )
    return listings, pattern_of


def regrouped(
    data: Annotations, groups: dict[str, list[int]], kept: NDArray[np.bool_] | None = None
) -> Annotations:
    """Each group of sources as one source, without the rest; and only the `kept` patterns."""
    listings, pattern_of = listings_of(data)
    patterns = np.column_stack([data.patterns[:, group].any(axis=1) for group in groups.values()])
    if kept is not None:
        patterns &= kept[:, None]
    rows = sparse.csr_array(patterns.astype(np.int64))[pattern_of]
    licensed = frozenset(
        name
        for name, group in groups.items()
        if any(data.sources[k] in data.licensed for k in group)
    )
    return compress(replace(listings, sources=tuple(groups), rows=rows, licensed=licensed), Log())


def without_source(data: Annotations, source: int, *, within: bool = False) -> Annotations:
    """The other sources' listings; with `within`, only of the pairs that this source lists."""
    others = {name: [k] for k, name in enumerate(data.sources) if k != source}
    return regrouped(data, others, data.patterns[:, source] if within else None)


def in_order_of_content(data: Annotations) -> tuple[Annotations, NDArray[np.intp]]:
    """One table, without terms, for any names and order of the sources; and each one's place."""
    overlaps = np.sort(shared_counts(data.patterns, data.pattern_counts), axis=1)
    order = np.lexsort(-overlaps.T).tolist()
    table = regrouped(replace(data, rows=None), {data.sources[k]: [k] for k in order})
    return table, np.argsort(order)


def concepts_as_items(data: Annotations) -> Annotations:
    """The capture table of concepts."""
    assert data.concepts is not None
    rows = data.concepts.covered_by(data.patterns).astype(np.int64).sorted_indices()
    return compress(Listings(data.sources, rows, data.concepts.counts), Log())


def with_smallest_merged(data: Annotations, sources: int) -> tuple[Annotations, list[str]]:
    """The table with so many sources, the last made of the smallest; and the names of those."""
    order = np.argsort(-data.source_sizes, kind="stable")
    large, small = sorted(order[: sources - 1]), sorted(order[sources - 1 :])
    name = f"{len(small)} smallest"
    while name in data.sources:
        name += "*"
    merged = regrouped(data, {data.sources[k]: [k] for k in large} | {name: small})
    kept = {"reading": data.reading, "notes": data.notes, "warnings": data.warnings}
    return replace(merged, **kept), [data.sources[k] for k in small]


def without_typos(data: Annotations, share: float, rng: np.random.Generator) -> Annotations:
    """The table less a random `share` of the pairs that only one source lists."""
    listings, pattern_of = listings_of(data)
    assert listings.weights is not None
    alone = data.patterns.sum(axis=1)[pattern_of] == 1
    weights = listings.weights - rng.binomial(listings.weights, share * alone)
    return compress(replace(listings, weights=weights), Log())
