"""Plain tables: a row for each term, or a row for each concept with its synonyms in one cell."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import pandas as pd

from synestimate._base.files import File
from synestimate._base.notices import some
from synestimate.terminology.delimited import read_rows
from synestimate.terminology.entries import Terminology
from synestimate.terminology.header import column_key
from synestimate.terminology.log import Log
from synestimate.terminology.options import SCOPES
from synestimate.terminology.strings import is_blank, map_distinct, to_arrow, to_series
from synestimate.terminology.tables import Table, as_table
from synestimate.terminology.values import as_flags, looks_like_flags

_ALIASES = {
    "concept": ("concept", "concept_id", "id", "identifier", "code", "cui", "headword"),
    "term": ("term", "name", "label", "preferred_name", "preferred_label"),
    "synonyms": ("synonyms", "synonym"),
    "source": ("source",),
    "preferred": ("preferred",),
    "obsolete": ("obsolete", "is_obsolete", "deprecated"),
    "scope": ("scope",),
    "language": ("language", "lang"),
    "term_type": ("term_type", "tty"),
    "original": ("original",),
}
_DETAILS = ("scope", "language", "term_type", "original")
_OWN_NAMES = ("source_id", "iri", "route")
# Stands for a bar that is part of a synonym, in a cell whose bars separate them.
LITERAL_BAR = "\uffff"
_REMEDY = "Name the right one, as in --column concept=Code, or give --header-row or --format."


def roles(table: Table) -> dict[str, str]:
    """The column that plays each role."""
    return {role: name for role, keys in _ALIASES.items() if (name := table.find(*keys))}


def rename_columns(table: Table, columns: Mapping[str, str]) -> Table:
    """Give columns the roles that the user chose for them, in the tables that have them."""
    chosen = {name: role for role, own in columns.items() if (name := table.find(column_key(own)))}
    displaced = {name for role in chosen.values() if (name := table.find(role))} - set(chosen)
    cells = table.cells.drop(columns=list(displaced)).rename(columns=chosen)
    return replace(table, cells=cells)


def read_plain(table: Table, log: Log) -> Terminology:
    found = roles(table)
    _check_roles(table, found)
    # Not among the aliases, as in a table with a column for each source it may be a source.
    if (name := table.find("licensed")) and looks_like_flags(table.cells[name]):
        found["licensed"] = name
    # In other tables than those of `read_terminology`, source_id may number the source itself.
    if table.find("route"):
        found |= {key: name for key in _OWN_NAMES if (name := table.find(key))}
    elif "source" in found and (name := table.find("iri")):
        found["iri"] = name
    if unused := [name for name in table.cells.columns if name not in found.values()]:
        log.note(
            "columns_unused", f"{table.origin}: did not use these columns: {some(unused, 10)}."
        )
    index = table.cells.index
    keys = {role: column_key(name) for role, name in found.items()}
    main = table.cells[found.get("term") or found["synonyms"]]
    terms = pd.DataFrame(
        {
            "concept": table.required(keys["concept"]),
            "term": to_series(to_arrow(main), index),
            "source": table.required("source") if "source" in found else table.default_source,
        }
    )
    for flag in (flag for flag in ("preferred", "licensed") if flag in found):
        terms[flag] = _marked(table, found[flag])
    for role in (role for role in (*_DETAILS, "source_id", "iri") if role in found):
        detail = table.text(keys[role])
        terms[role] = (map_distinct(detail, _scope) if role == "scope" else detail).replace(
            "", None
        )
    if "obsolete" in found:
        terms["obsolete"] = _marked(table, found["obsolete"])
    if "synonyms" in found:
        lists = table.text(keys["synonyms"])
        terms = _with_synonyms(terms, lists, named="term" in found)
    if "obsolete" in found:
        terms = log.drop(
            terms, terms.pop("obsolete"), "obsolete_dropped", f"that {table.origin} marks obsolete"
        )
    blank = is_blank(to_arrow(terms["term"]))
    terms = log.drop(
        terms,
        blank,
        "termless_dropped",
        f"without a term ({table.origin}, row {some(terms.index[blank].unique())})",
    )
    prefix = "" if "source" in found else table.default_source or ""
    return Terminology(table.origin, terms, prefix, by_headword=keys["concept"] == "headword")


def read_lists(file: File, log: Log) -> Terminology:
    """Lines of an identifier, a tab and names joined by bars, with no header."""
    cells = read_rows(file, "\t", 2, 0, log).set_axis(["concept", "synonyms"], axis=1)
    return read_plain(as_table(cells, log, str(file), file.stem), log)


def _check_roles(table: Table, found: Mapping[str, str]) -> None:
    present = {*found, *(["term"] if "synonyms" in found else [])}
    needed = ["concept", "term", *([] if table.default_source else ["source"])]
    if missing := [role for role in needed if role not in present]:
        items = " If each row is an item on a list, give --column item=NAME." * ("term" in missing)
        raise table.missing(*missing, remedy=_REMEDY + items)


def _marked(table: Table, name: str) -> pd.Series:
    text = table.text(column_key(name)).replace("", "0")
    return pd.Series(as_flags(text, partial(table.fault, name)), text.index)


def _scope(cell: str) -> str:
    """One spelling for EXACT, "exact synonym" and oboInOwl:hasExactSynonym."""
    match = re.fullmatch(
        rf"(?:.*[:#])?(?:has)?[ _]?({'|'.join(SCOPES)})[ _]?(?:synonym)?", cell.lower()
    )
    return match[1] if match else cell.lower()


def _with_synonyms(terms: pd.DataFrame, lists: pd.Series, *, named: bool) -> pd.DataFrame:
    rows, terms = terms.index, terms.reset_index(drop=True)
    pieces = lists.reset_index(drop=True).str.split("|").explode().astype("str").str.strip()
    # A row with nothing else on it stays, to be reported as one without a term.
    pieces = pieces[(pieces != "") | (not named and (lists.to_numpy() == "")[pieces.index])]
    synonyms = terms.loc[pieces.index].assign(term=pieces.str.replace(LITERAL_BAR, "|").array)
    if named:
        # A row's scope and type are those of its synonyms, not of the name beside them.
        names = terms.drop(columns=["scope", "term_type"], errors="ignore")
        synonyms = pd.concat([names.assign(preferred=True), synonyms.assign(preferred=False)])
    synonyms = synonyms.sort_index(kind="stable")
    return synonyms.set_axis(rows[synonyms.index])
