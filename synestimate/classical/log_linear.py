"""A Poisson log-linear model of the patterns, with the two-source interactions that BIC keeps."""

import numpy as np

from synestimate._base.arrays import Floats, Integers
from synestimate.classical.estimators import Patterns, Unseen

# Two sources that never overlap would otherwise have an interaction of minus infinity.
_INTERACTION_SD = 3.0
_MOST_STEPS = 200


def log_linear(patterns: Patterns, counts: Integers) -> Unseen:
    """Interactions enter one at a time, by their score statistic. Every pattern has a cell."""
    sources = patterns.shape[1]
    cells = (np.arange(1, 1 << sources)[:, None] >> np.arange(sources) & 1).astype(float)
    cell_of = patterns @ (1 << np.arange(sources)) - 1
    observed = np.bincount(cell_of, counts, len(cells)).astype(float)
    first, second = np.triu_indices(sources, 1)
    waiting = cells[:, first] * cells[:, second]
    design = np.column_stack([np.ones(len(cells)), cells])
    effects = np.append(np.log(observed.mean()), np.zeros(sources))
    while True:
        penalty = (np.arange(len(effects)) > sources) / _INTERACTION_SD**2
        effects, expected, information = _poisson_fit(design, observed, effects, penalty)
        if not waiting.size or len(effects) == len(cells):
            break
        shared = (design.T * expected) @ waiting
        variance = expected @ waiting - (shared * np.linalg.solve(information, shared)).sum(axis=0)
        scores = ((observed - expected) @ waiting) ** 2 / (variance + 1 / _INTERACTION_SD**2)
        if scores[best := scores.argmax()] < np.log(observed.sum()):
            break
        design, effects = np.column_stack([design, waiting[:, best]]), np.append(effects, 0)
        waiting = np.delete(waiting, best, axis=1)
    count = float(np.exp(effects[0]))
    return Unseen(count, count * np.linalg.solve(information, design.T)[0, cell_of])


def _poisson_fit(
    design: Floats, observed: Floats, effects: Floats, penalty: Floats
) -> tuple[Floats, Floats, Floats]:
    """Newton's method, with steps kept short: the effects, the cells' means, the information."""
    for _ in range(_MOST_STEPS):
        expected = np.exp(design @ effects)
        information = (design.T * expected) @ design + np.diag(penalty + 1e-9)
        step = np.linalg.solve(information, (observed - expected) @ design - penalty * effects)
        if (length := np.abs(step).max()) < 1e-7:
            break
        effects = effects + step / max(length, 1)
    return effects, expected, information
