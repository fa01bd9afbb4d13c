"""Scores for labels that are linear in a token's features and its neighbours' measures."""

from collections.abc import Callable

import numpy as np

from synestimate.text.ner import learning
from synestimate.text.ner.learning import Adagrad, Examples, Weights
from synestimate.text.ner.packing import Packing

# From scores, transitions, labels and their packing to the gradients for the first two.
Gradient = Callable[[np.ndarray, np.ndarray, np.ndarray, Packing], tuple[np.ndarray, np.ndarray]]

_PASSES, _STEP, _DROPOUT = 8, 0.3, 0.3


def linear_scores(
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


def fit_linear(examples: Examples, labels: int, gradient: Gradient, seed: int) -> Weights:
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
        for_scores, for_transitions = gradient(
            scores, weights["transitions"], batch.labels, packing
        )
        steppers["table"].step(design.T @ for_scores, size, batch.used)
        steppers["transitions"].step(for_transitions, size)
        steppers["own"].step(measures.T @ for_scores, size)
        steppers["left"].step(measures[packing.previous].T @ for_scores[packing.later], size)
        steppers["right"].step(measures[packing.later].T @ for_scores[packing.previous], size)
    return weights
