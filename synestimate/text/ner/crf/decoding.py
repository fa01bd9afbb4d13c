"""From the scores of labels to the mentions that are worth reporting."""

import numpy as np

from synestimate.text.ner.crf.chain import class_shares, forward_backward, likely_spans
from synestimate.text.ner.labels import PARTS, without_overlaps
from synestimate.text.ner.packing import Packing
from synestimate.text.ner.tokens import Spans, Tokens

_LEAST_PROBABILITY, _LEAST_SCORE = 0.02, 0.3
_LONG_FORM_WEIGHT = 2.0


def decode(scores: np.ndarray, transitions: np.ndarray, tokens: Tokens, packing: Packing) -> Spans:
    """A mention's score is the mean of its chances of being exactly and partly right.

    The likeliest sequence of labels would miss a phrase that is surely a mention but whose ends
    are in doubt, as its probability is spread over many sequences.
    """
    posterior = forward_backward(scores, transitions, packing)
    short, _, long_end = tokens.long_forms.T
    if len(short):
        # A short form leans to the class that its long form got, or to none.
        place_of = packing.unpacked(np.arange(len(tokens)))
        shares = class_shares(posterior.marginals[place_of[long_end]])
        leads = shares - (1 - shares.sum(axis=1, keepdims=True))
        scores = scores.copy()
        scores[place_of[short], 1:] += _LONG_FORM_WEIGHT * leads.repeat(PARTS, axis=1)
        posterior = forward_backward(scores, transitions, packing)
    spans, partly = likely_spans(posterior, packing, _LEAST_PROBABILITY)
    spans = spans._replace(score=np.minimum((spans.score + partly) / 2, 1))
    spans = spans.take(spans.score > _LEAST_SCORE)
    return without_overlaps(spans, np.argsort(-spans.score, kind="stable"))
