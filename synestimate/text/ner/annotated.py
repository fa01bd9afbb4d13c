"""An annotated corpus as tokens and spans to learn from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_CLASSES, MAX_TRAINING_CHARACTERS, check_limit
from synestimate._base.notices import Notice, counted, some
from synestimate.text.corpora.documents import Document, Mention, Span
from synestimate.text.ner.labels import longest_first
from synestimate.text.ner.tokens import Spans, Tokens, tokenise


class Annotated(NamedTuple):
    """Tokens, the mentions that do not overlap a longer one, and the names of their classes."""

    tokens: Tokens
    spans: Spans
    classes: list[str]


def extent(mention: Mention) -> Span:
    """From a mention's first character to its last, with the gaps of a discontinuous one."""
    if not mention.spans:
        raise InputError(f"The mention {mention.text!r} has no offsets.")
    return min(start for start, _ in mention.spans), max(end for _, end in mention.spans)


def classes_of(documents: Sequence[Document]) -> list[str]:
    classes = sorted({mention.type for document in documents for mention in document.mentions})
    if not classes:
        raise InputError("There is no annotated mention to learn from or to score against.")
    check_limit(len(classes), MAX_CLASSES, "classes", "Choose some with --types.")
    return classes


def check_training_size(documents: Sequence[Document]) -> None:
    size = sum(len(document.text) for document in documents)
    check_limit(size, MAX_TRAINING_CHARACTERS, "characters to train on")


def annotate(documents: Sequence[Document], classes: list[str]) -> Annotated:
    check_training_size(documents)
    tokens = tokenise([document.text for document in documents])
    rows = [
        (*(offset + end for end in _checked(mention, document)), classes.index(mention.type))
        for offset, document in zip(tokens.text_starts.tolist(), documents, strict=True)
        for mention in document.mentions
    ]
    starts, ends, kinds = np.array(rows).T
    return Annotated(
        tokens,
        longest_first(Spans(*tokens.covering(starts, ends), kinds, np.ones(len(rows)))),
        classes,
    )


def _checked(mention: Mention, document: Document) -> Span:
    start, end = extent(mention)
    where = f"{mention.file}, line {mention.line}" if mention.file else f"Document {document.id}"
    if not 0 <= start < end <= len(document.text) or document.text[start:end].isspace():
        raise InputError(
            f"{where}: the offsets {start} to {end} hold no text of the document, "
            f"which has {len(document.text):,} characters."
        )
    if not mention.type:
        raise InputError(f"{where}: the mention {mention.text!r} has no type.")
    return start, end


def awkward_mentions(documents: Sequence[Document]) -> list[Notice]:
    """Notes on the mentions that a label for each token cannot express."""
    broken, overlapping, in_words = [], [], []
    for document in documents:
        reach, text = 0, document.text
        for mention in sorted(document.mentions, key=lambda m: (extent(m)[0], -extent(m)[1])):
            start, end = _checked(mention, document)
            place = f"{mention.file or document.id} line {mention.line}"
            if len(mention.spans) > 1:
                broken.append(place)
            if start < reach:
                overlapping.append(place)
            if any(0 < at < len(text) and text[at - 1 : at + 1].isalnum() for at in (start, end)):
                in_words.append(place)
            reach = max(reach, end)
    kinds = (
        (broken, "discontinuous mention", "learnt and scored with the gaps filled"),
        (overlapping, "nested or overlapping mention", "all are scored, and the longest is learnt"),
        (in_words, "mention", "with an end inside a word, learnt as whole words"),
    )
    return [
        Notice("awkward_mentions", f"{counted(len(places), unit)} ({fate}): {some(places, 3)}.")
        for places, unit, fate in kinds
        if places
    ]
