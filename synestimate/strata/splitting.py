"""Dividing the input into one compressed table for each stratum."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synestimate._base import arguments
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_STRATA, check_limit
from synestimate._base.notices import counted, some
from synestimate.annotations.arrays import is_nested, one_per_row
from synestimate.annotations.compress import Listings, compress
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import compress_as_meant, read_listings, tabulate
from synestimate.annotations.options import InputOptions
from synestimate.annotations.reshape import listings_of
from synestimate.annotations.strata_column import joined, one_per_concept, stratum_names
from synestimate.strata.columns import several_columns
from synestimate.strata.groups import strata_of
from synestimate.strata.hierarchy import NO_BRANCH, SEVERAL
from synestimate.terminology.log import Log
from synestimate.terminology.reading import is_tabular

NO_STRATUM = "(no stratum)"
SMALL_STRATA = "(small strata)"


def split(
    data: Any, strata: Any, merge_below: int, reading: InputOptions
) -> tuple[Annotations, dict[str, Annotations]]:
    """The whole table, with notes on its division, and each stratum's."""
    merge_below, log, whole = arguments.whole("merge_below", merge_below, 0), Log(), None
    if columns := several_columns(data, strata, reading):
        listings = _by_columns(data, strata, columns, reading, log)
    elif _is_by_concept(data, strata):
        whole = tabulate(data, reading, keep_rows=True)
        listings = _grouped(whole, strata, reading.get("encoding") or "utf-8", log)
    else:
        listings = _by_row(data, strata, reading, log)
    assert listings.strata is not None
    names = stratum_names(pd.Series(listings.strata), log)
    if listings.ids is not None:
        names = _by_concept(pd.Series(listings.ids[listings.concept_of]), names)
    listed = np.diff(listings.rows.indptr) > 0
    sizes = listed * (1 if listings.weights is None else listings.weights)
    names = _settled(names, sizes, merge_below, listings.ids is not None, log)
    if whole is None:
        whole = compress_as_meant(listings, reading, log)
    else:
        notes, warnings = (*whole.notes, *log.notes), (*whole.warnings, *log.warnings)
        whole = replace(whole, notes=notes, warnings=warnings)
    rows = pd.Series(np.flatnonzero(sizes)).groupby(names[sizes > 0].to_numpy()).agg(list)
    remedy = "Group them more coarsely, or join the small ones with --merge-below."
    check_limit(len(rows), MAX_STRATA, "strata", remedy)
    return whole, {
        name: compress(listings.take(np.array(rows[name])), Log())
        for name in sorted(rows.index, key=_reading_order)
    }


def _by_columns(
    data: Any, strata: Any, columns: tuple[str, ...], reading: InputOptions, log: Log
) -> Listings:
    if not is_tabular(data):
        values = joined([stratum_names(column, log) for _, column in strata.items()])
        return _by_row(data, values.to_numpy(object), reading, log)
    if isinstance(strata, pd.DataFrame):
        data = data.copy()
        data[strata.columns] = strata
    return read_listings(data, reading, log, columns, covariates=[])


def _by_row(data: Any, strata: Any, reading: InputOptions, log: Log) -> Listings:
    if isinstance(data, Annotations):
        raise InputError("Compressed annotations have no rows or columns; give strata by concept.")
    if isinstance(strata, str):
        if not is_tabular(data):
            raise InputError(f"There is no file {strata}, and an array has no named columns.")
        return read_listings(data, reading, log, strata, covariates=[])
    if isinstance(data, pd.DataFrame):
        table, column = _with_column(data, one_per_row(strata, len(data), "strata"))
        return read_listings(table, reading, log, column, covariates=[])
    if is_tabular(data):
        raise InputError("For files or several tables, give `strata` by column or by concept.")
    listings = read_listings(data, reading, log)
    if is_nested(data) and listings.ids is not None:
        places = listings.ids.astype(int)[listings.concept_of]
        return replace(listings, strata=one_per_row(strata, len(data), "strata")[places])
    return replace(listings, strata=one_per_row(strata, listings.rows.shape[0], "strata"))


def _is_by_concept(data: Any, strata: Any) -> bool:
    if isinstance(strata, str):
        return bool(Path(strata).suffix) and os.path.isfile(os.path.expanduser(strata))
    if not isinstance(strata, pd.Series):
        return isinstance(strata, Mapping | pd.DataFrame | os.PathLike)
    if isinstance(data, pd.DataFrame):
        return not strata.index.equals(data.index)
    if is_tabular(data) or isinstance(data, Annotations):
        return True
    # A column cut from the same table as the array has row numbers for its index.
    rows = data.shape[0] if hasattr(data, "shape") else len(data)
    return len(strata) != rows or strata.index.dtype.kind not in "iu"


def _with_column(table: pd.DataFrame, values: NDArray) -> tuple[pd.DataFrame, str]:
    """Values that are one of the table's own columns must not also be read as a source."""
    given = pd.Series(values, table.index).astype("str")
    for name, column in table.items():
        if column.astype("str").equals(given):
            return table, str(name).strip()
    return table.assign(**{"strata=": values}), "strata="


def _grouped(whole: Annotations, groups: Any, encoding: str, log: Log) -> Listings:
    if (concepts := whole.concepts) is None:
        raise InputError(
            "This table has no concepts, so give `strata` as a column, or a value for each row."
        )
    listings, _ = listings_of(whole)
    names = strata_of(concepts.ids, groups, encoding, log)
    return replace(listings, strata=names[listings.concept_of])


def _by_concept(concepts: pd.Series, names: pd.Series) -> pd.Series:
    """Give the rows that name no stratum that of their concept's other rows."""
    known = one_per_concept(concepts, names, lambda row, why: InputError(f"strata[{row}]: {why}"))
    return known.reindex(concepts, fill_value="").reset_index(drop=True)


def _settled(
    names: pd.Series, sizes: NDArray, merge_below: int, has_concepts: bool, log: Log
) -> pd.Series:
    """Name the stratum of what has none, and join the small ones."""
    noun = "pair" if has_concepts else "item"
    totals = pd.Series(sizes).groupby(names.to_numpy()).sum()
    if loose := int(totals.get("", 0)):
        if loose == totals.sum():
            raise InputError("Nothing has a stratum: every value is empty.")
        log.warn(
            "no_stratum",
            f"No stratum is given for {counted(loose, noun)}, which are kept as {NO_STRATUM}. "
            "If what few sources list is likelier to lack one, the other strata look more complete "
            "than they are.",
        )
    totals = totals.rename({"": NO_STRATUM})
    if len(empty := totals.index[totals == 0].difference([NO_STRATUM])):
        log.warn(
            "empty_stratum",
            f"No source lists anything in {some(empty, 10)}, so the totals omit it.",
        )
    names = names.replace("", NO_STRATUM)
    small = totals.index[(totals > 0) & (totals < merge_below)]
    if len(small) < 2:
        return names
    log.note(
        "small_strata_joined",
        f"Joined {len(small):,} strata of under {counted(merge_below, noun)} as {SMALL_STRATA}: "
        f"{some(small, 10)}.",
    )
    return names.mask(names.isin(small), SMALL_STRATA)


def _reading_order(name: str) -> tuple[bool, list[str | float], str]:
    """Alphabetical, but with numbers by size, and our own names last."""
    parts = re.split(r"((?:(?<![\w.])-)?[0-9]+(?:\.[0-9]+)?)", name.casefold())
    key = [float(part) if place % 2 else part for place, part in enumerate(parts)]
    return name in (SEVERAL, NO_BRANCH, NO_STRATUM, SMALL_STRATA), key, name
