"""Cutting a name into words and stems."""

import re
import unicodedata
from functools import lru_cache

from Stemmer import Stemmer

from synestimate.terminology.rules import STOP_WORDS

_WORD = re.compile(r"[^\W_]+")
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b")
_ACCENT = re.compile("[\u0300-\u036f]")
_STOP_WORDS = frozenset(STOP_WORDS)
# Shorter words are mostly abbreviations, whose last letter is no plural: ALS is not AL.
_SHORTEST_STEMMED = 4


def written_words(text: str) -> list[str]:
    """Runs of letters and digits in their own case, without accents or a possessive 's."""
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return _WORD.findall(_POSSESSIVE.sub("", text))


def words(text: str) -> list[str]:
    return [word.casefold() for word in written_words(text)]


def plain(text: str) -> str:
    """The form in which two names count as the same."""
    return " ".join(words(text))


def without_stop_words(found: list[str]) -> list[str]:
    """A name that has nothing else keeps them: AS is Angelman syndrome."""
    return [word for word in found if word.casefold() not in _STOP_WORDS] or found


@lru_cache(maxsize=2**17)
def stem(word: str) -> str:
    # A stemmer must not be shared between threads, and costs little to make.
    return Stemmer("english", 0).stemWord(word) if len(word) >= _SHORTEST_STEMMED else word


def stems(text: str) -> list[str]:
    """The tokens of the paper's normalisers: Snowball stems, without stop words."""
    return [stem(word) for word in without_stop_words(words(text))]
