"""Telling the forms of input apart."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from synestimate.annotations.arrays import array_listings, one_per_row
from synestimate.annotations.compress import compress
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.terms import term_listings
from synestimate.annotations.wide import lengthen, source_columns, wide_listings
from synestimate.errors import InputError
from synestimate.terminology.files import File
from synestimate.terminology.formats.plain import table_terms
from synestimate.terminology.log import Log, some
from synestimate.terminology.sources import Names, SourceChoice, choose_sources
from synestimate.terminology.tables import Table, as_table, read_table


def annotate(
    data: Any,
    *,
    concepts: Any = None,
    counts: Any = None,
    clean: str = "fold",
    encoding: str = "utf-8",
    source_names: Sequence[str] | None = None,
    sources: Names | None = None,
    exclude: Names = (),
    merge: Mapping[str, Names] | None = None,
) -> Annotations:
    """Validate and compress a table, one or more files, or 0/1 arrays."""
    if isinstance(data, Annotations):
        return data
    if clean not in ("fold", "none"):
        raise InputError(f"clean must be fold or none, not {clean!r}.")
    log = Log()
    choice = SourceChoice(sources, exclude, merge or {})
    items = data if isinstance(data, list | tuple) else [data]
    if items and all(isinstance(item, str | os.PathLike) for item in items):
        tables = [read_table(File(Path(item), encoding), log) for item in items]
    elif isinstance(data, pd.DataFrame):
        tables = [as_table(data, log)]
    else:
        tables = []
    for key, values in (("concept", concepts), ("count", counts)):
        if tables and values is not None:
            column = one_per_row(values, len(tables[0].cells), f"{key}s")
            tables[0] = replace(tables[0], cells=tables[0].cells.assign(**{key: column}))
    if not tables:
        listings = array_listings(data, concepts, counts, source_names, choice, log)
    elif any(table.find("term", "source") for table in tables):
        parts = [table_terms(lengthen(t, choice, log) if _is_wide(t) else t, log) for t in tables]
        terms = choose_sources(pd.concat(parts, ignore_index=True), choice, log)
        del parts, tables
        listings = term_listings(terms, folded=clean != "none")
    else:
        listings = wide_listings(tables, choice, log)
    annotations = compress(listings, log)
    if len(annotations.sources) < 2:
        raise InputError(f"An estimate needs at least two sources: {some(annotations.sources)}.")
    if annotations.patterns.sum(axis=1).max() < 2:
        raise InputError("The sources never overlap.")
    return annotations


def _is_wide(table: Table) -> bool:
    return not table.find("source") and bool(source_columns(table))
