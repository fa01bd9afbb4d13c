"""The mentions that the index finds by itself, with no tagger."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from synestimate.text.lexicon import Lexicon
from synestimate.text.linking.candidates import WHOLE, find_stretches
from synestimate.text.linking.choosing import Chosen, choose
from synestimate.text.linking.evidence import evidence_of
from synestimate.text.linking.index import Index
from synestimate.text.linking.links import Found, text_between
from synestimate.text.linking.naming import Matches, match
from synestimate.text.linking.weights import CEILINGS
from synestimate.text.linking.words import Words, read_words
from synestimate.text.ner.tokens import Tokens

_CHANGES = ("listed", "inflected", "reordered", "derived", "rewritten")
_GAPS = ("", "coordinated", "coordinated", "interrupted")
# Nothing less likely is reported, whatever the least score.
_HOPELESS = 0.05


class Weighed(NamedTuple):
    words: Words
    matches: Matches
    evidence: dict[str, np.ndarray]
    chosen: Chosen


def weigh(
    tokens: Tokens, index: Index, lexicon: Lexicon, wanted: np.ndarray, weights: Mapping[str, float]
) -> Weighed:
    words = read_words(tokens, index.unhyphenated)
    matches = match(find_stretches(words, index), words, index, lexicon, wanted)
    evidence = evidence_of(matches, words, tokens.text_of, index, lexicon)
    odds = sum(weight * evidence[name] for name, weight in weights.items())
    # Of concepts that share a name, none can be likelier than the others.
    score = np.where(matches.as_listed, *CEILINGS) * np.minimum(
        expit(odds), 1 / (1 + matches.rivals)
    )
    chosen = choose(matches, lexicon.concept_of[matches.term], score, index.ancestry)
    return Weighed(words, matches, evidence, chosen)


def found_of(tokens: Tokens, lexicon: Lexicon, weighed: Weighed) -> list[Found]:
    words, matches, _, chosen = weighed
    rows, score, nested = (column[chosen.score >= _HOPELESS] for column in chosen)
    start, cut, resume, end, gap = matches.stretches.take(rows)
    first, last, term = words.first[start], words.last[end - 1], matches.term[rows]
    looked_up = [""] * len(rows)
    for row in np.flatnonzero(gap != WHOLE).tolist():
        # "Of the" goes with the first part of "anomalies of the ear and kidney".
        upto = words.first[cut[row]] - 1
        while not tokens.forms[tokens.form_of[upto]][0].isalnum():
            upto -= 1
        sides = ((first[row], upto), (words.first[resume[row]], last[row]))
        looked_up[row] = " ".join(w for side in sides for w in text_between(tokens, *side).split())
    kinds = zip(gap.tolist(), matches.change[rows].tolist(), strict=True)
    columns = (
        first.tolist(),
        last.tolist(),
        [lexicon.concepts[place] for place in lexicon.concept_of[term].tolist()],
        score.tolist(),
        [_GAPS[kind] or _CHANGES[change] for kind, change in kinds],
        [lexicon.terms[place] for place in term.tolist()],
        looked_up,
        nested.tolist(),
    )
    return list(map(Found._make, zip(*columns, strict=True)))
