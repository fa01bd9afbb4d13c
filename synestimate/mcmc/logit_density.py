"""The logit prior, in coordinates that suit a sampler.

b, a and e sum out, which leaves a Gaussian on the L × T logits with four eigenspaces: the grand
mean, contrasts of lists, contrasts of classes, and their interaction. Each is scaled by
s / √(1 + s² I), for its prior spread s and the data's information I. That is the non-centred form
for a small table and the centred one for a large table.

The classes' shares are taken among the seen items. The data bear on those directly, while a faint
class's share of all items swings with its logits.

A point holds the scaled logits, all but one of the centred logs of those shares, and σ and τ before
a softplus. The same code runs on NumPy and JAX arrays.
"""

from typing import NamedTuple

import numpy as np

from synestimate._base.arrays import Array, Floats
from synestimate.model.priors import LogitPrior
from synestimate.model.table import Table
from synestimate.model.total_prior import TotalPrior


class Posterior(NamedTuple):
    """All arrays, so that tables of one shape share compiled code whatever their prior."""

    listed: Array
    seen: Array
    information: Array
    list_effect: Array
    spread_scales: Array
    term_share: Array
    total: TotalPrior

    @classmethod
    def of(cls, table: Table, classes: int, prior: LogitPrior, items: float) -> "Posterior":
        """The posterior with the patterns weighed as if so many items had been seen."""
        listed = table.counts @ table.design[:-1, 1:]
        return cls(
            listed,
            np.float64(table.seen),
            _information(listed / table.seen) * items / classes,
            np.array(prior.list_effect),
            np.array([prior.class_spread, prior.interaction_spread]),
            np.float64(prior.term_share),
            TotalPrior.of(prior),
        )

    @property
    def lists(self) -> int:
        return len(self.listed)


def _information(rates: Floats) -> Floats:
    """Roughly what an item says of each eigenspace. An error here costs only speed.

    As no item's class is known, only part of a binomial's information reaches the differences
    between classes, and least of all where few items are seen twice.
    """
    of_classes = min(0.005 * (rates.sum() - 1) ** 2, 0.1)
    return np.array([0.3, 1.0, of_classes, 0.1]) * (rates * (1 - rates)).mean()


class Unpacked(NamedTuple):
    """What a point stands for; each may have leading axes.

    Attributes:
        logits: (L, T) of p.
        scales: (4,) the logits that a unit of each eigenspace is worth.
        spreads: (2,) σ and τ.
        log_seen_share: (L,) the classes' shares of the seen items.
        log_share: (L,) λ.
        log_found: the chance that an item is seen.
        offsets: (L,) a seen item has class l and pattern a with log chance offset + a · logits.
        log_prior: the prior's log density at the point, up to a constant.
    """

    logits: Array
    scales: Array
    spreads: Array
    log_seen_share: Array
    log_share: Array
    log_found: Array
    offsets: Array
    log_prior: Array


def scaled(matrix: Array, scales: Array) -> Array:
    """An (L, T) matrix with its part in each eigenspace multiplied by that one's scale."""
    grand, lists, classes, rest = (scales[..., j, None, None] for j in range(4))
    by_class = matrix.mean(axis=-1, keepdims=True)
    return (
        rest * matrix
        + (lists - rest) * matrix.mean(axis=-2, keepdims=True)
        + (classes - rest) * by_class
        + (grand - lists - classes + rest) * by_class.mean(axis=-2, keepdims=True)
    )


def unpack(posterior: Posterior, point: Array) -> Unpacked:
    xp, lists = point.__array_namespace__(), posterior.lists
    classes = (point.shape[-1] - 1) // (lists + 1)
    free = point[..., : classes * lists].reshape(*point.shape[:-1], classes, lists)
    ratios, raw = point[..., classes * lists : -2], point[..., -2:]

    standard = xp.logaddexp(raw, 0)
    spreads, (mean, spread) = standard * posterior.spread_scales, posterior.list_effect
    variances = (
        classes * spread**2 * np.array([1, 1, 0, 0])
        + lists * spreads[..., :1] ** 2 * np.array([1, 0, 1, 0])
        + spreads[..., 1:] ** 2
    )
    precisions = 1 / (1 + variances * posterior.information)
    scales = xp.sqrt(variances * precisions)
    logits = mean + scaled(free, scales)

    log_seen_share = xp.concatenate([ratios, -ratios.sum(axis=-1, keepdims=True)], axis=-1)
    log_seen_share -= _log_sum(log_seen_share)
    log_missed = -xp.logaddexp(logits, 0).sum(axis=-1)
    log_per_seen = log_seen_share - xp.log(-xp.expm1(log_missed))
    log_found = -_log_sum(log_per_seen)
    log_share = log_per_seen + log_found

    dimensions = np.outer([1, classes - 1], [1, lists - 1]).ravel()
    # Shares of all items and of seen items differ by a shift of their logs, so no Jacobian is due.
    log_prior = (
        (xp.log(precisions) * dimensions).sum(axis=-1) / 2
        - (free * scaled(free, precisions)).sum(axis=(-2, -1)) / 2
        + (raw - standard - standard**2 / 2).sum(axis=-1)
        + posterior.term_share * log_share.sum(axis=-1)
    )
    offsets = log_per_seen + log_missed
    return Unpacked(
        logits, scales, spreads, log_seen_share, log_share, log_found[..., 0], offsets, log_prior
    )


def with_logits(posterior: Posterior, point: Floats, logits: Floats) -> Floats:
    """The point that has these logits, and this one's shares and spreads; or a batch of them."""
    free = scaled(logits - posterior.list_effect[0], 1 / unpack(posterior, point).scales)
    free = free.reshape(*point.shape[:-1], -1)
    return np.concatenate([free, point[..., free.shape[-1] :]], axis=-1)


def _log_sum(logs: Array) -> Array:
    xp = logs.__array_namespace__()
    return xp.log(xp.exp(logs).sum(axis=-1, keepdims=True))
