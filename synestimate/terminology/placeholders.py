"""Cells such as NA, which may stand for nothing or be a real name."""

from dataclasses import replace

import numpy as np
import pandas as pd

from synestimate._base.arguments import as_names
from synestimate._base.notices import counted
from synestimate.terminology.formats.plain import roles
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions
from synestimate.terminology.strings import map_distinct
from synestimate.terminology.tables import Table
from synestimate.terminology.values import is_text, looks_like_flags

# No terminology lists what a spreadsheet or a database writes in place of a value.
_ERRORS = {
    *("#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!"),
    *("<NA>", "sssom:NoTermFound"),
}
_OF_PROGRAMS = {"NA", "N/A", "NaN", "NULL", r"\N"}
_OF_PEOPLE = {
    case(word)
    for word in (
        *("na", "n/a", "n.a.", "n/d", "n.d.", "nan", "null", "(null)", "nil", "none", "(none)"),
        *("missing", "unknown", "undefined", "tbd", "blank", "(blank)", "empty", "(empty)"),
        *("not applicable", "not available", "not found", "no data", "no synonym", "no synonyms"),
        *("not specified", "unspecified", "not given", "not stated", "not known", "not recorded"),
        *("unmapped", "not mapped", "unmatched", "no match", "unassigned", "todo", "tba"),
        *("-", "--", "---", "–", "—", "?", "??", "???", ".", "..", "...", "[]"),
    )
    for case in (str.lower, str.capitalize, str.title, str.upper)
}
PLACEHOLDERS = frozenset(_ERRORS | _OF_PROGRAMS | _OF_PEOPLE)
# A lookup in a spreadsheet gives 0 for an empty cell, and statistics programs use the others.
_CODES = ("0", "-1", "-9", "-99", "-999")
_DETAILS = ("scope", "language", "term_type", "preferred", "obsolete")
# NA is sodium and Namibia, so a term of two concepts is believed.
_FEWEST_CONCEPTS = 3
_COMMON_SHARE, _COMMON_ROWS = 0.001, 20


def without_missing(table: Table, options: ReadingOptions, log: Log) -> Table:
    """Empty the cells that the user calls missing, and NA where it can be nothing else."""
    cells, found, stated = table.cells, roles(table), as_names(options["missing"])
    details = {found[role] for role in _DETAILS if role in found}
    nameless = np.zeros(len(cells), bool)
    for name, column in table.cells.items():
        words = [*stated, *(_OF_PROGRAMS if name in details else ())]
        if words and (empty := column.astype("str").str.strip().isin(words)).any():
            cells = cells.assign(**{str(name): column.astype("str").mask(empty, "").array})
            if name in (found.get("concept"), found.get("source"), table.find("item")):
                nameless |= empty.to_numpy()
    if stated and (name := found.get("synonyms")) and not looks_like_flags(cells[name]):

        def kept(cell: str) -> str:
            return "|".join(piece for piece in cell.split("|") if piece.strip() not in stated)

        cells = cells.assign(**{name: map_distinct(cells[name], kept).array})
    if nameless.any():
        rows = pd.DataFrame({"source": table.text("source")}) if "source" in found else cells[[]]
        if "source" in found:
            rows = rows.mask(rows.isin(stated))
        reason = f"of {table.origin} whose concept or source is missing"
        log.drop(rows, nameless, "missing_dropped", reason)
        cells = cells[~nameless]
    return table if cells is table.cells else replace(table, cells=cells)


def refuse_placeholders(table: Table) -> None:
    found = roles(table)
    for role in ("concept", "term", "source", "synonyms"):
        if (name := found.get(role)) is None or table.cells[name].dtype.kind in "biuf":
            continue
        if role == "synonyms":
            pieces = table.cells[name].astype("str").str.split("|")
            table = replace(table, cells=table.cells.assign(**{name: pieces.array}).explode(name))
        column = table.cells[name].astype("str").str.strip()
        codes = _CODES if role in ("term", "synonyms") and is_text(column) else ()
        for word, rows in column[column.isin([*PLACEHOLDERS, *codes])].value_counts().items():
            if why := _sign(table, role, column, str(word), rows):
                raise table.fault(
                    name,
                    int((column == word).to_numpy().argmax()),
                    f"{word!r}, in {counted(rows, 'row')}, seems to stand for an empty cell: "
                    f"{why}. Give --missing={word!r} to read it so, or --as-is placeholders if it "
                    "is a real name.",
                )


def _sign(table: Table, role: str, column: pd.Series, word: str, rows: int) -> str | None:
    """What shows that a word is no name."""
    if word in _ERRORS:
        return "programs write it where they have no value"
    if role == "source":
        return "it would count as a source of its own"
    if role == "concept" and column.head(1000).str.contains(r"\d").any():
        others = column[~column.isin(PLACEHOLDERS)]
        if len(others) >= _FEWEST_CONCEPTS and others.str.contains(r"\d").all():
            return "every other identifier has a digit"
    common = rows >= _COMMON_SHARE * len(column) or (word in _OF_PROGRAMS and rows >= _COMMON_ROWS)
    found = roles(table)
    partner = (
        found.get("term") or found.get("synonyms") if role == "concept" else found.get("concept")
    )
    if rows < _FEWEST_CONCEPTS or not common or partner is None:
        return None
    pairs = pd.DataFrame({"own": column.array, "other": table.cells[partner].array})
    sizes = pairs.drop_duplicates()["own"].value_counts()
    size, usual = sizes[word], max(sizes[~sizes.index.isin([*PLACEHOLDERS, word, ""])], default=0)
    if role == "concept":
        return f"no other concept has near its {size:,} terms" if size > 2 * usual + 2 else None
    if size >= _FEWEST_CONCEPTS and (
        size > usual or (word in _OF_PROGRAMS and size >= _COMMON_ROWS)
    ):
        return f"{size:,} different concepts have it as a term"
    return None
