"""The classes that a large table pins down, the anchors; and redrawing the others, the spare ones.

Walkers can share a whitening only if they number the anchors alike. Of all the numberings of a
point just one puts the anchors first and in order, so keeping to those loses nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from synestimate._base.arrays import Floats, Integers
from synestimate.mcmc.logit_gradient import LogitDensity, Spreads, Values
from synestimate.mcmc.relabel import match

# An anchor's log share, and on average its logits, have standard deviations below these.
_SHARE_SPREAD, _LOGIT_SPREAD = 0.3, 0.14
# And below this share of the spread between classes: those that are all alike have no order.
_DISTINCT = 0.2
_PASSES = 3
JUMPS = 12
# Offers are somewhat wider than the prior in their level, and narrower than a logistic in size.
_WIDER, _SIZE_SCALE = 1.1, 0.8


class Anchors(NamedTuple):
    """`usual` has (anchors, 1 + T) median log shares and logits."""

    usual: Floats

    @classmethod
    def among(cls, values: Values, typical: int) -> "Anchors":
        """Those on which the walkers agree, once all are numbered like the `typical` one."""
        rows = values.rows
        usual, weights = rows[..., typical], np.exp(values.log_shares[:, typical])
        for _ in range(_PASSES):
            order = match(-_gaps(usual, rows) * weights[:, None])
            matched = np.take_along_axis(rows, order.T[:, None], axis=0)
            usual = np.median(matched, axis=2)
            spreads = 1.5 * np.median(abs(matched - usual[..., None]), axis=2)
            weights = 1 / (spreads[:, 1:].mean(axis=1) ** 2 + 1e-4)
        between = np.median(values.logits.std(axis=0).mean(axis=0))
        pinned = spreads[:, 1:].mean(axis=1) < min(_LOGIT_SPREAD, _DISTINCT * between)
        usual = usual[pinned & (spreads[:, 0] < _SHARE_SPREAD)]
        # An order that lasts from one window to the next keeps the whitening good.
        return cls(usual[np.argsort(usual[:, 1:].mean(axis=1))])

    def renumbered(self, values: Values) -> Values:
        places = np.full(values.log_shares.T.shape, len(self.usual))
        np.put_along_axis(places, self._places(values), np.arange(len(self.usual)), axis=1)
        order = places.argsort(axis=1, kind="stable").T
        rows = np.take_along_axis(values.rows, order[:, None], axis=0)
        return Values(rows[:, 1:], rows[:, 0], values.raw)

    def come_first(self, values: Values) -> np.ndarray:
        return (self._places(values) == np.arange(len(self.usual))).all(axis=1)

    def _places(self, values: Values) -> Integers:
        return match(-_gaps(self.usual, values.rows))


def _gaps(usual: Floats, rows: Floats) -> Floats:
    """(walkers, usual classes, classes) squared distances; the logits count as one log share."""
    squares = (usual[:, None, :, None] - rows) ** 2
    return (squares[:, :, 0] + squares[:, :, 1:].mean(axis=2)).transpose(2, 0, 1)


@dataclass(frozen=True, eq=False)
class Redrawing:
    """Metropolis steps that offer a spare class a fresh place, for a density that is `Anchored`.

    Attributes:
        centre: (T,) the logits around which offers lie, about as the prior has them.
        log_share: the same for the log share.
    """

    density: LogitDensity
    allowed: Callable[[Floats], np.ndarray]
    anchors: int
    centre: Floats
    log_share: float

    def __call__(self, points: Floats, lp: Floats, rng: np.random.Generator) -> Floats:
        lists, walkers = len(self.centre), len(lp)
        variances = Spreads.of(self.density.posterior, points[-2:]).variances
        along, across = np.sqrt(variances * (1 + 1 / self.anchors)) * np.array([[_WIDER], [1]])

        def log_offer(place: Floats) -> Floats:
            away, size = place[1:] - self.centre[:, None], (place[0] - self.log_share) / _SIZE_SCALE
            squares = (away.mean(axis=0) / along) ** 2 + away.var(axis=0) / across**2
            return -lists * squares / 2 - 2 * np.logaddexp(size / 2, -size / 2)

        spare = np.arange(self.anchors * (1 + lists), len(points) - 2).reshape(-1, 1 + lists)
        for own in spare[rng.integers(len(spare), size=JUMPS)]:
            offered, noise = points.copy(), rng.standard_normal((lists, walkers))
            away = across * noise + (along - across) * noise.mean(axis=0)
            offered[own[0]] = rng.logistic(self.log_share, _SIZE_SCALE, walkers)
            offered[own[1:]] = self.centre[:, None] + away
            new = self.density.value(offered)
            gain = new - lp + log_offer(points[own]) - log_offer(offered[own])
            taken = gain > -rng.exponential(size=walkers)
            if taken.any():
                taken[taken] = self.allowed(offered[:, taken])
            points, lp = np.where(taken, offered, points), np.where(taken, new, lp)
        return points
