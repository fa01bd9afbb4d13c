"""Redrawing the classes that a large table has no use for.

The data pin down some classes, the anchors. The spare ones stay small and roam over their prior,
and the anchors must shift to make up for each place that they take. NUTS follows that curved ridge
in hundreds of steps. A jump instead offers a spare class fresh draws, shifts the anchors to match
each, and picks one by its importance weight.

The shift is in an anchor's moments, its share w of the seen items and w p, where it is nearly
linear. It is a fixed function of the spare classes alone, so in coordinates net of it the jump is
a step of conditional importance resampling, and exact however poor the shift.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import expit, softmax
from scipy.stats import iqr

from synestimate._base.arrays import Array, Floats
from synestimate.mcmc.logit_density import (
    Grid,
    Posterior,
    Unpacked,
    potential,
    renumbered,
    scaled,
    unpack,
)
from synestimate.mcmc.transitions import Jumps
from synestimate.mcmc.whitening import Whitening

OFFERS = 12
_JUMPS_PER_TRANSITION = 2
# An anchor's logits have, on average, a standard deviation below this.
_ANCHORED_SPREAD = 0.14
# In squared logs: about what it takes to halve an anchor's share.
_TAKEN_OVER = 0.5


class Anchoring(NamedTuple):
    """
    Attributes:
        anchored: (L,) 1 for an anchor and 0 for a spare class.
        response: (L (1 + T), patterns) the anchors' moments that best mimic each pattern.
        centre: (T,) the anchors' mean logits, around which offers are drawn.
        log_share: the same for a spare class's log share of the seen items.
        usual: (L, 1 + T) each class's median log share and logits.
        to_position: the inverse of the sampler's whitening.
    """

    anchored: Array
    response: Array
    centre: Array
    log_share: Array
    usual: Array
    to_position: Array

    @property
    def is_useful(self) -> bool:
        return not self.anchored.all()

    def learnt(self, data: Posterior, points: Floats) -> "Anchoring":
        return find_anchors(data, points)

    def within(self, frame: Whitening) -> "Anchoring":
        return self._replace(to_position=np.linalg.inv(frame.root))

    def jumps(self, on_device: "Anchoring", count: int, rng: np.random.Generator) -> Jumps:
        return Jumps(jump, on_device, draw_noise(self, count, rng))

    def restored(self, data: Posterior, points: Floats) -> Floats | None:
        return restored(data, self, points)


class Noise(NamedTuple):
    """For each jump: the class to redraw, and standard draws for each offer."""

    spare: Array
    normal: Array
    logistic: Array
    gumbel: Array


def find_anchors(posterior: Posterior, points: Floats) -> Anchoring:
    """From a run of draws. Where nothing is pinned down, every class counts as an anchor."""
    at, grid = unpack(posterior, points), posterior.table
    # Medians, as a spare class now and then takes over part of an anchor for a while.
    spread = iqr(at.logits, axis=0, scale="normal").mean(axis=1)
    anchored = spread < _ANCHORED_SPREAD
    usual = _medians(at)
    logits, shares = usual[:, 1:], np.exp(usual[:, 0])
    response = np.zeros((len(logits), 1 + logits.shape[1], grid.counts.size))
    log_share = np.float64(0)
    if anchored.any() and not anchored.all():
        response[anchored, :, 1:] = _response(grid, logits[anchored], shares[anchored])
        log_share = at.log_seen_share[:, ~anchored].mean()
    else:
        anchored[:] = True
    return Anchoring(
        anchored.astype(float),
        response.reshape(-1, grid.counts.size),
        logits[anchored].mean(axis=0),
        log_share,
        usual,
        np.eye(points.shape[1]),
    )


def _medians(at: Unpacked) -> Floats:
    return np.median(np.concatenate([at.log_seen_share[..., None], at.logits], axis=-1), axis=0)


def restored(posterior: Posterior, anchoring: Anchoring, points: Floats) -> Floats | None:
    """The last point with its classes renumbered, if a spare class has taken an anchor's place."""
    anchors = np.flatnonzero(anchoring.anchored)
    gaps = (anchoring.usual[anchors, None] - _medians(unpack(posterior, points))) ** 2
    costs = gaps[..., 0] + gaps[..., 1:].mean(axis=-1)
    rows, best = linear_sum_assignment(costs)
    if costs[rows, anchors].sum() - costs[rows, best].sum() < _TAKEN_OVER:
        return None
    order = np.arange(len(anchoring.anchored))
    order[anchoring.anchored == 0], order[anchors] = np.setdiff1d(order, best), best
    return renumbered(points[-1], order)


def _response(grid: Grid, logits: Floats, shares: Floats) -> Floats:
    """(anchors, 1 + T, seen patterns) by weighted least squares, with a ridge for the prior."""
    patterns = (grid.rows[:, None] + grid.columns).reshape(grid.counts.size, -1)[1:]
    within, chances = softmax(logits @ patterns.T, axis=1)[:, None], expit(logits)[..., None]
    by_logit = within * (patterns.T - (within @ patterns).swapaxes(1, 2))
    slopes = shares[:, None, None] * np.concatenate([within, by_logit], axis=1)
    flat = slopes.reshape(-1, len(patterns))
    scores = flat / slopes[:, 0].sum(axis=0)
    solved = np.linalg.solve(scores @ flat.T + np.eye(len(flat)) / grid.counts.sum(), scores)
    moments = shares[:, None, None] * solved.reshape(slopes.shape)
    # The anchors must give up exactly the share that a spare class takes.
    moments[:, 0] += shares[:, None] / shares.sum() * (1 - moments[:, 0].sum(axis=0))
    moments[:, 1:] = chances * (moments[:, :1] + (1 - chances) * moments[:, 1:])
    return moments


def draw_noise(anchoring: Anchoring, count: int, rng: np.random.Generator) -> Noise:
    spare = np.flatnonzero(anchoring.anchored == anchoring.anchored.min())
    jumps = (count, _JUMPS_PER_TRANSITION)
    return Noise(
        np.resize(rng.permutation(spare), jumps),
        rng.standard_normal((*jumps, OFFERS, 1 + len(anchoring.centre))),
        rng.logistic(size=(*jumps, OFFERS)),
        rng.gumbel(size=(*jumps, OFFERS)),
    )


def jump(posterior: Posterior, anchoring: Anchoring, point: jax.Array, noises: Noise) -> jax.Array:
    """The change of the sampler's position after one transition's jumps."""

    def once(number: jax.Array, change: jax.Array) -> jax.Array:
        noise = Noise(*(part[number] for part in noises))
        changes, log_offer = _offers(posterior, anchoring, point + change, noise)
        weights = -jax.vmap(potential, (None, 0))(posterior, point + change + changes) - log_offer
        pick = jnp.argmax(jnp.where(jnp.isfinite(weights), weights + noise.gumbel, -jnp.inf))
        return change + jnp.where(pick > 0, changes[pick], 0)

    count = jnp.where(anchoring.anchored.all(), 0, len(noises.spare))
    return anchoring.to_position @ jax.lax.fori_loop(0, count, once, jnp.zeros(len(point)))


def _offers(
    posterior: Posterior, anchoring: Anchoring, point: jax.Array, noise: Noise
) -> tuple[jax.Array, jax.Array]:
    """Changes of the point, the first of them none, and the log density of offering each."""
    at, anchored = unpack(posterior, point), anchoring.anchored > 0
    classes, lists = at.logits.shape
    sigma, tau = at.spreads * jnp.sqrt(1 + 1 / anchored.sum())
    away = sigma * noise.normal[:, :1] + tau * noise.normal[:, 1:]
    away = away.at[0].set(at.logits[noise.spare] - anchoring.centre)
    larger = noise.logistic.at[0].set(at.log_seen_share[noise.spare] - anchoring.log_share)
    along = away.sum(axis=1) ** 2 * sigma**2 / (tau**2 + lists * sigma**2)
    log_offer = (along - (away**2).sum(axis=1)) / (2 * tau**2)
    log_offer -= 2 * jnp.logaddexp(larger / 2, -larger / 2)

    offered = anchoring.centre + away
    log_odds_found = jnp.log(jnp.expm1(jnp.logaddexp(offered, 0).sum(axis=1)))
    rows, columns = posterior.table.factors(offered, anchoring.log_share + larger - log_odds_found)
    taken = (rows[:, :, None] * columns[:, None]).reshape(OFFERS, -1) @ anchoring.response.T
    shifts = (taken[0] - taken).reshape(OFFERS, classes, 1 + lists)
    before = jnp.exp(at.log_seen_share)
    shares = before + shifts[..., 0]
    chances = (before[:, None] * jax.nn.sigmoid(at.logits) + shifts[..., 1:]) / shares[..., None]
    listed, unlisted, log_shares = jnp.log(chances), jnp.log1p(-chances), jnp.log(shares)
    jacobian = (1 + lists) * log_shares + (listed + unlisted).sum(axis=-1)
    log_offer += jnp.where(anchored, jacobian, 0).sum(axis=1)

    chosen = jnp.arange(classes) == noise.spare
    redrawn = chosen[:, None] * (away - away[0])[:, None]
    logits = jnp.where(anchored[:, None], listed - unlisted - at.logits, redrawn)
    ratios = log_shares - at.log_seen_share + chosen * (larger - larger[0])[:, None]
    parts = [
        scaled(logits, 1 / at.scales).reshape(OFFERS, -1),
        (ratios - ratios.mean(axis=1, keepdims=True))[:, :-1],
        jnp.zeros((OFFERS, 2)),
    ]
    return jnp.concatenate(parts, axis=1), log_offer
