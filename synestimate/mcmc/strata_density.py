"""The posterior of strata that share the logit prior's classes, and differ in their lists' rates.

    logit p_slk = logit p_lk + Σ_g d_g(s),k

Each grouping g is a column of strata, or all the columns together. A level's effect on the lists is
Gaussian, with one spread for what all lists share and one for what is a list's own. Those are
scaled for the sampler as the classes' logits are.

The strata's shares of all items are log-normal, so that the prior on N is on their sum. A prior on
each stratum's N would overlook that those seen most are, other things equal, the easiest to see,
and so make the sum too high.

A point holds one of `logit_density`, the spreads before a softplus, the effects level by level, and
the scaled log sizes. The same code runs on NumPy and JAX arrays.
"""

from typing import NamedTuple

import numpy as np

from synestimate._base.arrays import Array
from synestimate.mcmc import logit_density

# Of the half-normals on the spreads: of effects, in logits, and of the log sizes.
EFFECT_SPREAD, SIZE_SPREAD = 1.0, 2.0


class Posterior(NamedTuple):
    """All arrays. A row is a pattern in a stratum, and levels are those of all the groupings.

    Attributes:
        typical: the posterior of the whole table, for its prior.
        patterns: (rows, T).
        stratum_of: (rows,).
        counts: (rows,).
        seen: (S,).
        listed: (S, T) what each list has of each stratum.
        absent: (S, T) a logit so low, or else 0, that the list does not operate there.
        levels_of: (S, groupings) each stratum's level in each.
        grouping_of: (levels,).
        information: (levels, 2) roughly what the data say of the common part, and of the rest.
    """

    typical: logit_density.Posterior
    patterns: Array
    stratum_of: Array
    counts: Array
    seen: Array
    listed: Array
    absent: Array
    levels_of: Array
    grouping_of: Array
    information: Array

    @property
    def own_sizes(self) -> tuple[int, int, int]:
        """How many of a point's coordinates are spreads, effects and sizes."""
        strata, lists = self.listed.shape
        return 2 * self.levels_of.shape[1] + 1, len(self.grouping_of) * lists, strata


class Unpacked(NamedTuple):
    """What a point stands for; each may have leading axes.

    Attributes:
        logits: (L, T) of the average stratum.
        effects: (S, T) what each stratum adds to those.
        spreads: (groupings, 2) of the effects' common part, and of the rest.
        size_spread: of the strata's log sizes.
        log_share: (S,) the strata's shares of all items.
        log_found: (S,) the chance that an item is seen.
        offsets: (S, L) an item has class l and pattern a with log chance offset + a · its logits.
        log_prior: the prior's log density at the point, up to a constant.
    """

    logits: Array
    effects: Array
    spreads: Array
    size_spread: Array
    log_share: Array
    log_found: Array
    offsets: Array
    log_prior: Array

    @property
    def log_found_overall(self) -> Array:
        return _log_sum(self.log_share + self.log_found)


def unpack(posterior: Posterior, point: Array) -> Unpacked:
    xp, batch = point.__array_namespace__(), point.shape[:-1]
    edges = point.shape[-1] - np.cumsum(posterior.own_sizes[::-1])[::-1]
    shared, raw, free, sizes = xp.split(point, edges, axis=-1)
    typical, standard = logit_density.unpack(posterior.typical, shared), xp.logaddexp(raw, 0)
    spreads = EFFECT_SPREAD * standard[..., :-1].reshape(*batch, -1, 2)
    size_spread = SIZE_SPREAD * standard[..., -1:]

    effects, of_effects = _effects(
        posterior, free.reshape(*batch, -1, posterior.listed.shape[1]), spreads
    )
    odds = (
        xp.exp(effects + posterior.absent)[..., None, :] * xp.exp(typical.logits)[..., None, :, :]
    )
    log_missed, log_classes = -xp.log1p(odds).sum(axis=-1), typical.log_share[..., None, :]
    log_found = xp.log((xp.exp(log_classes) * -xp.expm1(log_missed)).sum(axis=-1))
    log_share, of_sizes = _shares(posterior.seen, log_found, sizes, size_spread)
    of_spreads = (raw - standard - standard**2 / 2).sum(axis=-1)
    return Unpacked(
        typical.logits,
        effects,
        spreads,
        size_spread[..., 0],
        log_share,
        log_found,
        log_classes + log_missed,
        typical.log_prior + of_spreads + of_effects + of_sizes,
    )


def _effects(posterior: Posterior, free: Array, spreads: Array) -> tuple[Array, Array]:
    """(S, T) about their mean over the seen items, and the log prior of (levels, T) `free`."""
    xp, lists = free.__array_namespace__(), free.shape[-1]
    variances = spreads[..., 1:] ** 2 + spreads[..., :1] ** 2 * np.array([lists, 0])
    variances = variances[..., posterior.grouping_of, :]
    precisions = 1 / (1 + variances * posterior.information)
    scales, common = xp.sqrt(variances * precisions), free.mean(axis=-1, keepdims=True)
    by_level = scales[..., :1] * common + scales[..., 1:] * (free - common)
    squares = xp.stack([lists * common[..., 0] ** 2, ((free - common) ** 2).sum(axis=-1)], axis=-1)
    log_prior = xp.log(precisions) * np.array([1, lists - 1]) - precisions * squares
    effects = by_level[..., posterior.levels_of, :].sum(axis=-2)
    mean = (posterior.seen / posterior.seen.sum()) @ effects
    return effects - mean[..., None, :], log_prior.sum(axis=(-2, -1)) / 2


def _shares(seen: Array, log_found: Array, free: Array, spread: Array) -> tuple[Array, Array]:
    """The log shares and their log prior. `free` is how far the log sizes are from likely ones."""
    xp = free.__array_namespace__()
    precisions = seen + spread**-2
    trust, implied = seen / precisions, xp.log(seen) - log_found
    middle = (trust * implied).sum(axis=-1, keepdims=True) / trust.sum(axis=-1, keepdims=True)
    sizes = trust * (implied - middle) + free / xp.sqrt(precisions)
    contrasts = (sizes - sizes.mean(axis=-1, keepdims=True)) / spread
    log_prior = -(contrasts**2 + xp.log(precisions)).sum(axis=-1) / 2
    log_prior -= (len(seen) - 1) * xp.log(spread[..., 0])
    # Shares ignore a shift of all sizes, so that direction may have any proper density.
    whole = precisions.sum(axis=-1)
    log_prior += (xp.log(whole) - (free * xp.sqrt(precisions)).sum(axis=-1) ** 2 / whole) / 2
    return sizes - _log_sum(sizes)[..., None], log_prior


def _log_sum(logs: Array) -> Array:
    xp = logs.__array_namespace__()
    return xp.log(xp.exp(logs).sum(axis=-1))


def potential(posterior: Posterior, point: Array) -> Array:
    """Minus the log density, up to a constant."""
    xp, at, seen = point.__array_namespace__(), unpack(posterior, point), posterior.seen.sum()
    scores = posterior.patterns @ at.logits.T + at.offsets[posterior.stratum_of]
    top = scores.max(axis=1)
    log_found = at.log_found_overall
    log_likelihood = (
        (top + xp.log(xp.exp(scores - top[:, None]).sum(axis=1))) @ posterior.counts
        + (posterior.listed * at.effects).sum()
        + posterior.seen @ at.log_share
        - seen * log_found
    )
    return -log_likelihood - at.log_prior - posterior.typical.total.log_factor(seen, log_found)
