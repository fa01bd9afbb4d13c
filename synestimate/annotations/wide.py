"""Listings from 0/1 tables that have no terms."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from synestimate._base.arguments import as_names
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_COUNT, check_limit
from synestimate.annotations.arrays import ROW_SUM_ROWS, merge_columns, number_concepts, row_counts
from synestimate.annotations.compress import Listings
from synestimate.annotations.orientation import refuse_transposed
from synestimate.terminology.formats.wide import (
    is_identifier,
    is_row_sum,
    label_columns,
    read_flags,
    source_columns,
    without_remarks,
)
from synestimate.terminology.header import column_key
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions
from synestimate.terminology.sources import SourceChoice
from synestimate.terminology.table_options import doubts
from synestimate.terminology.tables import COUNT_COLUMNS, Table
from synestimate.terminology.values import looks_like_flags

# Fewer rows than these can agree by chance.
_SAME_TABLE_ROWS = 3


def wide_listings(tables: Sequence[Table], options: ReadingOptions, log: Log) -> Listings:
    """Stack tables that have no terms: each row is a pair, or `count` of them."""
    first, choice = tables[0], SourceChoice.of(options)
    for table in tables[1:]:
        if set(map(column_key, table.cells.columns)) != set(map(column_key, first.cells.columns)):
            raise InputError(
                f"{first.origin} and {table.origin} have no terms to match their rows by, "
                "so they can be combined only if they have the same columns."
            )
    if doubts(options, "copies"):
        _refuse_same_table(tables)
    has_concepts, columns = first.find("concept", "concept_id"), source_columns(first)
    labels = [] if has_concepts else label_columns(first)
    excluded = set(map(column_key, as_names(options["exclude"])))
    _refuse_repeats(
        tables,
        [
            name
            for name in labels
            if column_key(name) not in excluded
            and (is_identifier(name) or not choice.rules_out(name))
        ],
    )
    names = without_remarks(first, columns, log)
    # These may be named in --exclude, though they are no longer among the columns to choose from.
    gone = [
        name
        for name in (*columns, *log.dropped)
        if name not in names and column_key(name) in excluded
    ]
    log.dropped.clear()
    renamed = choice.rename([*names, *gone], log)[: len(names)]
    used = [name for name, new in zip(names, renamed, strict=True) if new is not None]
    parts = [read_flags(table, used) for table in tables]
    flags, weights = sparse.vstack(parts, format="csr"), None
    if first.find(*COUNT_COLUMNS):
        counts = [
            _counts(t, part, used, options, log) for t, part in zip(tables, parts, strict=True)
        ]
        weights = np.concatenate(counts)
        check_limit(int(weights.sum()), MAX_COUNT, "items")
    elif not has_concepts and not options["transpose"] and doubts(options, "transposed"):
        refuse_transposed(flags, used, _row_names(first, labels))
    sources, rows = merge_columns(flags, [new for new in renamed if new is not None])
    if not has_concepts:
        return Listings(sources, rows, weights)
    numbered = [number_concepts(*_column(table, "concept", "concept_id")) for table in tables]
    ids = np.unique(np.concatenate([own for _, own in numbered]))
    concept_of = np.concatenate([np.searchsorted(ids, own)[codes] for codes, own in numbered])
    return Listings(sources, rows, weights, concept_of, ids)


def _column(table: Table, *keys: str) -> tuple[pd.Series, partial[InputError]]:
    name = str(table.find(*keys))
    return table.cells[name], partial(table.fault, name)


def _counts(
    table: Table, flags: sparse.csr_array, used: list[str], options: ReadingOptions, log: Log
) -> NDArray[np.int64]:
    name = str(table.find(*COUNT_COLUMNS))
    if len(table.cells) >= ROW_SUM_ROWS and doubts(options, "row-sums"):
        every = [each for each in source_columns(table) if looks_like_flags(table.cells[each])]
        if any(is_row_sum(table, name, lists) for lists in {tuple(used), tuple(every)}):
            own = options["columns"].get("count", name)
            instead = "in place of --column" if own != name else "if each row is one item"
            raise InputError(
                f"{table.origin}: in every row, {own!r} is the number of lists that have a 1, so "
                f"it seems to be the row's sum, and not how many items it stands for. Give "
                f"--exclude {own!r} {instead}, or --as-is row-sums if it does count items."
            )
    return row_counts(*_column(table, *COUNT_COLUMNS), flags, log)


def _row_names(table: Table, labels: list[str]) -> list[str]:
    if labels:
        return [labels[0], str(table.cells[labels[0]].iloc[0])]
    own = table.cells.index if table.row_labels is None else pd.Index(table.row_labels)
    return [str(own.name), str(own[0])]


def _refuse_repeats(tables: Sequence[Table], labels: list[str]) -> None:
    """A name may repeat beside an identifier that does not. Nothing else that labels a row may."""
    if len(labels) > 1:
        labels = [name for name in labels if column_key(name) not in ("name", "label")] or labels
    for name in labels:
        text = pd.concat(
            [table.text(column_key(name)) for table in tables], keys=range(len(tables))
        )
        if (again := (text.duplicated() & (text != "")).to_numpy()).any():
            (table, row), value = text.index[again.argmax()], text.iloc[again.argmax()]
            earlier, first_row = text.index[(text == value).to_numpy().argmax()]
            there = "" if earlier == table else f"{tables[earlier].origin}, "
            raise InputError(
                f"{tables[table].origin}, row {row}, column {name!r}: the identifier {value!r} is "
                f"repeated from {there}row {first_row}. If rows with one identifier are one item, "
                f"give --column item={name!r}; if they are terms of one concept, --column "
                f"concept={name!r}; and if each is an item of its own, --exclude {name!r}."
            )


def _refuse_same_table(tables: Sequence[Table]) -> None:
    """Stacking a table on itself would double the total."""
    if len(tables) == 1:
        # Files that were joined end to end leave a gap in the row numbers, where a header was.
        (table,), half = tables, len(tables[0].cells) // 2
        numbers = table.cells.index
        joined = table.default_source and half and numbers.dtype.kind == "i"
        if not joined or len(numbers) % 2 or numbers[half] == numbers[half - 1] + 1:
            return
        tables = [
            Table(table.cells.iloc[:half], f"{table.origin}, up to row {numbers[half - 1]},"),
            Table(table.cells.iloc[half:], "the rest"),
        ]
    keys = sorted(map(column_key, tables[0].cells.columns))
    contents = [
        np.sort(pd.util.hash_pandas_object(pd.DataFrame({k: t.text(k) for k in keys}), index=False))
        for t in tables
    ]
    for (one, rows), (other, same) in combinations(zip(tables, contents, strict=True), 2):
        if len(rows) >= _SAME_TABLE_ROWS and np.array_equal(rows, same):
            raise InputError(
                f"{one.origin} and {other.origin} hold the same rows, so every item would be "
                "counted twice. Give one of them, or --as-is copies if their items differ."
            )
