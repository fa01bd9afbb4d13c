"""Plain tables of terms."""

import pandas as pd
import pyarrow.compute as pc

from synestimate.errors import InputError
from synestimate.terminology.log import Log, some
from synestimate.terminology.strings import is_blank, to_arrow, to_series
from synestimate.terminology.tables import Table


def table_terms(table: Table, log: Log) -> pd.DataFrame:
    """The concept, term and source of each row."""
    wanted = ["concept", "term", *([] if table.default_source else ["source"])]
    if missing := [key for key in wanted if not table.find(key)]:
        raise InputError(
            f"{table.origin} has no column named {' or '.join(missing)}. "
            f"Its columns are {some(table.cells.columns, 12)}."
        )
    index = table.cells.index
    text = to_arrow(table.cells[table.find("term")])
    terms = pd.DataFrame(
        {
            "concept": _required(table, "concept"),
            "term": to_series(text, index),
            "source": _required(table, "source") if table.find("source") else table.default_source,
        }
    )
    blank = is_blank(text)
    return log.drop(terms, blank, f"without a term ({table.origin}, row {some(index[blank])})")


def _required(table: Table, key: str) -> pd.Series:
    name = str(table.find(key))
    text = to_arrow(table.cells[name])
    if (blank := is_blank(text)).any():
        raise table.fault(int(blank.argmax()), name, f"the {key} is missing.")
    return to_series(pc.utf8_trim_whitespace(text), table.cells.index)
