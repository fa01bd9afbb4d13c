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
from synestimate._base.outputs import TABLE_ENDINGS
from synestimate.answer.files import each_table, is_filled
from synestimate.curation.holdings import PAIR, Holdings, as_written, has_pair
from synestimate.curation.mangling import is_mangled
from synestimate.terminology.export import unescape_formulas
from synestimate.terminology.identifiers import standardise
from synestimate.terminology.log import Log
from synestimate.terminology.options import SCOPES
from synestimate.terminology.tables import Table

FORMAT_VERSION = 1
LANGUAGE_TAG = r"[A-Za-z]{2,3}(?:-[A-Za-z0-9]+)*"
CARRIED = ["scope", "term_type", "language", "siblings", "identifiers"]
_KEY = re.compile(r"gaps(\d+)/([^/]*)/([^/]*)", re.IGNORECASE)
_DECISIONS = (
    dict.fromkeys(("accept", "accepted", "yes", "y", "true", "1", "ok"), "accept")
    | dict.fromkeys(("reject", "rejected", "no", "n", "false", "0"), "reject")
    | dict.fromkeys(("?", "later", "maybe"), "later")
    | {"": ""}
)
_OWN_COLUMNS = ["concept", "term", "key", "decision", *CARRIED]
_DERIVED = ("label", "score", "variant", "clash", "doubt", "reason")


def sheet_of(suggestions: pd.DataFrame, marked: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """Earlier remarks stay on their rows, and decisions follow, so the latest sheet holds all."""
    rows = as_written(suggestions)
    remarks = marked.drop(columns=["term", *CARRIED])
    rest = marked[~has_pair(marked, rows)]
    rest = rest.assign(label=rest["concept"].map(labels))
    sheet = pd.concat([rows.merge(remarks, how="left", on=PAIR), rest], ignore_index=True)
    keys = [
        f"gaps{FORMAT_VERSION}/{quote(concept, ':')}/{quote(term, ' ')}"
        for concept, term in zip(sheet["concept"].tolist(), sheet["term"].tolist(), strict=True)
    ]
    sheet = sheet.assign(score=sheet["score"].round(4), key=pd.Series(keys, dtype="str"))
    first = ["concept", "label", "term", "decision"]
    sheet = sheet[[*first, *sheet.columns.drop([*first, "key"]), "key"]]
    return sheet.fillna(dict.fromkeys(sheet.columns.drop("score"), ""))


def decided(marked: pd.DataFrame) -> pd.DataFrame:
    return marked[marked["decision"].isin(["accept", "reject"])]


def check_not_reviewed(path: Path) -> None:
    """Decisions are hours of work, which no new table must replace."""
    if path.name.lower().endswith(TABLE_ENDINGS) and is_filled(path, "decision", _KEY):
        raise InputError(
            f"{path} holds decisions. Choose another name, and give this one to --reviewed to "
            "keep them."
        )


def read_marked(given: Any, holdings: Holdings, log: Log) -> pd.DataFrame:
    """The rows with a decision or a remark. Their `key` is the folded term."""
    classes = {standardise(each): each for each in holdings.classes.index.tolist()}
    classes |= {each: each for each in holdings.classes.index.tolist()}
    parts = [pd.DataFrame(columns=_OWN_COLUMNS, dtype="str")]
    for table in each_table(given, "reviewed sheet"):
        parts.append(rows := marked_rows(table, classes))
        _note_retired(table, decided(rows), holdings, log)
    rows = pd.concat(parts, ignore_index=True).fillna("")
    rows = pd.concat([rows, decided(rows)]).drop_duplicates(PAIR, keep="last")
    return rows.reset_index(drop=True)


def scopes_in(table: Table) -> pd.Series:
    scopes = table.text("scope").str.lower()
    if (wrong := ~scopes.isin(["", *SCOPES])).any():
        problem = f"expected one of {', '.join(SCOPES)}, but got {scopes[wrong].iloc[0]!r}."
        raise table.fault(table.find("scope") or "scope", int(wrong.argmax()), problem)
    return scopes


def scores_in(table: Table, cells: pd.Series) -> pd.Series:
    scores = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
    if (wrong := ~scores.between(0, 1)).any():
        column = table.find("score") or "score"
        raise table.fault(column, int(wrong.argmax()), "expected a number from 0 to 1.")
    return scores


def marked_rows(table: Table, classes: dict[str, str]) -> pd.DataFrame:
    for name in ("concept", "term", "decision"):
        if not table.find(name):
            raise table.missing(name, remedy="Keep the columns that `synestimate gaps` wrote.")
    typed = table.text("decision")
    decisions = typed.str.lower().map(_DECISIONS)
    if (unclear := decisions.isna()).any():
        problem = f"{typed[unclear].iloc[0]!r} is unclear. Write accept or reject, or nothing."
        raise table.fault(table.find("decision") or "decision", int(unclear.argmax()), problem)
    known = {table.find(name) for name in _DERIVED}
    main = {table.find(name) or name: name for name in ("concept", "term", "key", *CARRIED)}
    notes = {name: name for name in table.cells if name not in {*known, table.find("decision")}}
    cells = {
        new: unescape_formulas(table.cells[old].astype("str").fillna("").str.strip())
        for old, new in (notes | main).items()
        if old in table.cells
    }
    rows = pd.DataFrame(dict.fromkeys(("key", *CARRIED), "") | cells, table.cells.index)
    rows = rows.assign(decision=decisions, scope=scopes_in(table), place=range(len(rows)))
    remarked = (rows.drop(columns=[*_OWN_COLUMNS, "place"]) != "").any(axis=1)
    rows = rows[(rows["decision"] != "") | remarked]
    if len(wrong := rows[~rows["language"].str.fullmatch(f"({LANGUAGE_TAG})?")]):
        problem = f"expected a tag such as en-GB, but got {wrong['language'].iloc[0]!r}."
        raise table.fault(table.find("language") or "language", wrong["place"].iloc[0], problem)
    read = [
        _as_meant(table, place, concept, key, term, classes)
        for place, concept, key, term in rows[["place", *PAIR, "term"]].to_numpy()
    ]
    names = ["concept", "term", "first_concept", "first_term"]
    rows = rows.assign(**pd.DataFrame(read, rows.index, names, "str"))
    # A suggestion that was accepted in other words is settled too.
    first = rows.assign(concept=rows.pop("first_concept"), term=rows.pop("first_term"))
    rows, first = (as_written(each) for each in (rows, first))
    _check_agreement(table, decided(rows))
    rows = pd.concat([rows, decided(first).assign(decision="reject"), decided(rows)])
    return rows.drop(columns="place").drop_duplicates(PAIR, keep="last")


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
        concept = written if is_mangled(concept, written) else concept
        term = suggested if is_mangled(term, suggested) else term
    for name, cell in (("concept", concept), ("term", term)):
        if not cell:
            raise table.fault(table.find(name) or name, place, "the cell is empty.")
    return concept, term, written, suggested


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
