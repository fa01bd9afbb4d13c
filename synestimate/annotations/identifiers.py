"""Concept identifiers given in Python: their type, and those that an index may hold."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from synestimate._base.errors import InputError
from synestimate.annotations.compressed import IdType
from synestimate.terminology.formats.wide import is_identifier
from synestimate.terminology.header import column_key

_TYPES: dict[str, IdType] = {"integer": "int", "floating": "float"}


def type_of(values: Any) -> IdType:
    if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype):
        values = values.dtype.categories
    return _TYPES.get(pd.api.types.infer_dtype(values), "str")


def type_in_table(table: pd.DataFrame, columns: Mapping[str, str] | None) -> IdType:
    named = (columns or {}).get("concept")
    keys = ("concept", "concept_id") if named is None else (column_key(named),)
    levels = [(name, table.index.get_level_values(name)) for name in table.index.names if name]
    found = [values for name, values in (*table.items(), *levels) if column_key(name) in keys]
    return type_of(found[0]) if found else "str"


def refuse_index_of_concepts(table: pd.DataFrame) -> None:
    """For a 0/1 table without concepts, whose index may have been meant to give them."""
    for level in range(table.index.nlevels):
        _refuse_repeats(table, table.index.get_level_values(level))


def _refuse_repeats(table: pd.DataFrame, index: pd.Index) -> None:
    if index.is_unique or index.nunique() == 1 or _are_row_numbers(index):
        return
    if is_identifier(str(index.name)) and table.index.nlevels == 1:
        raise InputError(
            f"The table's index repeats the identifier {index[index.duplicated()].tolist()[0]!r}. "
            "If rows with one identifier are one item, give table.reset_index() with "
            f"columns={{'item': {index.name!r}}}, and if they are of one concept, with "
            f"columns={{'concept': {index.name!r}}}. If each row is an item of its own, use "
            "table.reset_index(drop=True)."
        )
    # Copies of a row, as from `repeat` or a bootstrap, are further items.
    distinct = index[~table.set_axis(index).reset_index(allow_duplicates=True).duplicated()]
    if distinct.is_unique:
        return
    raise InputError(
        f"The table's index gives {distinct[distinct.duplicated()].tolist()[0]!r} to different "
        "rows. If it holds their concepts, name that level of the index 'concept', or pass it as "
        "`concepts`. If each row is an item of its own, use table.reset_index(drop=True)."
    )


def _are_row_numbers(index: pd.Index) -> bool:
    """Stacked tables each count upwards afresh, by ones."""
    if index.dtype.kind not in "iu" or index.name is not None:
        return False
    numbers = index.to_numpy(np.int64)
    steps = np.diff(numbers)
    afresh = (steps < 0) & (numbers[1:] == numbers[0])
    return bool(((steps == 1) | afresh).all() and afresh.mean() <= 1 / 3)
