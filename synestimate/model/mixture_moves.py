"""The mixture's moves: starts with other term classes, or with concept classes split or merged."""

import numpy as np
from scipy.special import expit, xlogy

from synestimate._base.arrays import Floats, Integers
from synestimate.model import dirichlet
from synestimate.model.base import Model, Standing
from synestimate.model.layout import Cells
from synestimate.model.likelihood import concept_scores, term_mixture
from synestimate.model.priors import Prior
from synestimate.model.table import Assigned, Table

_SWEEPS = 70
_TRIES = 2
_SPLIT_ROUNDS = 7
_SPLIT_CANDIDATES = 6
_SETTLING_SWEEPS = 6


def resize_terms(old: Model, at: Standing, term_classes: int) -> Floats:
    """With the concepts' classes held, the concept classes are separate problems over patterns.

    They are cheap, so several starts are tried, and each class keeps its own best.
    """
    table, prior, before = at.table, at.prior, old.split(at.concentration)
    model = old.resized(old.concept_classes, term_classes)
    starts = (model.join(_vary(before, prior, term_classes, at.rng)) for _ in range(_TRIES))
    # With few classes and concepts, a full ascent costs no more than these would.
    if not old.holds_classes or (model.concept_classes <= 2 and len(table.counts) < 2500):
        return next(starts)

    expected = old.expect(table, old.natural(at.log_weights), prior.total)
    assigned = Assigned.of(table, expected.seen)
    free = model.join(Cells(0, 1, 1, 0)).astype(bool)
    options = [at.concentration] if model == old else []
    for start in starts:
        climbed = at.climb(
            assigned, model, prior, start, tolerance=at.tolerance, max_sweeps=_SWEEPS, free=free
        )
        options.append(climbed.concentration)
    concepts = table.seen + prior.total[0] + expected.unseen_concepts.sum()
    best = np.argmax([_class_bounds(assigned, model, prior, o, concepts) for o in options], 0)
    cells, classes = model.split(np.array(options)), np.arange(len(best))
    return model.join(
        before._replace(
            term_share=cells.term_share[best, classes], listing=cells.listing[best, classes]
        )
    )


def _class_bounds(
    assigned: Assigned, model: Model, prior: Prior, concentration: Floats, concepts: float
) -> Floats:
    """Each class's part of the ELBO, with log Z's last term replaced by its tangent."""
    natural = model.natural(dirichlet.expected_log(model, concentration))
    terms = term_mixture(assigned.design, natural)
    seen = (assigned.by_class * concept_scores(natural, terms)).sum(axis=1)
    unseen = prior.total[1] * np.exp(natural[:, 0]) / np.expm1(-terms.log_pattern[:, -1])
    cost = dirichlet.divergence(model, concentration, prior.concentrations(model))
    per_cell = model.split((cost / model.simplex_sizes)[model.simplex_of])
    term_cost = per_cell.term_share.sum(axis=1) + per_cell.listing.sum(axis=(1, 2, 3))
    return seen + concepts * unseen - term_cost


def _vary(
    cells: Cells[Floats], prior: Prior, term_classes: int, rng: np.random.Generator
) -> Cells[Floats]:
    """In each concept class, merge term classes at random and split others, to the new size."""
    shares, listings = [], []
    for share, listing in zip(cells.term_share, cells.listing, strict=True):
        counts = list(np.maximum(listing - prior.listing, 0))
        kept = min(len(share), term_classes)
        if len(share) == term_classes or rng.random() < 0.3:
            kept = max(kept - 1, 1) if rng.random() < 0.7 else 1
        while len(counts) > kept:
            lightness = 1 / np.sqrt([1 + c[0].sum() for c in counts])
            merged = counts.pop(rng.choice(len(counts), p=lightness / lightness.sum()))
            distances = [np.abs(logits(c) - logits(merged)).sum() for c in counts]
            counts[np.argmin(distances * rng.lognormal(0, 0.3, len(counts)))] += merged
        while len(counts) < term_classes:
            weight = np.sqrt([1 + c[:, 0].sum() for c in counts])
            counts += halves(counts.pop(rng.choice(len(counts), p=weight / weight.sum())), rng)
        listings.append(np.array(counts) + prior.listing)
        shares.append(np.array(counts)[:, 0].sum(axis=-1) + prior.term_share)
    return cells._replace(term_share=np.array(shares), listing=np.array(listings))


def logits(counts: Floats) -> Floats:
    return np.log((counts[:, 0] + 0.5) / (counts[:, 1] + 0.5))


def halves(counts: Floats, rng: np.random.Generator) -> list[Floats]:
    """Two classes either side of one, apart in how easy they are and in who lists them."""
    apart = rng.normal(rng.uniform(0, 1.2), rng.uniform(0.3, 1.2), len(counts))
    share = rng.uniform(0.15, 0.85)
    both, size = [], counts.sum(axis=-1, keepdims=True)
    for weight, shift in ((share, 1 - share), (1 - share, -share)):
        moved = logits(counts) + 2 * shift * apart
        both.append(weight * size * expit(np.stack([moved, -moved], axis=-1)))
    return both


def regroup(old: Model, at: Standing, splits: int, merges: int) -> Floats:
    table, rng, natural = at.table, at.rng, old.natural(at.log_weights)
    membership = table.memberships(concept_scores(natural, term_mixture(table.design, natural)))
    parents = np.arange(old.concept_classes)
    for _ in range(merges):
        membership, parents = _merge(table, membership, parents, rng)
    if splits:
        membership, parents = _split(table, membership, parents, splits, rng)
    return _settle(old, at, _gathered(table, membership).T, parents)


def _gathered(table: Table, membership: Floats) -> Floats:
    """(P + 1, H) the seen pairs and concepts of each class."""
    assert table.multisets is not None
    return table.multisets.T @ (membership * table.counts[:, None])


def _merge(
    table: Table, membership: Floats, parents: Integers, rng: np.random.Generator
) -> tuple[Floats, Integers]:
    """Give a class that seems least needed to its nearest neighbour, or to all that overlap it."""
    weighted = membership * table.counts[:, None]
    sizes = weighted.sum(axis=0) + 1e-9
    others = 1 - np.minimum(membership, 1 - 1e-12)
    loss = table.seen * np.log1p(-np.minimum(sizes / table.seen, 0.99))
    loss -= table.counts @ np.log(others)
    rank = np.argsort(loss)
    gone = rank[0] if sizes[rank[0]] < 1 else rank[(rng.geometric(0.2) - 1) % len(rank)]
    overlap = np.delete(weighted[:, gone] @ membership / np.sqrt(sizes), gone)
    rest = np.delete(membership, gone, axis=1)
    heir = np.argmax(overlap * rng.lognormal(0, 0.3, len(overlap)))
    rest[:, heir] += membership[:, gone] * (1 if rng.random() < 0.5 else 1e-9) + 1e-300
    return rest / rest.sum(axis=1, keepdims=True), np.delete(parents, gone)


def _split(
    table: Table, membership: Floats, parents: Integers, splits: int, rng: np.random.Generator
) -> tuple[Floats, Integers]:
    """Try halving some classes, each half free in its patterns and sizes; keep the best halves."""
    assert table.multisets is not None
    whole = _gathered(table, membership)
    weight = np.sqrt(whole.sum(axis=0)) + 1e-9
    tried = min(len(parents), max(2 * splits, _SPLIT_CANDIDATES))
    chosen = rng.choice(len(parents), tried, replace=False, p=weight / weight.sum())
    whole, within = whole[:, chosen], membership[:, chosen]
    # A little of the whole in each half keeps rare patterns from deciding the split.
    smoothing = whole / (whole[-1] + 1) + 1e-9
    tilt = table.design @ rng.normal(0, 0.5, (table.design.shape[1], tried))
    first = whole / (1 + np.exp(tilt - np.average(tilt, axis=0, weights=smoothing)))
    for _ in range(_SPLIT_ROUNDS):
        halves = (first + smoothing, np.maximum(whole - first, 0) + smoothing)
        logits = table.multisets @ (_free_scores(halves[0]) - _free_scores(halves[1]))
        share = 1 / (1 + np.exp(-np.clip(logits, -30, 30)))
        first = _gathered(table, within * share)
    entropy = -table.counts @ (within * (xlogy(share, share) + xlogy(1 - share, 1 - share)))
    gain = entropy + _free_fit(first) + _free_fit(whole - first) - _free_fit(whole)
    best = np.argsort(-gain * rng.lognormal(0, 0.2, tried))[:splits]
    membership = membership.copy()
    membership[:, chosen[best]] *= share[:, best]
    born = within[:, best] * (1 - share[:, best])
    return np.hstack([membership, born]), np.append(parents, parents[chosen[best]])


def _free_scores(counts: Floats) -> Floats:
    """Log weights of classes that have any pattern frequencies, and geometric sizes."""
    pairs, concepts = counts[:-1].sum(axis=0) + 1, counts[-1] + 1e-9
    going_on = np.maximum(1 - concepts / pairs, 1e-9)
    patterns = np.log((counts[:-1] + 1e-9) / pairs * going_on)
    return np.vstack([patterns, np.log(concepts**2 / pairs / going_on)])


def _free_fit(counts: Floats) -> Floats:
    counts = np.maximum(counts, 0)
    return (counts * _free_scores(counts)).sum(axis=0)


def _settle(former: Model, at: Standing, by_class: Floats, parents: Integers) -> Floats:
    """Parameters that suit the new classes, starting from those of their parents."""
    model = former.resized(len(parents), former.term_classes)
    table, prior, old = at.table, at.prior, former.split(at.concentration)
    was_seen = former.expect(table, former.natural(at.log_weights), prior.total).seen[parents, -1]
    growth = (by_class[:, -1] + 1e-3) / (was_seen + 1e-3)
    start = Cells(
        np.maximum(old.concept_share[parents] * np.minimum(growth, 10), prior.concept_share),
        old.term_share[parents],
        old.listing[parents],
        old.stopping[parents] if model.size_prior == "per_class" else old.stopping,
    )
    assigned = Assigned.of(table, np.ascontiguousarray(by_class))
    settled = at.climb(assigned, model, prior, model.join(start), max_sweeps=_SETTLING_SWEEPS)
    return settled.concentration
