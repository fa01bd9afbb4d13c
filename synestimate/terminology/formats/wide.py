"""Tables with a 0/1 column for each source."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_SOURCES, check_limit
from synestimate._base.notices import counted, some
from synestimate.terminology.formats.plain import roles
from synestimate.terminology.header import column_key
from synestimate.terminology.log import Log
from synestimate.terminology.sources import SourceChoice
from synestimate.terminology.strings import encode, to_arrow, to_series
from synestimate.terminology.tables import COUNT_COLUMNS, Table
from synestimate.terminology.values import as_flags, is_text, looks_like_flags

REMARKS = ("comment", "comments", "note", "notes", "remark", "remarks", "description")
_ROW_LABELS = ("id", "identifier", "name", "label", "term", "item")
# Counts too can run 1, 2, 3 for a while.
_NUMBERED_ROWS = 16
_IDENTIFIER = re.compile(r"[_.](id|no|nr)$|^id[_.]|^(id|identifier|item|index|row|tag)$")


def is_wide(table: Table) -> bool:
    if table.lists:
        return True
    if table.find("source", "synonyms"):
        return False
    candidates = source_columns(table)
    if _has_names(table) and not table.find("concept"):
        # A terminology's own export often has a 0/1 column, such as "leaf" or "active".
        others = [name for name in candidates if name not in roles(table).values()]
        return sum(looks_like_flags(table.cells[name]) for name in others) > 1
    # With no terms either, it can only be a 0/1 table, however wrong its values are.
    numeric = (pd.to_numeric(table.cells[name].head(20), errors="coerce") for name in candidates)
    return any(looks_like_flags(table.cells[name]) for name in candidates) or (
        "term" not in roles(table) and any(column.notna().any() for column in numeric)
    )


def has_terms(table: Table) -> bool:
    if not _has_names(table):
        return False
    # An id and a name may only label the items of a capture table.
    return bool(table.find("term")) or column_key(roles(table)["concept"]) not in _ROW_LABELS


def _has_names(table: Table) -> bool:
    """Whether there are columns for concepts and for their names, and not sources so called."""
    found = roles(table)
    names = found.get("term") or found.get("synonyms")
    if "concept" not in found or names is None:
        return False
    return bool(table.find("term")) or not looks_like_flags(table.cells[names])


def lengthen(table: Table, choice: SourceChoice, log: Log) -> Table:
    """Turn a table with terms into one row for each 1, so that its terms can be compared."""
    if count := table.find(*COUNT_COLUMNS):
        raise InputError(
            f"{table.origin} has terms, so each row is one pair, and cannot stand for several. "
            f"Leave out the column {count!r} with --exclude {count!r}."
        )
    columns = source_columns(table)
    names = without_remarks(table, columns, log)
    # A column that is left out may hold anything.
    used = [name for name in names if not choice.rules_out(name)]
    flags = read_flags(table, used)
    row, column = flags.nonzero()
    if unlisted := int((np.diff(flags.indptr) == 0).sum()):
        log.note("unlisted_dropped", f"Dropped {counted(unlisted, 'row')} that no source lists.")
    log.dropped.update(dict.fromkeys(names, 0))
    cells = table.cells.drop(columns=columns).iloc[row]
    return Table(cells.assign(source=pd.array(used, dtype="str").take(column)), table.origin)


def source_columns(table: Table) -> list[str]:
    if table.lists:
        return [name for name in table.lists if name in table.cells]
    others = roles(table).values() if has_terms(table) else [table.find("concept", "concept_id")]
    taken = {*others, table.find(*COUNT_COLUMNS)}
    return [name for name in table.cells.columns if name not in taken]


def without_remarks(table: Table, names: list[str], log: Log) -> list[str]:
    remarks = [name for name in names if _is_remark(table, name)]
    labels = [name for name in label_columns(table) if name in names]
    # Names that repeat may be concepts, unless another column tells the rows apart.
    if unique := [name for name in labels if table.text(column_key(name)).is_unique]:
        remarks += [n for n in labels if n in unique or column_key(n) in ("name", "label")]
    if remarks := [name for name in names if name in remarks]:
        log.note(
            "columns_unused", f"{table.origin}: these columns are not sources: {some(remarks)}."
        )
    # A sum is mostly 1, and so looks like a list, but for its largest values.
    others = [name for name in names if name not in remarks]
    large = [name for name in others if _numbers(table, name).max() > 1]
    flags = [name for name in others if name not in large and looks_like_flags(table.cells[name])]
    sums = [name for name in large if is_row_sum(table, name, flags)]
    if sums:
        log.note("row_sums_dropped", f"{table.origin}: left out {some(sums)}, the sum of each row.")
    return [name for name in names if name not in (*remarks, *sums)]


def is_row_sum(table: Table, name: str, lists: Sequence[str]) -> bool:
    """Whether a column says, in every row, how many of these lists have a 1."""
    numbers = _numbers(table, name)
    if not 1 < numbers.max() <= len(lists):
        return False
    try:
        return bool((read_flags(table, lists).sum(axis=1) == numbers).all())
    except InputError:
        return False


def _numbers(table: Table, name: str) -> np.ndarray:
    codes, distinct = encode(to_arrow(table.cells[name]))
    return pd.to_numeric(to_series(distinct), errors="coerce").fillna(-1).to_numpy(float)[codes]


def label_columns(table: Table) -> list[str]:
    """The columns that may only name the rows: by their name, or as words that mostly differ."""
    if table.lists:
        return list(filter(is_identifier, table.cells))
    return [
        name
        for name in source_columns(table)
        if column_key(name) not in REMARKS and _labels_rows(table.cells[name], column_key(name))
    ]


def _is_remark(table: Table, name: str) -> bool:
    """Whether a column holds words. Where no column is the concept, that one might be."""
    if column_key(name) not in REMARKS and not table.find("concept", "concept_id"):
        return False
    column = table.cells[name]
    if column.dtype.kind in "biuf" or looks_like_flags(column):
        return False
    return bool(table.text(column_key(name)).str.contains(r"[A-Za-z]{4}").any())


def is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.search(column_key(name)))


def _labels_rows(column: pd.Series, key: str) -> bool:
    if key in _ROW_LABELS or key == "unnamed:_0" or is_identifier(key):
        return not looks_like_flags(column) or (key in _ROW_LABELS and column.is_unique)
    if looks_like_flags(column):
        return False
    if is_text(column):
        return 2 * column.nunique() > len(column) > 1
    steps = np.diff(pd.to_numeric(column, errors="coerce").astype(float))
    return len(column) >= _NUMBERED_ROWS and bool((steps == 1).all())


def read_flags(table: Table, names: Sequence[str]) -> sparse.csr_array:
    check_limit(
        len(names), MAX_SOURCES, "sources", "If the rows are the sources, give --transpose."
    )
    own = {column_key(name): name for name in table.cells.columns}
    listed = [np.empty(0, np.intp)]
    for name in (own[column_key(name)] for name in names):
        try:
            ones = as_flags(table.cells[name], partial(table.fault, name))
            listed.append(np.flatnonzero(ones != table.zero_is_listed))
        except InputError as error:
            below_title = not any(looks_like_flags(table.cells[each].head(1)) for each in names)
            if below_title and table.default_source and looks_like_flags(table.cells[name]):
                row = table.cells.index[0]
                raise InputError(
                    f"{error} If row {row} is the header, below a title, give --header-row {row}; "
                    f"if it holds units or the like, --skip-rows {row}."
                ) from None
            if looks_like_flags(table.cells[name]):
                raise InputError(
                    f"{error} If the column is no list, leave it out with --exclude, or name it in "
                    "--covariates."
                ) from None
            raise InputError(
                f"{error} Each column other than concept, term and count is read as a source: "
                "leave this one out with --exclude, or give it a role with --column count=NAME, "
                "item=NAME or concept=NAME. If it may bear on the chance of being listed, fit with "
                f"--covariates '~ {name if name.isidentifier() else f'`{name}`'}'."
            ) from None
    starts = np.cumsum([len(ones) for ones in listed])
    entries = (np.ones(starts[-1], np.int32), np.concatenate(listed), starts)
    return sparse.csc_array(entries, shape=(len(table.cells), len(names))).tocsr()
