"""Reading the candidate pairs."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate.terminology.log import Log
from synestimate.terminology.tables import Table, as_table, read_table

_NAMES = (("headword", "concept", "word1", "word_1"), ("synonym", "term", "word2", "word_2"))
_REMEDY = "The pairs need a header row, such as headword,synonym."


class Pairs(NamedTuple):
    cells: pd.DataFrame
    """Every column of the input."""
    headwords: pd.Series
    synonyms: pd.Series


def read_pairs(pairs: Any, log: Log, encoding: str = "utf-8") -> Pairs:
    table = _table(pairs, log, encoding)
    columns = []
    for names in _NAMES:
        if (name := next(filter(table.find, names), None)) is None:
            raise table.missing(*names[:3], remedy=_REMEDY)
        columns.append(table.required(name))
    return Pairs(table.cells, *columns)


def _table(pairs: Any, log: Log, encoding: str) -> Table:
    if isinstance(pairs, str | os.PathLike):
        return read_table(File(Path(pairs).expanduser(), encoding), log)
    if isinstance(pairs, pd.DataFrame):
        return as_table(pairs, log)
    if not isinstance(pairs, Iterable) or isinstance(pairs, Mapping):
        raise InputError(
            f"pairs must be a file, a DataFrame or a list, not {type(pairs).__name__}."
        )
    rows = []
    for number, pair in enumerate(pairs, 1):
        row = list(pair) if isinstance(pair, Iterable) and not isinstance(pair, str) else []
        if len(row) != 2 or not all(isinstance(term, str) and term.strip() for term in row):
            raise InputError(
                f"pairs, row {number}: expected a headword and a synonym, not {pair!r}."
            )
        rows.append(row)
    return as_table(pd.DataFrame(rows, columns=["headword", "synonym"]), log, "The list of pairs")
