"""Telling a capture table whose rows are the lists from one whose rows are the items."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from synestimate._base.errors import InputError
from synestimate.annotations.suspicions import chance_of_gap
from synestimate.terminology.header import column_key

_LISTS = (
    "sites?|plots?|quadrats?|transects?|stations?|samples?|occasions?|visits?|nights?|days?|"
    "sessions?|surveys?|traps?|observers?|obs|lists?|sources?|registers?|weeks?|years?"
)
_LIST_NAME = re.compile(rf"(?:{_LISTS})(?:[_.]?(?:id|name|no|\d+|[a-z]))?")
_ITEM_NAME = re.compile(
    r"(?:species|sp|taxon|taxa|asv|otu|animal|individual|person|patient|item|tag)"
    r"(?:[_.]?(?:id|name|no|\d+))?"
)
_FEWEST_COLUMNS, _UNLIKELY, _FILLED_SHARE = 8, 0.01, 0.8


def refuse_transposed(
    rows: sparse.csr_array, columns: Sequence[str] = (), labels: Sequence[str] = ()
) -> None:
    """`labels` are what the table calls its rows: their column's name, and the first of them."""
    height, width = rows.shape
    if width < _FEWEST_COLUMNS or height < 2 or rows.nnz == height * width:
        return
    by_columns, by_rows = _are_lists(columns, every=True), _are_lists(labels, every=False)
    if by_columns or by_rows is False:
        return
    sizes = np.bincount(rows.indices, minlength=width)
    if by_rows or by_columns is False:
        # Sites can be the items too, as in a study of occupancy, but are then many.
        wrong = 2 * width > height or (by_rows and by_columns is False)
    elif width <= height:
        return
    else:
        # Items are in the table because they were found, whereas a list may find nothing.
        never_empty = sizes.all() and _chance_of_none_empty(rows) < _UNLIKELY
        wide = width >= 3 * max(height, _FEWEST_COLUMNS) and (sizes > 0).mean() > _FILLED_SHARE
        wrong = never_empty or wide
    if wrong:
        raise InputError(
            f"The table seems transposed: its {width:,} columns would be the lists, and its "
            f"{height:,} rows the items. If the rows are sites, samples or lists, give "
            "--transpose. If they are the items, give --as-is transposed."
        )


def _are_lists(names: Sequence[str], *, every: bool) -> bool | None:
    """Whether these names are those of lists, or of items; None if they do not say."""
    keys, agree = list(map(column_key, names)), all if every else any
    for pattern, verdict in ((_ITEM_NAME, False), (_LIST_NAME, True)):
        if keys and agree(pattern.fullmatch(key) for key in keys):
            return verdict
    return None


def _chance_of_none_empty(rows: sparse.csr_array) -> float:
    return chance_of_gap(rows.T.toarray() > 0, np.ones(rows.shape[1], np.int64))
