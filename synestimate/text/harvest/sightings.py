"""Each found mention with its concept."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from synestimate._base.limits import MAX_MENTION_CHARACTERS
from synestimate.text.corpora.documents import Document, Mention
from synestimate.text.linking import link
from synestimate.text.ner import Entity, Passage
from synestimate.text.ner.tokens import sentence_starts
from synestimate.text.normalisers.base import Normaliser
from synestimate.text.queries import queries_of

_EXAMPLE_MARGIN = 200


class Sighting(NamedTuple):
    """A mention. `looked_up` has its short forms spelt out, and `matched` is the concept's term."""

    document: str
    start: int
    end: int
    term: str
    looked_up: str
    concept: str
    matched: str
    score: float
    example: str


def sight(
    tagged: Sequence[tuple[Passage, list[Entity]]], normaliser: Normaliser, left_out: Counter[str]
) -> Iterator[Sighting]:
    """Mentions that can be no term of one concept are counted in `left_out`, by the reason."""
    found, queries = [], []
    for passage, entities in tagged:
        names = [each for each in entities if _is_name(each.text)]
        left_out["that are no well-formed name"] += len(entities) - len(names)
        spans = [(each.start - passage.offset, each.end - passage.offset) for each in names]
        terms = [" ".join(each.text.split()) for each in names]
        mentions = tuple(Mention(term, (span,)) for term, span in zip(terms, spans, strict=True))
        queries += queries_of(Document(passage.id, passage.text, mentions))
        edges = [0, *sentence_starts(passage.text), len(passage.text)]
        examples = (_sentence(passage.text, edges, *span) for span in spans)
        found += [(passage.id, *each) for each in zip(names, terms, examples, strict=True)]
    for (id, entity, term, example), parts in zip(found, link(normaliser, queries, 1), strict=True):
        if len(parts) > 1:
            left_out["that name several concepts"] += 1
        elif not parts[0].matches:
            left_out["for which no concept was found"] += 1
        else:
            concept, score, matched = parts[0].matches[0]
            score = entity.score * max(float(score), 0)
            yield Sighting(id, *entity[:2], term, parts[0].text, concept, matched, score, example)


def _is_name(text: str) -> bool:
    balanced = text.count("(") == text.count(")") and text.count("[") == text.count("]")
    opens = text[0].isalnum() or text[0] in "(["
    return (
        balanced and opens and len(text) <= MAX_MENTION_CHARACTERS and any(map(str.isalpha, text))
    )


def _sentence(text: str, edges: list[int], start: int, end: int) -> str:
    first, last = edges[bisect_right(edges, start) - 1], edges[bisect_right(edges, end - 1)]
    return " ".join(
        text[max(first, start - _EXAMPLE_MARGIN) : min(last, end + _EXAMPLE_MARGIN)].split()
    )
