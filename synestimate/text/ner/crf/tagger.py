"""Training the default tagger, and turning its scores for labels into mentions."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from synestimate._base.progress import Report
from synestimate.text.ner.crf.chain import class_shares, forward_backward, likely_spans
from synestimate.text.ner.crf.features import describe
from synestimate.text.ner.crf.network import Settings, fit_network, network_scores
from synestimate.text.ner.features import Codebook
from synestimate.text.ner.gazetteer import Gazetteer
from synestimate.text.ner.labels import PARTS, Annotated, count_labels, labels_of, without_overlaps
from synestimate.text.ner.learning import TrainingSet, Weights, pack
from synestimate.text.ner.resources import Resources
from synestimate.text.ner.tagger import State, Tagger
from synestimate.text.ner.tokens import Spans, Tokens
from synestimate.text.ner.vectors import WordVectors

_LEAST_PROBABILITY = 0.02
_DEPTHS = {"(": 1, "[": 1, ")": -1, "]": -1}


@dataclass(frozen=True, eq=False, repr=False)
class CrfTagger(Tagger):
    """The trained network, with the dictionaries and vectors that its features need."""

    classes: list[str]
    gazetteer: Gazetteer
    vectors: WordVectors
    codebook: Codebook
    weights: Weights
    settings: Settings

    def find(self, tokens: Tokens) -> Spans:
        description = describe(tokens, self.gazetteer, self.vectors)
        scores = network_scores(self.weights, self.codebook, description, tokens.bounds)
        return _decode(scores, self.weights["transitions"], tokens, self.settings)

    @classmethod
    def restore(cls, state: State) -> Self:
        codebook, weights = Codebook(**state["codebook"]), state["weights"]
        codebook.check(weights["table"])
        gazetteer, vectors = Gazetteer(**state["gazetteer"]), WordVectors(**state["vectors"])
        settings = Settings(**state["settings"])
        return cls(state["classes"], gazetteer, vectors, codebook, weights, settings)


def train_crf(
    annotated: Annotated, resources: Resources, settings: Settings, seed: int, report: Report
) -> CrfTagger:
    tokens, spans, classes = annotated
    report("Indexing the dictionaries, and learning word vectors")
    gazetteer, vectors = resources.gazetteer, resources.vectors
    columns, measures = describe(tokens, gazetteer, vectors).by_token()
    codebook, labels = Codebook.of(columns), labels_of(spans, tokens.bounds)
    examples = TrainingSet(codebook.rows(columns), measures, labels, tokens.bounds)
    weights = fit_network(examples, count_labels(len(classes)), settings, seed, report)
    return CrfTagger(classes, gazetteer, vectors, codebook, weights, settings)


def _decode(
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
