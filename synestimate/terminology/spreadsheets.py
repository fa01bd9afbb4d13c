"""One sheet of a workbook, as the text that its cells show."""

import datetime
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook

from synestimate._base.arguments import as_names
from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import MAX_SPREADSHEET_BYTES
from synestimate._base.notices import some
from synestimate._base.options import Names
from synestimate.terminology.log import Log
from synestimate.terminology.sheet_formats import Looks, looks_of
from synestimate.terminology.table_sizes import check_width, check_workbook

HEAD_ROWS = 60
# A spreadsheet keeps 15 digits, and turns any further ones into zeros.
_LONGEST_NUMBER = 1e15
_DATES = (datetime.date, datetime.time, datetime.timedelta)


@dataclass(frozen=True)
class Sheet:
    values: list[list[Any]]
    looks: Looks

    def rows(self) -> list[list[str]]:
        rows = [list(map(_stored, row)) for row in self.values]
        for (row, column), look in self.looks.items():
            if look.error:
                rows[row][column] = look.error if look.error.startswith("#") else ""
            elif _is_number(value := self.values[row][column]):
                rows[row][column] = look.shown(value) or rows[row][column]
        return rows

    def stored(self, column: int, start: int) -> list[str]:
        """A column's values whatever their format, for counts."""
        return [_stored(row[column]) for row in self.values[start:]]

    def altered(self, column: int, start: int) -> Iterator[tuple[int, str]]:
        """The rows in which a name may no longer be what was typed, and how it shows."""
        for row, values in enumerate(self.values[start:], start):
            value, look = values[column], self.looks.get((row, column))
            if look and look.error:
                yield row, f"it holds {look.error}"
            elif isinstance(value, _DATES):
                yield row, f"it holds the date or time {value}, as MARCH1 or 1-2 becomes when typed"
            elif _is_number(value) and abs(value) >= _LONGEST_NUMBER:
                yield row, f"it holds the number {value:.15g}, of which only 15 digits were kept"
            elif look and _is_number(value) and look.shown(value) is None:
                shown = (
                    f"as {look.text!r}" if look.format is None else f"in the format {look.format}"
                )
                yield row, f"it holds the number {_stored(value)}, but shows it {shown}"


def read_sheet(file: File, wanted: Names | None, log: Log) -> Sheet:
    """`wanted` is None where the user has no way to name a sheet."""
    file = replace(file, most_bytes=MAX_SPREADSHEET_BYTES)
    with file.binary(None) as stream:
        content = stream.read()
    try:
        check_workbook(source := io.BytesIO(content), file)
        book = CalamineWorkbook.from_filelike(source)
        sheet = _chosen([book.get_sheet_by_name(n) for n in book.sheet_names], wanted, file, log)
        check_width(sheet.end[1] + 1 if sheet.end else 0, file)
        values: list[list[Any]] = sheet.to_python(skip_empty_area=False)
        height, width = len(values), len(values[0]) if values else 0
        looks = looks_of(content, sheet.name, (height, width))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Three libraries read it, and each fails in ways of its own.
        raise InputError(f"{file} cannot be read as a spreadsheet: {error}") from None
    # A cell that is merged down a column shows its value beside each of those rows.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        if column < width and top < height and _is_body(values, top):
            for row in range(top + 1, min(bottom + 1, height)):
                values[row][column] = values[top][column]
                if (top, column) in looks:
                    looks[row, column] = looks[top, column]
    return Sheet(
        values, {at: look for at, look in looks.items() if at[0] < height and at[1] < width}
    )


def _is_body(values: Sequence[Sequence[Any]], row: int) -> bool:
    """Whether a row is below the first that has several cells, as a title or header is not."""
    return row > HEAD_ROWS or any(_has_cells(above) for above in values[:row])


def _has_cells(row: Sequence[Any]) -> bool:
    return sum(cell != "" for cell in row) > 1


def _chosen(
    sheets: list[CalamineSheet], wanted: Names | None, file: File, log: Log
) -> CalamineSheet:
    filled = [sheet for sheet in sheets if sheet.start is not None]
    if not filled:
        raise InputError(f"{file} is empty.")
    if wanted:
        # The command line splits a name at its commas.
        names = {n.casefold() for n in (*as_names(wanted), ", ".join(as_names(wanted)))}
        tables = [sheet for sheet in filled if sheet.name.strip().casefold() in names]
        if not tables:
            raise InputError(
                f"{file} has no sheet named {' or '.join(as_names(wanted))} that holds anything. "
                f"Its sheets are {some([repr(sheet.name) for sheet in filled], 20)}."
            )
    else:
        tables = list(filter(_holds_table, filled)) or filled
    if len(tables) > 1:
        option = "" if wanted is None else "Choose one with --sheet NAME. "
        raise InputError(
            f"{file} has tables on several sheets: {some([repr(s.name) for s in tables], 20)}. "
            f"{option}To read more than one, save each as a file of its own."
        )
    if others := [repr(sheet.name) for sheet in filled if sheet is not tables[0]]:
        log.note("other_sheets", f"{file}: read the sheet {tables[0].name!r}, not {some(others)}.")
    return tables[0]


def _holds_table(sheet: CalamineSheet) -> bool:
    return sum(map(_has_cells, sheet.to_python(nrows=HEAD_ROWS))) > 1


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _stored(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
