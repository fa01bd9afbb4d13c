"""Undoing label switching, so that a class means the same thing in every draw."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from synestimate._base.arrays import Floats
from synestimate.model.base import Model

_PASSES = 2


def relabel(model: Model, log_cells: Floats, pivot: Floats) -> Floats:
    """Renumber the classes of each row of (draws, cells) to lie nearest a pivot.

    The pivot starts as the given probabilities, and then becomes the mean of the matched draws.
    Concept classes are matched first, on what does not depend on their term classes' order.
    """
    if model.concept_classes == model.term_classes == 1:
        return log_cells
    probabilities = np.exp(log_cells)
    concepts, terms = model.features(probabilities)
    for _ in range(_PASSES):
        pivot_concepts, pivot_terms = model.features(pivot)
        concept_order = _match(pivot_concepts, concepts)
        matched = np.take_along_axis(terms, concept_order[:, :, None, None], axis=1)
        order = model.reordering(concept_order, _match(pivot_terms, matched))
        pivot = np.take_along_axis(probabilities, order, axis=1).mean(axis=0)
    return np.take_along_axis(log_cells, order, axis=1)


def _match(pivot: Floats, classes: Floats) -> np.ndarray:
    """For each of a batch, the class that goes with each of the pivot's."""
    # The classes' own lengths add the same to every matching, which leaves the products.
    return match(pivot @ classes.swapaxes(-1, -2))


def match(affinity: Floats) -> np.ndarray:
    """For each of a batch of matrices, a different column for each row, of the greatest sum."""
    order = affinity.argmax(axis=-1)
    clash = (np.diff(np.sort(order, axis=-1), axis=-1) == 0).any(axis=-1)
    if clash.any():
        order[clash] = [linear_sum_assignment(one, maximize=True)[1] for one in affinity[clash]]
    return order
