"""Of a corpus's links, those that could be terms, as one table."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator

import pandas as pd

from synestimate._base.limits import MAX_HARVESTED_MENTIONS, check_limit
from synestimate.text.corpora.passages import Link, Passage
from synestimate.text.language.abbreviations import find_abbreviations
from synestimate.text.language.names import name_key
from synestimate.text.lexicon import Lexicon
from synestimate.text.ner.tokens import sentence_starts

_EXAMPLE_MARGIN, _LONGEST_WORD = 200, 40
_BEFORE = re.compile(r"([^\W_]+)[\s-]\Z")
# A name may go on past its abbreviation: von Hippel-Lindau (VHL) disease.
_AFTER = re.compile(r"(?:\s*\([^()]{1,10}\)|\))?[\s-]([^\W_]+)")
_VERB = re.compile(r" (?:is|are|was|were|has|have|had) ")
_COLUMNS = {"document": "str", "start": "int64", "end": "int64", "term": "str"}
_COLUMNS |= {"looked_up": "str", "concept": "str", "matched": "str", "score": "float64"}
_COLUMNS |= {"reason": "str", "key": "str", "listed": "bool"}
_COLUMNS |= {"before": "str", "after": "str", "example": "str"}


def mentions_in(
    linked: Iterable[tuple[Passage, list[Link]]], lexicon: Lexicon
) -> tuple[pd.DataFrame, int, Counter[str]]:
    """The mentions, the number of documents, and how many links were left out for each reason."""
    rows: list[tuple] = []
    documents, left_out = 0, Counter[str]()
    for passage, links in linked:
        documents += passage.offset == 0
        faults = {each: _fault(each, lexicon) for each in links}
        left_out.update(filter(None, faults.values()))
        rows += _rows(passage, (each for each in links if not faults[each]), lexicon)
        check_limit(len(rows), MAX_HARVESTED_MENTIONS, "mentions", "Harvest the corpus in parts.")
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS), documents, left_out


def _fault(link: Link, lexicon: Lexicon) -> str:
    if link.reason in ("coordinated", "interrupted"):
        return "of several concepts at once, or with other words in between"
    text = link.text
    balanced = text.count("(") == text.count(")") and text.count("[") == text.count("]")
    is_name = balanced and (text[0].isalnum() or text[0] in "([") and any(map(str.isalpha, text))
    if not is_name or (_VERB.search(text) and not lexicon.has_term(text)):
        return "without the form of a name"
    if link.reason == "abbreviation" and _shortens_a_part(link) and not lexicon.has_term(text):
        return "by an abbreviation of only part of the name"
    return ""


def _shortens_a_part(link: Link) -> bool:
    """In "deficiency of aspartoacylase (ASPA)" the symbol is the enzyme's."""
    short, long = link.text, link.looked_up
    if short[0].lower() == long[0].lower():
        return False
    return any(each.long_span[0] > 0 for each in find_abbreviations(f"{long} ({short})"))


def _rows(passage: Passage, links: Iterable[Link], lexicon: Lexicon) -> Iterator[tuple]:
    """Only a proposal needs its surroundings."""
    edges: list[int] = []
    for each in links:
        term, around = " ".join(each.text.split()), ("", "", "")
        if not (listed := lexicon.has_term(term)):
            edges = edges or [0, *sentence_starts(passage.text), len(passage.text)]
            around = _around(passage.text, edges, *(at - passage.offset for at in each[:2]))
        found = (each.looked_up, each.concept, each.matched, each.score, each.reason)
        yield passage.id, each.start, each.end, term, *found, name_key(term), listed, *around


def _around(text: str, edges: list[int], start: int, end: int) -> tuple[str, str, str]:
    """The word before and the word after, unless a mark parts them; and the sentence."""
    first, last = edges[bisect_right(edges, start) - 1], edges[bisect_right(edges, end - 1)]
    sentence = text[max(first, start - _EXAMPLE_MARGIN) : min(last, end + _EXAMPLE_MARGIN)]
    before = _BEFORE.search(text, max(0, start - _LONGEST_WORD), start)
    after = _AFTER.match(text, end)
    return before[1] if before else "", after[1] if after else "", " ".join(sentence.split())
