"""Chao's estimate of what each stratum lacks, with thin strata borrowing from the others.

Among the entries that one or two sources list, the log odds of two are log c_s + d_s, where c_s is
how evenly the sources share the stratum's single listings. The stratum then lacks exp(−d_s) for
each single listing. The d_s are Gaussian, and the sources' shares Dirichlet, around those of all
strata. How closely is learnt from the table.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, gammaln, log_expit, softmax

from synestimate._base.arrays import Floats, Integers

# The spreads of d that are averaged over, under a standard half-normal prior.
_SPREADS = np.arange(0.025, 3, 0.05)
_CONCENTRATIONS = np.geomspace(0.1, 1e5, 25)
# A weak prior on the mean of d, for a table in which nothing is listed just twice.
_MEAN_PRECISION = 0.05
_MOST_STEPS = 60


class Borrowed(NamedTuple):
    """
    Attributes:
        shares: (strata,) of what is unseen.
        variances: (strata,) of the logs of those.
        plain: Chao's estimate of the whole table.
        stratified: the sum of the strata's.
    """

    shares: Floats
    variances: Floats
    plain: float
    stratified: float

    @classmethod
    def of(cls, singles: Floats, doubles: Floats, seen: Integers) -> "Borrowed":
        """From (strata, sources) single listings, and (strata,) double ones and all entries."""
        rare, evenness = singles.sum(axis=1) + doubles, _evenness(_source_shares(singles))
        effects, variances = _effects(np.log(evenness), doubles, rare)
        each = expit(-effects - np.log(evenness)) * np.exp(-effects)
        # By chance, a thin stratum may have no rare entry at all.
        usual = (rare.sum() + 1) / seen.sum()
        weights = each * seen * (rare + 1) / (seen + 1 / usual)
        shares, variances = weights / weights.sum(), variances + 1 / (rare + 1)
        alike = _evenness(_overall_shares(singles))
        (effect,), _ = _effects(np.log([alike]), doubles.sum()[None], rare.sum()[None])
        plain = rare.sum() * expit(-effect - np.log(alike)) * np.exp(-effect)
        return cls(shares, variances, float(plain), float(rare @ each))

    def lift(self, unseen: float) -> float:
        """The factor for an estimate that was made without the strata.

        It may allow for their differences already, by classes or covariates. So it moves towards
        the stratified estimate, and no further than the strata moved Chao's.
        """
        if not unseen or not self.plain:
            return 1.0
        return float(np.median([1, self.stratified / self.plain, self.stratified / unseen]))


def _overall_shares(singles: Floats) -> Floats:
    return (singles.sum(axis=0) + 0.5) / (singles.sum() + 0.5 * singles.shape[1])


def _source_shares(singles: Floats) -> Floats:
    """Posterior means, under the Dirichlet that explains them best."""
    overall, sizes = _overall_shares(singles), singles.sum(axis=1, keepdims=True)

    def evidence(concentration: float) -> float:
        prior = concentration * overall
        by_source = (gammaln(singles + prior) - gammaln(prior)).sum()
        return by_source - (gammaln(sizes + concentration) - gammaln(concentration)).sum()

    best = max(_CONCENTRATIONS, key=evidence)
    return (singles + best * overall) / (sizes + best)


def _evenness(shares: Floats) -> Floats:
    return np.maximum((1 - (shares**2).sum(axis=-1)) / 2, 1e-12)


def _effects(offsets: Floats, doubles: Floats, rare: Floats) -> tuple[Floats, Floats]:
    """Each d, and the variance of its distance from the mean, by Laplace's method."""
    precision = _SPREADS[:, None] ** -2
    start = np.log((doubles.sum() + 0.5) / ((rare - doubles) @ np.exp(offsets) + 0.25))
    mean, away = np.full(precision.shape, start), np.zeros((len(precision), len(rare)))
    for _ in range(_MOST_STEPS):
        chance = expit(offsets + mean + away)
        information, slope = rare * chance * (1 - chance), doubles - rare * chance
        # Newton's step, with the strata's own effects eliminated from that for their mean.
        variance, own = 1 / (information + precision), slope - precision * away
        of_mean = (information * precision * variance).sum(axis=1, keepdims=True) + _MEAN_PRECISION
        pull = (slope - information * variance * own).sum(axis=1, keepdims=True)
        shift = (pull - _MEAN_PRECISION * mean) / of_mean
        step = variance * (own - information * shift)
        length = np.abs(shift) + np.abs(step).max(axis=1, keepdims=True)
        mean, away = mean + shift / np.maximum(length, 1), away + step / np.maximum(length, 1)
        if length.max() < 1e-9:
            break
    logits = offsets + mean + away
    fit = doubles * log_expit(logits) + (rare - doubles) * log_expit(-logits)
    evidence = (fit + (np.log(precision * variance) - precision * away**2) / 2).sum(axis=1)
    evidence -= ((np.log(of_mean) + _MEAN_PRECISION * mean**2)[:, 0] + _SPREADS**2) / 2
    weights = softmax(evidence)
    return weights @ (mean + away), weights @ (variance + (away - weights @ away) ** 2)
