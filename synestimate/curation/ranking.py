"""The chance that I would list each pair, by logistic regression on my own past choices."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from synestimate._base.arrays import Floats, Integers
from synestimate._base.workers import one_thread
from synestimate.curation.features import Design

_FOLDS, _MOST_STEPS = 5, 80


def chances(design: Design, outcomes: Floats, weights: Floats, groups: Integers) -> Floats:
    """Each row is scored by a fit to other groups, which has not seen that I lack it."""
    folds, found = groups % _FOLDS, np.zeros(len(groups))
    with one_thread():
        for fold in np.unique(folds):
            rows = (folds != fold) & (weights > 0)
            known = design._replace(matrix=design.matrix[rows])
            effects = most_probable(known, outcomes[rows], weights[rows])
            found[folds == fold] = expit(design.matrix[folds == fold] @ effects)
    return found


def most_probable(design: Design, outcomes: Floats, weights: Floats) -> Floats:
    matrix, means, spreads = design
    rate = (weights @ outcomes + 1) / (weights.sum() + 2)
    # In these units the posterior is about equally curved along each effect.
    units = (spreads**-2 + rate * (1 - rate) * (weights @ matrix.power(2))) ** -0.5

    def loss(steps: Floats) -> tuple[float, Floats]:
        logits, away = matrix @ (means + units * steps), units * steps / spreads
        value = weights @ (np.logaddexp(0, logits) - outcomes * logits) + away @ away / 2
        slope = (weights * (expit(logits) - outcomes)) @ matrix + away / spreads
        return value, units * slope

    limits = {"maxiter": _MOST_STEPS}
    best = minimize(loss, np.zeros(len(means)), jac=True, method="L-BFGS-B", options=limits)
    return means + units * best.x
