"""The step from Chao's estimate U to what is really unseen, and the error of that step.

    log(unseen + ε) = log(U + ε) + a + b log(1 + U / seen) + s t

with t from Student's distribution. ε lets a table with U = 0 lack something.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

from synestimate._base.arrays import Floats

_DEGREES = 4
_SLACK = 1 / 200
_REACH = 0.99
_FEWEST_DOMAINS_TO_HOLD_OUT = 3
_SWEEPS = 40
# Cases that all have one U / seen say nothing of the slope.
_RIDGE = 1e-4


class Basis(NamedTuple):
    """What a step starts from, in one table or in each of several."""

    chao: Floats
    seen: Floats
    overlaps: Floats

    @property
    def slack(self) -> Floats:
        """ε."""
        return 1 + _SLACK * self.seen

    @property
    def ratio(self) -> Floats:
        return self.chao / self.seen


class Step(NamedTuple):
    """a, b and s; and the largest U / seen of all but a few cases, beyond which b has no effect."""

    intercept: float
    slope: float
    scale: float
    reach: float

    @classmethod
    def learnt(cls, basis: Basis, unseen: Floats, weights: Floats, domains: NDArray) -> "Step":
        """a and b by maximum likelihood. s is from the errors of each domain, left out."""
        reach = float(np.quantile(basis.ratio, _REACH))
        design = np.column_stack([np.ones(len(unseen)), np.log1p(np.minimum(basis.ratio, reach))])
        gaps = np.log((unseen + basis.slack) / (basis.chao + basis.slack))
        weights = weights / weights.sum()
        trust = weights
        for _ in range(_SWEEPS):
            effects = _least_squares(design, gaps, trust)
            errors = gaps - design @ effects
            scale, trust = _rescaled(errors, weights, trust)
        if len(names := np.unique(domains)) >= _FEWEST_DOMAINS_TO_HOLD_OUT:
            for held in (domains == name for name in names):
                errors[held] = gaps[held] - design[held] @ _least_squares(
                    design, gaps, trust * ~held
                )
            for _ in range(_SWEEPS):
                scale, trust = _rescaled(errors, weights, trust)
        return cls(float(effects[0]), float(effects[1]), scale, reach)

    def quantiles(self, basis: Basis, tails: ArrayLike) -> Floats:
        """Of the unseen count. Few overlaps leave U itself uncertain, which adds to the error."""
        centre = self.intercept + self.slope * np.log1p(np.minimum(basis.ratio, self.reach))
        scale = np.sqrt(self.scale**2 + 1 / (basis.overlaps + 1))
        # Far out in the tail a count would overflow.
        gap = np.minimum(centre + scale * stdtrit(_DEGREES, tails), 40)
        return np.maximum((basis.chao + basis.slack) * np.exp(gap) - basis.slack, 0)


def _least_squares(design: Floats, values: Floats, weights: Floats) -> Floats:
    """The slope stays above −1, so that a larger U never means fewer unseen."""
    weighted = design.T * weights
    slope = np.linalg.solve(weighted @ design + np.diag([0, _RIDGE]), weighted @ values)[1]
    slope = max(slope, -1.0)
    return np.array([np.average(values - slope * design[:, 1], weights=weights), slope])


def _rescaled(errors: Floats, weights: Floats, trust: Floats) -> tuple[float, Floats]:
    """A sweep of EM for Student's scale, and the weights that discount the outlying errors."""
    scale = max(float(np.sqrt(trust @ errors**2)), 1e-6)
    return scale, weights * (_DEGREES + 1) / (_DEGREES + (errors / scale) ** 2)
