"""Strata that several columns make together."""

from typing import Any

import pandas as pd

from synestimate._base.errors import InputError
from synestimate.annotations.arrays import is_nested
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.options import InputOptions
from synestimate.annotations.strata_column import JOINT
from synestimate.terminology.formats.plain import roles
from synestimate.terminology.header import column_key
from synestimate.terminology.reading import is_tabular
from synestimate.terminology.tables import Table


def several_columns(data: Any, strata: Any, reading: InputOptions) -> tuple[str, ...]:
    """The names, if `strata` is a list of columns, or a table with values for each row."""
    if isinstance(strata, pd.DataFrame):
        if isinstance(data, pd.DataFrame):
            by_row = strata.index.equals(data.index) and set(strata) <= set(data)
            by_row &= not roles(Table(strata, "")).get("concept")
        else:
            flat = not (is_tabular(data) or isinstance(data, Annotations) or is_nested(data))
            by_row = flat and reading.get("concepts") is None
        names = list(map(str, strata)) if by_row else []
    elif isinstance(strata, list | tuple | pd.Index) and is_tabular(data):
        names = list(strata) if all(isinstance(name, str) for name in strata) else []
        if isinstance(data, pd.DataFrame):
            # As many names as rows are the rows' values, unless each is another column's.
            found = {Table(data, "").find(column_key(name)) for name in names} - {None}
            names = names if len(found) >= (len(names) if len(names) == len(data) else 1) else []
    else:
        return ()
    if len(set(map(column_key, names))) < len(names):
        raise InputError(
            "`strata` must name each of its columns once, or have one value for each of the rows."
        )
    return tuple(names)


def levels_of(names: list[str], columns: tuple[str, ...]) -> pd.DataFrame:
    """One of our own names, such as "(no stratum)", stands in every column."""
    parts = (name.split(JOINT) for name in names)
    rows = [own if len(own) == len(columns) else own[:1] * len(columns) for own in parts]
    return pd.DataFrame(rows, pd.Index(names, name="stratum"), list(columns))


def groupings(levels: pd.DataFrame) -> list[str]:
    """The columns that group the strata: each into several, but not each by itself."""
    return [str(name) for name, column in levels.items() if 1 < column.nunique() < len(column)]
