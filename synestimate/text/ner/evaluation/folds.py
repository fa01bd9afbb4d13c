"""Contiguous folds. Shuffling would put a document's names on both sides."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from synestimate._base.arguments import whole
from synestimate._base.errors import InputError
from synestimate._base.notices import counted
from synestimate.text.corpora.documents import Document, extent

_LINE_START = re.compile(r"\n\s*(?=\S)")


def line_starts(document: Document) -> list[int]:
    """Where the document can be cut: at the start of each line that no mention crosses."""
    crossed = np.zeros(len(document.text) + 1, bool)
    for start, end in map(extent, document.mentions):
        crossed[start + 1 : end] = True
    return [0, *(m.end() for m in _LINE_START.finditer(document.text) if not crossed[m.end()])]


def contiguous_folds(
    documents: Sequence[Document], count: int
) -> Iterator[tuple[list[Document], list[Document]]]:
    """(training, test) for each fold: of whole documents, or of lines if there are too few."""
    whole("folds", count, 2)
    by_line = len(documents) < count
    units = [
        (place, start)
        for place, document in enumerate(documents)
        for start in (line_starts(document) if by_line else [0])
    ]
    if len(units) < count:
        amount = counted(len(units), "line")
        raise InputError(f"{count} folds need as many documents or lines, but got {amount}.")
    edges = [*(units[fold * len(units) // count] for fold in range(count)), (len(documents), 0)]
    for start, end in pairwise(edges):
        before, after = _between(documents, edges[0], start), _between(documents, end, edges[-1])
        yield before + after, _between(documents, start, end)


def _between(
    documents: Sequence[Document], start: tuple[int, int], end: tuple[int, int]
) -> list[Document]:
    """The text from one (document, offset) to another."""
    return [
        _part(
            documents[place],
            start[1] if place == start[0] else 0,
            end[1] if place == end[0] else len(documents[place].text),
        )
        for place in range(start[0], end[0] + (end[1] > 0))
    ]


def _part(document: Document, start: int, end: int) -> Document:
    if (start, end) == (0, len(document.text)):
        return document
    mentions = tuple(
        mention._replace(spans=tuple((a - start, b - start) for a, b in mention.spans))
        for mention in document.mentions
        if start <= extent(mention)[0] < end
    )
    return Document(f"{document.id}@{start}", document.text[start:end], mentions)
