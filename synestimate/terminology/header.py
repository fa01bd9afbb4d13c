"""Finding the separator and the header of a table, and naming its columns."""

import csv
import re
from collections import Counter
from collections.abc import Sequence

from synestimate._base.limits import MAX_COLUMNS
from synestimate.terminology.strings import fold_term

SEPARATORS = "\t;,|"
_KNOWN_COLUMNS = frozenset(
    {"concept", "term", "source", "count", "preferred", "scope", "language", "term_type"}
    | {"id", "concept_id", "code", "name", "label", "headword", "synonym", "synonyms"}
    | {"subject_id", "predicate_id", "object_id", "diseaseid", "diseasename"}
    | {"hgnc_id", "approved_symbol"}
    | {"true_pairs", "true_concepts", "true_apart"}
)


def column_key(name: object) -> str:
    """The form in which column names are compared: "Term Type" is term_type."""
    return re.sub(r"[\s_-]+", "_", fold_term(str(name)).lstrip("# "))


def split_line(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return line.split(separator)


def find_separator(lines: Sequence[str]) -> str:
    """The separator that reveals known column names, or else splits most lines alike."""

    def evidence(separator: str) -> tuple[int, int]:
        rows = [split_line(line, separator) for line in lines]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        known = max((known_names(row) for row in rows if len(row) > 1), default=0)
        return known if known > 1 else 0, max(widths.values(), default=0)

    return max(SEPARATORS, key=evidence)


def find_header(rows: Sequence[Sequence[str]]) -> int | None:
    """The index of the header among a table's first rows, below any title or comment."""
    extents = {index: _extent(row) for index, row in enumerate(rows) if _extent(row)}
    if not extents:
        return None
    best = max(extents, key=lambda index: known_names(rows[index]))
    if known_names(rows[best]) > 1:
        return best
    body = {i: extent for i, extent in extents.items() if not rows[i][0].startswith("#")} or extents
    tally = Counter(body.values())
    usual = max(tally, key=lambda extent: (extent > 1, tally[extent], extent))
    if known_names(rows[best]) and extents[best] >= usual:
        return best
    return next(index for index, extent in body.items() if extent >= usual)


def known_names(row: Sequence[str]) -> int:
    short = {cell for cell in row[:MAX_COLUMNS] if len(cell) < 40}
    return len(_KNOWN_COLUMNS.intersection(map(column_key, short)))


def _extent(row: Sequence[str]) -> int:
    """The number of cells up to the last one that holds something."""
    return next((place for place in range(len(row), 0, -1) if row[place - 1].strip()), 0)
