"""Rows that stand among a table's data but are not data."""

import pandas as pd

from synestimate._base.files import File
from synestimate._base.notices import some
from synestimate.terminology.delimited import COMMENT
from synestimate.terminology.log import Log
from synestimate.terminology.strings import fold_term, where


def data_rows(cells: pd.DataFrame, file: File, log: Log) -> pd.DataFrame:
    """Leave out comments, and the headers that files bring when they are joined end to end."""
    named = cells.loc[:, [bool(name.strip()) for name in cells.columns]]
    if named.empty:
        return cells
    repeats = _repeated_headers(named)
    if len(repeats):
        log.note(
            "header_repeated",
            f"{file}: skipped the header where it repeats, at row {some(repeats)}.",
        )

    first = named.iloc[:, 0]
    hashed = first[first.str.startswith("#")]
    marked = cells.loc[hashed.index[where(hashed, COMMENT.match)].difference(repeats)]
    alone = (marked.map(str.strip) != "").sum(axis=1) == 1
    if len(comments := marked.index[alone]):
        log.note("comments_skipped", f"{file}: skipped comments, at row {some(comments)}.")
    if len(doubtful := marked.index[~alone]):
        log.warn(
            "comment_read_as_data",
            f"{file}, row {some(doubtful)}: starts with # but has several cells, so it was read "
            "as data. If it is a comment, remove it.",
        )
    unwanted = repeats.union(comments)
    return cells.drop(index=unwanted) if len(unwanted) else cells


def _repeated_headers(cells: pd.DataFrame) -> pd.Index:
    """The rows that spell the header, in any case and after any byte-order mark."""
    suspects = cells[cells.iloc[:, 0].str.contains(cells.columns[0].strip(), False, regex=False)]
    for place, name in enumerate(cells.columns):
        if suspects.empty:
            break
        suspects = suspects[_spells(suspects.iloc[:, place], fold_term(name))]
    return suspects.index


def _spells(column: pd.Series, name: str) -> pd.Series:
    return pd.Series(where(column, lambda cell: fold_term(cell).strip('"') == name), column.index)
