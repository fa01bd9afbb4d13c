"""Keeping terms by scope, language, term type and identifier prefix."""

from collections.abc import Callable
from dataclasses import replace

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


def filter_terms(terms: pd.DataFrame, options: ReadingOptions, log: Log) -> pd.DataFrame:
    """A term whose scope, language or type is not known passes that filter."""
    filters: list[tuple[str, Names, Callable[[str], str], bool]] = [
        ("scope", options["scopes"], str.lower, True),
        ("language", options["languages"], language_key, True),
        ("term_type", options["term_types"], str.lower, True),
        ("term_type", options["exclude_term_types"], str.lower, False),
    ]
    for column, names, key, keep in filters:
        if names and column in terms:
            terms = _filter(terms, column, as_names(names), key, keep, log)
        elif names:
            log.note(
                "nothing_to_filter", f"The input gives no {column.replace('_', ' ')} to filter by."
            )
    return terms


def filter_prefixes(file: Terminology, prefixes: Names, log: Log) -> Terminology:
    """Judge entries by their own identifiers, before alignment renames them. Bare ones pass."""
    if not prefixes:
        return file
    wanted = {"", *(standard_prefix(name.rstrip(":")) for name in as_names(prefixes))}
    others = where(file.terms["concept"], lambda own: prefix_of(contract(own)) not in wanted)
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


def _filter(
    terms: pd.DataFrame,
    column: str,
    names: list[str],
    key: Callable[[str], str],
    keep: bool,
    log: Log,
) -> pd.DataFrame:
    named = set(map(key, names))
    unwanted = where(terms[column], lambda value: value and (key(value) in named) != keep)
    verb = "is not" if keep else "is"
    return log.drop(
        terms, unwanted, "filtered", f"whose {column.replace('_', ' ')} {verb} {' or '.join(names)}"
    )
