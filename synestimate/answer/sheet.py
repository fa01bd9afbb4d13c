"""The audit sheet: writing it, and reading it back after a curator and a spreadsheet have had it.

Spreadsheets turn identifiers into numbers and dates, so a row is known by its `draw`, and by its
`sheet`: the format's version, the seed and the table's code.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy.special import bdtrc

from synestimate._base import arguments
from synestimate._base.arrays import Integers
from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, counted, some
from synestimate.annotations.compressed import Annotations, Concepts
from synestimate.annotations.withholding import is_withheld
from synestimate.answer.audit import FEWEST_AUDITED, Audit
from synestimate.answer.files import is_filled, own_table
from synestimate.answer.pairs import Pairs
from synestimate.answer.sampling import Frame
from synestimate.terminology.export import unescape_formulas
from synestimate.terminology.strings import fold_term
from synestimate.terminology.tables import Table

FORMAT_VERSION = 1
_SHEET = re.compile(r"audit(\d+)-seed(\d{1,40})-([0-9a-f]+)")
_NONE = re.compile(r"\W*none( found)?\W*")
_UNCLEAR = re.compile(
    r"-+|\?+|0(\.0+)?|n/a|nothing( found)?|not found|skip(ped)?|to ?do|tbd|#[a-z/0]+[!?]?"
    r"|none ?[(,;:][^|]*"
)
# Any of these may be a term, as NO is, but hardly of two concepts in one sample.
_REMARK = re.compile(r"(no|none|not|nothing|nil|null|nan?|n\.a|false|done)\b[^|]*|[./]+")
_HABITS = {
    ";": "hold a semicolon",
    ",": "hold a comma",
    " / ": "hold a slash",
    r"^\d\d?$": "are numbers",
}
_RARE = 1e-3
# What a spreadsheet may make of an identifier: a number, a date, a truth value or an error.
_CONVERTED = re.compile(r"[\W\d]*([a-z]{1,4}\b(?!:)[\W\d]*|e[-+\d]+)?|true|false|#.*")
# What a change of encoding may garble, or turn into a question mark.
_FRAGILE = re.compile(r"[^ -~]|\?")
# A spreadsheet's cell holds 32,767 characters.
_LONGEST_CELL = 30_000


@dataclass(frozen=True, eq=False)
class _Returned:
    """A sheet's rows, the seed that drew them, and each one's place in that order."""

    table: Table
    seed: int
    draws: Integers

    @property
    def found(self) -> pd.Series:
        return unescape_formulas(self.table.text("found"))


def audit_sheet(data: Annotations, size: int, seed: int | None, extend: Any = None) -> pd.DataFrame:
    concepts, pairs = concepts_of(data), Pairs.of(data)
    frame, size = Frame.of(pairs), arguments.whole("concepts", size)
    old = None if extend is None else _returned(extend, frame, concepts)
    if old and seed not in (None, old.seed):
        raise InputError(f"The sheet was drawn with the seed {old.seed}; leave out the seed.")
    if old and size <= old.draws.max():
        raise InputError(f"The sheet has {old.draws.max() + 1:,} concepts already; ask for more.")
    seed = old.seed if old else arguments.whole("seed", 0 if seed is None else seed, 0, 10**39)
    drawn = frame.order(seed)[:size]
    sheet = pd.DataFrame(
        {
            "draw": np.arange(1, len(drawn) + 1),
            "concept": concepts.identifiers[drawn],
            "label": concepts.labels[drawn],
            "found": "",
            "listed": [_cell(terms) for terms in _listed(pairs, drawn)],
            "sheet": f"audit{FORMAT_VERSION}-seed{seed}-{frame.code}",
        }
    )
    if old:
        own = old.table.cells.drop(
            columns=[old.table.find(name) for name in sheet], errors="ignore"
        )
        sheet.loc[old.draws, "found"] = old.found.to_numpy()
        notes = {name: unescape_formulas(own[name].astype("str").fillna("")) for name in own}
        sheet = sheet.join(pd.DataFrame(notes, own.index).set_axis(old.draws)).fillna("")
    return sheet


def shows_every_term(data: Annotations) -> bool:
    terms = Pairs.of(data).terms
    return terms is not None and not pc.any(pc.equal(terms, "")).as_py()


def check_not_filled(path: Path) -> None:
    """A sheet with findings is hours of work, which a new one must not replace."""
    if is_filled(path, "found", _SHEET):
        raise InputError(
            f"{path} holds an audit's findings. Choose another name, and give this one to --extend "
            "to keep them."
        )


def concepts_of(data: Annotations) -> Concepts:
    if data.concepts is None:
        raise InputError("This table has no concepts, so there are none to audit.")
    return data.concepts


def _listed(pairs: Pairs, drawn: Integers) -> list[list[str]]:
    own = pairs.take(np.isin(pairs.concept, drawn))
    listed: dict[int, list[str]] = {place: [] for place in drawn}
    if own.terms is not None:
        for place, term in zip(own.concept, own.terms.to_pylist(), strict=True):
            listed[place] += [term] if term else []
    return [sorted(terms, key=lambda term: (term.casefold(), term)) for terms in listed.values()]


def _cell(terms: list[str]) -> str:
    text = " | ".join(terms)
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"


def read_audit(given: Any, data: Annotations) -> Audit:
    """The rows up to the last that was looked at. They may have been sorted."""
    concepts, pairs = concepts_of(data), Pairs.of(data)
    sheet = _returned(given, frame := Frame.of(pairs), concepts)
    table, cells, order = sheet.table, sheet.found, frame.order(sheet.seed)
    done = np.flatnonzero((folded := cells.map(fold_term)) != "")
    if len(done) < (fewest := min(FEWEST_AUDITED, len(order))):
        raise InputError(
            f"{table.origin} has {counted(len(done), 'row')} filled in, and an audit needs "
            f"{fewest}. Under `found`, give the terms that no source lists, or none."
        )
    repeated = folded.duplicated(keep=False).to_numpy()
    terms = [_terms(table, row, cells.iloc[row], repeated[row]) for row in done.tolist()]
    shown = unescape_formulas(table.text("listed")).iloc[done]
    listed = _listed(pairs, order[sheet.draws[done]])
    _check_habits(table, cells.iloc[done[list(map(bool, terms))]], listed)
    form = _form_of_terms(listed)
    found, known = np.full(sheet.draws[done].max() + 1, np.nan), []
    for row, own, old, cell in zip(done, terms, listed, shown, strict=True):
        # A saved fit may have left out terms that the sheet shows.
        seen = set(map(form, [*old, *map(str.strip, cell.split(" | "))]))
        found[sheet.draws[row]] = len(set(map(form, own)) - seen)
        known += [term for term in own if form(term) in seen]
    warnings = [*_of_gaps(table, found, all(terms)), *_of_cells(table, cells, known)]
    return Audit(frame, order[: len(found)], found, tuple(warnings))


def _form_of_terms(listed: list[list[str]]) -> Callable[[str], str]:
    """Terms are compared as folded, unless the table itself tells such terms apart."""
    apart = any(len(set(map(fold_term, terms))) < len(terms) for terms in listed)
    return str if apart else fold_term


def _terms(table: Table, row: int, cell: str, repeated: bool) -> list[str]:
    if _NONE.fullmatch(folded := fold_term(cell)) and "|" not in cell:
        return []
    terms = [term.strip() for term in re.split(r"[|\r\n]", cell) if fold_term(term)]
    if not terms or _UNCLEAR.fullmatch(folded) or (repeated and _REMARK.fullmatch(folded)):
        raise table.fault(
            table.find("found") or "found",
            row,
            f"{cell!r} is unclear. Write none if you found nothing, or leave the cell empty if you "
            "did not look. If it is a term, put | after it.",
        )
    return terms


def _check_habits(table: Table, cells: pd.Series, listed: list[list[str]]) -> None:
    """Cells far unlike the table's own terms are lists, or counts, and not one term each."""
    if cells.str.contains(r"[|\r\n]").any():
        return
    known = pd.Series([term for terms in listed for term in terms], dtype="str")
    for pattern, habit in _HABITS.items():
        rows = cells.index[cells.str.contains(pattern)]
        share = (known.str.contains(pattern).sum() + 1) / (len(known) + 20)
        if len(rows) > 1 and bdtrc(len(rows) - 1, len(cells), share) < _RARE:
            raise InputError(
                f"{table.origin}, row {some(rows)}, column 'found': these cells {habit}, unlike "
                "most of the table's terms. Give the terms themselves, with | between them. If "
                "each cell is one term, put | after any of them."
            )


def _of_gaps(table: Table, found: np.ndarray, never_none: bool) -> list[Notice]:
    if not len(skipped := np.flatnonzero(np.isnan(found)) + 1):
        return []
    where = f"{table.origin} has nothing under `found` for draw {some(skipped)}, but later rows do."
    if never_none:
        raise InputError(
            f"{where} No row says none, so an empty cell may mean that nothing was found. Write "
            "none where you looked in vain, and work from the top down."
        )
    advice = "Skipped concepts may be unlike the rest, so the range is wider until they are done."
    return [Notice("audit_skipped", f"{where} {advice}")]


def _of_cells(table: Table, cells: pd.Series, known: list[str]) -> list[Notice]:
    warnings = []
    if known:
        text = f"{table.origin}: not counted, as a source lists them already: {some(known)}."
        warnings.append(Notice("audit_already_listed", text))
    lists = cells.index[cells.str.contains(r";|,.*,")]
    if len(lists) and not cells.str.contains(r"[|\n]").any():
        text = f"{table.origin}, row {some(lists)}: read as one term. Put | between several."
        warnings.append(Notice("audit_separator", text))
    return warnings


def _returned(given: Any, frame: Frame, concepts: Concepts) -> _Returned:
    table = own_table(given, "audit sheet")
    for name in ("found", "concept", "draw", "sheet"):
        if not table.find(name):
            raise table.missing(name, remedy="Keep the columns that `synestimate audit` wrote.")
    seed, text = _seed(table, frame), table.required("draw")
    numbers = pd.to_numeric(text, errors="coerce")
    order = frame.order(seed)
    wrong = ~numbers.between(1, len(order)) | (numbers % 1 != 0) | numbers.duplicated()
    if wrong.any():
        row = int(wrong.argmax())
        raise table.fault(
            table.find("draw") or "draw",
            row,
            f"{text.iloc[row]!r} is no draw's number, or comes twice. Keep one row for a concept, "
            "with | between its terms.",
        )
    draws = numbers.to_numpy(np.int64) - 1
    _check_concepts(table, concepts.ids[order[draws]], concepts)
    return _Returned(table, seed, draws)


def _seed(table: Table, frame: Frame) -> int:
    codes, column = table.required("sheet").str.lower(), table.find("sheet") or "sheet"
    parts = _SHEET.fullmatch(codes.iloc[0])
    if not parts or int(parts[1]) != FORMAT_VERSION:
        raise table.fault(column, 0, f"this version reads no sheet marked {codes.iloc[0]!r}.")
    if (other := codes != codes.iloc[0]).any():
        problem = "this row is from another sheet. To audit more concepts, use --extend."
        raise table.fault(column, int(other.argmax()), problem)
    if parts[3] != frame.code:
        raise InputError(
            f"{table.origin} was drawn from another table, or from this one with other options for "
            "reading it. Give the files and the options that `synestimate audit` had."
        )
    return int(parts[2])


def _check_concepts(table: Table, expected: np.ndarray, concepts: Concepts) -> None:
    cells = unescape_formulas(table.text("concept"))
    names = set(concepts.ids)
    for row, (cell, name) in enumerate(zip(cells, expected, strict=True)):
        if fold_term(cell) == fold_term(name) or is_withheld(name) or is_withheld(cell):
            continue
        # 007 may have become 7, which may be another concept's identifier.
        number, drawn = pd.to_numeric(pd.Series([cell, name]), errors="coerce")
        garbled = _FRAGILE.sub("", cell) == _FRAGILE.sub("", name)
        converted = cell not in names and (garbled or _CONVERTED.fullmatch(fold_term(cell)))
        if number != drawn and not converted:
            raise table.fault(
                table.find("concept") or "concept",
                row,
                f"this draw is {name!r}, not {cell!r}. The sheet is of another table, or a concept "
                "was replaced, which would bias the audit.",
            )
