"""Checking 0/1 values and counts, however they are stored."""

import re
from collections import Counter
from collections.abc import Callable
from decimal import Decimal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_COUNT, check_limit

# Makes the error for the value at a position, given what is wrong with it.
Fault = Callable[[int, str], InputError]

_WORDS = {"true": 1, "t": 1, "yes": 1, "y": 1, "false": 0, "f": 0, "no": 0, "n": 0}
_NUMBER = re.compile(r"[+-]?\d{1,30}([.,]\d{0,30})?(e[+-]?\d{1,2})?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' \u00a0\u202f]\d{3})+")


def as_flags(values: NDArray | pd.Series, fault: Fault) -> NDArray[np.bool_]:
    """Accept 0 and 1 as numbers, as text or as truth values."""
    if _is_numeric(values):
        numbers = np.asarray(values)
    else:
        codes, texts = _distinct_texts(values)
        parsed = [_WORDS.get(text, _number(text)) for text in texts]
        numbers = np.array([n if n in (0, 1) else -1 for n in parsed], np.int8)[codes]
    flags = numbers == 1
    wrong = ~flags & (numbers != 0)
    if wrong.any():
        position = int(wrong.argmax())
        raise fault(position, f"expected 0 or 1, found {_shown(values, position)}.")
    return flags


def as_counts(values: NDArray | pd.Series, fault: Fault) -> NDArray[np.int64]:
    codes, texts = _distinct_texts(values)
    numbers = []
    for code, text in enumerate(texts):
        number = _number(text)
        if _GROUPED.fullmatch(text) and not _is_numeric(values):
            problem = "write counts without thousands separators or decimals"
        elif number is None or number != number.to_integral_value():
            problem = "expected a whole number as the count"
        elif number < 0:
            problem = "a count cannot be negative"
        else:
            numbers.append(int(number))
            continue
        position = int((codes == code).argmax())
        raise fault(position, f"{problem}, found {_shown(values, position)}.")
    uses = np.bincount(codes, minlength=len(numbers)).tolist()
    check_limit(sum(n * use for n, use in zip(numbers, uses, strict=True)), MAX_COUNT, "items")
    return np.array(numbers, np.int64)[codes]


def _is_numeric(values: NDArray | pd.Series) -> bool:
    return isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf"


def _distinct_texts(values: NDArray | pd.Series) -> tuple[NDArray[np.intp], list[str]]:
    try:
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
    except TypeError:  # Cells that are themselves lists.
        codes, distinct = pd.factorize(pd.Series(values).map(str))
    return codes, [str(value).strip().lower() for value in distinct.tolist()]


def _number(text: str) -> Decimal | None:
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _shown(values: NDArray | pd.Series, position: int) -> str:
    text = str(values.iloc[position] if isinstance(values, pd.Series) else values[position])
    return repr(text[:60]) if text.strip() else "an empty cell"


def looks_like_flags(column: pd.Series) -> bool:
    """Whether most of a column's first filled cells are 0 or 1, so that the rest should be too."""
    return _mostly(column, lambda text: _WORDS.get(text, _number(text)) in (0, 1))


def is_text(column: pd.Series) -> bool:
    """Whether most of a column's first filled cells are neither numbers nor truth values."""
    return _mostly(column, lambda text: text not in _WORDS and _number(text) is None)


def _mostly(column: pd.Series, test: Callable[[str], bool]) -> bool:
    start = column.array[:200]
    texts = Counter(map(str, start[~start.isna()].tolist()))
    votes = [(test(text.strip().lower()), uses) for text, uses in texts.items() if text.strip()]
    return sum(uses if passed else -uses for passed, uses in votes) > 0
