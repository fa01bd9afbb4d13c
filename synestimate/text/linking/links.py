"""Links by their tokens, and from those to offsets in the documents."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from synestimate.text.corpora.passages import Link, Passage
from synestimate.text.language.negation import CUES, is_negated
from synestimate.text.ner.tokens import Tokens

_CONTEXT_TOKENS = 40


class Found(NamedTuple):
    """A link from its `first` token to its `last`. `looked_up` is empty if it is the text."""

    first: int
    last: int
    concept: str
    score: float
    reason: str
    matched: str
    looked_up: str = ""
    nested: bool = False


def text_between(tokens: Tokens, first: int, last: int) -> str:
    owner = tokens.text_of[first]
    offset = tokens.text_starts[owner]
    return tokens.texts[owner][tokens.starts[first] - offset : tokens.ends[last] - offset]


def _ends(found: Sequence[Found]) -> list[np.ndarray]:
    return [np.array([each[side] for each in found], np.int64) for side in (0, 1)]


def offsets_of(found: Sequence[Found], tokens: Tokens) -> list[list[int]]:
    """The place of each one's text, and its start and its end in that."""
    first, last = _ends(found)
    owners = tokens.text_of[first]
    offsets = tokens.text_starts[owners]
    columns = (owners, tokens.starts[first] - offsets, tokens.ends[last] - offsets)
    return [column.tolist() for column in columns]


def as_links(
    found: Sequence[Found], tokens: Tokens, passages: Sequence[Passage], labels: dict[str, str]
) -> list[list[Link]]:
    """The links of each passage, by their starts, and the longer first."""
    links: list[list[Link]] = [[] for _ in passages]
    found = sorted(found, key=lambda each: (each.first, -each.last))
    owners, starts, ends = offsets_of(found, tokens)
    columns = (owners, starts, ends, _negated(tokens, *_ends(found)))
    for each, owner, start, end, negated in zip(found, *columns, strict=True):
        _, whole, offset = passages[owner]
        # A name may end in a bracket, which is no word.
        end += whole.startswith(")", end) and whole.count("(", start, end) > whole.count(
            ")", start, end
        )
        text = whole[start:end]
        links[owner].append(
            Link(
                offset + start,
                offset + end,
                text,
                each.concept,
                labels[each.concept],
                round(each.score, 3),
                each.reason,
                each.matched,
                each.looked_up or " ".join(text.split()),
                negated,
                each.nested,
            )
        )
    return links


def _negated(tokens: Tokens, first: np.ndarray, last: np.ndarray) -> list[bool]:
    """A mention inside another is judged with it, so "absence of" in a name denies nothing."""
    lower = np.array([form.lower().replace("’", "'") for form in tokens.forms], object)
    cues = np.fromiter(map(CUES.__contains__, lower), bool, len(lower))[tokens.form_of]
    sentence = tokens.sentence_of[first]
    negated, reach = [False] * len(first), -1
    for row in np.flatnonzero(np.isin(sentence, tokens.sentence_of[cues])).tolist():
        if last[row] <= reach:
            negated[row] = negated[row - 1]
            continue
        reach, (low, high) = last[row], tokens.bounds[sentence[row] :][:2]
        before = tokens.form_of[max(low, first[row] - _CONTEXT_TOKENS) : first[row]]
        after = tokens.form_of[reach + 1 : min(high, reach + _CONTEXT_TOKENS)]
        negated[row] = is_negated(lower[before], lower[after])
    return negated
