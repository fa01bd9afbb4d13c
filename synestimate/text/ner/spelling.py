"""What the letters of a word say about it."""

import re
import string

import numpy as np

from synestimate.text.ner.columns import hashed, mixed
from synestimate.text.ner.tokens import Tokens

_KINDS = str.maketrans(
    string.ascii_uppercase + string.ascii_lowercase + string.digits, "A" * 26 + "a" * 26 + "0" * 10
)
_RUN = re.compile(r"(?<=(.))\1+")
_LONGEST_AFFIX, _LONGEST_PATTERN = 6, 8


def spelling_features(tokens: Tokens) -> dict[str, np.ndarray]:
    """A hash for each form, and last for the void beyond a sentence's ends."""
    forms = [*tokens.forms, ""]
    lower = [form.lower() for form in forms]
    patterns = [
        form[:_LONGEST_PATTERN].translate(_KINDS) + form[-1:].translate(_KINDS) for form in forms
    ]
    shapes = {pattern: _RUN.sub("", pattern) for pattern in set(patterns)}
    heads, tails = _letters(lower), _letters([form[: -_LONGEST_AFFIX - 1 : -1] for form in lower])
    return {
        "form": hashed(forms),
        "key": hashed([*tokens.keys, ""]),
        "pattern": hashed(patterns),
        "shape": hashed(map(shapes.__getitem__, patterns)),
        **{f"prefix{size}": mixed(*heads[:size]) for size in (2, 3, 4, 6)},
        **{f"suffix{size}": mixed(*tails[:size]) for size in (1, 2, 3, 4, 5)},
    }


def _letters(words: list[str]) -> np.ndarray:
    """Places × words: the code points of each word's first letters."""
    return np.array(words, f"U{_LONGEST_AFFIX}").view(np.uint32).reshape(-1, _LONGEST_AFFIX).T
