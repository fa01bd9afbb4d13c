"""Keeping terms by scope, language, term type and identifier prefix."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from synestimate._base.arguments import as_names
from synestimate._base.notices import counted, some
from synestimate._base.options import Names
from synestimate.terminology.entries import Terminology
from synestimate.terminology.identifiers import contract, prefix_of, standard_prefix
from synestimate.terminology.languages import language_key
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions
from synestimate.terminology.strings import where
from synestimate.terminology.term_types import type_key, type_keys

# The form in which a name is compared, and all the names that a cell answers to.
_Key = Callable[[str], str]
_Keys = Callable[[str], set[str]]


def filter_terms(
    terms: pd.DataFrame, options: ReadingOptions, log: Log, type_labels: Mapping[str, str]
) -> pd.DataFrame:
    """A term whose scope, language or type is not known passes that filter."""

    def types(cell: str) -> set[str]:
        return type_keys(cell, type_labels)

    named = [*as_names(options["term_types"]), *as_names(options["exclude_term_types"])]
    if named and "term_type" in terms:
        _check_types(terms["term_type"], named, types, log)
    filters: list[tuple[str, Names, _Key, _Keys, bool]] = [
        ("scope", options["scopes"], str.lower, lambda cell: {cell.lower()}, True),
        ("language", options["languages"], language_key, lambda cell: {language_key(cell)}, True),
        ("term_type", options["term_types"], type_key, types, True),
        ("term_type", options["exclude_term_types"], type_key, types, False),
    ]
    for column, given, key, keys, keep in filters:
        names, what = as_names(given), column.replace("_", " ")
        if names and column in terms:
            unwanted = _unwanted(terms[column], set(map(key, names)), keys, keep)
            reason = f"whose {what} {'is not' if keep else 'is'} {' or '.join(names)}"
            terms = log.drop(terms, unwanted, "filtered", reason)
        elif names:
            log.note("nothing_to_filter", f"The input gives no {what} to match with {some(names)}.")
    return terms


def filter_prefixes(file: Terminology, prefixes: Names, log: Log) -> Terminology:
    """Judge entries by their own identifiers, before alignment renames them. Bare ones pass."""
    if not prefixes:
        return file
    wanted = {"", *(standard_prefix(name.rstrip(":")) for name in as_names(prefixes))}
    forms = (contract, file.prefixes.contract)
    others = where(
        file.terms["concept"], lambda own: all(prefix_of(form(own)) not in wanted for form in forms)
    )
    return replace(
        file,
        terms=log.drop(
            file.terms, others, "filtered", f"of {file.origin} under other identifier prefixes"
        ),
    )


def note_languages(terms: pd.DataFrame, options: ReadingOptions, log: Log) -> None:
    if options["languages"] or "language" not in terms:
        return
    languages = set(map(language_key, terms["language"].dropna().unique())) - {"", "und"}
    if len(languages) > 1:
        log.note(
            "several_languages",
            f"Kept terms in {len(languages)} languages ({some(sorted(languages))}), so "
            "translations count as synonyms; --languages chooses among them.",
        )


def note_loose_scopes(terms: pd.DataFrame, options: ReadingOptions, log: Log) -> None:
    if options["scopes"] or "scope" not in terms:
        return
    if loose := int(terms["scope"].isin(["broad", "narrow", "related"]).sum()):
        amount = counted(loose, "broad, narrow or related synonym")
        log.note("loose_scopes", f"Kept {amount}; --scopes exact leaves them out.")


def _unwanted(column: pd.Series, named: set[str], keys: _Keys, keep: bool) -> np.ndarray:
    return where(column, lambda cell: cell and named.isdisjoint(keys(cell)) == keep)


def _check_types(column: pd.Series, named: list[str], keys: _Keys, log: Log) -> None:
    cells = column.dropna().unique().tolist()
    known = {key for cell in cells for key in keys(cell)}
    if absent := [name for name in named if type_key(name) not in known]:
        found = sorted({kind for cell in cells for kind in cell.split("|")})
        log.warn(
            "term_type_absent",
            f"No term has the type {' or '.join(absent)}. The types are {some(found, 20)}.",
        )
