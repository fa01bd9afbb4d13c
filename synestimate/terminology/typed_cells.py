"""Cells of Parquet files and DataFrames that are not text, and cells that hold several names."""

import ast
import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from synestimate.terminology.formats.plain import LITERAL_BAR, roles
from synestimate.terminology.options import ReadingOptions
from synestimate.terminology.strings import map_distinct
from synestimate.terminology.table_options import doubts
from synestimate.terminology.tables import Table
from synestimate.terminology.values import Fault

NAMING_ROLES = ("concept", "term", "synonyms", "source")
_LISTS = (list, tuple, set, frozenset, np.ndarray)
_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
# As pandas writes a list or an array into a CSV, and as JSON does.
_PRINTED_LIST = rf"\[\s*(?:{_QUOTED},?\s*)*\]"
JOINED_SHARE = 0.05


def with_exact_cells(table: Table, options: ReadingOptions) -> Table:
    """Names as text. Synonyms are joined by bars, and any other list gives a row for each item."""
    cells, spread, found = table.cells, None, roles(table)
    for role, name in ((role, found[role]) for role in NAMING_ROLES if role in found):
        column = own = table.cells[name]
        if column.dtype.kind == "f":
            _refuse_rounded(table, name, options)
        elif column.dtype == "str":
            column = (
                _parsed(own, partial(table.fault, name)) if role in ("term", "synonyms") else column
            )
            if role == "synonyms" and column is own:
                column = _separated(own, partial(table.fault, name), options)
        elif column.dtype.kind in "OS":
            column = column.astype(object)
        if column.dtype == object and pd.api.types.infer_dtype(column) not in ("string", "integer"):
            texts = [_texts(cell, table, name, place) for place, cell in enumerate(column)]
            if role == "synonyms":
                texts = [_joined(cell) if isinstance(cell, list) else cell for cell in texts]
            elif lists := [place for place, cell in enumerate(texts) if isinstance(cell, list)]:
                if spread:
                    problem = f"this and {spread!r} both hold lists. Give each item a row."
                    raise table.fault(name, lists[0], problem)
                spread = name
            column = pd.Series(texts, column.index, object)
        if column is not own:
            cells = cells.assign(**{name: column.array})
    return replace(table, cells=cells.explode(spread) if spread else cells)


def _texts(cell: Any, table: Table, name: str, place: int, nested: bool = False) -> Any:
    if isinstance(cell, _LISTS) and not nested:
        texts = [_texts(item, table, name, place, nested=True) for item in cell]
        texts = [text for text in texts if text is not None]
        return sorted(texts) if isinstance(cell, set | frozenset) else texts
    if isinstance(cell, (*_LISTS, dict)):
        raise table.fault(name, place, f"expected text or a list of texts, found {cell!r:.60}.")
    if isinstance(cell, bytes):
        try:
            return cell.decode()
        except UnicodeError:
            raise table.fault(name, place, "these bytes are not UTF-8 text.") from None
    if pd.isna(cell):
        return None
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _joined(names: list[str]) -> str:
    return "|".join(name.replace("|", LITERAL_BAR) for name in names)


def _refuse_rounded(table: Table, name: str, options: ReadingOptions) -> None:
    numbers = table.cells[name]
    exact = 2.0 ** (24 if numbers.dtype.itemsize < 8 else 53)
    rounded = (numbers.abs() > exact).fillna(False).to_numpy(bool)
    if rounded.any() and doubts(options, "cells"):
        raise table.fault(
            name,
            int(rounded.argmax()),
            "a floating-point number this large has lost its last digits. Keep the column as text "
            "or as integers, or give --as-is cells.",
        )


def _parsed(column: pd.Series, fault: Fault) -> pd.Series:
    """The column as lists, if every cell is a printed one."""
    if not column.head(100).str.startswith("[").any():
        return column
    if not column.fillna("").str.fullmatch(rf"\s*(?:{_PRINTED_LIST})?\s*").all():
        return column
    lists = []
    for place, cell in enumerate(column.fillna("")):
        try:
            lists.append([ast.literal_eval(item) for item in re.findall(_QUOTED, cell)])
        except (SyntaxError, ValueError):
            raise fault(place, "the list's quotes or escapes are broken.") from None
    return pd.Series(lists, column.index, object)


def _separated(column: pd.Series, fault: Fault, options: ReadingOptions) -> pd.Series:
    if (separator := options["synonym_separator"].replace(r"\n", "\n")) != "|":
        return map_distinct(column, lambda cell: _joined(cell.split(separator)))
    if doubts(options, "cells") and not column.str.contains("|", regex=False).any():
        # A few real terms have a semicolon, as in t(9;22).
        joined = column.str.contains(r"\D;|\n").to_numpy(bool)
        if joined.sum() > JOINED_SHARE * (column.str.len() > 0).sum():
            mark = ";" if ";" in column.iloc[int(joined.argmax())] else r"\n"
            raise fault(
                int(joined.argmax()),
                f"the cell seems to hold several synonyms. Give --synonym-separator '{mark}' to "
                "split such cells, or --as-is cells if each is one synonym.",
            )
    return column
