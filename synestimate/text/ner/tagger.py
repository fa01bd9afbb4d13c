"""The interface of every tagger."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np

from synestimate._base.arguments import check_kind, each_of
from synestimate._base.errors import InputError
from synestimate.text.corpora.passages import Entity, Passage, passages_of
from synestimate.text.ner.tokens import Spans, Tokens, tokenise

# Names to arrays, to further states, or to what JSON can hold.
State = dict[str, Any]

_BATCH_CHARACTERS = 1_000_000
# So that a stream of empty passages fills a batch too.
_CHARACTERS_PER_PASSAGE = 20


class Tagger(ABC):
    """Finds mentions in text. `train` makes one, and `load_tagger` reads one.

    Attributes:
        classes: the names of the classes that it tags.
    """

    classes: list[str]

    @abstractmethod
    def find(self, tokens: Tokens) -> Spans:
        """Mentions in order, none overlapping another, for one token or more."""

    def state(self) -> State:
        """All that `restore` needs. It is saved by name, so attributes must keep theirs."""
        return dict(vars(self))

    @classmethod
    @abstractmethod
    def restore(cls, state: State) -> Self:
        """The tagger whose `state` this is."""

    def tag(self, text: str) -> list[Entity]:
        """The mentions of one text, in order."""
        return self.tag_all([text])[0]

    def tag_all(self, texts: Iterable[str]) -> list[list[Entity]]:
        """The mentions of each text. This is several times faster than one text at a time."""
        if isinstance(texts, str):
            raise InputError("tag_all takes several texts; for one, use tag.")
        check_kind(texts, Iterable, "several texts")
        found: list[list[Entity]] = []
        for passage, entities in self.stream(_passages(texts)):
            if passage.offset:
                found[-1].extend(entities)
            else:
                found.append(entities)
        return found

    def stream(self, passages: Iterable[Passage]) -> Iterator[tuple[Passage, list[Entity]]]:
        """Tag passages a batch at a time. Offsets count from the start of the document."""
        batch, size = [], 0
        for passage in each_of(passages, Passage, "passages, as from read_passages"):
            batch.append(passage)
            size += len(passage.text) + _CHARACTERS_PER_PASSAGE
            if size >= _BATCH_CHARACTERS:
                yield from zip(batch, self._entities(batch), strict=True)
                batch, size = [], 0
        yield from zip(batch, self._entities(batch), strict=True)

    def _entities(self, passages: Sequence[Passage]) -> list[list[Entity]]:
        found: list[list[Entity]] = [[] for _ in passages]
        tokens = tokenise([passage.text for passage in passages])
        if not len(tokens):
            return found
        spans = self.find(tokens)
        owners = tokens.text_of[spans.first]
        starts = tokens.starts[spans.first] - tokens.text_starts[owners]
        ends = tokens.ends[spans.last] - tokens.text_starts[owners]
        columns = (owners, starts, ends, spans.kind, spans.score.astype(np.float64).round(3))
        for owner, start, end, kind, score in zip(*(c.tolist() for c in columns), strict=True):
            _, text, offset = passages[owner]
            entity = Entity(
                offset + start, offset + end, self.classes[kind], text[start:end], score
            )
            found[owner].append(entity)
        return found


def check_tagger(tagger: Tagger) -> None:
    check_kind(tagger, Tagger, "a tagger from train or load_tagger")


def _passages(texts: Iterable[str]) -> Iterator[Passage]:
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise InputError(f"Text {number} must be a string; got {type(text).__name__}.")
        yield from passages_of(str(number), [text])
