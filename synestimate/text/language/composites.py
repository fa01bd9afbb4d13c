"""Mentions that name several concepts at once: "breast and ovarian cancer"."""

import re
from collections.abc import Callable

_CONJUNCTION = re.compile(
    r",?\s+(?:and\s*/\s*or|and|or|&)\s+|(?<=[^\W\d]{3})\s*/\s*(?=[^\W\d]{3})", re.IGNORECASE
)
_PREPOSITIONS = ("of", "in", "to")
_MOST_PARTS = 8
_MOST_WORDS = 20


def is_coordination(text: str) -> bool:
    return bool(_CONJUNCTION.search(text))


def split_composite(text: str, is_term: Callable[[str], bool]) -> list[str]:
    """The names that a coordination stands for; the text alone if it is a term or is none.

    The shared words may come last (breast and ovarian cancer) or first (cleft lip and palate).
    The reading that gives the most known terms is taken.
    """
    pieces = _CONJUNCTION.split(text)
    if len(pieces) == 1 or is_term(text):
        return [text]
    listed = [item for piece in pieces[:-1] for item in piece.split(", ")] + pieces[-1:]
    parts = [part.split() for part in listed]
    if not all(parts) or len(parts) > _MOST_PARTS or len(text.split()) > _MOST_WORDS:
        return [text]
    readings = [[" ".join(name) for name in reading] for reading in _readings(parts)]
    return max(readings, key=lambda names: sum(map(is_term, names)))


def _readings(parts: list[list[str]]) -> list[list[list[str]]]:
    """Every way to share words, the likeliest first."""
    first, last = parts[0], parts[-1]
    shared_end = [
        [*(part + last[cut:] for part in parts[:-1]), last] for cut in range(1, len(last))
    ]
    shared_start = [
        [first, *(first[:cut] + part for part in parts[1:])] for cut in range(len(first) - 1, 0, -1)
    ]
    if any(word.lower() in _PREPOSITIONS for word in first[:-1]):
        return [*shared_start, *shared_end, parts]
    return [*shared_end, *shared_start, parts]
