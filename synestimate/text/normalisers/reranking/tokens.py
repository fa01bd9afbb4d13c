"""The views of a name that the re-ranker compares."""

import re
from functools import lru_cache

from synestimate.text.language.variants import respell, singular
from synestimate.text.language.words import without_stop_words, words

_LETTERS_OR_DIGITS = re.compile(r"\d+|\D+")


@lru_cache(maxsize=2**17)
def _bases(word: str) -> tuple[str, ...]:
    return tuple(singular(respell(piece)) for piece in _LETTERS_OR_DIGITS.findall(word))


def bases(text: str) -> list[str]:
    """Singular American words, with numbers set apart: SCA1 is sca 1, and type II is type 2."""
    return [base for word in without_stop_words(words(text)) for base in _bases(word)]


@lru_cache(maxsize=2**17)
def word_trigrams(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[start : start + 3] for start in range(len(word))]


def trigrams(text: str) -> list[str]:
    return [trigram for base in bases(text) for trigram in word_trigrams(base)]


def joined(text: str) -> list[str]:
    """The whole name as one token, so that spaces and hyphens make no difference."""
    return ["".join(bases(text))]
