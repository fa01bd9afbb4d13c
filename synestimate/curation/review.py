"""The sheet to review: writing it, and reading it back once a spreadsheet has had it.

Spreadsheets turn terms and identifiers into numbers and dates, so each row carries them once more
in its `key`, after the format's version, in a form that none changes.
"""

import re
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.notices import counted, some
from synestimate.answer.files import each_table, is_filled
from synestimate.curation.holdings import PAIR, Holdings, folded
from synestimate.terminology.export import unescape_formulas
from synestimate.terminology.identifiers import standardise
from synestimate.terminology.log import Log
from synestimate.terminology.options import SCOPES
from synestimate.terminology.strings import fold_term
from synestimate.terminology.tables import Table

FORMAT_VERSION = 1
CARRIED = ["scope", "term_type", "language", "siblings", "identifiers"]
_KEY = re.compile(r"gaps(\d+)/([^/]*)/([^/]*)", re.IGNORECASE)
_DECISIONS = (
    dict.fromkeys(("accept", "accepted", "yes", "y", "true", "1", "ok"), "accept")
    | dict.fromkeys(("reject", "rejected", "no", "n", "false", "0"), "reject")
    | dict.fromkeys(("", "?", "later", "maybe"), "")
)
# What a spreadsheet may make of a term: a number, a date, a truth value or an error.
_CONVERTED = re.compile(r"(?=.*\d)[\W\d]*([a-z]{1,4}\b[\W\d]*|e[-+\d]+)?|true|false|#.*|err:\d+")
_MAY_CONVERT = re.compile(r".*\d.*|true|false|[-=+@].*")
# What a change of encoding may garble, or turn into a question mark.
_FRAGILE = re.compile(r"[^ -~]|\?")


def sheet_of(suggestions: pd.DataFrame, decisions: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """Earlier decisions follow the suggestions, so that the latest sheet holds them all."""
    earlier = decisions.drop(columns="key").assign(label=decisions["concept"].map(labels))
    sheet = pd.concat([suggestions.assign(decision=""), earlier], ignore_index=True)
    keys = [
        f"gaps{FORMAT_VERSION}/{quote(concept, ':')}/{quote(term, ' ')}"
        for concept, term in zip(sheet["concept"].tolist(), sheet["term"].tolist(), strict=True)
    ]
    sheet = sheet.assign(score=sheet["score"].round(4), key=pd.Series(keys, dtype="str"))
    first = ["concept", "label", "term", "decision"]
    sheet = sheet[[*first, *sheet.columns.drop([*first, "key"]), "key"]]
    return sheet.fillna(dict.fromkeys(sheet.columns.drop("score"), ""))


def check_not_reviewed(path: Path) -> None:
    """Decisions are hours of work, which a new sheet must not replace."""
    if is_filled(path, "decision", _KEY):
        raise InputError(
            f"{path} holds decisions. Choose another name, and give this one to --reviewed to "
            "keep them."
        )


def read_decisions(given: Any, holdings: Holdings, log: Log) -> pd.DataFrame:
    """The rows with a decision: concept, term, its folded key, decision, and the other columns."""
    none = pd.DataFrame(columns=["concept", "term", "key", "decision", *CARRIED], dtype="str")
    classes = {standardise(each): each for each in holdings.classes.index.tolist()}
    classes |= {each: each for each in holdings.classes.index.tolist()}
    parts = [none]
    for table in each_table(given, "reviewed sheet"):
        parts.append(rows := _decided(table, classes))
        _note_retired(table, rows, holdings, log)
    return pd.concat(parts).drop_duplicates(PAIR, keep="last").fillna("").reset_index(drop=True)


def scopes_in(table: Table) -> pd.Series:
    scopes = table.text("scope").str.lower()
    if (wrong := ~scopes.isin(["", *SCOPES])).any():
        problem = f"expected one of {', '.join(SCOPES)}, but got {scopes[wrong].iloc[0]!r}."
        raise table.fault(table.find("scope") or "scope", int(wrong.argmax()), problem)
    return scopes


def _decided(table: Table, classes: dict[str, str]) -> pd.DataFrame:
    for name in ("concept", "term", "decision"):
        if not table.find(name):
            raise table.missing(name, remedy="Keep the columns that `synestimate gaps` wrote.")
    typed = table.text("decision")
    decisions = typed.str.lower().map(_DECISIONS)
    if (unclear := decisions.isna()).any():
        problem = f"{typed[unclear].iloc[0]!r} is unclear. Write accept or reject, or nothing."
        raise table.fault(table.find("decision") or "decision", int(unclear.argmax()), problem)
    known = {table.find(name) for name in ("label", "score", "variant", "clash", "reason")}
    main = {table.find(name) or name: name for name in ("concept", "term", "key", *CARRIED)}
    notes = {name: name for name in table.cells if name not in {*known, table.find("decision")}}
    cells = {
        new: unescape_formulas(table.cells[old].astype("str").fillna("").str.strip())
        for old, new in (notes | main).items()
        if old in table.cells
    }
    rows = pd.DataFrame(dict.fromkeys(("key", *CARRIED), "") | cells, table.cells.index)
    rows = rows.assign(decision=decisions, scope=scopes_in(table), place=range(len(rows)))
    rows = rows[rows["decision"] != ""]
    read = [
        _as_meant(table, place, concept, key, term, classes)
        for place, concept, key, term in rows[["place", *PAIR, "term"]].to_numpy()
    ]
    names = ["concept", "term", "first_concept", "first_term"]
    rows = rows.assign(**pd.DataFrame(read, rows.index, names, "str"))
    # A suggestion that was accepted in other words is settled too.
    first = rows.assign(concept=rows.pop("first_concept"), term=rows.pop("first_term"))
    rows, first = (each.assign(key=folded(each["term"])) for each in (rows, first))
    _check_agreement(table, rows)
    rows = pd.concat([first.assign(decision="reject"), rows]).drop(columns="place")
    return rows.drop_duplicates(PAIR, keep="last")


def _as_meant(
    table: Table, place: int, concept: str, key: str, term: str, classes: dict[str, str]
) -> tuple[str, str, str, str]:
    """The class and the term as the curator left them, and as they were suggested."""
    concept = classes.get(concept) or classes.get(standardise(concept), concept)
    written, suggested = concept, term
    if key:
        parts = _KEY.fullmatch(key)
        if not parts or int(parts[1]) != FORMAT_VERSION:
            problem = f"this version reads no row marked {key!r}."
            raise table.fault(table.find("key") or "key", place, problem)
        written, suggested = unquote(parts[2]), unquote(parts[3])
        if concept not in classes or _is_mangled(concept, written):
            concept = written
        term = suggested if _is_mangled(term, suggested) else term
    for name, cell in (("concept", concept), ("term", term)):
        if not cell:
            raise table.fault(table.find(name) or name, place, "the cell is empty.")
    return concept, term, written, suggested


def _is_mangled(cell: str, original: str) -> bool:
    if not original.isascii() and _FRAGILE.sub("", cell) == _FRAGILE.sub("", original):
        return True
    return bool(_MAY_CONVERT.fullmatch(fold_term(original)) and _CONVERTED.fullmatch(cell.lower()))


def _check_agreement(table: Table, rows: pd.DataFrame) -> None:
    split = rows[rows.groupby(PAIR)["decision"].transform("nunique") > 1].sort_values(PAIR)
    if len(split):
        raise InputError(
            f"{table.origin}, row {some(split.index[:2])}, column 'decision': "
            f"{split['term'].iloc[0]!r} is both accepted and rejected for "
            f"{split['concept'].iloc[0]}."
        )


def _note_retired(table: Table, rows: pd.DataFrame, holdings: Holdings, log: Log) -> None:
    gone = rows["concept"][~rows["concept"].isin(holdings.classes.index)]
    successors = holdings.file.alternatives
    named = [
        f"{concept} (row {row}{f', now {successors[concept]}' if concept in successors else ''})"
        for row, concept in gone.drop_duplicates().items()
    ]
    if named:
        log.warn(
            "reviewed_obsolete",
            f"{table.origin} has decisions for {counted(len(named), 'class', 'classes')} that "
            f"{holdings.mine} has made obsolete or lacks: {some(named, 20)}. They are not "
            "exported. To move one, put a live class under `concept`.",
        )
