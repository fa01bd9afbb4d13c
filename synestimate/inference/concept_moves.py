"""Proposals that split, merge or drop concept classes."""

import numpy as np
from scipy.special import xlogy

from synestimate.inference.ascent import Solution, ascend
from synestimate.inference.term_moves import Assigned
from synestimate.model.likelihood import concept_scores, term_mixture
from synestimate.model.priors import Prior
from synestimate.model.structure import Cells, Floats, Integers
from synestimate.model.table import Table

_SPLIT_ROUNDS = 12
_SPLIT_CANDIDATES = 6
_SETTLING_SWEEPS = 20


def regroup(
    table: Table,
    prior: Prior,
    solution: Solution,
    rng: np.random.Generator,
    *,
    splits: int = 0,
    merges: int = 0,
) -> Floats:
    """A start with `merges` concept classes fewer and then `splits` more."""
    natural = solution.natural
    membership = table.memberships(concept_scores(natural, term_mixture(table.design, natural)))
    parents = np.arange(solution.structure.concept_classes)
    for _ in range(merges):
        membership, parents = _merge(table, membership, parents, rng)
    if splits:
        membership, parents = _split(table, membership, parents, splits, rng)
    return _settle(table, prior, solution, _pool(table, membership).T, parents)


def _pool(table: Table, membership: Floats) -> Floats:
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
    whole = _pool(table, membership)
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
        first = _pool(table, within * share)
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


def _settle(
    table: Table, prior: Prior, solution: Solution, by_class: Floats, parents: Integers
) -> Floats:
    """Parameters that suit the new classes, starting from those of their parents."""
    structure = solution.structure.resized(len(parents), solution.structure.term_classes)
    old = solution.cells
    was_seen = solution.expectation(table, prior).seen[parents, -1]
    growth = (by_class[:, -1] + 1e-3) / (was_seen + 1e-3)
    start = Cells(
        np.maximum(old.concept_share[parents] * np.minimum(growth, 10), prior.concept_share),
        old.term_share[parents],
        old.listing[parents],
        old.stopping[parents] if structure.size_prior == "per_class" else old.stopping,
    )
    assigned = Assigned.of(table, np.ascontiguousarray(by_class))
    settled = ascend(assigned, structure, prior, structure.join(start), max_sweeps=_SETTLING_SWEEPS)
    return settled.concentration
