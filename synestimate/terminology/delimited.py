"""Reading separated values as text, fast, with every row's number kept."""

import re
from collections.abc import Sequence
from itertools import islice

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from synestimate._base.errors import InputError
from synestimate._base.files import File, check_text
from synestimate._base.limits import MAX_LINE_BYTES, MAX_ROWS, check_limit
from synestimate._base.notices import some
from synestimate.terminology.export import unescape_formulas
from synestimate.terminology.header import split_line
from synestimate.terminology.log import Log
from synestimate.terminology.strings import fold_term, where

_HEAD_LINES, _HEAD_CHARACTERS = 60, 2**20
_BLOCK_BYTES = 4 * 2**20
COMMENT = re.compile(r"#(?!\d)")


def first_lines(file: File, above: int = 0) -> list[str]:
    """Any opening comments and empty lines, and enough lines after them to tell the layout.

    The first `above` lines come before all these, whatever they hold.
    """
    size = 0
    with file.text() as text:
        lines = [line[:100] for line in islice(text, min(above, MAX_ROWS))]
        for line in text:
            lines.append(line)
            if line.strip() and not line.startswith(("#", '"#')):
                break
            size += len(line)
            check_limit(size, MAX_LINE_BYTES, f"characters in the opening comments of {file}")
        size = len(lines[-1]) if lines else 0
        for number, line in enumerate(islice(text, _HEAD_LINES)):
            lines.append(line)
            size += len(line)
            if number and size > _HEAD_CHARACTERS:
                break
    check_text("".join(lines), file)
    return [line.rstrip("\n") for line in lines]


def read_cells(
    file: File,
    separator: str,
    width: int,
    *,
    skip: int = 0,
    quoted: bool = False,
    columns: Sequence[int] | None = None,
) -> tuple[pd.DataFrame, dict[int, list[str]]]:
    """The rows of `width` cells, indexed by row number, and the other rows by their numbers."""
    names = [str(place) for place in range(width)]
    wanted = names if columns is None else [names[place] for place in columns]
    schema = pa.schema([(name, pa.large_string()) for name in wanted])
    ragged: dict[int, list[str]] = {}

    def set_aside(row: csv.InvalidRow) -> str:
        ragged[row.number] = (
            split_line(row.text, separator) if quoted else row.text.split(separator)
        )
        return "skip"

    batches, rows = [], 0
    with file.binary() as stream:
        try:
            for batch in csv.open_csv(
                stream,
                csv.ReadOptions(
                    use_threads=False,
                    block_size=_BLOCK_BYTES,
                    skip_rows=skip,
                    column_names=names,
                    encoding=file.codec,
                ),
                csv.ParseOptions(
                    delimiter=separator,
                    quote_char='"' if quoted else False,
                    newlines_in_values=quoted,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                csv.ConvertOptions(column_types=schema, include_columns=wanted),
            ):
                batches.append(batch)
                rows += len(batch)
                check_limit(rows + len(ragged), MAX_ROWS, f"rows in {file}")
        except pa.ArrowInvalid as error:
            if "straddl" in str(error):
                raise InputError(
                    f"{file}, at or after row {skip + rows + len(ragged) + 1}: a cell runs on for "
                    "megabytes. Look for a double quote that is not closed."
                ) from None
            raise InputError(f"{file} cannot be read as a table: {error}") from None
    cells = pa.Table.from_batches(batches, schema).to_pandas()
    numbers = pd.RangeIndex(skip + 1, skip + 1 + rows + len(ragged))
    cells.index = numbers.difference(list(ragged)) if ragged else numbers
    return cells, ragged


def read_rows(file: File, separator: str, width: int, skip: int, log: Log) -> pd.DataFrame:
    """Every row below the first `skip`, as `width` cells."""
    # Release files with tabs use quotes as ordinary characters, so a lone one must not open a cell.
    quoted = separator != "\t"
    cells, ragged = read_cells(file, separator, width, skip=skip, quoted=quoted)
    if not quoted and _has_split_cell(cells, ragged):
        quoted = True
        cells, ragged = read_cells(file, separator, width, skip=skip, quoted=True)
    comments = [number for number, row in ragged.items() if row and COMMENT.match(row[0])]
    if worded := [number for number in comments if "".join(ragged.pop(number)).strip("# ")]:
        log.note("comments_skipped", f"{file}: skipped comments, at row {some(worded)}.")
    for number, row in ragged.items():
        if any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"{file}, row {number}: {len(row)} cells where the header has {width}. "
                f"A cell that holds {separator!r} needs double quotes around it."
            )
    if ragged:
        padded = [(row + [""] * width)[:width] for row in ragged.values()]
        others = pd.DataFrame(padded, list(ragged), cells.columns, dtype="str")
        cells = pd.concat([cells, others]).sort_index()
    for name, column in cells.items():
        if quoted:
            _refuse_swallowed_rows(file, column, separator, width)
        cells[name] = unescape_formulas(column if quoted else unquote(column))
    return cells


def _has_split_cell(cells: pd.DataFrame, ragged: dict[int, list[str]]) -> bool:
    """Whether a quoted cell with a tab or a line break in it has been cut in two."""
    pieces = pd.Series([cell for row in ragged.values() for cell in row], dtype="str")
    if not pieces.str.contains('"', regex=False).any():
        return False
    pieces = pd.concat([pieces, *(column for _, column in cells.items())])
    opening, closing = r'"(?:[^"]|"")*', r'(?:[^"]|"")*"'
    return pieces.str.fullmatch(opening).any() and pieces.str.fullmatch(closing).any()


def _refuse_swallowed_rows(file: File, column: pd.Series, separator: str, width: int) -> None:
    broken = column[column.str.contains(r"[\r\n]")]
    for number, cell in broken.items():
        if cell.count(separator) >= width - 1:
            raise InputError(
                f"{file}, row {number}, column {int(column.name) + 1}: a double quote opens a cell "
                "and is not closed on that row. Close it, or write a literal quote twice."
            )


def unquote(column: pd.Series) -> pd.Series:
    """Undo the quoting that spreadsheets put around a whole cell."""
    if not column.str.startswith('"').any():
        return column
    whole = column.str.fullmatch(r'"(?:[^"]|"")*"')
    return column.mask(whole, column.str.slice(1, -1).str.replace('""', '"'))


def data_rows(cells: pd.DataFrame, file: File, log: Log) -> pd.DataFrame:
    """Leave out comments, and the headers that files bring when they are joined end to end."""
    named = cells.loc[:, [bool(name.strip()) for name in cells.columns]]
    if named.empty:
        return cells
    repeats = _repeated_headers(named)
    if len(repeats):
        log.note(
            "header_repeated",
            f"{file}: skipped the header where it repeats, at row {some(repeats)}.",
        )

    first = named.iloc[:, 0]
    hashed = first[first.str.startswith("#")]
    marked = cells.loc[hashed.index[where(hashed, COMMENT.match)].difference(repeats)]
    alone = (marked.map(str.strip) != "").sum(axis=1) == 1
    if len(comments := marked.index[alone]):
        log.note("comments_skipped", f"{file}: skipped comments, at row {some(comments)}.")
    unwanted = repeats.union(comments)
    return cells.drop(index=unwanted) if len(unwanted) else cells


def _repeated_headers(cells: pd.DataFrame) -> pd.Index:
    """The rows that spell the header, in any case and after any byte-order mark."""
    suspects = cells[cells.iloc[:, 0].str.contains(cells.columns[0].strip(), False, regex=False)]
    for place, name in enumerate(cells.columns):
        if suspects.empty:
            break
        suspects = suspects[_spells(suspects.iloc[:, place], fold_term(name))]
    return suspects.index


def _spells(column: pd.Series, name: str) -> pd.Series:
    return pd.Series(where(column, lambda cell: fold_term(cell).strip('"') == name), column.index)
