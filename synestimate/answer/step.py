"""The step from Chao's estimate U to what is really unseen, and the error of that step.

    log(unseen + ε) = log(U + ε) + a + b log(1 + U / seen) + c / sources + s h t

with t from Student's distribution. ε lets a table with U = 0 lack something, and h widens the error
where U is small: such a table may be complete, or its sources may copy one another.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

from synestimate._base.arrays import Floats

_REACH = 0.99
_FEWEST_DOMAINS_TO_HOLD_OUT = 3
_SWEEPS = 25
# For a, b and c. Cases that all have one U / seen, or one number of sources, say nothing of those.
_RIDGE = np.diag([0, 1e-4, 1e-4])


class Form(NamedTuple):
    """What a step does not learn. `benchmarks/answer.py` chooses it, and scores that choice.

    Attributes:
        slack: ε is 1 and this share of what is seen.
        widening: h is (U + ε) / seen to minus this power.
        degrees: of freedom of t.
    """

    slack: float = 1 / 200
    widening: float = 0.1
    degrees: float = 4


class Basis(NamedTuple):
    """What a step starts from, in one table or in each of several."""

    chao: Floats
    seen: Floats
    overlaps: Floats
    sources: Floats

    @property
    def ratio(self) -> Floats:
        return self.chao / self.seen


class Step(NamedTuple):
    """a, b and c; s; and the U / seen of all but a few cases, beyond which b and h stay put."""

    effects: Floats
    scale: float
    reach: float
    form: Form

    @classmethod
    def learnt(
        cls, basis: Basis, unseen: Floats, weights: Floats, domains: NDArray, form: Form
    ) -> "Step":
        """a, b and c by maximum likelihood. s is from the errors of each domain, left out."""
        reach = float(np.quantile(basis.ratio, _REACH))
        design, slack, spread = _terms(basis, reach, form)
        gaps = np.log((unseen + slack) / (basis.chao + slack))
        # Scaled to a mean of one, so that the ridge weighs the same under any widening.
        precision = spread**-2 / np.average(spread**-2, weights=weights)
        trust = weights = weights / weights.sum()
        for _ in range(_SWEEPS):
            effects = _least_squares(design, gaps, trust * precision)
            errors = (gaps - design @ effects) / spread
            scale, trust = _rescaled(errors, weights, trust, form.degrees)
        if len(names := np.unique(domains)) >= _FEWEST_DOMAINS_TO_HOLD_OUT:
            for held in (domains == name for name in names):
                others = _least_squares(design, gaps, trust * precision * ~held)
                errors[held] = ((gaps - design @ others) / spread)[held]
            for _ in range(_SWEEPS):
                scale, trust = _rescaled(errors, weights, trust, form.degrees)
        return cls(effects, scale, reach, form)

    def quantiles(self, basis: Basis, tails: ArrayLike) -> Floats:
        """Of the unseen count. Few overlaps leave U itself uncertain, which adds to the error."""
        design, slack, spread = _terms(basis, self.reach, self.form)
        scale = np.sqrt((self.scale * spread) ** 2 + 1 / (basis.overlaps + 1))
        gap = design @ self.effects + scale * stdtrit(self.form.degrees, tails)
        # Far out in the tail a count would overflow.
        return np.maximum((basis.chao + slack) * np.exp(np.minimum(gap, 40)) - slack, 0)


def _terms(basis: Basis, reach: float, form: Form) -> tuple[Floats, Floats, Floats]:
    """What a, b and c multiply; ε; and h."""
    ratio, slack = np.minimum(basis.ratio, reach), 1 + form.slack * basis.seen
    design = np.stack([np.ones_like(ratio), np.log1p(ratio), 1 / basis.sources], axis=-1)
    return design, slack, (ratio + slack / basis.seen) ** -form.widening


def _least_squares(design: Floats, values: Floats, weights: Floats) -> Floats:
    """b stays above −1, so that a larger U never means fewer unseen."""
    weighted = design.T * weights
    moments, sums = weighted @ design + _RIDGE, weighted @ values
    effects: Floats = np.linalg.solve(moments, sums).astype(float)
    if effects[1] >= -1:
        return effects
    free = [0, 2]
    return np.insert(np.linalg.solve(moments[free][:, free], (sums + moments[1])[free]), 1, -1)


def _rescaled(
    errors: Floats, weights: Floats, trust: Floats, degrees: float
) -> tuple[float, Floats]:
    """A sweep of EM for Student's scale, and the weights that discount the outlying errors."""
    scale = max(float(np.sqrt(trust @ errors**2)), 1e-6)
    return scale, weights * (degrees + 1) / (degrees + (errors / scale) ** 2)
