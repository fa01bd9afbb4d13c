"""Keeping terms by scope, language, term type and identifier prefix."""

from collections.abc import Callable

import pandas as pd

from synestimate.terminology.identifiers import prefix_of, standard_prefix
from synestimate.terminology.languages import language_key
from synestimate.terminology.log import Log, counted
from synestimate.terminology.options import Options
from synestimate.terminology.sources import Names, as_names
from synestimate.terminology.strings import where


def filter_terms(terms: pd.DataFrame, options: Options, log: Log) -> pd.DataFrame:
    """A term whose scope, language or type is not known passes that filter."""
    filters: list[tuple[str, Names, Callable[[str], str], bool]] = [
        ("scope", options.scopes, str.lower, True),
        ("language", options.languages, language_key, True),
        ("term_type", options.term_types, str.lower, True),
        ("term_type", options.exclude_term_types, str.lower, False),
    ]
    for column, names, key, keep in filters:
        if names and column in terms:
            terms = _filter(terms, column, as_names(names), key, keep, log)
        elif names:
            log.notes.append(f"The input gives no {column.replace('_', ' ')} to filter by.")
    if options.prefixes:
        wanted = {standard_prefix(name.rstrip(":")) for name in as_names(options.prefixes)}
        others = where(terms["concept"], lambda concept: prefix_of(concept) not in wanted)
        terms = log.drop(terms, others, "under other identifier prefixes")
    return terms


def note_loose_scopes(terms: pd.DataFrame, options: Options, log: Log) -> None:
    if options.scopes or "scope" not in terms:
        return
    if loose := int(terms["scope"].isin(["broad", "narrow", "related"]).sum()):
        amount = counted(loose, "broad, narrow or related synonym")
        log.notes.append(f"Kept {amount}; --scopes exact leaves them out.")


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
        terms, unwanted, f"whose {column.replace('_', ' ')} {verb} {' or '.join(names)}"
    )
