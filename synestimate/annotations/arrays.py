"""Listings from 0/1 arrays, dense, sparse or nested."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_LISTINGS, MAX_ROWS, MAX_SOURCES, check_limit
from synestimate.annotations.compress import Listings
from synestimate.annotations.identifiers import type_of
from synestimate.annotations.orientation import refuse_transposed
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions
from synestimate.terminology.placeholders import PLACEHOLDERS
from synestimate.terminology.sources import SourceChoice
from synestimate.terminology.strings import encode_sorted, is_blank, to_arrow
from synestimate.terminology.table_options import doubts
from synestimate.terminology.values import Fault, as_counts, as_flags

# Fewer rows than these can have counts that equal their sums by chance.
ROW_SUM_ROWS = 5


def array_listings(
    data: Any,
    concepts: Any,
    counts: Any,
    names: Sequence[str] | None,
    options: ReadingOptions,
    log: Log,
) -> Listings:
    if is_nested(data):
        if concepts is not None:
            raise InputError("A list of arrays has one concept per array; leave out `concepts`.")
        if options["transpose"]:
            raise InputError("`transpose` applies to one array, and not to a list of them.")
        data, concepts = _stack(data)
    rows = _flags(data, options["transpose"])
    height, width = rows.shape
    if options["reverse"]:
        check_limit(height * width, MAX_LISTINGS, "cells to reverse")
        rows = sparse.csr_array(~rows.astype(bool).toarray(), dtype=np.int32)
    plain = concepts is None and counts is None and not options["transpose"]
    if plain and doubts(options, "transposed"):
        refuse_transposed(rows, () if names is None else list(map(str, names)))
    names = [f"source {k + 1}" for k in range(width)] if names is None else list(map(str, names))
    if len(names) != width or len(set(names)) != width:
        raise InputError(f"`source_names` must hold {width} different names, one for each column.")
    sources, rows = merge_columns(rows, SourceChoice.of(options).rename(names, log))
    weights = None
    if counts is not None:
        weights = row_counts(one_per_row(counts, height, "counts"), _fault_in("counts"), rows, log)
        sums = weights.max() > 1 and (weights == np.diff(rows.indptr)).all()
        if sums and height >= ROW_SUM_ROWS and doubts(options, "row-sums"):
            raise InputError(
                "In every row, `counts` is the number of lists that have a 1, so it seems to be "
                "the row's sum, and not how many items it stands for. Leave out `counts`, or give "
                "as_is='row-sums'."
            )
    if concepts is None:
        return Listings(sources, rows, weights)
    concepts = one_per_row(concepts, height, "concepts")
    concept_of, ids = number_concepts(concepts, _fault_in("concepts"))
    return Listings(sources, rows, weights, concept_of, ids, id_type=type_of(concepts))


def row_counts(
    values: NDArray | pd.Series, fault: Fault, rows: sparse.csr_array, log: Log
) -> NDArray[np.int64]:
    """The count of each row. That of the row of zeros may be left open, as it is the unknown."""
    lists = np.diff(rows.indptr)
    ends = np.flatnonzero((lists == 0) | (lists == rows.shape[1]))
    text = pd.Series(values).iloc[ends].astype("str").fillna("").str.strip()
    left_open = ends[text.isin([*PLACEHOLDERS, "", "*", "x", "X"]).to_numpy()]
    if len(unknown := left_open[lists[left_open] == 0]):
        log.note("unknown_cell", "Took the row of zeros, which has no count, for the unseen.")
        values = np.array(values, object)
        values[unknown] = 0
    elif len(left_open) == 1 and pd.to_numeric(pd.Series(values), errors="coerce").any():
        raise fault(
            int(left_open[0]),
            "the row of ones has no count. If it is the unseen, as 0 means listed, give --reverse.",
        )
    return as_counts(values, fault)


def merge_columns(
    rows: sparse.csr_array, renamed: Sequence[str | None]
) -> tuple[tuple[str, ...], sparse.csr_array]:
    """Add up the columns that have the same new name, and leave out those with none."""
    sources = tuple(dict.fromkeys(name for name in renamed if name is not None))
    if len(sources) < len(renamed):
        target = np.array([[name == source for source in sources] for name in renamed], np.int32)
        rows = rows @ sparse.csr_array(target)
        rows.sort_indices()
    return sources, rows


def one_per_row(values: Any, rows: int, keyword: str) -> NDArray:
    # NumPy would turn a missing value among strings into the text "nan".
    has_text = isinstance(values, list | tuple) and any(isinstance(v, str) for v in values)
    array = np.asarray(values, dtype=object if has_text else None)
    if array.shape != (rows,):
        raise InputError(
            f"`{keyword}` must have one value for each of the {rows:,} rows, "
            f"but its shape is {array.shape}."
        )
    return array


def number_concepts(
    concepts: NDArray | pd.Series, fault: Fault
) -> tuple[NDArray[np.integer], NDArray[np.object_]]:
    """Each row's place among the sorted identifiers, and those identifiers."""
    if isinstance(concepts, np.ndarray) and concepts.dtype.kind in "iu":
        numbers, places = np.unique(concepts, return_inverse=True)
        return places, np.array(list(map(str, numbers.tolist())), object)
    text = to_arrow(pd.Series(concepts))
    if (blank := is_blank(text)).any():
        raise fault(int(blank.argmax()), "the concept is missing.")
    codes, ids = encode_sorted(pc.utf8_trim_whitespace(text))
    return codes, ids.to_numpy(zero_copy_only=False)


def _fault_in(keyword: str) -> Fault:
    return lambda position, problem: InputError(f"{keyword}[{position}]: {problem}")


def is_nested(data: Any) -> bool:
    if isinstance(data, list | tuple) or (getattr(data, "dtype", None) == "O" and data.ndim == 1):
        for item in data:
            if getattr(item, "ndim", 1) == 2:
                return True
            if isinstance(item, list | tuple | np.ndarray) and len(item):
                return bool(np.ndim(next(iter(item))))
    return False


def _stack(blocks: Sequence[Any]) -> tuple[NDArray, NDArray[np.intp]]:
    arrays = [_dense(block.toarray() if sparse.issparse(block) else block) for block in blocks]
    filled = {place: array for place, array in enumerate(arrays) if array.size}
    if not filled:
        raise InputError("The data are empty.")
    width = next(iter(filled.values())).shape[-1]
    for place, array in filled.items():
        if array.shape[1:] != (width,):
            raise InputError(
                f"Every concept needs an array of terms × {width} sources, "
                f"but the one at index {place} has shape {array.shape}."
            )
    sizes = [len(array) for array in filled.values()]
    return np.concatenate(list(filled.values())), np.repeat(list(filled), sizes)


def _dense(data: Any) -> NDArray:
    if np.ma.is_masked(data):
        raise InputError("The array has masked values; every value must be 0 or 1.")
    try:
        return np.asarray(data)
    except ValueError:
        raise InputError("The rows differ in length; each needs one value per source.") from None


def _flags(data: Any, transposed: bool) -> sparse.csr_array:
    array = data if sparse.issparse(data) else _dense(data)
    if 0 in array.shape:
        raise InputError("The data are empty.")
    if array.ndim != 2:
        raise InputError(
            "Expected a table, a path, or a 0/1 array of pairs × sources, "
            f"but got {type(data).__name__} of shape {array.shape}."
        )
    array = array.T if transposed else array
    height, width = array.shape
    check_limit(width, MAX_SOURCES, "sources", "If the rows are the sources, give --transpose.")
    check_limit(height, MAX_ROWS, "rows")

    def fault(row: int, column: int, problem: str) -> InputError:
        row, column = (column, row) if transposed else (row, column)
        return InputError(f"The array, row {row}, column {column} (counting from 0): {problem}")

    if sparse.issparse(array):
        stored = sparse.coo_array(array, copy=True)
        stored.sum_duplicates()
        ones = as_flags(
            stored.data, lambda k, problem: fault(stored.row[k], stored.col[k], problem)
        )
        row, column = stored.row[ones], stored.col[ones]
    else:
        ones = as_flags(array.ravel(), lambda k, problem: fault(k // width, k % width, problem))
        row, column = np.divmod(np.flatnonzero(ones), width)
    starts = np.concatenate([[0], np.bincount(row, minlength=height).cumsum()])
    return sparse.csr_array((np.ones(len(row), np.int32), column, starts), shape=(height, width))
