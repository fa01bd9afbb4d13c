"""Finding the separator and the header of a table, and naming its columns."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_COLUMNS
from synestimate.terminology.strings import fold_term

SEPARATORS = "\t;,|"
HISTORY_COLUMNS = ("history", "ch", "capture_history", "encounter_history")
_KNOWN_COLUMNS = frozenset(
    {"concept", "term", "source", "count", "preferred", "scope", "language", "term_type"}
    | {"id", "concept_id", "code", "name", "label", "headword", "synonym", "synonyms"}
    | {"subject_id", "predicate_id", "object_id", "diseaseid", "diseasename"}
    | {"hgnc_id", "approved_symbol", "geneid"}
    | {"true_pairs", "true_concepts", "true_apart"}
)
_FLAGS = frozenset({"0", "1", "0.0", "1.0", "true", "false"})
_MOST_HEADER_LINES = 40

Rows = Sequence[Sequence[str]]


def column_key(name: object) -> str:
    """The form in which column names are compared: "Term Type" is term_type."""
    return _key(str(name))


@lru_cache(2 * MAX_COLUMNS)
def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", fold_term(name).lstrip("# "))


def split_line(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return line.split(separator)


def split_lines(lines: Sequence[str], separator: str) -> list[list[str]]:
    """A row for each line. One with a quoted line break stands at its last, below empty rows."""
    rows: list[list[str]] = []
    while (start := len(rows)) < len(lines):
        row, used = split_line(lines[start], separator), 1
        if lines[start].count('"') % 2 and not lines[start].startswith("#"):
            rest = (f"{line}\n" for line in lines[start : start + _MOST_HEADER_LINES])
            reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
            try:
                whole = next(reader)
            except csv.Error:
                whole = []
            # A cell that holds a row's worth of separators has a stray quote, and no line break.
            if whole and all(
                cell.count(separator) < len(whole) - 1 for cell in whole if "\n" in cell
            ):
                row, used = whole, reader.line_num
        rows += [*([] for _ in range(used - 1)), row]
    return rows


def find_separator(lines: Sequence[str]) -> str:
    """The separator that reveals known column names, or else splits most lines alike."""

    def evidence(separator: str) -> tuple[int, int]:
        rows = [split_line(line, separator) for line in lines]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        known = max((known_names(row) for row in rows if len(row) > 1), default=0)
        return known if known > 1 else 0, max(widths.values(), default=0)

    return max(SEPARATORS, key=evidence)


def find_header(rows: Rows, origin: object, expected: Collection[str] = ()) -> int:
    """The index of a table's first row, below any titles and comments.

    Nothing that could be a row of the table is passed over. `expected` are the keys of columns
    that the user has named.
    """
    filled = [place for place, row in enumerate(rows) if extent(row)]
    if not filled:
        raise InputError(f"{origin} is empty.")
    body = [place for place in filled if not rows[place][0].startswith("#")] or filled
    tally = Counter(extent(rows[place]) for place in body)
    usual = max(tally, key=lambda width: (width > 1, tally[width], width))
    first = next(place for place in body if extent(rows[place]) >= usual)

    def known(place: int) -> int:
        return known_names(rows[place]) + 2 * len({*map(_short_key, rows[place])} & {*expected})

    def spanning(places: list[int], width: int) -> list[int]:
        """The rows that fill the table's width, as no ordinary title does."""
        return [p for p in places if _cells(rows[p]) >= width - 1 and extent(rows[p]) == width]

    named = next((place for place in filled if known(place) > 1 and _cells(rows[place]) > 1), None)
    data = next((place for place in body if is_data(rows[place]) and extent(rows[place]) > 1), None)
    if named is not None and data is not None:
        # Above 0/1 rows, known names in a narrower row than the one below them are a title's.
        wider = any(extent(rows[place]) > len(rows[named]) for place in range(named, data))
        named = None if wider or named > data else named
    if named is not None:
        above = spanning([place for place in body if place < named], extent(rows[named]))
        above = [place for place in above if _cells(rows[place]) > 1]
        if not above or (len(above) < 3 and not extent(rows[named - 1])):
            return named
        if known(above[0]) and named - above[0] > 2:
            return above[0]
        raise _unclear(origin, above[0], named)
    if data is not None:
        width = extent(rows[data])
        above = [p for p in body if p < data and extent(rows[p]) >= width and _cells(rows[p]) > 1]
        names = [place for place in above if not _has_numbers(rows[place])]
        if not above and data and len(rows[data - 1]) == width == _cells(rows[data - 1]):
            return data - 1  # Written as a comment, as in "#OTU ID".
        if len(names) > 1:
            fitting = [place for place in names if len(rows[place]) == len(rows[data])]
            if len(fitting) == 1 or not extent(rows[names[-1] - 1]):
                return (fitting or names)[-1]
            raise _unclear(origin, names[0], names[-1])
        if names:
            return names[0]
    return next((place for place in body if place < first and _is_short_header(rows, place)), first)


def _is_short_header(rows: Rows, place: int) -> bool:
    """R's `write.table` gives the column of row names no cell in the header."""
    below = rows[place + 1 :]
    return (
        len(below) > 2
        and _cells(rows[place]) == len(rows[place]) > 1
        and all(extent(row) == len(rows[place]) + 1 for row in below)
        and len({row[0] for row in below}) == len(below)
        and all(is_data(row[1:]) or row[0].isdecimal() for row in below)
    )


def column_names(rows: Rows, place: int) -> list[str]:
    names = [" ".join(name.split()) if "\n" in name else name for name in rows[place]]
    return ["", *names] if _is_short_header(rows, place) else names


def _unclear(origin: object, upper: int, lower: int) -> InputError:
    return InputError(
        f"{origin}: both row {upper + 1} and row {lower + 1} could be the header. If what stands "
        f"above row {lower + 1} is a title, give --header-row {lower + 1}, and otherwise "
        f"--header-row {upper + 1}, or 0 for no header. A file that is no table needs --format."
    )


def is_data(row: Sequence[str]) -> bool:
    """Whether a row is one of a 0/1 table, and no header."""
    row = row[: extent(row)]
    flags = sum(cell.strip().lower() in _FLAGS for cell in row)
    # Sources that are numbered from 0 or 1 make a header, in which no name comes twice.
    return flags == len(row) or (flags > 1 and len(set(row)) < len(row) and "" not in row)


def _has_numbers(row: Sequence[str]) -> bool:
    """Whether a row may be one of data, or of totals, as its cells are mostly numbers."""
    return 2 * sum(cell.strip().isdecimal() or cell.strip() in _FLAGS for cell in row) > _cells(row)


def known_names(row: Sequence[str]) -> int:
    return len(_KNOWN_COLUMNS.intersection(map(_short_key, set(row[:MAX_COLUMNS]))))


def _short_key(cell: str) -> str:
    return column_key(cell) if 0 < len(cell) < 80 else ""


def _cells(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def extent(row: Sequence[str]) -> int:
    """The number of cells up to the last one that holds something."""
    return next((place for place in range(len(row), 0, -1) if row[place - 1].strip()), 0)
