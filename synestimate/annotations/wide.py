"""Tables with a 0/1 column for each source."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from synestimate.annotations.arrays import merge_columns, number_concepts
from synestimate.annotations.listings import Listings
from synestimate.annotations.values import as_counts, as_flags
from synestimate.errors import InputError
from synestimate.terminology.header import column_key
from synestimate.terminology.limits import MAX_COUNT, MAX_SOURCES, check_limit
from synestimate.terminology.log import Log, counted, some
from synestimate.terminology.sources import SourceChoice
from synestimate.terminology.strings import fold_term
from synestimate.terminology.tables import Table

_NOT_SOURCES = ("concept", "term", "count", "preferred", "scope", "language", "term_type")


def source_columns(table: Table) -> list[str]:
    return [name for name in table.cells.columns if column_key(name) not in _NOT_SOURCES]


def wide_listings(tables: Sequence[Table], choice: SourceChoice, log: Log) -> Listings:
    """Stack tables that have no terms: each row is a pair, or `count` of them."""
    first = tables[0]
    for table in tables[1:]:
        if set(map(column_key, table.cells.columns)) != set(map(column_key, first.cells.columns)):
            raise InputError(
                f"{first.origin} and {table.origin} have no terms to match their rows by, "
                "so they can be combined only if they have the same columns."
            )
    names = source_columns(first)
    renamed = choice.rename(names, log)
    used = [name for name, new in zip(names, renamed, strict=True) if new is not None]
    flags = sparse.vstack([_flags(table, used) for table in tables], format="csr")
    sources, rows = merge_columns(flags, [new for new in renamed if new is not None])
    weights = None
    if first.find("count"):
        weights = np.concatenate([as_counts(*_checked(table, "count")) for table in tables])
        check_limit(int(weights.sum()), MAX_COUNT, "items")
    if not first.find("concept"):
        return Listings(sources, rows, weights)
    numbered = [number_concepts(*_checked(table, "concept")) for table in tables]
    ids = np.unique(np.concatenate([own for _, own in numbered]))
    concept_of = np.concatenate([np.searchsorted(ids, own)[codes] for codes, own in numbered])
    return Listings(sources, rows, weights, concept_of, ids)


def lengthen(table: Table, choice: SourceChoice, log: Log) -> Table:
    """Turn a table with terms into one row for each 1, so that its terms can be compared."""
    if count := table.find("count"):
        raise InputError(
            f"{table.origin} has terms, so each row is one pair; remove the column {count!r}."
        )
    names = source_columns(table)
    # A column that is left out may hold anything, such as comments.
    unread = [name for name in names if choice.rules_out(name)]
    used = [name for name in names if name not in unread]
    flags = _flags(table, used)
    row, column = flags.nonzero()
    if unlisted := int((np.diff(flags.indptr) == 0).sum()):
        log.notes.append(
            f"{table.origin}: dropped {counted(unlisted, 'row')} that no source lists."
        )
    log.dropped.update(dict.fromkeys(names, 0))
    cells = table.cells.drop(columns=names).iloc[row]
    return Table(cells.assign(source=pd.array(used, dtype="str").take(column)), table.origin)


def _checked(table: Table, key: str) -> tuple[pd.Series, partial[InputError]]:
    name = str(table.find(key))
    return table.cells[name], partial(_fault, table, name)


def _fault(table: Table, name: str, position: int, problem: str) -> InputError:
    return table.fault(position, name, problem)


def _flags(table: Table, names: Sequence[str]) -> sparse.csr_array:
    check_limit(len(names), MAX_SOURCES, "sources", "Rows are pairs and columns are sources.")
    own = {column_key(name): name for name in table.cells.columns}
    listed = [np.empty(0, np.intp)]
    for name in (own[column_key(name)] for name in names):
        try:
            listed.append(np.flatnonzero(as_flags(table.cells[name], partial(_fault, table, name))))
        except InputError as error:
            raise InputError(f"{error} {_advice(table, name)}".strip()) from None
    starts = np.cumsum([len(ones) for ones in listed])
    entries = (np.ones(starts[-1], np.int32), np.concatenate(listed), starts)
    return sparse.csc_array(entries, shape=(len(table.cells), len(names))).tocsr()


def _advice(table: Table, name: str) -> str:
    """For a column that is hardly 0/1 at all, what the table should have looked like."""
    start = [fold_term(str(cell)) for cell in table.cells[name].head(20)]
    if 2 * sum(cell in ("", "0", "1", "0.0", "1.0", "true", "false") for cell in start) > len(
        start
    ):
        return ""
    missing = [key for key in ("concept", "term", "source") if not table.find(key)]
    return (
        f"If this is a table of concept, term and source, it is missing: {some(missing)}. "
        "If it has a 0/1 column per source, leave this column out with --exclude."
    )
