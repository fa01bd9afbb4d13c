"""Stems, and telling which words carry meaning."""

from functools import lru_cache
from itertools import pairwise

from Stemmer import Stemmer

from synestimate.terminology.rules import STOP_WORDS
from synestimate.text.language.names import words

_STOP_WORDS = frozenset(STOP_WORDS)
_SIGNS, _LONGEST_MARKER = {"positive": "+", "negative": "-"}, 5
# Shorter words are mostly abbreviations, whose last letter is no plural: ALS is not AL.
_SHORTEST_STEMMED = 4
# These are no name by themselves, and end a noun phrase.
_LISTED = """
a about above across after against all along also although am among an and another any are around as
at be because been before being below between both but by can could did do does due during each
either for from further had has have having he her here his how however i if in including into is it
its may might more most must neither no nor not of on only onto or other our over per several she
should since so some such than that the their them then there therefore these they this those though
through thus to toward towards under until upon us using versus very via vs was we were what when
where whereas whether which while who whom whose why will with within without would yet
"""
_FUNCTION_WORDS = frozenset(_LISTED.split())


def without_stop_words(found: list[str]) -> list[str]:
    """A name with no other word keeps them: AS is Angelman syndrome, and AT1 a receptor."""
    kept = [word for word in found if word not in _STOP_WORDS]
    return found if all(map(str.isdigit, kept)) else kept


def content_words(text: str) -> list[str]:
    """Those that are no stop words, and one more for each marker's sign.

    Otherwise CD4+ CD8- and CD4- CD8+ would be one bag of words.
    """
    found = without_stop_words(words(text))
    if _SIGNS.keys().isdisjoint(found):
        return found
    return found + [
        marker + _SIGNS[sign]
        for marker, sign in pairwise(found)
        if sign in _SIGNS and len(marker) <= _LONGEST_MARKER
    ]


def is_content(form: str) -> bool:
    """Whether a token is neither punctuation nor a function word. In capitals, WAS is a gene."""
    in_capitals = len(form) > 1 and form.isupper()
    return form[0].isalnum() and (in_capitals or form.lower() not in _FUNCTION_WORDS)


@lru_cache(maxsize=2**17)
def stem(word: str) -> str:
    # A stemmer must not be shared between threads, and costs little to make.
    return Stemmer("english", 0).stemWord(word) if len(word) >= _SHORTEST_STEMMED else word


def stems(text: str) -> list[str]:
    """The tokens of the paper's normalisers: Snowball stems, without stop words."""
    return [stem(word) for word in content_words(text)]
