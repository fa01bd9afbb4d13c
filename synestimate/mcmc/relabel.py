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
    affinity = pivot @ classes.swapaxes(-1, -2)
    order = affinity.argmax(axis=-1)
    clash = (np.sort(order, axis=-1) != np.arange(order.shape[-1])).any(axis=-1)
    for index in zip(*np.nonzero(clash), strict=True):
        order[index] = linear_sum_assignment(affinity[index], maximize=True)[1]
    return order
