"""Scores for labels from a small recurrent network, which reads the whole sentence."""

import numpy as np

from synestimate.progress import Report
from synestimate.text.ner import learning
from synestimate.text.ner.crf.chain import chain_gradient
from synestimate.text.ner.crf.lstm import Step, initial_weights, lstm_gradient, run_lstm
from synestimate.text.ner.learning import Adagrad, Adam, Examples, Weights
from synestimate.text.ner.packing import Packing

_WIDTH, _UNITS = 64, 64
_STEP, _TABLE_STEP = 0.006, 0.1
# Words are dropped so often that the network must learn to do without knowing them.
_FEATURE_DROPOUT, _MEASURE_DROPOUT, _DROPOUT = 0.6, 0.25, 0.3
_PASSES, _FEWEST_PASSES, _MOST_TOKENS_SEEN = 30, 5, 6_000_000


def network_scores(
    weights: Weights, rows: np.ndarray, measures: np.ndarray, packing: Packing
) -> np.ndarray:
    """Places × labels, for the rows and measures of tokens."""
    inputs = learning.design(rows, len(weights["table"])) @ weights["table"]
    inputs += measures @ weights["projection"]
    outputs = run_lstm(weights["lstm"], inputs[packing.tokens], packing)
    return outputs @ weights["output"] + weights["bias"]


def fit_network(examples: Examples, labels: int, seed: int, report: Report) -> Weights:
    rng = np.random.default_rng(seed)
    weights = _initial(examples.measures.shape[1], labels, rng)
    table = np.zeros((examples.rows.max() + 1, _WIDTH), np.float32)
    adam, adagrad = Adam(weights), Adagrad(table)
    passes = int(np.clip(_MOST_TOKENS_SEEN // len(examples.labels), _FEWEST_PASSES, _PASSES))
    batches = learning.batches_of(examples, rng)
    for batch, left in learning.schedule(batches, passes, rng, report):
        kept = learning.dropout(batch.rows.shape, _FEATURE_DROPOUT, rng)
        design = learning.design(batch.rows, len(batch.used), kept)
        measures = batch.measures * learning.dropout(batch.measures.shape, _MEASURE_DROPOUT, rng)
        inputs = design @ table[batch.used] + measures @ weights["projection"]
        kept_inputs = learning.dropout(inputs.shape, _DROPOUT, rng)
        tape: list[Step] = []
        outputs = run_lstm(weights["lstm"], inputs * kept_inputs, batch.packing, tape)
        kept_outputs = learning.dropout(outputs.shape, _DROPOUT, rng)
        outputs *= kept_outputs
        scores = outputs @ weights["output"] + weights["bias"]

        for_scores, for_transitions = chain_gradient(
            scores, weights["transitions"], batch.labels, batch.packing
        )
        for_outputs = for_scores @ weights["output"].T * kept_outputs
        for_lstm, for_inputs = lstm_gradient(weights["lstm"], for_outputs, batch.packing, tape)
        for_inputs *= kept_inputs
        gradients = {
            "projection": measures.T @ for_inputs,
            "lstm": for_lstm,
            "output": outputs.T @ for_scores,
            "bias": for_scores.sum(axis=0),
            "transitions": for_transitions,
        }
        pace = min(1, 1.5 * left)
        adam.step(gradients, _STEP * pace)
        adagrad.step(design.T @ for_inputs, _TABLE_STEP * pace, batch.used)
    return {**weights, "table": table}


def _initial(measures: int, labels: int, rng: np.random.Generator) -> Weights:
    return {
        "projection": 0.15 * rng.standard_normal((measures, _WIDTH), np.float32),
        "lstm": initial_weights(_WIDTH, _UNITS, rng),
        "output": 0.1 * rng.standard_normal((2 * _UNITS, labels), np.float32),
        "bias": np.zeros(labels, np.float32),
        "transitions": np.zeros((labels, labels), np.float32),
    }
