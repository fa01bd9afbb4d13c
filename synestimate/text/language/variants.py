"""The spelling, inflectional and derivational variants of English words, by rule.

Each rule maps a word to a key, and words with one key are variants of each other. The distances
are those of MetaMap (Aronson, 2001); the rules are our own, as its lexicon is not free to ship.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from synestimate.text.language.words import stem

SPELLING, INFLECTION, ACRONYM, DERIVATION = 0, 1, 2, 3

_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ARABIC = {numeral: str(number) for number, numeral in enumerate(_NUMERALS, 1)}
_BRITISH = (
    (re.compile(r"[ao]e(?=[a-z]{2}|a$)"), "e"),
    (re.compile(r"(?<=[a-z]{3})our(?=s?$|al)"), "or"),
    (re.compile(r"(?<=[a-z]{3})([iy])s(?=e[ds]?$|ing$|ation)"), r"\1z"),
    (re.compile(r"(?<=[a-z][bt])re(?=s?$)"), "er"),
    (re.compile(r"(?<=sul)ph"), "f"),
    (re.compile(r"(?<=leu)c(?=[oe])"), "k"),
)
# The first ending that fits is replaced.
_SINGULARS = (
    *(("ies", "y"), ("omata", "oma"), ("oses", "osis"), ("yses", "ysis"), ("stases", "stasis")),
    *(("itides", "itis"), ("sses", "ss"), ("uses", "us"), ("xes", "x"), ("shes", "sh")),
    *(("ae", "a"), ("ss", "ss"), ("us", "us"), ("is", "is"), ("s", ""), ("i", "us")),
)
_IRREGULAR = {"teeth": "tooth", "feet": "foot", "children": "child", "women": "woman", "men": "man"}
_DERIVED = re.compile(
    r"(?<=[a-z]{4})(?:ically|ical|iency|ient|ency|ent|ancy|ant|ation|ative|ated|ion|ive|otic|osis"
    r"|itic|itis|atous|atic|ity|ism|ous|ial|ian|eal|ary|ness|ing|ic|ia|al|ar|ed|um|us|a|e|y)$"
)


def respell(word: str) -> str:
    """American spelling, and Arabic numerals, of a word in lower case."""
    if len(word) < 5:
        return _ARABIC.get(word, word)
    for pattern, replacement in _BRITISH:
        word = pattern.sub(replacement, word)
    return word


def singular(word: str) -> str:
    if len(word) > 3 and word not in _IRREGULAR:
        for ending, replacement in _SINGULARS:
            if word.endswith(ending):
                return word.removesuffix(ending) + replacement
    return _IRREGULAR.get(word, word)


@lru_cache(maxsize=2**17)
def variant_keys(word: str) -> tuple[tuple[int, str], ...]:
    """(distance, key) for each kind of variant, the nearest first."""
    spelt = respell(word)
    base = singular(spelt)
    roots = dict.fromkeys((_DERIVED.sub("", base), stem(base)))
    return ((SPELLING, spelt), (INFLECTION, base), *((DERIVATION, root) for root in roots))


def root_of(word: str) -> str:
    return next(key for distance, key in variant_keys(word) if distance == DERIVATION)


class VariantGenerator:
    """Generates those variants of any word that a vocabulary has."""

    def __init__(self, vocabulary: Iterable[str]) -> None:
        self._words: dict[tuple[int, str], list[str]] = defaultdict(list)
        for word in vocabulary:
            for key in variant_keys(word):
                self._words[key].append(word)

    def variants(self, word: str) -> dict[str, int]:
        """Each variant with its distance; the word itself is at 0."""
        found = {word: 0}
        for key in variant_keys(word):
            for variant in self._words.get(key, ()):
                found.setdefault(variant, key[0])
        return found
