"""An abbreviation that a text defines means what its long form does, and nothing else."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from synestimate.text.language.abbreviations import Span, find_abbreviations, is_short_form
from synestimate.text.language.words import is_content
from synestimate.text.linking.choosing import LIKELY
from synestimate.text.linking.links import Found, offsets_of
from synestimate.text.linking.weights import PART_OF_LONG_FORM
from synestimate.text.ner.tokens import Tokens

_BRACKET = re.compile(r"\s+[(\[]\s*([^()\[\];,]*?)\s*(?:[)\];,]|\Z|(?=[(\[]))")
_CLOSING = re.compile(r"\s*[)\];,]")
_WORD = re.compile(r"\w+")
_LONGEST_SHORT = 10


class _Placed(NamedTuple):
    """A link with its text's place, and its offsets there."""

    owner: int
    start: int
    end: int
    found: Found


def with_short_forms(found: list[Found], tokens: Tokens) -> list[Found]:
    """`found` are in the order of the text."""
    kept, added = [], []
    placed = map(_Placed._make, zip(*offsets_of(found, tokens), found, strict=True))
    for owner, group in groupby(placed, lambda each: each.owner):
        text, links = tokens.texts[owner], list(group)
        if any(_may_be_defined(text, each) for each in links):
            links, uses = _spelt_out(text, links)
            added += uses
        kept += [each.found for each in links]
    owners, starts, ends = np.array([each[:3] for each in added], np.int64).reshape(-1, 3).T
    offsets = tokens.text_starts[owners]
    firsts, lasts = (each.tolist() for each in tokens.covering(offsets + starts, offsets + ends))
    return kept + [
        Found(first, last, *each.found[2:])
        for each, first, last in zip(added, firsts, lasts, strict=True)
    ]


def _may_be_defined(text: str, link: _Placed) -> bool:
    """Whether it could be a long form, or a short one. Most texts need no search for either."""
    _, start, end, _ = link
    if end - start <= _LONGEST_SHORT and not text[start + 1 : end].islower():
        return True
    return bool(
        _BRACKET.match(text, end) or (_CLOSING.match(text, end) and text.find("(", 0, start) >= 0)
    )


def _spelt_out(text: str, links: list[_Placed]) -> tuple[list[_Placed], list[_Placed]]:
    """The links that are no defined short form, and the uses of those with linked long forms."""
    outermost = [each for each in links if not each.found.nested]
    long_forms = {_singular(e.short): e.long_span for e in reversed(find_abbreviations(text))}
    for each in outermost:
        bracket = _BRACKET.match(text, each.end)
        if bracket and _has_initials(bracket[1], text[each.start : each.end]):
            long_forms.setdefault(_singular(bracket[1]), (each.start, each.end))
    links = [each for each in links if _singular(text[each.start : each.end]) not in long_forms]
    ending, covered, uses = defaultdict(list), bytearray(len(text)), []
    for each in links:
        ending[each.end].append(each)
    for _, start, end, _ in (each for each in links if each.found.score >= LIKELY):
        covered[start:end] = b"\1" * (end - start)
    for short, long in long_forms.items():
        meanings = _meanings(text, long, ending[long[1]])
        for start, end in _uses(short, text) if meanings else ():
            # In "non-insulin-dependent DM" the longer name is the mention.
            nested = all(covered[start:end])
            uses += [
                _Placed(each.owner, start, end, each.found._replace(nested=nested))
                for each in meanings
            ]
    return links, uses


def _meanings(text: str, long: Span, links: list[_Placed]) -> list[_Placed]:
    """`links` end the long form. If they are only its last words, they may be too broad."""
    # In "raised levels of apolipoprotein E (apoE)" only the protein is abbreviated.
    links = [e for e in links if all(map(is_content, _WORD.findall(text, e.start, long[0])))]
    outermost = [each for each in links if not each.found.nested]
    links = outermost or [each for each in links if each.start == long[0]]
    whole = any(each.start <= long[0] for each in links)
    meanings = []
    for each in links:
        spelt = " ".join(text[min(long[0], each.start) : long[1]].split())
        found = each.found._replace(
            score=each.found.score * (1 if whole else PART_OF_LONG_FORM),
            reason="abbreviation",
            looked_up=(whole and each.found.looked_up) or spelt,
        )
        meanings.append(each._replace(found=found))
    return meanings


def _uses(short: str, text: str) -> Iterator[Span]:
    start = text.find(short)
    while start >= 0:
        end = start + len(short)
        end += short.isupper() and text.startswith("s", end)
        if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
            yield start, end
        start = text.find(short, end)


def _singular(short: str) -> str:
    return short[:-1] if short.endswith("s") and short[:-1].isupper() else short


def _has_initials(short: str, long: str) -> bool:
    """Whether it has the mention's letters in another order: myotonic dystrophy (DM)."""
    if not (is_short_form(short) and short.isupper() and len(long) > 2 * len(short)):
        return False
    begins_a_word = any(word[0] == short[0] for word in _WORD.findall(long.upper()))
    return begins_a_word and set(filter(str.isalnum, short)) <= set(long.upper())
