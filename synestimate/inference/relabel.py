"""Undoing label switching, so that a class means the same thing in every draw."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from synestimate.model.structure import Floats, Structure

_PASSES = 2


def relabel(structure: Structure, log_cells: Floats, pivot: Floats) -> Floats:
    """Renumber the classes of each row of (draws, cells) to lie nearest a pivot.

    The pivot starts as the given probabilities, and then becomes the mean of the matched draws.
    Concept classes are matched first, on what does not depend on their term classes' order.
    """
    if structure.concept_classes == structure.term_classes == 1:
        return log_cells
    probabilities = np.exp(log_cells)
    concepts, terms = _features(structure, probabilities)
    for _ in range(_PASSES):
        pivot_concepts, pivot_terms = _features(structure, pivot)
        concept_order = _match(pivot_concepts, concepts)
        matched = np.take_along_axis(terms, concept_order[:, :, None, None], axis=1)
        order = structure.reordering(concept_order, _match(pivot_terms, matched))
        pivot = np.take_along_axis(probabilities, order, axis=1).mean(axis=0)
    return np.take_along_axis(log_cells, order, axis=1)


def _features(structure: Structure, probabilities: Floats) -> tuple[Floats, Floats]:
    """Square roots, so that a small rate's noise counts as much as a large one's."""
    cells = structure.split(probabilities)
    listing, share = cells.listing[..., 0], cells.term_share[..., None]
    concepts = [cells.concept_share[..., None], (share * listing).sum(axis=-2)]
    if structure.two_stage:
        terms = np.broadcast_to(listing, (*share.shape[:-1], structure.sources))
        concepts.append(cells.coverage[..., 0])
    else:
        terms = np.concatenate([share, listing], axis=-1)
        concepts.append((share * listing**2).sum(axis=-2))
    if structure.size_prior == "per_class":
        concepts.append(cells.stopping[..., :1])
    return np.sqrt(np.concatenate(concepts, axis=-1)), np.sqrt(terms)


def _match(pivot: Floats, classes: Floats) -> np.ndarray:
    """For each of a batch, the class that goes with each of the pivot's."""
    # The classes' own lengths add the same to every matching, which leaves the products.
    affinity = pivot @ classes.swapaxes(-1, -2)
    order = affinity.argmax(axis=-1)
    clash = (np.sort(order, axis=-1) != np.arange(order.shape[-1])).any(axis=-1)
    for index in zip(*np.nonzero(clash), strict=True):
        order[index] = linear_sum_assignment(affinity[index], maximize=True)[1]
    return order
