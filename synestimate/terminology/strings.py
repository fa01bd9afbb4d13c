"""Operations on whole columns of text."""

import unicodedata
from collections.abc import Callable, Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# What word processors and web pages put in: curly quotes, dashes and invisible marks.
_TYPOGRAPHY = str.maketrans("‘’“”‐‑–—−", "''\"\"-----", "\u00ad\u200b\u2060\ufeff")
_PYTHON_BATCH = 100_000


def to_arrow(column: pd.Series) -> pa.Array:
    """A column as one array of text, with missing values empty."""
    if column.dtype.kind == "f" and (column.dropna() % 1 == 0).all():
        # pandas turns whole numbers into floats when one is missing; 7.0 is the identifier 7.
        column = column.map("{:.0f}".format, na_action="ignore")
    text = pa.array(column.astype("str"), pa.large_string())
    if isinstance(text, pa.ChunkedArray):
        text = text.chunk(0) if text.num_chunks == 1 else text.combine_chunks()
    return text.fill_null("") if text.null_count else text


def to_series(text: pa.Array, index: pd.Index | None = None) -> pd.Series:
    return pd.Series(pd.array(text, dtype="str"), index=index, copy=False)


def to_mask(flags: pa.Array) -> NDArray[np.bool_]:
    return flags.to_numpy(zero_copy_only=False)


def encode(values: pa.Array) -> tuple[NDArray[np.int32], pa.Array]:
    """Each value's place among the distinct values, and those values."""
    encoded = values.dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary


def encode_sorted(values: pa.Array) -> tuple[NDArray[np.int32], pa.Array]:
    """As `encode`, with a result that does not depend on the order of the values."""
    codes, distinct = encode(values)
    order = pc.sort_indices(distinct).to_numpy()
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    return rank[codes], distinct.take(order)


def rewrite_where(text: pa.Array, chosen: pa.Array, rewrite: Callable[[str], str]) -> pa.Array:
    """Apply a Python function to the chosen strings alone, as it costs far more than a kernel."""
    codes, subset = encode(text.filter(chosen))
    if not len(subset):
        return text
    batches = [
        pa.array(map(rewrite, subset.slice(start, _PYTHON_BATCH).to_pylist()), text.type)
        for start in range(0, len(subset), _PYTHON_BATCH)
    ]
    return pc.replace_with_mask(text, chosen, pa.concat_arrays(batches).take(codes))


def where(column: pd.Series, test: Callable[[str], object]) -> NDArray[np.bool_]:
    """Apply a Python test to a column, once for each distinct value."""
    codes, distinct = encode(to_arrow(column))
    return np.array([bool(test(value)) for value in distinct.to_pylist()], bool)[codes]


def among(column: pd.Series, values: pd.Series | Collection[str]) -> NDArray[np.bool_]:
    """As `isin`, which converts its values one at a time."""
    own = to_arrow(values) if isinstance(values, pd.Series) else pa.array(values, pa.large_string())
    return to_mask(pc.is_in(to_arrow(column), own))


def map_distinct(column: pd.Series, function: Callable[[str], str | None]) -> pd.Series:
    codes, distinct = encode(to_arrow(column))
    mapped = pa.array(map(function, distinct.to_pylist()), pa.large_string())
    return to_series(mapped.take(codes), column.index)


def best_terms(group_of: NDArray[np.integer], terms: pa.Array, merit: NDArray) -> pa.Array:
    """For groups 0, 1, 2, ..., the term of most merit; of several, the first in sorted order."""
    best = np.full(group_of.max(initial=-1) + 1, merit.min(initial=0))
    np.maximum.at(best, group_of, merit)
    top = merit == best[group_of]
    candidates = pa.table({"group": group_of[top], "term": terms.filter(top)})
    chosen = candidates.group_by("group", use_threads=False).aggregate([("term", "min")])
    return chosen.sort_by("group")["term_min"].combine_chunks()


def fold_term(term: str) -> str:
    """The form in which terms are compared: NFKC, case folded, plainly typed and spaced."""
    plain = unicodedata.normalize("NFKC", term).translate(_TYPOGRAPHY)
    return " ".join(unicodedata.normalize("NFKC", plain.casefold()).split())


def fold(terms: pa.Array) -> pa.Array:
    """`fold_term` for every term."""
    irregular = pc.match_substring_regex(terms, r"[^ -~]|^ | $|  ")
    return rewrite_where(pc.ascii_lower(terms), irregular, fold_term)


def is_blank(text: pa.Array) -> NDArray[np.bool_]:
    return to_mask(pc.match_substring_regex(text, r"^[\s\pZ\x{ad}\x{200b}\x{2060}\x{feff}]*$"))
