"""Mentions as spans of tokens that do not overlap, and those as a label for each token.

Label 0 is outside every mention. Class c has 1 + 4c for a mention's beginning, and then a label for
its inside, for its end and for a mention of a single token.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from synestimate._base.limits import MAX_TRAINING_CHARACTERS, check_limit
from synestimate.text.corpora.documents import Document, checked_extent
from synestimate.text.ner.tokens import Spans, Tokens, tokenise

BEGIN, INSIDE, END, SINGLE = 1, 2, 3, 4
PARTS = 4


class Annotated(NamedTuple):
    """Tokens, the mentions that do not overlap a longer one, and the names of their classes."""

    tokens: Tokens
    spans: Spans
    classes: list[str]


def annotate(documents: Sequence[Document], classes: list[str]) -> Annotated:
    check_training_size(documents)
    tokens = tokenise([document.text for document in documents])
    rows = [
        (*(offset + end for end in checked_extent(mention, document)), classes.index(mention.type))
        for offset, document in zip(tokens.text_starts.tolist(), documents, strict=True)
        for mention in document.mentions
    ]
    starts, ends, kinds = np.array(rows).T
    return Annotated(
        tokens,
        longest_first(Spans(*tokens.covering(starts, ends), kinds, np.ones(len(rows)))),
        classes,
    )


def check_training_size(documents: Sequence[Document]) -> None:
    size = sum(len(document.text) for document in documents)
    check_limit(size, MAX_TRAINING_CHARACTERS, "characters to train on")


def longest_first(spans: Spans) -> Spans:
    """Of spans that overlap, the longest stays; then the leftmost, and then the lowest class."""
    return without_overlaps(spans, np.lexsort((spans.kind, spans.first, spans.first - spans.last)))


def without_overlaps(spans: Spans, order: np.ndarray) -> Spans:
    """Take spans in this order, passing over those that touch one already taken."""
    taken, kept = bytearray(int(spans.last.max(initial=0)) + 1), []
    firsts, ends = spans.first[order].tolist(), (spans.last[order] + 1).tolist()
    for place, first, end in zip(order.tolist(), firsts, ends, strict=True):
        if taken.find(1, first, end) < 0:
            taken[first:end] = b"\1" * (end - first)
            kept.append(place)
    chosen = np.array(kept, np.int64)
    return spans.take(chosen[np.argsort(spans.first[chosen])])


def count_labels(classes: int) -> int:
    return 1 + PARTS * classes


def covered(spans: Spans) -> tuple[np.ndarray, np.ndarray]:
    """Each token of each span, and the span's place."""
    lengths = spans.last - spans.first + 1
    owner = np.repeat(np.arange(len(lengths)), lengths)
    return np.arange(len(owner)) + (spans.last + 1 - lengths.cumsum())[owner], owner


def part_flags(spans: Spans, size: int, kinds: int) -> np.ndarray:
    """Tokens × kinds × parts, with a 1 where a token is that part of a span of that kind."""
    tokens, owner = covered(spans)
    parts = _part(tokens == spans.first[owner], tokens == spans.last[owner])
    flags = np.zeros((size, kinds, PARTS), np.uint8)
    flags[tokens, spans.kind[owner], parts - 1] = 1
    return flags


def _part(begins: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return np.where(begins, np.where(ends, SINGLE, BEGIN), np.where(ends, END, INSIDE))


def labels_of(spans: Spans, bounds: np.ndarray) -> np.ndarray:
    """The labels for spans that do not overlap. One that crosses sentences is cut there."""
    tokens, owner = covered(spans)
    begins = (tokens == spans.first[owner]) | np.isin(tokens, bounds)
    ends = (tokens == spans.last[owner]) | np.isin(tokens + 1, bounds)
    labels = np.zeros(bounds[-1], np.int64)
    labels[tokens] = PARTS * spans.kind[owner] + _part(begins, ends)
    return labels


def spans_of(labels: np.ndarray) -> Spans:
    """The inverse of `labels_of`, for labels that may follow one another."""
    opens, closes = opens_and_closes(labels.max() + 1)
    first, last = (np.flatnonzero(edge[labels] & (labels > 0)) for edge in (opens, closes))
    return Spans(first, last, (labels[first] - 1) // PARTS, np.ones(len(first)))


def opens_and_closes(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Whether each label can start a sentence, and whether it can end one."""
    part = np.concatenate([[SINGLE], np.arange(count - 1) % PARTS + 1])
    return np.isin(part, (BEGIN, SINGLE)), np.isin(part, (END, SINGLE))


def may_follow(count: int) -> np.ndarray:
    """Labels × labels: whether the second can come straight after the first."""
    opens, closes = opens_and_closes(count)
    kind = (np.arange(count) - 1) // PARTS
    return np.outer(closes, opens) | np.outer(~closes, ~opens) & (kind[:, None] == kind)
