"""From the scores of labels to the mentions that are worth reporting."""

import numpy as np

from synestimate.text.ner.crf.chain import class_shares, forward_backward, likely_spans
from synestimate.text.ner.crf.settings import Settings
from synestimate.text.ner.labels import PARTS, without_overlaps
from synestimate.text.ner.packing import pack
from synestimate.text.ner.tokens import Spans, Tokens

_LEAST_PROBABILITY = 0.02
_DEPTHS = {"(": 1, "[": 1, ")": -1, "]": -1}


def decode(
    scores: np.ndarray, transitions: np.ndarray, tokens: Tokens, settings: Settings
) -> Spans:
    """A mention's score is the mean of its chances of being exactly and partly right.

    The likeliest sequence of labels would miss a phrase that is surely a mention but whose ends
    are in doubt, as its probability is spread over many sequences.
    """
    if len(tokens.long_forms):
        leads = _long_form_leads(scores, transitions, tokens).repeat(PARTS, axis=1)
        scores = scores.copy()
        scores[tokens.long_forms[:, 0], 1:] += settings.long_form_weight * leads
    packing = pack(tokens.bounds)
    posterior = forward_backward(scores.take(packing.tokens, 0), transitions, packing)
    spans, partly = likely_spans(posterior, packing, _LEAST_PROBABILITY)
    spans = spans._replace(score=np.minimum((spans.score + partly) / 2, 1))
    spans = spans.take((spans.score > settings.least_score) & _is_balanced(spans, tokens))
    return without_overlaps(spans, np.argsort(-spans.score, kind="stable"))


def _is_balanced(spans: Spans, tokens: Tokens) -> np.ndarray:
    """Whether each span closes as many brackets as it opens."""
    changes = np.array([_DEPTHS.get(form, 0) for form in tokens.forms])
    depths = np.concatenate([[0], changes[tokens.form_of].cumsum()])
    return depths[spans.first] == depths[spans.last + 1]


def _long_form_leads(scores: np.ndarray, transitions: np.ndarray, tokens: Tokens) -> np.ndarray:
    """Short forms × classes: the chance that its long form ends in that class, less in none."""
    ends = tokens.long_forms[:, 2]
    packing = pack(tokens.bounds, np.unique(tokens.sentence_of[ends]))
    marginals = forward_backward(scores[packing.tokens], transitions, packing).marginals
    place_of = np.zeros(len(tokens), np.int64)
    place_of[packing.tokens] = np.arange(len(packing.tokens))
    marginals = marginals[place_of[ends]]
    return class_shares(marginals) - marginals[:, :1]
