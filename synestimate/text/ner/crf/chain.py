"""A linear chain of labels: the probabilities of labels and mentions, and the gradient."""

from functools import cache
from typing import NamedTuple

import numpy as np

from synestimate.text.ner import labels as scheme
from synestimate.text.ner.learning import Packing
from synestimate.text.ner.tokens import Spans

# Keeps every product of probabilities above single precision's smallest number.
_LOWEST_SCORE = -20.0


class Posterior(NamedTuple):
    """Places × labels, as packed. Only `marginals` sum to one.

    Attributes:
        before: the weight of each label given the sentence up to and with its token.
        after: the same from its token on.
        moves: labels × labels, the weight of each transition.
    """

    marginals: np.ndarray
    before: np.ndarray
    after: np.ndarray
    moves: np.ndarray


def forward_backward(scores: np.ndarray, transitions: np.ndarray, packing: Packing) -> Posterior:
    count = scores.shape[1]
    opens, closes, allowed = _constraints(count)
    moves = np.exp(transitions - transitions.max()) * allowed
    weights = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), _LOWEST_SCORE))
    weights[packing.firsts] *= opens
    weights[packing.lasts] *= closes
    # The backward pass is a forward pass over the mirrored sentences, so both share the loop.
    both, turns = np.stack([weights, weights[packing.mirror]]), np.stack([moves, moves.T])
    ones, last = np.ones((count, 1), scores.dtype), None
    for step in packing.steps:
        now = both[:, step]
        if last is not None:
            now *= last[:, : now.shape[1]] @ turns
        now /= now @ ones
        last = now
    before, after = both[0], both[1][packing.mirror]
    marginals = before / np.maximum(weights, np.exp(_LOWEST_SCORE, dtype=scores.dtype)) * after
    return Posterior(marginals / (marginals @ ones), before, after, moves)


@cache
def _constraints(count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return (*scheme.opens_and_closes(count), scheme.may_follow(count))


def chain_gradient(
    scores: np.ndarray, transitions: np.ndarray, labels: np.ndarray, packing: Packing
) -> tuple[np.ndarray, np.ndarray]:
    """The gradient of −log P(labels), for the scores and for the transitions."""
    marginals, before, after, moves = forward_backward(scores, transitions, packing)
    left, right = before[packing.previous], after[packing.later]
    totals = np.einsum("ij,ij->i", left @ moves, right)[:, None]
    for_transitions = moves * ((left / totals).T @ right)
    np.subtract.at(for_transitions, (labels[packing.previous], labels[packing.later]), 1)
    marginals[np.arange(len(labels)), labels] -= 1
    return marginals, for_transitions


def class_shares(marginals: np.ndarray) -> np.ndarray:
    """Tokens × classes: the probability of being in a mention of that class."""
    classes = np.eye(marginals.shape[1] // scheme.PARTS, dtype=marginals.dtype)
    return marginals[:, 1:] @ classes.repeat(scheme.PARTS, axis=0)


def likely_spans(posterior: Posterior, packing: Packing, least: float) -> tuple[Spans, np.ndarray]:
    """Every mention of probability above `least`, and the highest class share of its tokens."""
    marginals, after = packing.unpacked(posterior.marginals), packing.unpacked(posterior.after)
    shares, moves = class_shares(marginals), posterior.moves
    singles = marginals[:, scheme.SINGLE :: scheme.PARTS]
    first, kind = np.nonzero(singles > least)
    found = [(first, first, kind, singles[first, kind], shares[first, kind])]

    first, kind = np.nonzero(marginals[:, scheme.BEGIN :: scheme.PARTS] > least)
    last, label = first, scheme.PARTS * kind + scheme.BEGIN
    chance, peak = marginals[first, label], shares[first, kind]
    while len(first):
        # Given the text the labels are still a Markov chain, in which a mention goes on or ends.
        last, inside = last + 1, scheme.PARTS * kind + scheme.INSIDE
        going_on, ending = (moves[label, to] * after[last, to] for to in (inside, inside + 1))
        ended, peak = chance * ending / (going_on + ending), np.maximum(peak, shares[last, kind])
        found.append(tuple(each[ended > least] for each in (first, last, kind, ended, peak)))
        chance = chance - ended
        first, last, kind, label, chance, peak = (
            each[chance > least] for each in (first, last, kind, inside, chance, peak)
        )
    *columns, peaks = map(np.concatenate, zip(*found, strict=True))
    return Spans(*columns), peaks
