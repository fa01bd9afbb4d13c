"""The evidence that a match means its concept, a column for each name of `WEIGHTS`."""

import numpy as np

from synestimate.text.bags import totals
from synestimate.text.lexicon import Lexicon
from synestimate.text.linking.candidates import (
    INSERTED,
    SHARED_END,
    SHARED_START,
    WHOLE,
    Stretches,
)
from synestimate.text.linking.index import Index
from synestimate.text.linking.naming import DERIVED, REWRITTEN, Matches
from synestimate.text.linking.words import (
    ADJECTIVE,
    ARTICLE,
    CONJUNCTION,
    FUNCTION,
    GERUND,
    HYPHEN,
    IN,
    OF,
    PLURAL,
    TO,
    VERB,
    Shapes,
    Words,
)

# A word such as "disease" is in the terms of so many concepts, and of such a share of them.
_VERY_COMMON, _VERY_COMMON_SHARE = 500, 0.04


def evidence_of(
    matches: Matches, found: Words, text_of: np.ndarray, index: Index, lexicon: Lexicon
) -> dict[str, np.ndarray]:
    """`text_of` has the place of each token's text."""
    stretches, shapes, name, term, change, variant, rivals = matches
    very_common = max(_VERY_COMMON, _VERY_COMMON_SHARE * len(lexicon.concepts))
    in_text = text_of[found.first[stretches.start]] << 32 | lexicon.concept_of[term]
    plain = matches.as_listed & ~shapes.are_symbols
    named = _of_names(shapes, index.names.take(name), change, index, very_common)
    return {
        **named,
        **_of_variants(variant, rivals, index),
        **_of_context(stretches, found, index),
        "turned list": (stretches.gap != WHOLE) & named["turned"],
        "symbol": shapes.are_symbols * index.doubt[name],
        "inexact": index.inexact[name],
        "synonym": ~lexicon.preferred[term],
        "also as listed": ~plain & np.isin(in_text, in_text[plain]),
    }


def _of_names(
    text: Shapes, term: Shapes, change: np.ndarray, index: Index, very_common: float
) -> dict[str, np.ndarray]:
    alone, symbol = text.size == 1, text.are_symbols
    uses = np.log(index.uses[index.places(text.bag)].clip(min=1))
    least = np.minimum(text.letters, term.letters)
    added = text.joints & ~term.joints
    return {
        "always": np.ones(len(alone)),
        "one word": alone & ~symbol,
        "one common word": alone * uses,
        "one very common word": alone * (uses - np.log(very_common)).clip(min=0),
        "one short word": alone * ~symbol * (8 - text.letters).clip(min=0),
        "three words": text.size > 2,
        "short symbol": symbol * (4 - text.letters).clip(min=0),
        "derived": change == DERIVED,
        "one derived word": alone & (change == DERIVED),
        "one derived short word": alone * (change == DERIVED) * (10 - least).clip(min=0),
        "of, rewritten": (text.joints & OF > 0) & (change == REWRITTEN),
        "turned": (text.order != term.order)
        & (change < REWRITTEN)
        & (text.joints & (OF | IN | VERB) == term.joints & (OF | IN | VERB)),
        "of": added & OF > 0,
        "in or to": added & (IN | TO) > 0,
        "the without of": text.joints & (ARTICLE | OF | IN) == ARTICLE,
        "verb": added & VERB > 0,
    }


def _of_variants(variant: np.ndarray, rivals: np.ndarray, index: Index) -> dict[str, np.ndarray]:
    rows = np.flatnonzero(variant >= 0)

    def column(values: np.ndarray) -> np.ndarray:
        found = np.zeros(len(variant))
        found[rows] = values
        return found

    own = variant[rows]
    return {
        "rewritten": variant >= 0,
        "unusual rule": column(-np.log(index.variants.usual[own])),
        "unsafe rule": column(-np.log(index.variants.safe[own])),
        "shortened": column(index.variants.shortened[own]),
        "unlike": column(index.variants.unlike[own]),
        "within names": np.log1p(column(index.variants.within[own])),
        "shortened within names": np.log1p(
            column(index.variants.within[own] * index.variants.shortened[own])
        ),
        "rivals": np.log1p(rivals + column(index.variants.rivals[own])),
    }


def _of_context(stretches: Stretches, found: Words, index: Index) -> dict[str, np.ndarray]:
    start, cut, resume, end, gap = stretches
    whole = stretches.take(gap == WHOLE)
    listed = (gap == SHARED_END) | (gap == SHARED_START)
    follows = np.append((found.joint & ~HYPHEN == 0) & ~found.are(FUNCTION), False)
    modifies = follows[end] & ~found.are(PLURAL)[end - 1]
    adjective, phrases = found.are(ADJECTIVE), totals(found.joint & (OF | IN | TO) > 0)
    has_object = follows | np.append(found.joint == ARTICLE, False)
    hyphen = np.append(found.joint == HYPHEN, False)
    # "Plantar pits" makes "palmar pits" likelier, and "cleft palate and ear anomalies" has a name
    # that ends before the conjunction, so it hardly means anomalies of the palate.
    several = whole.take(whole.size > 1)
    parallel = np.where(gap == SHARED_END, np.isin(end, several.end), np.isin(start, several.start))
    taken = np.where(gap == SHARED_END, np.isin(cut, whole.end), np.isin(resume, whole.start))
    return {
        "shared end": gap == SHARED_END,
        "shared start": gap == SHARED_START,
        "parallel": listed & parallel,
        "taken": listed & taken,
        "long list": listed * np.log((resume - cut).clip(min=2) / 2),
        "adjectives": (gap == SHARED_END) & adjective[cut - 1] & adjective[resume - 1],
        "phrase in gap": listed & (phrases[resume] > phrases[np.minimum(cut + 1, resume)]),
        "over a comma": (gap == SHARED_START) & ~found.are(CONJUNCTION)[resume - 1],
        "unfinished": (gap == SHARED_START) & modifies,
        "inserted": gap == INSERTED,
        "hyphen before": hyphen[start],
        "hyphen after": hyphen[end],
        "modifies": modifies,
        "one word modifies": modifies & (stretches.size == 1),
        # Terms have "collecting duct", so the word is hardly a name by itself there.
        "runs on": modifies & index.adjacent.has(found.pairs(end - 1)),
        "verb form": found.are(GERUND)[start] & (stretches.size == 1) & has_object[end],
        "adjective": adjective[end - 1] & (stretches.size == 1),
        "ends in adjective": adjective[end - 1] & modifies & (stretches.size > 1),
    }
