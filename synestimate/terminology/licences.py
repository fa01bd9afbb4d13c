"""Marking the terms that come from UMLS or SNOMED CT, whose licences forbid passing them on.

The mark is a column, so that it outlasts merging, renaming and a table that the user writes out.
"""

import re
from dataclasses import replace

import pandas as pd

from synestimate._base.arguments import as_names
from synestimate._base.options import Names
from synestimate.terminology.entries import Terminology
from synestimate.terminology.log import Log
from synestimate.terminology.sources import SourceChoice
from synestimate.terminology.tables import Table

LICENSED_NAME = re.compile(r"(?i)snomed|mrconso|(?<![a-z])(?:umls|sct(?:id|spa)?(?![a-z]))")
LICENSED_IDENTIFIER = r"(?i)(?:sctid|snomed\w*|umls\w*):|https?://.*(?:snomed|/umls/)"
# Columns of MRCONSO as a database exports it, and of SNOMED CT's descriptions.
_LICENSED_COLUMNS = ("sab", "aui", "sui", "casesignificanceid")


def has_licensed_columns(table: Table) -> bool:
    return table.find(*_LICENSED_COLUMNS) is not None


def marked_by_identifiers(file: Terminology) -> Terminology:
    """A file that is one source, such as an OWL edition, may have any name."""
    if not file.prefix or "licensed" in file.terms:
        return file
    if not file.terms["concept"].str.match(LICENSED_IDENTIFIER).any():
        return file
    return replace(file, terms=file.terms.assign(licensed=True))


def marked_by_source(terms: pd.DataFrame, named: Names) -> pd.DataFrame:
    """Mark the sources whose names give them away, and those that the user `named`."""
    found = terms["source"].unique().tolist()
    licensed = list(filter(LICENSED_NAME.search, found))
    if as_names(named):
        chosen = SourceChoice(named).rename(found, Log())
        licensed += [name for name, kept in zip(found, chosen, strict=True) if kept]
    if not licensed:
        return terms
    return terms.assign(licensed=terms["source"].isin(licensed) | terms.get("licensed", False))


def licensed_sources(terms: pd.DataFrame) -> frozenset[str]:
    """One that was merged from several is licensed if any of them is."""
    if "licensed" not in terms:
        return frozenset()
    return frozenset(terms["source"][terms["licensed"]].unique().tolist())
