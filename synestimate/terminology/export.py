"""Writing tables in which no text can become a spreadsheet formula."""

import sys
from pathlib import Path

import pandas as pd

from synestimate.errors import InputError

# Apostrophes that are already there are escaped too, so that reading gives the text back.
FORMULA = r"('*\s*[=+\-@\t\r])"


def escape_formulas(column: pd.Series) -> pd.Series:
    return column.str.replace(f"^{FORMULA}", r"'\1", regex=True)


def unescape_formulas(column: pd.Series) -> pd.Series:
    if not column.str.startswith("'").any():
        return column
    return column.str.replace(f"^'{FORMULA}", r"\1", regex=True)


def write_table(table: pd.DataFrame, path: Path | None = None) -> None:
    """Write CSV, TSV (either may be gzipped) or Parquet; without a path, CSV to standard output."""
    kind = check_output(path)
    try:
        if kind == ".parquet":
            table.to_parquet(path, index=False)
            return
        escaped = {
            name: escape_formulas(column) for name, column in table.items() if column.dtype == "str"
        }
        separator = "\t" if kind == ".tsv" else ","
        table.assign(**escaped).to_csv(path or sys.stdout, sep=separator, index=False)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error}") from None


def check_output(path: Path | None) -> str:
    """The kind of table that a path asks for."""
    if path is None:
        return ".csv"
    name = path.name.lower()
    if not name.endswith((".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet")):
        raise InputError(f"Cannot write {path}: use .csv, .tsv, .csv.gz, .tsv.gz or .parquet.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    return Path(name.removesuffix(".gz")).suffix
