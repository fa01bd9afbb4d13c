"""The family of an English word: hypoplasia and hypoplastic are one, hepatitis and hepatic two."""

import re
from functools import lru_cache

from synestimate.text.language.variants import respell

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_NUMBER_OF = {word: str(number) for number, word in enumerate(_ORDINALS.split(), 1)}
# Nouns take the stem of their adjectives, which keeps the ending that names a disease.
_STEMS = (
    (re.compile(r"(?<=[a-z]{2}[aeoy])sis$"), "t"),
    (re.compile(r"(?<=[a-z]{2}it)is$"), ""),
    (re.compile(r"(?<=pla)s(?:ia|m)$"), "st"),
    (re.compile(r"(?<=lep)sy$"), "t"),
    (re.compile(r"(?<=[a-z]{2}[ae]n)c[ey]$"), "t"),
    (re.compile(r"(?<=[a-z]{2}[bc])le$"), "ul"),
    (re.compile(r"(?<=[a-z]{2}[ay]n)x$"), "g"),
    (re.compile(r"(?<=[a-z]{2})[ei]x$"), "ic"),
)
_SUFFIX = re.compile(
    r"(?<=[a-z]{4})(?:ically|ally|(?<=ed|ve|nt|ar)ly|istic|ation|ative|atous|at(?:ed|ic|ing)|ity"
    r"|ism|ous|i[ac]l|eal|ary|ness|ment|ive|ic|ia|al|ar|en|(?<=et|li|ri)on|um|us|a|e|y)$"
    r"|(?<=[a-z]{3})(?:ing|ion|ed)$"
)
_DOUBLED = re.compile(r"(?<=([bdgmnpt]))\1$")
# These would join position, severe, limb and anomaly.
_APART = frozenset({"positive", "negative", "several", "limbic", "anomia"})


@lru_cache(maxsize=2**17)
def family_of(word: str) -> str:
    """What a singular word in lower case shares with its other spellings and its derivatives."""
    if word in _APART or word in _NUMBER_OF:
        return _NUMBER_OF.get(word, word)
    stem = respell(word)
    for pattern, replacement in _STEMS:
        stem = pattern.sub(replacement, stem)
    while (shorter := _SUFFIX.sub("", stem)) != stem:
        stem = shorter
    return _DOUBLED.sub("", stem)
