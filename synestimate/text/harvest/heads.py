"""The word that says what kind of thing a name names: disease, in "Wilson disease, juvenile"."""

import re
from collections import Counter
from collections.abc import Sequence

_WORD = re.compile(r"[^\W_]+")
_TAIL = re.compile(r",| (?:of|in|with|to|due|type) ")
# Shorter words are letters and numerals, as in "hepatitis B".
_SHORTEST_HEAD = 3
_FEWEST_USES = 3


def bare(word: str) -> str:
    """Not the stem, which an adjective shares with its noun."""
    return word.lower().removesuffix("s")


def head_of(name: str) -> str:
    own = _WORD.findall(_TAIL.split(name.lower(), maxsplit=1)[0])
    return next((w for w in reversed(own) if w.isalpha() and len(w) >= _SHORTEST_HEAD), "")


def head_shares(terms: Sequence[str]) -> dict[str, float]:
    """For each bare word, the share of its terms of which it is the head, or 0 if it has few."""
    uses = Counter(word for term in terms for word in set(map(bare, _WORD.findall(term))))
    heads = Counter(bare(head_of(term)) for term in terms)
    return {word: heads[word] / n * (n >= _FEWEST_USES) for word, n in uses.items() if word}
