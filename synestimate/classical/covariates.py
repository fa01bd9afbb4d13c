"""Chao's estimator with covariates (Böhning and others 2013), for sources of unequal size."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from synestimate._base.arrays import Floats

# With fewer items than this listed twice, the covariates' effects are held near zero.
_ENOUGH_DOUBLES = 20
# A group with no overlap at all would otherwise stand for any number of unseen items.
_LONGEST_ODDS, _LONGEST_RATIO_OF_ODDS = 100.0, 3.0
_MOST_STEPS = 50


def chao_with_covariates(
    covariates: Floats, twice: NDArray[np.bool_], counts: Floats, singles: Floats
) -> float:
    """The unseen items, from those that one or two sources list.

    Among those, q(x) is the chance of being listed twice, by ridge logistic regression, and each
    stands for c (1 − q)² / q unseen ones. Without covariates this is Chao's bound.

    Args:
        covariates: (rows, covariates).
        twice: (rows,) whether two sources list the row, and not one.
        counts: (rows,) the items that each row stands for.
        singles: (sources,) the items that each source alone lists.
    """
    if not singles.any():
        return 0.0
    centred = covariates - counts @ covariates / counts.sum()
    spread = np.sqrt(counts @ centred**2 / counts.sum())
    design = np.column_stack([np.ones(len(counts)), centred / np.maximum(spread, 1e-6)])
    # One more average item is listed twice, as in Chao's form for small samples.
    design = np.vstack([design, np.eye(1, design.shape[1])])
    twice, counts = np.append(twice, True), np.append(counts, 1.0)
    doubles = float(counts @ twice)
    effects = _logistic_fit(design, twice, counts, 1 + (_ENOUGH_DOUBLES / doubles) ** 2)
    once = expit(-design @ effects)
    longest = max(_LONGEST_ODDS, _LONGEST_RATIO_OF_ODDS * singles.sum() / doubles)
    odds = np.exp(np.minimum(-design @ effects, np.log(longest)))
    evenness = (1 - ((singles / singles.sum()) ** 2).sum()) / 2
    return float(evenness * counts @ (once * odds))


def _logistic_fit(
    design: Floats, outcomes: NDArray[np.bool_], counts: Floats, ridge: float
) -> Floats:
    """Newton's method, with steps kept short. The first effect has no penalty."""
    effects = np.zeros(design.shape[1])
    effects[0] = np.log((counts @ outcomes) / (counts @ ~outcomes))
    penalty = ridge * (np.arange(len(effects)) > 0)
    for _ in range(_MOST_STEPS):
        chance = expit(design @ effects)
        information = (design.T * (counts * chance * (1 - chance))) @ design + np.diag(penalty)
        slope = (counts * (outcomes - chance)) @ design - penalty * effects
        step = np.linalg.solve(information, slope)
        effects = effects + step / max(length := np.abs(step).max(), 1)
        if length < 1e-7:
            break
    return effects
