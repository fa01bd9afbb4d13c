"""Tables with a 0/1 column for each source."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from synestimate.annotations.arrays import merge_columns, number_concepts
from synestimate.annotations.listings import Listings
from synestimate.errors import InputError
from synestimate.terminology.formats.plain import roles
from synestimate.terminology.header import column_key
from synestimate.terminology.limits import MAX_COUNT, MAX_SOURCES, check_limit
from synestimate.terminology.log import Log, counted, some
from synestimate.terminology.sources import SourceChoice
from synestimate.terminology.tables import Table
from synestimate.terminology.values import as_counts, as_flags, looks_like_flags

_COUNT = ("count", "counts", "freq", "frequency")
_ROW_LABELS = ("id", "identifier", "name", "label", "term", "item")


def is_wide(table: Table) -> bool:
    if table.find("source", "synonyms"):
        return False
    candidates = _source_columns(table)
    # With no terms either, it can only be a 0/1 table, however wrong its values are.
    numeric = (pd.to_numeric(table.cells[name].head(20), errors="coerce") for name in candidates)
    return any(looks_like_flags(table.cells[name]) for name in candidates) or (
        not has_terms(table) and any(column.notna().any() for column in numeric)
    )


def has_terms(table: Table) -> bool:
    found = roles(table)
    return "concept" in found and "term" in found and bool(table.find("concept", "term"))


def wide_listings(tables: Sequence[Table], choice: SourceChoice, log: Log) -> Listings:
    """Stack tables that have no terms: each row is a pair, or `count` of them."""
    first = tables[0]
    for table in tables[1:]:
        if set(map(column_key, table.cells.columns)) != set(map(column_key, first.cells.columns)):
            raise InputError(
                f"{first.origin} and {table.origin} have no terms to match their rows by, "
                "so they can be combined only if they have the same columns."
            )
    names = _source_columns(first)
    labels = [name for name in names if _labels_rows(first, name)]
    if labels:
        log.notes.append(f"{first.origin}: took {some(labels)} for row labels.")
    names = [name for name in names if name not in labels]
    renamed = choice.rename(names, log)
    used = [name for name, new in zip(names, renamed, strict=True) if new is not None]
    flags = sparse.vstack([_flags(table, used) for table in tables], format="csr")
    sources, rows = merge_columns(flags, [new for new in renamed if new is not None])
    weights = None
    if first.find(*_COUNT):
        weights = np.concatenate([as_counts(*_column(table, *_COUNT)) for table in tables])
        check_limit(int(weights.sum()), MAX_COUNT, "items")
    if not first.find("concept", "concept_id"):
        return Listings(sources, rows, weights)
    numbered = [number_concepts(*_column(table, "concept", "concept_id")) for table in tables]
    ids = np.unique(np.concatenate([own for _, own in numbered]))
    concept_of = np.concatenate([np.searchsorted(ids, own)[codes] for codes, own in numbered])
    return Listings(sources, rows, weights, concept_of, ids)


def lengthen(table: Table, choice: SourceChoice, log: Log) -> Table:
    """Turn a table with terms into one row for each 1, so that its terms can be compared."""
    if count := table.find(*_COUNT):
        raise InputError(
            f"{table.origin} has terms, so each row is one pair; remove the column {count!r}."
        )
    names = _source_columns(table)
    # A column that is left out may hold anything, such as comments.
    used = [name for name in names if not choice.rules_out(name)]
    flags = _flags(table, used)
    row, column = flags.nonzero()
    if unlisted := int((np.diff(flags.indptr) == 0).sum()):
        log.notes.append(f"Dropped {counted(unlisted, 'row')} that no source lists.")
    log.dropped.update(dict.fromkeys(names, 0))
    cells = table.cells.drop(columns=names).iloc[row]
    return Table(cells.assign(source=pd.array(used, dtype="str").take(column)), table.origin)


def _source_columns(table: Table) -> list[str]:
    others = roles(table).values() if has_terms(table) else [table.find("concept", "concept_id")]
    taken = {*others, table.find(*_COUNT)}
    return [name for name in table.cells.columns if name not in taken]


def _labels_rows(table: Table, name: str) -> bool:
    """Whether a column only names the rows. Names that repeat may be concepts, so they do not."""
    if column_key(name) not in _ROW_LABELS and name != "Unnamed: 0":
        return False
    return table.cells[name].is_unique


def _column(table: Table, *keys: str) -> tuple[pd.Series, partial[InputError]]:
    name = str(table.find(*keys))
    return table.cells[name], partial(table.fault, name)


def _flags(table: Table, names: Sequence[str]) -> sparse.csr_array:
    check_limit(len(names), MAX_SOURCES, "sources", "Rows are pairs and columns are sources.")
    own = {column_key(name): name for name in table.cells.columns}
    listed = [np.empty(0, np.intp)]
    for name in (own[column_key(name)] for name in names):
        try:
            listed.append(np.flatnonzero(as_flags(table.cells[name], partial(table.fault, name))))
        except InputError as error:
            if looks_like_flags(table.cells[name]):
                raise
            raise InputError(
                f"{error} Each column other than concept, term and count is read as a source: "
                "rename this one, or leave it out with --exclude."
            ) from None
    starts = np.cumsum([len(ones) for ones in listed])
    entries = (np.ones(starts[-1], np.int32), np.concatenate(listed), starts)
    return sparse.csc_array(entries, shape=(len(table.cells), len(names))).tocsr()
