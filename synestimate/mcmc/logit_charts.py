"""Coordinates under which the logit posterior is easy for NUTS."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from synestimate._base.arrays import Floats
from synestimate.mcmc.logit_density import Posterior
from synestimate.mcmc.logit_gradient import (
    Charted,
    Seen,
    Spreads,
    Values,
    basis,
    by_column,
    products,
    rotated,
)
from synestimate.mcmc.pattern_chances import Outer, Rows

# Beyond about this σ, the prior on the classes' shares pins their levels even without data.
_PINNING_SPREAD = 1.5


@dataclass(frozen=True, eq=False)
class Contrasts:
    """For classes that are free to change places.

    A point holds the `rotated` logits, contrasts of the log shares, and the raw σ and τ. Contrasts
    of classes are scaled as in `logit_density`. In place of each list's mean logit stands its mean
    over the seen items, which the data fix whatever the classes do.
    """

    posterior: Posterior
    classes: int

    def points(self, values: Values) -> Floats:
        free = rotated(values.logits - self.posterior.list_effect[0])
        free[0] += np.einsum("lw,ltw->tw", self._leaning(np.exp(values.log_shares)), free[1:])
        free[1:] /= by_column(self._scales(values.raw)[-1], self.posterior.lists)
        ratios = basis(self.classes).T[1:] @ values.log_shares
        return np.vstack([free.reshape(-1, ratios.shape[1]), ratios, values.raw])

    def __call__(self, points: Floats) -> Charted:
        classes, lists, raw = self.classes, self.posterior.lists, points[-2:]
        free, contrasts = (
            points[: classes * lists].reshape(classes, lists, -1),
            basis(classes)[:, 1:],
        )
        log_shares = contrasts @ points[classes * lists : -2]
        log_shares -= np.log(np.exp(log_shares).sum(axis=0))
        shares, (spreads, precisions, scales) = np.exp(log_shares), self._scales(raw)
        stretch, leaning = by_column(scales, lists), self._leaning(shares)
        away = free * stretch
        away[0] = free[0] - np.einsum("lw,ltw->tw", leaning, away[1:])
        dimensions = (classes - 1) * np.array([1, lists - 1])

        def back(slopes: Values) -> Floats:
            slope = rotated(slopes.logits)
            slope[1:] -= leaning[:, None] * slope[0]
            by_leaning = classes**0.5 * np.einsum("tw,ltw->lw", slope[0], away[1:])
            by_shares = slopes.log_shares - shares * (contrasts @ by_leaning)
            by_ratios = contrasts.T @ (by_shares - shares * by_shares.sum(axis=0))
            by_scales = products(slope[1:], away[1:]) + dimensions[:, None]
            by_raw = slopes.raw + spreads.back(by_scales * precisions / spreads.variances / 2)
            slope[1:] *= stretch
            return np.concatenate([slope.reshape(classes * lists, -1), by_ratios, by_raw])

        logits = rotated(away, back=True) + self.posterior.list_effect[0]
        return Values(logits, log_shares, raw), dimensions @ np.log(scales), back

    def _scales(self, raw: Floats) -> tuple[Spreads, Floats, Floats]:
        """With the prior's precision in a point's units, and the logits in one unit."""
        prior, spreads = self.posterior, Spreads.of(self.posterior, raw)
        information = prior.information[2:] + np.array([_PINNING_SPREAD**-2 / prior.lists, 0])
        precisions = 1 / (1 + spreads.variances * information[:, None])
        return spreads, precisions, np.sqrt(spreads.variances * precisions)

    def _leaning(self, shares: Floats) -> Floats:
        return self.classes**0.5 * (basis(self.classes).T[1:] @ shares)


@dataclass(frozen=True, eq=False)
class Anchored:
    """For a large table that pins down its first classes, the anchors, and has others to spare.

    The spare classes stay small and roam over their prior, and the anchors must shift to make up
    for each place that they take. So a point holds the anchors' moments, each one's share w and
    w p, net of that shift, which is nearly linear in them. Then come the spare classes' log shares
    and logits, and the raw σ and τ. Here the shares sum to one only roughly: their sum is Gamma.

    Attributes:
        response: (anchors (1 + T), patterns) the anchors' moments that best mimic each pattern.
    """

    patterns: Rows | Outer
    response: Floats

    @classmethod
    def at(cls, patterns: Rows | Outer, log_shares: Floats, logits: Floats) -> "Anchored":
        """By weighted least squares at these anchors, with a ridge for the prior."""
        listed, shares = patterns.design[:, 1:], np.exp(log_shares)[:, None, None]
        seen = Seen.of(logits[..., None], np.zeros((len(logits), 1)))
        within = (np.exp(seen.weights[..., 0] @ patterns.design.T) * listed.any(axis=1))[:, None]
        chances = expit(logits)[..., None]
        by_logit = within * (listed.T - chances / seen.found[..., None])
        slopes = shares * np.concatenate([within, by_logit], axis=1)
        flat, fitted = slopes.reshape(-1, len(listed)), slopes[:, 0].sum(axis=0)
        scores = flat / np.maximum(fitted, 1e-300)
        solved = np.linalg.solve(
            scores @ flat.T + np.eye(len(flat)) / patterns.counts.sum(), scores
        )
        moments = shares * solved.reshape(slopes.shape)
        moments[:, 1:] = chances * (moments[:, :1] + (1 - chances) * moments[:, 1:])
        return cls(patterns, moments.reshape(flat.shape))

    @property
    def items(self) -> float:
        return self.patterns.counts.sum()

    def points(self, values: Values) -> Floats:
        rows = values.rows
        anchors, spare = np.split(rows, [len(self.response) // rows.shape[1]])
        anchors[:, 0] = np.exp(anchors[:, 0])
        anchors[:, 1:] = anchors[:, :1] * expit(anchors[:, 1:])
        anchors += self._shift(spare)[0].reshape(anchors.shape)
        return np.vstack([rows.reshape(-1, rows.shape[-1]), values.raw])

    def __call__(self, points: Floats) -> Charted:
        shape, size = (-1, self.patterns.design.shape[1], points.shape[1]), len(self.response)
        spare = points[size:-2].reshape(shape)
        shift, shift_back = self._shift(spare)
        moments = (points[:size] - shift).reshape(shape)
        own, listed = moments[:, 0], moments[:, 1:]
        unlisted, count = own[:, None] - listed, len(own)
        log_listed, log_unlisted, log_own = np.log(listed), np.log(unlisted), np.log(own)
        log_shares = np.concatenate([log_own, spare[:, 0]])
        shares, items = np.exp(log_shares), self.items
        whole, lists = shares.sum(axis=0), listed.shape[1]

        def back(slopes: Values) -> Floats:
            by_whole = items * (1 - whole) - slopes.log_shares.sum(axis=0)
            by_shares = slopes.log_shares + by_whole * shares / whole
            by_unlisted = (slopes.logits[:count] + 1) / unlisted
            by_own = (by_shares[:count] + lists - 1) / own - by_unlisted.sum(axis=1)
            by_listed = (slopes.logits[:count] - 1) / listed + by_unlisted
            by_moments = np.concatenate([by_own[:, None], by_listed], axis=1).reshape(size, -1)
            by_logits, by_spare = shift_back(by_moments)
            rest = [(by_shares[count:] - by_spare)[:, None], slopes.logits[count:] - by_logits]
            by_rest = np.concatenate(rest, axis=1).reshape(-1, len(whole))
            return np.concatenate([by_moments, by_rest, slopes.raw])

        jacobian = (lists - 1) * log_own.sum(axis=0) - (log_listed + log_unlisted).sum((0, 1))
        jacobian += items * (np.log(whole) - whole + 1)
        logits = np.concatenate([log_listed - log_unlisted, spare[:, 1:]])
        return Values(logits, log_shares - np.log(whole), points[-2:]), jacobian, back

    def _shift(self, spare: Floats) -> tuple[Floats, Callable[[Floats], tuple[Floats, Floats]]]:
        seen = Seen.of(spare[:, 1:], spare[:, 0])
        chances = self.patterns.chances(seen.weights)
        scale = np.exp(chances.log_scale)

        def back(by_shift: Floats) -> tuple[Floats, Floats]:
            slopes = by_shift.T @ self.response
            return seen.back(chances.back(np.multiply(slopes, scale, out=slopes)))

        return self.response @ np.multiply(chances.scaled, scale, out=chances.scaled).T, back
