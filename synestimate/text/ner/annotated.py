"""An annotated corpus as tokens and spans to learn from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from synestimate._base.limits import MAX_TRAINING_CHARACTERS, check_limit
from synestimate.text.corpora.documents import Document, checked_extent
from synestimate.text.ner.labels import longest_first
from synestimate.text.ner.tokens import Spans, Tokens, tokenise


class Annotated(NamedTuple):
    """Tokens, the mentions that do not overlap a longer one, and the names of their classes."""

    tokens: Tokens
    spans: Spans
    classes: list[str]


def check_training_size(documents: Sequence[Document]) -> None:
    size = sum(len(document.text) for document in documents)
    check_limit(size, MAX_TRAINING_CHARACTERS, "characters to train on")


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
