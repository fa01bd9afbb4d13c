"""Tables from CSV, TSV, Parquet and spreadsheet files, or from memory."""

import datetime
import io
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import MAX_ROWS, MAX_SPREADSHEET_BYTES, check_limit
from synestimate._base.notices import counted, some
from synestimate.terminology.delimited import data_rows, first_lines, read_rows, unquote
from synestimate.terminology.header import column_key, find_header, find_separator, split_line
from synestimate.terminology.log import Log
from synestimate.terminology.strings import is_blank, to_arrow, to_series
from synestimate.terminology.table_sizes import check_parquet, check_width, check_workbook

PARQUET = (".parquet", ".pq")
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_HEAD_ROWS = 60


@dataclass(frozen=True, eq=False)
class Table:
    """Cells under their column names, indexed by the row numbers that the user sees."""

    cells: pd.DataFrame
    origin: str
    default_source: str | None = None

    def find(self, *keys: str) -> str | None:
        """The name of the first of these columns that the table has, in any letter case."""
        return next((self._names[key] for key in keys if key in self._names), None)

    @cached_property
    def _names(self) -> dict[str, str]:
        return {column_key(name): name for name in self.cells.columns}

    def text(self, *keys: str) -> pd.Series:
        """That column as trimmed text; empty if there is none."""
        name = self.find(*keys)
        if name is None:
            return pd.Series("", self.cells.index, "str")
        return to_series(pc.utf8_trim_whitespace(to_arrow(self.cells[name])), self.cells.index)

    def required(self, key: str) -> pd.Series:
        """That column as trimmed text, with no cell empty."""
        name = self.find(key)
        if name is None:
            raise self.missing(key)
        text = self.text(key)
        if (blank := is_blank(to_arrow(text))).any():
            raise self.fault(name, int(blank.argmax()), "the cell is empty.")
        return text

    def missing(self, *keys: str, remedy: str = "") -> InputError:
        return InputError(
            f"{self.origin} has no column named {' or '.join(keys)}. "
            f"Its columns are {some(self.cells.columns, 12)}. {remedy}".strip()
        )

    def fault(self, column: str, position: int, problem: str) -> InputError:
        row = self.cells.index[position]
        return InputError(f"{self.origin}, row {row}, column {column!r}: {problem}")


def read_table(file: File, log: Log) -> Table:
    if file.suffix in PARQUET:
        cells = _read_parquet(file)
    elif file.suffix in SPREADSHEETS:
        cells = _read_spreadsheet(file, log)
    else:
        cells = _read_text(file, log)
    return as_table(cells, log, str(file), file.stem)


def as_table(
    cells: pd.DataFrame, log: Log, origin: str = "The table", default_source: str | None = None
) -> Table:
    """Tidy the names, and leave out empty rows and the empty columns that have no name."""
    check_limit(len(cells), MAX_ROWS, "rows")
    check_width(sum(bool(str(name).strip()) for name in cells.columns), origin)
    if named_levels := [
        name
        for name in cells.index.names
        if column_key(name) in ("concept", "term", "source") and name not in cells.columns
    ]:
        cells = cells.reset_index(named_levels)
    cells = _without_unnamed_columns(cells, origin, log)
    repeated = [key for key, uses in Counter(map(column_key, cells.columns)).items() if uses > 1]
    if repeated:
        raise InputError(f"{origin} has more than one column named {some(repeated)}.")
    empty = np.arange(len(cells))
    for _, column in cells.items():
        empty = empty[_blank(column if len(empty) == len(cells) else column.iloc[empty])]
    if len(empty) == len(cells):
        raise InputError(f"{origin} is empty: it has no rows of data.")
    if len(empty):
        cells = cells.iloc[np.delete(np.arange(len(cells)), empty)]
    return Table(cells, origin, default_source)


def _blank(column: pd.Series) -> np.ndarray:
    return column.isna().to_numpy() if column.dtype.kind in "biuf" else is_blank(to_arrow(column))


def _without_unnamed_columns(cells: pd.DataFrame, origin: str, log: Log) -> pd.DataFrame:
    names = [str(name).strip() for name in cells.columns]
    named = [place for place, name in enumerate(names) if name]
    for place in sorted(set(range(len(names))).difference(named)):
        column = cells.iloc[:, place]
        filled = column[~_blank(column)]
        if filled.empty:
            continue
        if place > 0 or not filled.is_unique:
            raise InputError(
                f"{origin}, row {filled.index[0]}, column {place + 1}: "
                f"{filled.iloc[0]!r} stands in a column that has no name in the header."
            )
        log.note(
            "row_labels", f"{origin}: took the first column, which has no name, for row labels."
        )
    return cells.iloc[:, named].set_axis([names[place] for place in named], axis=1)


def _read_text(file: File, log: Log) -> pd.DataFrame:
    lines = first_lines(file)
    separator = find_separator(lines)
    rows = [split_line(line, separator) for line in lines]
    names, skip = _header(rows, file, log)
    if skip == len(rows):
        return pd.DataFrame(columns=names)
    cells = read_rows(file, separator, len(names), skip, log).set_axis(names, axis=1)
    # Someone who types a space after each separator types it before a quote too.
    if skip and separator != "\t" and lines[skip - 1].count(f"{separator} ") >= len(names) - 1:
        for place in range(1, len(names)):
            cells.isetitem(place, unquote(cells.iloc[:, place].str.lstrip(" ")).array)
    return data_rows(cells, file, log)


def _header(rows: list[list[str]], file: File, log: Log) -> tuple[list[str], int]:
    """The column names, and how many rows come before the data."""
    place = find_header(rows)
    if place is None:
        raise InputError(f"{file} is empty.")
    titles = sum(any(map(str.strip, row)) and not row[0].startswith("#") for row in rows[:place])
    if titles:
        log.note(
            "lines_above_header",
            f"{file}: skipped {counted(titles, 'line')} above row {place + 1}.",
        )
    names = rows[place]
    check_width(sum(map(bool, map(str.strip, names))), file, len(names))
    if _is_data(names):
        log.note("no_header", f"{file} has no header, so its columns are named by their numbers.")
        return [f"column {number + 1}" for number in range(len(names))], place
    return names, place + 1


def _is_data(row: list[str]) -> bool:
    flags = sum(cell.strip().lower() in ("0", "1", "0.0", "1.0", "true", "false") for cell in row)
    # Sources that are numbered from 0 or 1 make a header, in which no name comes twice.
    return flags == len(row) or (flags > 1 and len(set(row)) < len(row) and "" not in row)


def _read_parquet(file: File) -> pd.DataFrame:
    from pyarrow import parquet

    with file.binary(None) as stream:
        try:
            source = io.BytesIO(stream.read()) if file.gzipped else stream
            check_parquet(source, file)
            cells = parquet.ParquetFile(source).read().to_pandas(ignore_metadata=True)
        except pa.ArrowException as error:
            raise InputError(f"{file} cannot be read as Parquet: {error}") from None
    cells.index += 1
    return cells.loc[:, ~cells.columns.str.startswith("__index_level_")]


def _read_spreadsheet(file: File, log: Log) -> pd.DataFrame:
    file = replace(file, most_bytes=MAX_SPREADSHEET_BYTES)
    with file.binary(None) as stream:
        try:
            source = io.BytesIO(stream.read())
            check_workbook(source, file)
            book = CalamineWorkbook.from_filelike(source)
            sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
        except (CalamineError, BadZipFile, NotImplementedError) as error:
            raise InputError(f"{file} cannot be read as a spreadsheet: {error}") from None
    filled = [sheet for sheet in sheets if sheet.start is not None]
    if not filled:
        raise InputError(f"{file} is empty.")
    sheet = max(filled, key=lambda candidate: candidate.height)
    if others := [other.name for other in filled if other is not sheet]:
        log.warn(
            "other_sheets",
            f"{file}: read only the longest sheet, {sheet.name}, and not {some(others)}. "
            "Save a sheet as a file of its own to include it.",
        )
    check_width(sheet.end[1] + 1 if sheet.end else 0, file)
    values = sheet.to_python(skip_empty_area=False)
    rows = [list(map(_cell_text, row)) for row in values]
    names, skip = _header(rows[:_HEAD_ROWS], file, log)
    for name, column in zip(names, zip(*values[skip:], strict=True), strict=False):
        dates = [
            row for row, cell in enumerate(column, skip + 1) if isinstance(cell, datetime.date)
        ]
        if dates and len(dates) < sum(isinstance(cell, str) and cell != "" for cell in column):
            log.warn(
                "date_among_text",
                f"{file}, row {some(dates)}, column {name!r}: a date stands among text. "
                "Spreadsheets turn names such as MARCH1 into dates; retype it as text.",
            )
    cells = pd.DataFrame(rows[skip:], pd.RangeIndex(skip + 1, len(rows) + 1), names, dtype="str")
    return data_rows(cells, file, log)


def _cell_text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
