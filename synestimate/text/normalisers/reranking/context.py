"""The words and the names of a lexicon that a mention's document has."""

from typing import NamedTuple

import numpy as np

from synestimate.text.normalisers.reranking.search import Searches, bases

_LONGEST_NAME = 8


class Context(NamedTuple):
    """A document, with the columns of the words and of the whole names that it has."""

    text: str
    words: np.ndarray
    names: np.ndarray


def read_context(text: str, searches: Searches) -> Context:
    found = bases(text)
    words, names = searches.words.vocabulary, searches.names.vocabulary
    runs = {
        "".join(found[start : start + length])
        for start in range(len(found))
        for length in range(1, _LONGEST_NAME + 1)
    }
    return Context(
        text,
        np.array([words[each] for each in set(found) if each in words], int),
        np.array([names[each] for each in runs if each in names], int),
    )
