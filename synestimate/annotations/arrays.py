"""Listings from 0/1 arrays, dense, sparse or nested."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_ROWS, MAX_SOURCES, check_limit
from synestimate.annotations.compress import Listings
from synestimate.annotations.identifiers import type_of
from synestimate.terminology.log import Log
from synestimate.terminology.sources import SourceChoice
from synestimate.terminology.strings import encode_sorted, is_blank, to_arrow
from synestimate.terminology.values import Fault, as_counts, as_flags


def array_listings(
    data: Any,
    concepts: Any,
    counts: Any,
    names: Sequence[str] | None,
    choice: SourceChoice,
    log: Log,
) -> Listings:
    if is_nested(data):
        if concepts is not None:
            raise InputError("A list of arrays has one concept per array; leave out `concepts`.")
        data, concepts = _stack(data)
    rows = _flags(data)
    height, width = rows.shape
    names = [f"source {k + 1}" for k in range(width)] if names is None else list(map(str, names))
    if len(names) != width or len(set(names)) != width:
        raise InputError(f"`source_names` must hold {width} different names, one for each column.")
    sources, rows = merge_columns(rows, choice.rename(names, log))
    weights = None
    if counts is not None:
        weights = as_counts(one_per_row(counts, height, "counts"), _fault_in("counts"))
    if concepts is None:
        return Listings(sources, rows, weights)
    concepts = one_per_row(concepts, height, "concepts")
    concept_of, ids = number_concepts(concepts, _fault_in("concepts"))
    return Listings(sources, rows, weights, concept_of, ids, id_type=type_of(concepts))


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


def _flags(data: Any) -> sparse.csr_array:
    array = data if sparse.issparse(data) else _dense(data)
    if 0 in array.shape:
        raise InputError("The data are empty.")
    if array.ndim != 2:
        raise InputError(
            "Expected a table, a path, or a 0/1 array of pairs × sources, "
            f"but got {type(data).__name__} of shape {array.shape}."
        )
    height, width = array.shape
    check_limit(width, MAX_SOURCES, "sources", "Rows are pairs and columns are sources.")
    check_limit(height, MAX_ROWS, "rows")

    def fault(row: int, column: int, problem: str) -> InputError:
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
