"""Cleaning a table that is already in memory."""

import pandas as pd

from synestimate._base.arguments import as_names, check_choice
from synestimate._base.errors import InputError
from synestimate._base.options import Names
from synestimate.terminology.cleaning.pipeline import Audit, apply_rules
from synestimate.terminology.cleaning.rules import RULES
from synestimate.terminology.header import column_key
from synestimate.terminology.log import Log
from synestimate.terminology.options import ROLES
from synestimate.terminology.tables import Table


def clean_terms(table: pd.DataFrame, *, skip_rules: Names = ()) -> pd.DataFrame:
    """Apply the fourteen rules of Blair et al. (2014) to a table with concept and term columns.

    Returns the rows that no rule removes, with the same columns and `original`, the old spelling.
    """
    terms = _checked(table, skip_rules)
    cleaned = apply_rules(terms, skip_rules, Log())
    return cleaned.rename(columns=dict(zip(terms.columns, table.columns, strict=True)))


def audit_cleaning(table: pd.DataFrame, *, skip_rules: Names = ()) -> pd.DataFrame:
    """What `clean_terms` does: a row for each time that a rule rewrites or removes a term."""
    terms, audit = _checked(table, skip_rules), Audit(detailed=True)
    apply_rules(terms, skip_rules, Log(), audit)
    return audit.table(terms)


def _checked(table: pd.DataFrame, skip_rules: Names) -> pd.DataFrame:
    check_choice("A rule", as_names(skip_rules), RULES)
    if not isinstance(table, pd.DataFrame):
        raise InputError("Expected a table, such as `read_terminology` returns.")
    known = (*ROLES, "original")
    terms = table.rename(columns=lambda name: key if (key := column_key(name)) in known else name)
    if missing := [key for key in ("concept", "term") if key not in terms]:
        raise Table(table, "The table").missing(*missing)
    return terms
