"""Maximum entropy with beam search: each label is predicted from features and the label before."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import log_softmax, softmax

from synestimate.text.ner.columns import Codebook, Features
from synestimate.text.ner.labels import may_follow, opens_and_closes, spans_of
from synestimate.text.ner.learning import Examples, Weights
from synestimate.text.ner.packing import Packing, pack
from synestimate.text.ner.paper.linear import fit_linear, linear_scores
from synestimate.text.ner.tagger import State
from synestimate.text.ner.tokens import Spans

BEAM_WIDTH = 3


class MaxEnt(NamedTuple):
    codebook: Codebook
    weights: Weights

    def label(self, features: Features, bounds: np.ndarray) -> Spans:
        packing = pack(bounds)
        rows = self.codebook.rows(features.columns)[packing.tokens]
        scores = linear_scores(self.weights, rows, features.measures[packing.tokens], packing)
        return spans_of(packing.unpacked(beam_search(scores, self.weights["transitions"], packing)))

    @classmethod
    def restore(cls, state: State) -> Self:
        restored = cls(Codebook(**state["codebook"]), state["weights"])
        restored.codebook.check(restored.weights["table"])
        return restored


def fit_maxent(
    features: Features,
    labels: np.ndarray,
    count: int,
    bounds: np.ndarray,
    seed: int,
    sentences: np.ndarray | None = None,
) -> MaxEnt:
    """Learn `count` labels, from the given sentences or from all."""
    codebook = Codebook.of(features.columns)
    rows = codebook.rows(features.columns)
    examples = Examples(rows, features.measures, labels, bounds, sentences)
    return MaxEnt(codebook, fit_linear(examples, count, local_gradient, seed))


def local_gradient(
    scores: np.ndarray, transitions: np.ndarray, labels: np.ndarray, packing: Packing
) -> tuple[np.ndarray, np.ndarray]:
    """Of −Σ log P(label | the true label before), which is "outside" at a sentence's start."""
    before = np.zeros_like(labels)
    before[packing.later] = labels[packing.previous]
    one_hot = np.eye(len(transitions), dtype=scores.dtype)
    errors = softmax(scores + transitions[before], axis=1) - one_hot[labels]
    return errors, one_hot[before].T @ errors


def beam_search(
    scores: np.ndarray, transitions: np.ndarray, packing: Packing, width: int = BEAM_WIDTH
) -> np.ndarray:
    """The labels of the best of the `width` well-formed sequences that each step keeps."""
    count = len(transitions)
    forbidden = np.where(may_follow(count), 0, -np.inf)
    unfinished = np.zeros(scores.shape)
    unfinished[packing.lasts] = np.where(opens_and_closes(count)[1], 0, -np.inf)
    labels = np.zeros((packing.firsts.stop, width), np.int64)
    totals = np.where(np.arange(width) == 0, np.zeros(labels.shape), -np.inf)
    choices = []
    for step in packing.steps:
        size = step.stop - step.start
        logs = log_softmax(scores[step, None] + transitions[labels[:size]], axis=2)
        longer = totals[:size, :, None] + logs + forbidden[labels[:size]] + unfinished[step, None]
        best = np.argsort(-longer.reshape(size, -1), axis=1, kind="stable")[:, :width]
        totals, labels = np.take_along_axis(longer.reshape(size, -1), best, 1), best % count
        choices.append(best)
    path, beam = np.zeros(len(scores), np.int64), np.zeros(packing.firsts.stop, np.int64)
    for step, best in zip(reversed(packing.steps), reversed(choices), strict=True):
        size = len(best)
        beam[:size], path[step] = np.divmod(best[np.arange(size), beam[:size]], count)
    return path
