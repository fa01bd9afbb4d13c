"""Writing tables in which no text can become a spreadsheet formula."""

import io
import re
import sys
from contextlib import nullcontext
from gzip import GzipFile
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa

from synestimate._base.outputs import TABLE_ENDINGS, check_ending, postponing_failure
from synestimate._base.writing import replacing

# Apostrophes that are already there are escaped too, so that reading gives the text back.
FORMULA = r"('*\s*[=+\-@\t\r])"
# A column of numbers that was read as text holds no formula, and must stay numbers.
_NUMBER = r"(?:-?[0-9]+(?:[.,][0-9]+)?(?:[eE][-+]?[0-9]+)?|NA|NaN|nan)?"


def escape_formulas(column: pd.Series) -> pd.Series:
    return column.str.replace(f"^{FORMULA}", r"'\1", regex=True)


def unescape_formulas(column: pd.Series) -> pd.Series:
    if not column.str.startswith("'").any():
        return column
    return column.str.replace(f"^'{FORMULA}", r"\1", regex=True)


def write_table(table: pd.DataFrame, path: Path | None = None, above: str = "") -> None:
    """Write CSV, TSV (either may be gzipped) or Parquet, whole or not at all.

    Without a path, or if the write fails, CSV goes to standard output, always in UTF-8.
    `above` is text to go before the header, in a file that is plain text.
    """
    if path is None:
        print_table(table)
        return
    check_ending(path, TABLE_ENDINGS)
    with postponing_failure(lambda: print_table(table)), replacing(path) as stream:
        stream.write(above.encode())
        _write(table, path.name.lower(), stream)


def print_table(table: pd.DataFrame) -> None:
    sys.stdout.flush()
    _write(table, ".csv", sys.stdout.buffer)


def csv_bytes(table: pd.DataFrame) -> bytes:
    _write(table, ".csv", stream := io.BytesIO())
    return stream.getvalue()


def _write(table: pd.DataFrame, name: str, stream: BinaryIO) -> None:
    if name.endswith(".parquet"):
        table.to_parquet(pa.PythonFile(stream, "w"), index=False)
        return
    separator = "\t" if name.removesuffix(".gz").endswith(".tsv") else ","
    packed = GzipFile(name, "wb", fileobj=stream, mtime=0) if name.endswith(".gz") else None
    target: Any = packed or nullcontext(stream)
    with target as out:
        _as_text(table).to_csv(out, sep=separator, mode="wb", index=False)


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Columns that came with the user's table may have any name, and text of any dtype."""
    safe = table.rename(columns=_escape_cell)
    for place, (_, column) in enumerate(table.items()):
        if column.dtype != "str" and column.dtype.kind in "OU":
            safe.isetitem(place, column.map(_escape_cell).array)
        elif column.dtype == "str" and not column.dropna().str.fullmatch(_NUMBER).all():
            safe.isetitem(place, escape_formulas(column).array)
    return safe


def _escape_cell(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and re.match(FORMULA, cell) else cell
