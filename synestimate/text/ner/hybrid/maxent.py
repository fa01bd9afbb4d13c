"""Maximum entropy with beam search, which serves as a labeller and as a resolver.

Each label is predicted from the label before, the token's features and its neighbours' measures.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import log_softmax, softmax

from synestimate.text.ner import learning
from synestimate.text.ner.features import (
    Codebook,
    Column,
    Features,
    crossed,
    hashed,
    spelling_features,
)
from synestimate.text.ner.labels import (
    labels_of,
    may_follow,
    opens_and_closes,
    part_flags,
    spans_of,
)
from synestimate.text.ner.learning import Adagrad, Packing, TrainingSet, Weights, pack
from synestimate.text.ner.tagger import State
from synestimate.text.ner.tokens import Spans, Tokens

_WINDOW = range(-2, 3)
_BEAM_WIDTH = 3

_PASSES, _STEP, _DROPOUT = 8, 0.3, 0.3


def labeller_features(tokens: Tokens, matches: Spans, dictionaries: int) -> Features:
    """Words in a window and dictionary matches. Endings and shapes stand in for word classes."""
    of_form = spelling_features(tokens)
    forms = {step: tokens.beside(tokens.form_of, step, len(tokens.forms)) for step in _WINDOW}
    words = [Column(of_form["key"], forms[step]) for step in _WINDOW]
    columns = [
        *words,
        crossed(*words[1:3]),
        crossed(*words[2:4]),
        *(Column(of_form[name], forms[0]) for name in ("form", "prefix3", "suffix2", "suffix4")),
        *(
            Column(of_form[name], forms[step])
            for name in ("shape", "suffix3")
            for step in (-1, 0, 1)
        ),
    ]
    flags = part_flags(matches, len(tokens), dictionaries)
    return Features(columns, flags.reshape(len(tokens), -1).astype(np.float32))


def resolver_features(tokens: Tokens, hypotheses: Sequence[Spans]) -> Features:
    """The paper's Table 4: words and each labeller's labels, in a window."""
    words = hashed(tokens.keys)[tokens.form_of]
    labels = [labels_of(spans, tokens.bounds) for spans in hypotheses]
    columns = [
        Column(tokens.beside(each, step, -1)) for each in (words, *labels) for step in _WINDOW
    ]
    return Features(columns, np.zeros((len(tokens), 0), np.float32))


class MaxEnt(NamedTuple):
    """A trained model."""

    codebook: Codebook
    weights: Weights

    def label(self, features: Features, bounds: np.ndarray) -> Spans:
        packing = pack(bounds)
        rows = self.codebook.rows(features.columns)[packing.tokens]
        scores = _linear_scores(self.weights, rows, features.measures[packing.tokens], packing)
        return spans_of(packing.unpacked(beam_search(scores, self.weights["transitions"], packing)))

    @classmethod
    def restore(cls, state: State) -> Self:
        restored = cls(Codebook(**state["codebook"]), state["weights"])
        restored.codebook.check(restored.weights["table"])
        return restored


def _linear_scores(
    weights: Weights, rows: np.ndarray, measures: np.ndarray, packing: Packing
) -> np.ndarray:
    """Places × labels, for packed rows and measures."""
    table = weights["table"]
    return learning.design(rows, len(table)) @ table + _measured(weights, measures, packing)


def _measured(weights: Weights, measures: np.ndarray, packing: Packing) -> np.ndarray:
    scores = measures @ weights["own"]
    scores[packing.later] += (measures @ weights["left"])[packing.previous]
    scores[packing.previous] += measures[packing.later] @ weights["right"]
    return scores


def beam_search(
    scores: np.ndarray, transitions: np.ndarray, packing: Packing, width: int = _BEAM_WIDTH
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
    examples = TrainingSet(rows, features.measures, labels, bounds, sentences)
    return MaxEnt(codebook, _fit_weights(examples, count, seed))


def _fit_weights(examples: TrainingSet, labels: int, seed: int) -> Weights:
    """Dropping features at random keeps the weak ones trained, which unseen words rely on."""
    rng = np.random.default_rng(seed)
    sizes = {"table": examples.rows.max() + 1, "transitions": labels}
    sizes |= dict.fromkeys(("own", "left", "right"), examples.measures.shape[1])
    weights = {name: np.zeros((size, labels), np.float32) for name, size in sizes.items()}
    steppers = {name: Adagrad(array) for name, array in weights.items()}
    batches = learning.batches_of(examples, rng)
    for batch, left in learning.schedule(batches, _PASSES, rng):
        packing, size = batch.packing, _STEP * min(1, 2 * left)
        kept = learning.dropout(batch.rows.shape, _DROPOUT, rng)
        design = learning.design(batch.rows, len(batch.used), kept)
        measures = batch.measures * learning.dropout(batch.measures.shape, _DROPOUT, rng)
        scores = design @ weights["table"][batch.used] + _measured(weights, measures, packing)
        for_scores, for_transitions = local_gradient(
            scores, weights["transitions"], batch.labels, packing
        )
        steppers["table"].step(design.T @ for_scores, size, batch.used)
        steppers["transitions"].step(for_transitions, size)
        steppers["own"].step(measures.T @ for_scores, size)
        steppers["left"].step(measures[packing.previous].T @ for_scores[packing.later], size)
        steppers["right"].step(measures[packing.later].T @ for_scores[packing.previous], size)
    return weights


def local_gradient(
    scores: np.ndarray, transitions: np.ndarray, labels: np.ndarray, packing: Packing
) -> tuple[np.ndarray, np.ndarray]:
    """Of −Σ log P(label | the true label before), which is "outside" at a sentence's start."""
    before = np.zeros_like(labels)
    before[packing.later] = labels[packing.previous]
    one_hot = np.eye(len(transitions), dtype=scores.dtype)
    errors = softmax(scores + transitions[before], axis=1) - one_hot[labels]
    return errors, one_hot[before].T @ errors
