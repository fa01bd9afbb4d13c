"""The posterior under the logit prior, in coordinates that suit a sampler.

b, a and e sum out, which leaves a Gaussian on the L × T logits with four eigenspaces: the grand
mean, contrasts of lists, contrasts of classes, and their interaction. Each is scaled by
s / √(1 + s² I), for its prior spread s and the data's information I. That is the non-centred form
for a small table and the centred one for a large table.

The classes' shares are taken among the seen items. The data bear on those directly, while a faint
class's share of all items swings with its logits.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from synestimate.model.logit import LogitPrior
from synestimate.model.structure import Floats
from synestimate.model.table import Table

Array = Any

_GRID_LISTS = 10


class Patterns(NamedTuple):
    patterns: Floats
    counts: Floats

    def log_likelihood(self, logits: jax.Array, offsets: jax.Array) -> jax.Array:
        scores = logits @ self.patterns.T + offsets[:, None]
        return jax.nn.logsumexp(scores, axis=0) @ self.counts


class Grid(NamedTuple):
    """Every pattern of a few lists, as the first half of the lists by the second."""

    rows: Floats
    columns: Floats
    counts: Floats

    def log_likelihood(self, logits: jax.Array, offsets: jax.Array) -> jax.Array:
        rows = jnp.exp(logits @ self.rows.T + offsets[:, None])
        return jnp.vdot(self.counts, jnp.log(rows.T @ jnp.exp(logits @ self.columns.T)))


class Posterior(NamedTuple):
    """All arrays, so that tables of one shape share compiled code whatever their prior."""

    table: Any
    seen: Any
    information: Floats
    list_effect: Floats
    spreads: Floats
    term_share: Any
    total: Floats

    @classmethod
    def of(cls, table: Table, classes: int, prior: LogitPrior, power: float = 1.0) -> "Posterior":
        patterns, counts = table.design[:-1, 1:], power * table.counts.astype(float)
        rates = table.counts @ patterns / table.seen
        each = power * table.seen * (rates * (1 - rates)).mean() / classes
        return cls(
            _layout(patterns, counts),
            np.float64(counts.sum()),
            each * np.array([0.3, 1.0, 0.03, 0.1]),
            np.array(prior.list_effect),
            np.array([prior.class_spread, prior.interaction_spread]),
            np.float64(prior.term_share),
            np.array(prior.total),
        )


def _layout(patterns: Floats, counts: Floats) -> Patterns | Grid:
    lists = patterns.shape[1]
    if lists > _GRID_LISTS:
        extra = ((0, -len(counts) % max(64, 1 << max(len(counts).bit_length() - 3, 0))),)
        return Patterns(np.pad(patterns, (*extra, (0, 0))), np.pad(counts, extra))
    every = (np.arange(1 << lists)[:, None] >> np.arange(lists) & 1).astype(float)
    width = 1 << lists // 2
    grid = np.bincount((patterns @ 2 ** np.arange(lists)).astype(int), counts, len(every))
    return Grid(every[::width], every[:width], grid.reshape(-1, width).astype(float))


class Unpacked(NamedTuple):
    logits: Array
    log_seen_share: Array
    log_share: Array
    log_found: Array
    offsets: Array
    spreads: Array
    log_prior: Array


def unpack(posterior: Posterior, point: Array) -> Unpacked:
    """What a point, or a batch of them, stands for; on NumPy or JAX arrays."""
    xp, lists = point.__array_namespace__(), posterior.table[0].shape[1]
    classes = (point.shape[-1] - 1) // (lists + 1)
    free = point[..., : classes * lists].reshape(*point.shape[:-1], classes, lists)
    ratios, raw = point[..., classes * lists : -2], point[..., -2:]
    unit = xp.logaddexp(raw, 0)
    spreads = unit * posterior.spreads
    mean, spread = posterior.list_effect
    variances = (
        classes * spread**2 * np.array([1, 1, 0, 0])
        + lists * spreads[..., :1] ** 2 * np.array([1, 0, 1, 0])
        + spreads[..., 1:] ** 2
    )
    shrink = 1 / (1 + variances * posterior.information)
    grand = free.mean(axis=(-2, -1), keepdims=True)
    by_list = free.mean(axis=-2, keepdims=True) - grand
    by_class = free.mean(axis=-1, keepdims=True) - grand
    parts = (grand, by_list, by_class, free - grand - by_list - by_class)
    scales = xp.sqrt(variances * shrink)
    logits = mean + sum(scales[..., j, None, None] * part for j, part in enumerate(parts))
    squares: Array = sum(shrink[..., j, None, None] * part**2 for j, part in enumerate(parts))
    sizes = np.outer([1, classes - 1], [1, lists - 1]).ravel()

    log_seen_share = xp.concatenate([ratios, -ratios.sum(axis=-1, keepdims=True)], axis=-1)
    log_seen_share = log_seen_share - _log_sum(log_seen_share)
    missed = -xp.logaddexp(logits, 0).sum(axis=-1)
    log_share = log_seen_share - xp.log(-xp.expm1(missed))
    log_found = -_log_sum(log_share)
    log_prior = (
        (xp.log(shrink) * sizes).sum(axis=-1) / 2
        - squares.sum(axis=(-2, -1)) / 2
        + (raw - unit - unit**2 / 2).sum(axis=-1)
        + posterior.term_share * (log_share + log_found).sum(axis=-1)
    )
    return Unpacked(
        logits,
        log_seen_share,
        log_share + log_found,
        log_found[..., 0],
        log_share + missed,
        spreads,
        log_prior,
    )


def _log_sum(logs: Array) -> Array:
    xp = logs.__array_namespace__()
    return xp.log(xp.exp(logs).sum(axis=-1, keepdims=True))


def potential(posterior: Posterior, point: jax.Array) -> jax.Array:
    at, (shape, rate) = unpack(posterior, point), posterior.total
    of_total = shape * at.log_found + (posterior.seen + shape) * jnp.log1p(
        (1 / rate - 1) * jnp.exp(-at.log_found)
    )
    return of_total - at.log_prior - posterior.table.log_likelihood(at.logits, at.offsets)
