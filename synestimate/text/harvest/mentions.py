"""Of a corpus's links, those that could be terms, as one table."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator

import pandas as pd

from synestimate._base.limits import MAX_HARVESTED_MENTIONS, check_limit
from synestimate.text.corpora.passages import Link, Passage
from synestimate.text.language.names import name_key
from synestimate.text.lexicon import Lexicon
from synestimate.text.ner.tokens import sentence_starts

_EXAMPLE_MARGIN, _LONGEST_WORD = 200, 40
_BEFORE, _AFTER = re.compile(r"([^\W_]+)[\s-]\Z"), re.compile(r"[\s-]([^\W_]+)")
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
        left_out.update(filter(None, map(_fault, links)))
        rows += _rows(passage, (each for each in links if not _fault(each)), lexicon)
        check_limit(len(rows), MAX_HARVESTED_MENTIONS, "mentions", "Harvest the corpus in parts.")
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS), documents, left_out


def _fault(link: Link) -> str:
    if link.reason in ("coordinated", "interrupted"):
        return "that name several concepts, or have other words among their own"
    text = link.text
    balanced = text.count("(") == text.count(")") and text.count("[") == text.count("]")
    is_name = balanced and (text[0].isalnum() or text[0] in "([") and any(map(str.isalpha, text))
    return "" if is_name else "that are no well-formed name"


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
