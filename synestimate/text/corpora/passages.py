"""Passages, the parts in which texts of any length are tagged, and the mentions found in them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

LONGEST_PASSAGE_CHARACTERS = 200_000
# Where to cut a long text, the best first.
_CUTS = ("\n\n", "\n\r\n", ".\n", ".\r\n", ". ", "\n", " ")


class Passage(NamedTuple):
    """A document, or a part of a long one.

    Attributes:
        id: the document's name.
        text: the part's own text.
        offset: where it starts in the document.
    """

    id: str
    text: str
    offset: int = 0


class Entity(NamedTuple):
    """A mention that a tagger found.

    Attributes:
        start, end: its offsets in the document, counted in code points.
        type: its class, such as disease.
        text: what stands between the offsets.
        score: from 0 to 1, higher for a surer mention. It is not calibrated.
    """

    start: int
    end: int
    type: str
    text: str
    score: float = 1.0


class Link(NamedTuple):
    """A mention, and the concept that it names.

    Attributes:
        start, end: its offsets in the document, counted in code points.
        text: what stands between them.
        concept, label: the concept's identifier, and its name.
        score: the probability that the text mentions that concept here.
        reason: listed, inflected, reordered, derived, rewritten, coordinated, interrupted,
            abbreviation, tagged or normalised.
        matched: the concept's term that it is, or is a variant of.
        looked_up: its own words: an abbreviation spelt out, or its part of a coordination.
        negated: whether the sentence denies it.
        nested: whether it is part of a longer mention.
    """

    start: int
    end: int
    text: str
    concept: str
    label: str
    score: float
    reason: str
    matched: str
    looked_up: str
    negated: bool
    nested: bool

    @property
    def type(self) -> str:
        """The class that it has in formats that need one."""
        return "Concept"


Tagged = Iterable[tuple[Passage, Sequence[Entity | Link]]]


def passages_of(id: str, chunks: Iterable[str]) -> Iterator[Passage]:
    """The parts of one text, which may arrive in chunks. There is always one."""
    offset, held = 0, ""
    for chunk in chunks:
        held, start = held + chunk, 0
        while len(held) - start > LONGEST_PASSAGE_CHARACTERS:
            end = _best_cut(held, start)
            yield Passage(id, held[start:end], offset + start)
            start = end
        offset, held = offset + start, held[start:]
    yield Passage(id, held, offset)


def _best_cut(text: str, start: int) -> int:
    latest = start + LONGEST_PASSAGE_CHARACTERS
    for mark in _CUTS:
        if (place := text.rfind(mark, (start + latest) // 2, latest)) >= 0:
            return place + len(mark)
    return latest


def by_document(tagged: Tagged) -> Iterator[tuple[str, Tagged]]:
    """Each document's name and passages. Neighbours may share a name, so offset 0 parts them."""
    count = 0

    def document(each: tuple[Passage, object]) -> tuple[int, str]:
        nonlocal count
        count += each[0].offset == 0
        return count, each[0].id

    return ((id, parts) for (_, id), parts in groupby(tagged, document))
