"""The posterior under the logit prior with its gradient written out, for many walkers at once.

The density is that of `Values`. A `Chart` gives a sampler coordinates that suit it better.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.special import expit

from synestimate._base.arrays import Floats
from synestimate.mcmc.logit_density import Posterior
from synestimate.mcmc.pattern_chances import Outer, Rows


class Values(NamedTuple):
    """The parameters, or slopes in them. The walkers are on the last axis.

    Attributes:
        logits: (L, T) of p.
        log_shares: (L,) the classes' shares of the seen items, which sum to one.
        raw: (2,) σ and τ in units of their priors, before a softplus.
    """

    logits: Floats
    log_shares: Floats
    raw: Floats

    @property
    def rows(self) -> Floats:
        """(L, 1 + T) each class's log share and logits."""
        return np.concatenate([self.log_shares[:, None], self.logits], axis=1)

    @property
    def log_found(self) -> Floats:
        """The log of the chance that an item is seen."""
        return -np.log(np.exp(Seen.of(self.logits, self.log_shares).log_per_seen).sum(axis=0))


# A part of the log density, and what gives its slopes.
Part = tuple[Any, Callable[[], tuple[Floats, Floats]]]
# Values, the log Jacobian, and what takes slopes in the values to the whole gradient.
Charted = tuple[Values, Floats, Callable[[Values], Floats]]


class Chart(Protocol):
    def points(self, values: Values) -> Floats:
        """(coordinates, walkers)."""

    def __call__(self, points: Floats) -> Charted: ...


@dataclass(frozen=True, eq=False)
class LogitDensity:
    posterior: Posterior
    patterns: Rows | Outer
    chart: Chart

    def __call__(self, points: Floats, with_value: bool) -> tuple[Any, Floats]:
        values, jacobian, back = self.chart(points)
        of_table, table_slopes = self._of_table(values, with_value)
        of_logits, logit_slopes = _of_logits(self.posterior, values, with_value)
        (by_logits, by_shares), (pull, by_raw) = table_slopes(), logit_slopes()
        return of_table + of_logits + jacobian, back(Values(by_logits - pull, by_shares, by_raw))

    def value(self, points: Floats) -> Floats:
        values, jacobian, _ = self.chart(points)
        of_logits = _of_logits(self.posterior, values, True)[0]
        return self._of_table(values, True)[0] + of_logits + jacobian

    def values(self, points: Floats) -> Values:
        return self.chart(points)[0]

    def _of_table(self, values: Values, with_value: bool) -> Part:
        """The likelihood, and the priors on N and on the classes' shares of all items."""
        prior, counts, value = self.posterior, self.patterns.counts, 0
        seen = Seen.of(values.logits, values.log_shares)
        chances, per_seen = self.patterns.chances(seen.weights), np.exp(seen.log_per_seen)
        every = per_seen.sum(axis=0)
        log_found, shared = -np.log(every), len(per_seen) * prior.term_share
        if with_value:
            value = (
                (np.log(chances.scaled) + chances.log_scale) @ counts
                + prior.term_share * seen.log_per_seen.sum(axis=0)
                + shared * log_found
                + prior.total.log_factor(prior.seen, log_found)
            )

        def slopes() -> tuple[Floats, Floats]:
            by_weights = chances.back(np.divide(counts, chances.scaled, out=chances.scaled))
            by_found = shared + prior.total.slope(prior.seen, log_found)
            return seen.back(by_weights, prior.term_share - by_found / every * per_seen)

        return value, slopes


class Seen(NamedTuple):
    """Classes as the seen items show them. `per_seen` is a class's items for each seen item."""

    weights: Floats
    log_per_seen: Floats
    odds: Floats
    found: Floats

    @classmethod
    def of(cls, logits: Floats, log_shares: Floats) -> "Seen":
        odds = np.exp(logits)
        log_missed = -np.log1p(odds).sum(axis=1)
        found = -np.expm1(log_missed)
        log_per_seen = log_shares - np.log(found)
        weights = np.concatenate([(log_per_seen + log_missed)[:, None], logits], axis=1)
        return cls(weights, log_per_seen, odds, found)

    def back(self, by_weights: Floats, by_per_seen: Any = 0) -> tuple[Floats, Floats]:
        """Slopes in the logits and in the log shares."""
        by_shares = by_weights[:, 0] + by_per_seen
        by_missed = by_shares / self.found - by_per_seen
        return by_weights[:, 1:] - self.odds / (1 + self.odds) * by_missed[:, None], by_shares


class Spreads(NamedTuple):
    """(2, walkers) each. The variances are of the classes' levels, and of the interaction."""

    standard: Floats
    rising: Floats
    variances: Floats
    mixing: Floats

    @classmethod
    def of(cls, prior: Posterior, raw: Floats) -> "Spreads":
        mixing = np.array([[prior.lists, 1], [0, 1]]) * prior.spread_scales**2
        standard = np.logaddexp(raw, 0)
        return cls(standard, expit(raw), mixing @ standard**2, mixing)

    def back(self, by_variances: Floats) -> Floats:
        return 2 * self.standard * self.rising * (self.mixing.T @ by_variances)


def _of_logits(prior: Posterior, values: Values, with_value: bool) -> Part:
    """The priors on σ and τ, and the Gaussian on the logits, by its four eigenspaces."""
    (classes, lists, _), spreads, value = values.logits.shape, Spreads.of(prior, values.raw), 0
    away = rotated(values.logits - prior.list_effect[0])
    variances = (
        spreads.variances + np.array([classes * prior.list_effect[1] ** 2, 0])[:, None, None]
    )
    pull = away / by_column(variances[1], lists)
    pull[0] = away[0] / by_column(variances[0], lists)
    squares = np.array([products(away[:1], pull[:1]), products(away[1:], pull[1:])])
    dimensions = np.array([[[1], [lists - 1]], [[classes - 1], [(classes - 1) * (lists - 1)]]])
    if with_value:
        of_spreads = values.raw - spreads.standard - spreads.standard**2 / 2
        value = of_spreads.sum(0) - (squares + dimensions * np.log(variances)).sum((0, 1)) / 2

    def slopes() -> tuple[Floats, Floats]:
        """That in the logits is negated."""
        by_raw = spreads.back(((squares - dimensions) / variances).sum(axis=0) / 2)
        return rotated(pull, back=True), by_raw + 1 - spreads.rising * (1 + spreads.standard)

    return value, slopes


@cache
def basis(size: int) -> Floats:
    """Orthonormal columns, of which the first is constant: the discrete cosines."""
    cosines = np.cos(np.pi / size * np.outer(np.arange(size) + 0.5, np.arange(size)))
    return cosines / np.linalg.norm(cosines, axis=0)


def rotated(stack: Floats, back: bool = False) -> Floats:
    """(L, T, walkers) in the `basis` of the classes and of the lists."""
    by_class, by_list = (basis(size) if back else basis(size).T for size in stack.shape[:2])
    return by_list @ (by_class @ stack.reshape(len(stack), -1)).reshape(stack.shape)


def by_column(pair: Floats, lists: int) -> Floats:
    """(T, walkers): the first for the mean of the lists, and the second for their contrasts."""
    return pair.repeat([1, lists - 1], axis=0)


def products(one: Floats, other: Floats) -> Floats:
    """(2, walkers), summed over the mean of the lists and over their contrasts."""
    return np.add.reduceat(np.einsum("ltw,ltw->tw", one, other), [0, 1])
