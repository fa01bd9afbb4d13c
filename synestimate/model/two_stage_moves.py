"""Starts for the two-stage model: one class, and splits and merges of either kind of class."""

import numpy as np

from synestimate._base.arrays import Floats
from synestimate.model.base import Model, Standing
from synestimate.model.layout import Cells
from synestimate.model.mixture_moves import halves, logits
from synestimate.model.table import Table


def single_class(model: Model, table: Table) -> Floats:
    """As if a source covered just the concepts of which it lists something."""
    assert table.multisets is not None
    listed = table.multisets @ table.design[:, 1:]
    covered = table.counts @ (listed > 0)
    hits = table.counts @ listed
    chances = (table.counts * (table.multisets.sum(axis=1) - 1)) @ (listed > 0)
    counts = Cells(
        table.seen,
        table.seen_pairs,
        np.stack([hits, chances - hits], axis=-1),
        [table.seen, table.seen_pairs - table.seen],
        np.stack([covered, table.seen - covered], axis=-1),
    )
    return model.join(counts)


def regroup(old: Model, at: Standing, splits: int, merges: int) -> Floats:
    counts, rng = _counts(old, at), at.rng
    own_gamma = old.size_prior == "per_class"
    stopping = np.broadcast_to(counts.stopping, (old.concept_classes, 2))
    classes: list[tuple] = list(zip(counts.coverage, counts.term_share, stopping, strict=True))
    for _ in range(merges):
        gone = classes.pop(_pick([c[0].sum() for c in classes], -0.5, rng))
        heir = _nearest([c[0] for c in classes], gone[0], rng)
        classes[heir] = tuple(a + b for a, b in zip(classes[heir], gone, strict=True))
    for _ in range(splits):
        coverage, terms, sizes = classes.pop(_pick([c[0].sum() for c in classes], 0.5, rng))
        for half in halves(coverage, rng):
            share = (half.sum() + 1e-9) / (coverage.sum() + 1e-9)
            tilted = (x * share * rng.lognormal(0, 0.4, x.shape) for x in (terms, sizes))
            classes.append((half, *tilted))
    coverage, terms, sizes = map(np.array, zip(*classes, strict=True))
    model = old.resized(len(classes), old.term_classes)
    concepts, stopping = coverage[:, 0].sum(axis=-1), sizes if own_gamma else counts.stopping
    new = Cells(concepts, terms, counts.listing, stopping, coverage)
    return at.prior.concentrations(model) + model.join(new)


def resize_terms(old: Model, at: Standing, term_classes: int) -> Floats:
    """At the same size, one class is merged and another split."""
    counts, rng = _counts(old, at), at.rng
    listings, shares = list(counts.listing[0]), list(counts.term_share.T)
    kept = min(len(shares), term_classes) - (len(shares) == term_classes)
    while len(shares) > max(kept, 1):
        gone = _pick([share.sum() for share in shares], -0.5, rng)
        listing, share = listings.pop(gone), shares.pop(gone)
        heir = _nearest(listings, listing, rng)
        listings[heir], shares[heir] = listings[heir] + listing, shares[heir] + share
    while len(shares) < term_classes:
        parent = _pick([share.sum() for share in shares], 0.5, rng)
        listing, share = listings.pop(parent), shares.pop(parent)
        for half in halves(listing, rng):
            listings.append(half)
            shares.append(share * (half.sum() + 1e-9) / (listing.sum() + 1e-9))
    model = old.resized(old.concept_classes, term_classes)
    new = counts._replace(term_share=np.transpose(shares), listing=np.array(listings))
    return at.prior.concentrations(model) + model.join(new)


def _counts(model: Model, at: Standing) -> Cells[Floats]:
    return model.split(np.maximum(at.concentration - at.prior.concentrations(model), 0))


def _pick(sizes: list[float], power: float, rng: np.random.Generator) -> int:
    weights = (1 + np.array(sizes)) ** power
    return int(rng.choice(len(sizes), p=weights / weights.sum()))


def _nearest(others: list[Floats], counts: Floats, rng: np.random.Generator) -> int:
    distances = [np.abs(logits(other) - logits(counts)).sum() for other in others]
    return int(np.argmin(distances * rng.lognormal(0, 0.3, len(others))))
