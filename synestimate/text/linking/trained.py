"""What a tagger and a normaliser add to the mentions that the index finds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from synestimate._base.limits import MAX_MENTION_CHARACTERS
from synestimate.text.corpora.documents import Document, Mention
from synestimate.text.lexicon import Lexicon
from synestimate.text.linking.choosing import LIKELY
from synestimate.text.linking.links import Found, text_between
from synestimate.text.linking.weights import TAGGED_ALONE, UNTAGGED
from synestimate.text.ner.tagger import Tagger
from synestimate.text.ner.tokens import Tokens
from synestimate.text.normalisers.asking import look_up
from synestimate.text.normalisers.base import Normaliser
from synestimate.text.queries import Query, queries_of

_SCORE = attrgetter("score")


class Models(NamedTuple):
    """A tagger needs a normaliser. `types` are the tagger's classes that count."""

    normaliser: Normaliser
    tagger: Tagger | None = None
    types: Sequence[str] = ()


def with_models(
    found: list[Found], tokens: Tokens, models: Models, lexicon: Lexicon, wanted: np.ndarray
) -> list[Found]:
    if models.tagger is None:
        found = _reconsidered(found, tokens, models.normaliser)
    else:
        spans = models.tagger.find(tokens)
        kinds = [models.tagger.classes.index(name) for name in models.types]
        spans = spans.take(np.isin(spans.kind, kinds))
        ends = list(zip(spans.first.tolist(), spans.last.tolist(), strict=True))
        tagged = [
            each._replace(score=each.score * score)
            for own, score in zip(
                _normalised(ends, tokens, models.normaliser), spans.score.tolist(), strict=True
            )
            for each in own
        ]
        found = _merged(tagged, found, ends)
    place_of = lexicon.place_of
    return [each for each in found if each.concept in place_of and wanted[place_of[each.concept]]]


def _normalised(
    ends: list[tuple[int, int]], tokens: Tokens, normaliser: Normaliser
) -> Iterator[list[Found]]:
    """For each stretch, in the order of the text, a link for each name in it."""
    mentions = defaultdict(list)
    for first, last in ends:
        owner = int(tokens.text_of[first])
        start, end = (
            int(at - tokens.text_starts[owner]) for at in (tokens.starts[first], tokens.ends[last])
        )
        text = " ".join(text_between(tokens, first, last).split())[:MAX_MENTION_CHARACTERS]
        mentions[owner].append(Mention(text, ((start, end),)))
    queries: list[Query] = []
    for owner, own in mentions.items():
        queries += queries_of(Document("", tokens.texts[owner], tuple(own)))
    for (first, last), parts in zip(ends, look_up(normaliser, queries, 1), strict=True):
        reason = "coordinated" if len(parts) > 1 else "tagged"
        yield [
            Found(first, last, concept, min(max(float(score), 0), 1), reason, term, text)
            for text, matches in parts
            for concept, score, term in matches
        ]


def _reconsidered(found: list[Found], tokens: Tokens, normaliser: Normaliser) -> list[Found]:
    """A normaliser that is sure of another concept overrules the index."""
    asked = sorted(
        {each[:2] for each in found if each.reason not in ("coordinated", "interrupted")}
    )
    answers = dict(zip(asked, _normalised(asked, tokens, normaliser), strict=True))

    def reconsidered(each: Found) -> Found:
        own = answers.get(each[:2], [])
        if len(own) != 1 or own[0].score < LIKELY or own[0].concept == each.concept:
            return each
        return own[0]._replace(
            score=each.score * own[0].score, reason="normalised", nested=each.nested
        )

    return list(map(reconsidered, found))


def _merged(tagged: list[Found], found: list[Found], ends: list[tuple[int, int]]) -> list[Found]:
    """Each of the two is a witness. A tagger that had few examples must not silence the index."""
    span_at = {token: span for span in ends for token in range(span[0], span[1] + 1)}
    by_concept = {(each[:2], each.concept): each for each in tagged}
    agreeing = defaultdict(list)
    others = []
    for each in found:
        span = span_at.get(each.last) or span_at.get(each.first)
        if span and (same := by_concept.get((span, each.concept))):
            score = max(each.score, (each.score + same.score) / 2, same.score * TAGGED_ALONE)
            own = each if each[:2] == span or same.score < LIKELY else same
            agreeing[span, each.concept].append(own._replace(score=score))
        else:
            others.append((span, each))
    alone = sorted((e for key, e in by_concept.items() if key not in agreeing), key=_SCORE)
    against = {each[:2]: each.score for each in alone}
    kept = [max(own, key=_SCORE) for own in agreeing.values()]
    # Where the index's span was preferred, the tagger's is still a candidate for a harvest.
    kept += [by_concept[key] for key, own in agreeing.items() if all(e[:2] != key[0] for e in own)]
    kept += [each._replace(score=each.score * TAGGED_ALONE) for each in alone]
    likely = {each[:2] for each in kept if each.score >= LIKELY}
    for span, each in others:
        inside = span and span != each[:2] and span[0] <= each.first and each.last <= span[1]
        if each.nested or (inside and span in likely):
            kept.append(each._replace(nested=True))
        else:
            doubt = against.get(span, 0) if span else 0
            kept.append(each._replace(score=each.score * min(UNTAGGED, 1 - doubt)))
    return kept
