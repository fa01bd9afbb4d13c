"""Tables from CSV, TSV, Parquet and spreadsheet files, or from memory."""

import io
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synestimate._base.arguments import as_names
from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import MAX_ROWS, check_limit
from synestimate._base.notices import counted, some
from synestimate.terminology.delimited import data_rows, first_lines, read_rows, unquote
from synestimate.terminology.header import (
    HISTORY_COLUMNS,
    column_key,
    column_names,
    extent,
    find_header,
    find_separator,
    is_data,
    split_lines,
)
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions
from synestimate.terminology.spreadsheets import HEAD_ROWS, read_sheet
from synestimate.terminology.strings import is_blank, to_arrow, to_series
from synestimate.terminology.table_options import doubts, rows_to_skip
from synestimate.terminology.table_sizes import check_parquet, check_width

PARQUET = (".parquet", ".pq")
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
COUNT_COLUMNS = ("count", "counts", "freq", "frequency")
# The columns in which a cell is a name, so that it matters how it is spelt.
_NAME_COLUMNS = frozenset(
    {"concept", "concept_id", "id", "identifier", "code", "cui", "headword", "item", "source"}
    | {"term", "name", "label", "preferred_name", "preferred_label", "synonym", "synonyms"}
    | {"subject_id", "object_id", "subject_label", "object_label", "mention", "mentions"}
    | {"symbol", "approved_symbol", "alias_symbol", "alias_symbols", "previous_symbols"}
    | {"prev_symbol", "diseaseid", "diseasename", *HISTORY_COLUMNS}
)


class NoRowsError(InputError):
    """A table has only its header."""


@dataclass(frozen=True, eq=False)
class Table:
    """Cells under their column names, indexed by the row numbers that the user sees.

    `row_labels` is a first column that has no name, and `zero_is_listed` reverses 0/1 cells.
    `lists` are the only columns that are sources, where the format says which those are.
    """

    cells: pd.DataFrame
    origin: str
    default_source: str | None = None
    row_labels: pd.Series | None = None
    zero_is_listed: bool = False
    file: File | None = None
    lists: tuple[str, ...] = ()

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


def read_table(file: File, log: Log, options: ReadingOptions | None = None) -> Table:
    """`options` is None for a file to which the user's options for reading do not apply."""
    if file.suffix in PARQUET:
        cells = _read_parquet(file)
    elif file.suffix in SPREADSHEETS:
        cells = _read_spreadsheet(file, log, options)
    else:
        cells = _read_text(file, log, options)
    return replace(as_table(cells, log, str(file), file.stem), file=file)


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
    unnamed = cells.shape[1] and not str(cells.columns[0]).strip()
    labels = cells.iloc[:, 0] if unnamed and not _blank(cells.iloc[:, 0]).all() else None
    cells = _without_unnamed_columns(cells, origin, log)
    repeated = [key for key, uses in Counter(map(column_key, cells.columns)).items() if uses > 1]
    if repeated:
        raise InputError(f"{origin} has more than one column named {some(repeated)}.")
    empty = np.arange(len(cells))
    for _, column in cells.items():
        empty = empty[_blank(column if len(empty) == len(cells) else column.iloc[empty])]
    if len(empty) == len(cells):
        raise NoRowsError(f"{origin} is empty: it has no rows of data.")
    if len(empty):
        cells = cells.iloc[np.delete(np.arange(len(cells)), empty)]
    return Table(cells, origin, default_source, labels)


def _blank(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "biuf":
        return column.isna().to_numpy()
    # Bytes need not be text, which is said later and by cell.
    return is_blank(to_arrow(column.map(_printable) if column.dtype == object else column))


def _printable(cell: object) -> object:
    return cell.decode(errors="replace") if isinstance(cell, bytes) else cell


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


def _read_text(file: File, log: Log, options: ReadingOptions | None) -> pd.DataFrame:
    above = max((options and options["header_row"]) or 1, 1) - 1
    lines = first_lines(file, above)
    separator = find_separator(lines[above:])
    rows = [[line] for line in lines[:above]] + split_lines(lines[above:], separator)
    names, skip = _header(rows, file, log, options)
    if skip == len(rows):
        return pd.DataFrame(columns=names)
    cells = read_rows(file, separator, len(names), skip, log).set_axis(names, axis=1)
    # Someone who types a space after each separator types it before a quote too.
    if skip and separator != "\t" and lines[skip - 1].count(f"{separator} ") >= len(names) - 1:
        for place in range(1, len(names)):
            cells.isetitem(place, unquote(cells.iloc[:, place].str.lstrip(" ")).array)
    return data_rows(cells, file, log)


def _header(
    rows: list[list[str]], file: File, log: Log, options: ReadingOptions | None
) -> tuple[list[str], int]:
    """The column names, and how many rows come before the data."""
    if (stated := options["header_row"] if options else None) is None:
        place = find_header(rows, file, _named_columns(options))
    else:
        # A header with a line break in it stands at its last line.
        start = max(stated - 1, 0)
        place = next((p for p in range(start, len(rows)) if extent(rows[p])), -1)
        if place < 0:
            raise InputError(f"{file} has nothing in or below row {start + 1}.")
    titles = sum(extent(row) > 0 and not row[0].startswith("#") for row in rows[:place])
    if titles:
        log.note(
            "lines_above_header",
            f"{file}: skipped {counted(titles, 'line')} above row {place + 1}.",
        )
    names = column_names(rows, place)
    check_width(sum(map(bool, map(str.strip, names))), file, len(names))
    if stated == 0 or (stated is None and is_data(names)):
        log.note("no_header", f"{file} has no header, so its columns are named by their numbers.")
        used = max(map(extent, rows[place:]))
        return [f"column {k + 1}" if k < used else "" for k in range(len(names))], place
    return names, place + 1


def _named_columns(options: ReadingOptions | None) -> dict[str, str]:
    """The role that the user gave to each column, by its key."""
    return {column_key(own): role for role, own in (options["columns"] if options else {}).items()}


def _read_parquet(file: File) -> pd.DataFrame:
    from pyarrow import parquet

    with file.binary(None) as stream:
        try:
            source = io.BytesIO(stream.read()) if file.gzipped else stream
            check_parquet(source, file)
            stored = parquet.ParquetFile(source).read()
            # As floats, which is the default where one is missing, long identifiers would merge.
            cells = stored.to_pandas(ignore_metadata=True, integer_object_nulls=True)
        except pa.ArrowException as error:
            raise InputError(f"{file} cannot be read as Parquet: {error}") from None
    cells.index += 1
    return cells.loc[:, ~cells.columns.str.startswith("__index_level_")]


def _read_spreadsheet(file: File, log: Log, options: ReadingOptions | None) -> pd.DataFrame:
    sheet = read_sheet(file, options["sheet"] if options else None, log)
    rows = sheet.rows()
    head = rows[: HEAD_ROWS + ((options and options["header_row"]) or 0)]
    names, skip = _header(head, file, log, options)
    cells = pd.DataFrame(rows[skip:], pd.RangeIndex(skip + 1, len(rows) + 1), names, dtype="str")
    named, skipped = _named_columns(options), rows_to_skip(options) if options else []
    for place, name in enumerate(names):
        role = named.get(key := column_key(name), key)
        if role in COUNT_COLUMNS:
            cells.isetitem(place, pd.array(sheet.stored(place, skip), "str"))
        elif role in _NAME_COLUMNS and (options is None or doubts(options, "cells")):
            for row, problem in sheet.altered(place, skip):
                emptied = options and rows[row][place] in as_names(options["missing"])
                if not emptied and row + 1 not in skipped:
                    text = rows[row][place]
                    other = "--as-is cells to take the stored value"
                    other = f"--missing={text!r} to read it as empty" if text[:1] == "#" else other
                    option = f", or give {other}" if options else ""
                    raise InputError(
                        f"{file}, row {row + 1}, column {name!r}: {problem}. Format the cell as "
                        f"text and type it again{option}."
                    )
    return data_rows(cells, file, log)
