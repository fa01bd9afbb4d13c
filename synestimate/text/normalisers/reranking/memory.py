"""The training mentions that the re-ranker remembers, as further terms of their concepts."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from synestimate.text.examples import Example
from synestimate.text.language.names import plain
from synestimate.text.lexicon import Lexicon


class Memory(NamedTuple):
    """The training mentions that have one concept each.

    Attributes:
        texts: each mention, spelt out or as written.
        concepts: the place of its concept in the lexicon.
        votes: the number of documents that gave it that concept.
    """

    texts: np.ndarray
    concepts: np.ndarray
    votes: np.ndarray


NO_MEMORY = Memory(np.array([], str), np.array([], int), np.array([], int))


def count_votes(examples: Sequence[Example], lexicon: Lexicon) -> Counter[tuple[str, int]]:
    """A text that was more often given several concepts is left out, so that it will be split."""
    uses = dict.fromkeys(
        (plain(text), concepts, query.context)
        for query, concepts in examples
        for text in (query.text, query.written)
        if plain(text)
    )
    balance: Counter[str] = Counter()
    for text, concepts, _ in uses:
        balance[text] += 1 if len(concepts) == 1 else -1
    return Counter(
        (text, lexicon.place_of[min(concepts)])
        for text, concepts, _ in uses
        if len(concepts) == 1 and min(concepts) in lexicon.place_of and balance[text] >= 0
    )


def remember(examples: Sequence[Example], lexicon: Lexicon) -> Memory:
    votes = count_votes(examples, lexicon)
    return Memory(
        np.array([text for text, _ in votes], str),
        np.array([concept for _, concept in votes], int),
        np.array(list(votes.values()), int),
    )


def extend(lexicon: Lexicon, memory: Memory) -> tuple[Lexicon, np.ndarray]:
    """The lexicon with the mentions after its own terms, and each term's votes (0 for its own)."""
    if not len(memory.texts):
        return lexicon, np.zeros(len(lexicon.terms), int)
    extended = Lexicon(
        lexicon.concepts,
        [*lexicon.terms, *memory.texts.tolist()],
        np.concatenate([lexicon.concept_of, memory.concepts]),
        np.pad(lexicon.preferred, (0, len(memory.texts))),
    )
    return extended, np.pad(memory.votes, (len(lexicon.terms), 0))
