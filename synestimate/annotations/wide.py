"""Listings from 0/1 tables that have no terms."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_COUNT, check_limit
from synestimate.annotations.arrays import merge_columns, number_concepts
from synestimate.annotations.compress import Listings
from synestimate.terminology.formats.wide import (
    COUNT_COLUMNS,
    read_flags,
    source_columns,
    without_remarks,
)
from synestimate.terminology.header import column_key
from synestimate.terminology.log import Log
from synestimate.terminology.sources import SourceChoice
from synestimate.terminology.tables import Table
from synestimate.terminology.values import as_counts


def wide_listings(tables: Sequence[Table], choice: SourceChoice, log: Log) -> Listings:
    """Stack tables that have no terms: each row is a pair, or `count` of them."""
    first = tables[0]
    for table in tables[1:]:
        if set(map(column_key, table.cells.columns)) != set(map(column_key, first.cells.columns)):
            raise InputError(
                f"{first.origin} and {table.origin} have no terms to match their rows by, "
                "so they can be combined only if they have the same columns."
            )
    names = without_remarks(first, source_columns(first), log)
    renamed = choice.rename(names, log)
    used = [name for name, new in zip(names, renamed, strict=True) if new is not None]
    flags = sparse.vstack([read_flags(table, used) for table in tables], format="csr")
    sources, rows = merge_columns(flags, [new for new in renamed if new is not None])
    weights = None
    if first.find(*COUNT_COLUMNS):
        weights = np.concatenate([as_counts(*_column(table, *COUNT_COLUMNS)) for table in tables])
        check_limit(int(weights.sum()), MAX_COUNT, "items")
    if not first.find("concept", "concept_id"):
        return Listings(sources, rows, weights)
    numbered = [number_concepts(*_column(table, "concept", "concept_id")) for table in tables]
    ids = np.unique(np.concatenate([own for _, own in numbered]))
    concept_of = np.concatenate([np.searchsorted(ids, own)[codes] for codes, own in numbered])
    return Listings(sources, rows, weights, concept_of, ids)


def _column(table: Table, *keys: str) -> tuple[pd.Series, partial[InputError]]:
    name = str(table.find(*keys))
    return table.cells[name], partial(table.fault, name)
