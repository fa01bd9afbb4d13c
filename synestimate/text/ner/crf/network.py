"""Scores for labels from a small recurrent network, which reads the whole sentence.

It works in single precision, which doubles the speed; dropout is far noisier than the rounding.
"""

from typing import NamedTuple

import numpy as np

from synestimate._base.progress import Report
from synestimate.text.ner import learning
from synestimate.text.ner.crf.chain import chain_gradient
from synestimate.text.ner.crf.features import Description
from synestimate.text.ner.crf.lstm import Step, initial_weights, lstm_gradient, run_lstm
from synestimate.text.ner.features import Codebook, Column
from synestimate.text.ner.learning import Adagrad, Adam, Batch, TrainingSet, Weights, pack

_STEP, _TABLE_STEP = 0.006, 0.1
_MEASURE_DROPOUT, _DROPOUT = 0.25, 0.3
_FEWEST_PASSES, _MOST_TOKENS_SEEN = 5, 6_000_000
# A step over this many sentences stays in the processor's cache.
_SENTENCES_AT_ONCE = 160


class Settings(NamedTuple):
    """How the network is built and trained, and how its scores become mentions.

    `benchmarks/ner_settings.py` compares these values with their rivals.

    Attributes:
        units: the size of a token's input, and of each direction's output.
        passes: over the corpus; fewer are made over a large one.
        feature_dropout: high, so that the network learns to do without knowing a word.
        least_score: of a mention that is reported.
        long_form_weight: how far a short form leans to the class of its long form.
    """

    units: int = 48
    passes: int = 30
    feature_dropout: float = 0.6
    least_score: float = 0.4
    long_form_weight: float = 2.0


class Masks(NamedTuple):
    """Dropout's factors for one batch."""

    rows: np.ndarray
    measures: np.ndarray
    inputs: np.ndarray
    outputs: np.ndarray


def network_scores(
    weights: Weights, codebook: Codebook, description: Description, bounds: np.ndarray
) -> np.ndarray:
    """Tokens × labels."""
    own, of_long_form, measures, form_of, long_end_of, flags = description
    table, rows = weights["table"], codebook.rows([*map(Column, own + of_long_form)])
    of_form, of_long_end = (
        learning.design(part, len(table)) @ table for part in np.hsplit(rows, [len(own)])
    )
    for_measures, for_flags = np.vsplit(weights["projection"], [measures.shape[1]])
    of_form += measures @ for_measures
    scores = np.empty((len(form_of), len(weights["bias"])), table.dtype)
    by_length = np.argsort(np.diff(bounds), kind="stable")
    for sentences in np.array_split(by_length, 1 + len(by_length) // _SENTENCES_AT_ONCE):
        packing = pack(bounds, sentences)
        inputs = flags.take(packing.tokens, 0).astype(table.dtype) @ for_flags
        inputs += of_form.take(form_of[packing.tokens], 0)
        inputs += of_long_end.take(long_end_of[packing.tokens], 0)
        outputs = run_lstm(weights["lstm"], inputs, packing)
        scores[packing.tokens] = outputs @ weights["output"] + weights["bias"]
    return scores


def network_gradient(weights: Weights, batch: Batch, masks: Masks) -> Weights:
    """Of −log P(the batch's labels). For the table, it has only the rows `batch.used`."""
    design = learning.design(batch.rows, len(batch.used), masks.rows)
    measures = batch.measures * masks.measures
    inputs = design @ weights["table"][batch.used] + measures @ weights["projection"]
    tape: list[Step] = []
    outputs = run_lstm(weights["lstm"], inputs * masks.inputs, batch.packing, tape) * masks.outputs
    scores = outputs @ weights["output"] + weights["bias"]

    for_scores, for_transitions = chain_gradient(
        scores, weights["transitions"], batch.labels, batch.packing
    )
    for_outputs = for_scores @ weights["output"].T * masks.outputs
    for_lstm, for_inputs = lstm_gradient(weights["lstm"], for_outputs, batch.packing, tape)
    for_inputs *= masks.inputs
    return {
        "table": design.T @ for_inputs,
        "projection": measures.T @ for_inputs,
        "lstm": for_lstm,
        "output": outputs.T @ for_scores,
        "bias": for_scores.sum(axis=0),
        "transitions": for_transitions,
    }


def fit_network(
    examples: TrainingSet, labels: int, settings: Settings, seed: int, report: Report
) -> Weights:
    rng, units = np.random.default_rng(seed), settings.units
    dense = _initial(examples.measures.shape[1], units, labels, rng)
    weights = dense | {"table": np.zeros((examples.rows.max() + 1, units), np.float32)}
    adam, adagrad = Adam(dense), Adagrad(weights["table"])
    passes = min(settings.passes, max(_FEWEST_PASSES, _MOST_TOKENS_SEEN // len(examples.labels)))
    batches = learning.batches_of(examples, rng)
    for batch, left in learning.schedule(batches, passes, rng, report):
        masks = Masks(
            learning.dropout(batch.rows.shape, settings.feature_dropout, rng),
            learning.dropout(batch.measures.shape, _MEASURE_DROPOUT, rng),
            learning.dropout((len(batch.labels), units), _DROPOUT, rng),
            learning.dropout((len(batch.labels), 2 * units), _DROPOUT, rng),
        )
        gradients, pace = network_gradient(weights, batch, masks), min(1, 1.5 * left)
        adagrad.step(gradients.pop("table"), _TABLE_STEP * pace, batch.used)
        adam.step(gradients, _STEP * pace)
    return weights


def _initial(measures: int, units: int, labels: int, rng: np.random.Generator) -> Weights:
    return {
        "projection": 0.15 * rng.standard_normal((measures, units), np.float32),
        "lstm": initial_weights(units, units, rng),
        "output": 0.1 * rng.standard_normal((2 * units, labels), np.float32),
        "bias": np.zeros(labels, np.float32),
        "transitions": np.zeros((labels, labels), np.float32),
    }
