"""Writing tables in which no text can become a spreadsheet formula."""

import re
import sys
from pathlib import Path

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.writing import check_writable, replacing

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


def write_table(table: pd.DataFrame, path: Path | None = None) -> None:
    """Write CSV, TSV (either may be gzipped) or Parquet, whole or not at all.

    Without a path, CSV goes to standard output, in UTF-8 whatever the locale.
    """
    kind = check_output(path)
    try:
        if path is None:
            sys.stdout.flush()
            _as_text(table).to_csv(sys.stdout.buffer, mode="wb", index=False)
            return
        with replacing(path) as temporary:
            if kind == ".parquet":
                table.to_parquet(temporary, index=False)
            else:
                _as_text(table).to_csv(temporary, sep="\t" if kind == ".tsv" else ",", index=False)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path or 'to standard output'}: {error}") from None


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


def check_output(path: Path | None) -> str:
    """The kind of table that a path asks for, if one can be written there."""
    if path is None:
        return ".csv"
    name = path.name.lower()
    if not name.endswith((".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet")):
        raise InputError(f"Cannot write {path}: use .csv, .tsv, .csv.gz, .tsv.gz or .parquet.")
    check_writable(path)
    return Path(name.removesuffix(".gz")).suffix
