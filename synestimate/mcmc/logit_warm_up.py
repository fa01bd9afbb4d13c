"""From scattered walkers to a tuned swarm over the logit posterior."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from synestimate._base.arrays import Floats
from synestimate.mcmc.logit_anchors import JUMPS, Anchors, Redrawing
from synestimate.mcmc.logit_charts import Anchored
from synestimate.mcmc.logit_gradient import LogitDensity, Values
from synestimate.mcmc.samples import Statistics
from synestimate.mcmc.swarm import Swarm, settled
from synestimate.mcmc.whitening import Whitening

_FIRST_ITEMS, _ITEMS_GROWTH = 400, 3
# Shares of the warm-up: for each smaller table, for windows that tune the whitening, and the last.
_STAGE, _WINDOWS, _LAST = 0.15, (0.15, 0.25, 0.35), 0.25
_STRIDE_EARLY, _STRIDE_WITH_JUMPS = 6, 2
_MOST_FOR_DENSE_WHITENING = 300
# A walker is lost below this acceptance rate, or so many standard deviations of log density.
_STUCK, _LAGGING = 0.3, 5
# Anchors must hold this share of the seen items for the other classes to count as spare.
_ANCHORED_SHARE = 0.8
# NUTS moves the spare classes this much more slowly, and leaves their long moves to jumps.
_SPARE_PACE = 0.4
# Walkers run on until their places are correlated less than this with where they were.
_REMEMBERED, _MOST_DOUBLINGS = 0.2, 3


def warmed(
    density_of: Callable[[float], LogitDensity],
    items: int,
    start: Values,
    chains: int,
    draws: int,
    rng: np.random.Generator,
) -> Swarm:
    """A large table comes in by degrees, so that classes form before they can be trapped."""
    weight = min(items, _FIRST_ITEMS)
    density = density_of(weight)
    points = density.chart.points(start)
    scales = np.where(np.arange(len(points)) < density.posterior.lists, 0.3, 1)
    root = np.diag(scales) if len(scales) <= _MOST_FOR_DENSE_WHITENING else scales
    swarm = Swarm(density, points, root, rng, longest=_STRIDE_EARLY)

    def tuned(swarm: Swarm, share: float) -> tuple[Swarm, Statistics]:
        return swarm.run(max(round(share * draws), 3), tune=True)

    while weight < items:
        swarm = _regrouped(*tuned(swarm, _STAGE), density, chains)[0]
        values, weight = density.values(swarm.points), min(weight * _ITEMS_GROWTH, items)
        density = density_of(weight)
        points, step = density.chart.points(values), swarm.step / 1.3
        swarm = replace(swarm, density=density, points=points, step=step, allowed=None)
    for share in _WINDOWS[:-1]:
        swarm, anchors = _regrouped(*tuned(swarm, share), density, chains)
    swarm, window = tuned(replace(swarm, longest=Swarm.longest), _WINDOWS[-1])
    swarm = swarm.rewhitened(window)
    if swarm.root.ndim == 2 and _leave_some_spare(anchors, len(start.logits)):
        other, trial = tuned(_anchored(swarm, density, anchors, window), _WINDOWS[-1])
        if _pace(other, trial) > _pace(swarm, window):
            swarm = _slowed(other.rewhitened(trial), anchors)
    swarm = tuned(swarm, _LAST)[0]
    return _forgetting(swarm, max(round(_LAST * draws), 3))


def _regrouped(
    swarm: Swarm, window: Statistics, density: LogitDensity, chains: int
) -> tuple[Swarm, Anchors]:
    """Rewhitened, with lost walkers put in the places of others of their chain, and all aligned."""
    lp = np.where(window["acceptance_rate"].mean(axis=0) < _STUCK, -1e300, window["lp"][-1])
    kept = np.arange(len(lp))
    for chain in np.split(kept, chains):
        floor = np.quantile(lp[chain], 0.75) - _LAGGING * np.sqrt(len(swarm.points) / 2)
        lost = lp[chain] < floor
        chain[lost] = swarm.rng.choice(chain[~lost], lost.sum())
    swarm = replace(swarm.rewhitened(window), points=swarm.points[:, kept], allowed=None)
    values = density.values(swarm.points)
    anchors = Anchors.among(values, int(lp[kept].argmax()))
    if len(anchors.usual) == 0:
        return swarm, anchors
    points = density.chart.points(anchors.renumbered(values))
    return replace(swarm, points=points, allowed=_keeping_to(anchors, density)), anchors


def _keeping_to(anchors: Anchors, density: LogitDensity) -> Callable[[Floats], np.ndarray]:
    return lambda points: anchors.come_first(density.values(points))


def _leave_some_spare(anchors: Anchors, classes: int) -> bool:
    return 1 < len(anchors.usual) < classes and np.exp(anchors.usual[:, 0]).sum() > _ANCHORED_SHARE


def _anchored(swarm: Swarm, former: LogitDensity, anchors: Anchors, window: Statistics) -> Swarm:
    """The swarm in `Anchored` coordinates, whitened by draws that were made in the former ones."""
    drawn = settled(window["point"])
    chart = Anchored.at(former.patterns, anchors.usual[:, 0], anchors.usual[:, 1:])
    density, values, items = replace(former, chart=chart), former.values(drawn), chart.items
    whole = np.log(swarm.rng.gamma(items, 1 / items, drawn.shape[1]))
    points = chart.points(values._replace(log_shares=values.log_shares + whole))
    parts = np.split(points, points.shape[1] // swarm.points.shape[1], axis=1)
    gradients = np.hstack([density(part, False)[1] for part in parts]).T
    scales = np.sqrt(points.std(axis=1) / gradients.std(axis=0))
    frame = Whitening(0 * scales, np.diag(scales))
    for _ in range(2):
        frame = frame.rewhitened(points.T, gradients @ frame.root)
    count, allowed = len(anchors.usual), _keeping_to(anchors, density)
    centre = anchors.usual[:, 1:].mean(axis=0)
    centre += values.logits[count:].mean() - centre.mean()
    jump = Redrawing(density, allowed, count, centre, values.log_shares[count:].mean())
    swarm = Swarm(density, parts[-1], frame.root, swarm.rng, allowed=allowed, jump=jump)
    return _slowed(replace(swarm, step=0.2, reach=0.4, longest=_STRIDE_WITH_JUMPS), anchors)


def _slowed(swarm: Swarm, anchors: Anchors) -> Swarm:
    covariance, spare = swarm.root @ swarm.root.T, slice(anchors.usual.size, -2)
    by_spare = covariance[:, spare] @ np.linalg.solve(covariance[spare, spare], covariance[spare])
    root = np.linalg.cholesky(covariance - (1 - _SPARE_PACE**2) * by_spare)
    return replace(swarm, root=root.astype(float))


def _slowest(swarm: Swarm, points: Floats) -> Floats:
    """(3, walkers) what is apt to mix worst: the share of items seen, σ and τ."""
    assert isinstance(swarm.density, LogitDensity)
    values = swarm.density.values(points)
    return np.vstack([values.log_found, values.raw])


def _pace(swarm: Swarm, window: Statistics) -> float:
    """How far the slowest quantity moves, for the work done."""
    series = np.array([_slowest(swarm, points) for points in window["point"]])
    moved = np.diff(series, axis=0).var(axis=(0, 2)) / series.var(axis=(0, 2))
    steps = window["n_steps"].mean()
    return moved.min() / (2 * steps + JUMPS if swarm.jump else steps)


def _forgetting(swarm: Swarm, count: int) -> Swarm:
    """Each walker gives few draws, so it must first lose all trace of the warm-up."""
    for doublings in range(_MOST_DOUBLINGS):
        before, swarm = _slowest(swarm, swarm.points), swarm.run(count << doublings)[0]
        after = _slowest(swarm, swarm.points)
        noise = 1.5 / np.sqrt(before.shape[1])
        if np.corrcoef(before, after).diagonal(len(before)).max() < _REMEMBERED + noise:
            break
    return swarm
