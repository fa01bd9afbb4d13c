"""Proposals that change the term classes, while every concept keeps its class.

With the concepts' classes held, the concept classes are separate problems over the patterns alone.
They are cheap, so many starts can be tried, and each class keeps its own best.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from synestimate.inference.ascent import Solution, ascend
from synestimate.model import dirichlet
from synestimate.model.likelihood import concept_scores, term_mixture
from synestimate.model.priors import Prior
from synestimate.model.structure import Cells, Floats, Integers, Structure
from synestimate.model.table import Table

_SWEEPS = 70
_TRIES = 2


@dataclass(frozen=True, eq=False)
class Assigned:
    """A table whose concepts have been shared out among the classes, as `Expectation.seen`."""

    design: Floats
    pattern_counts: Integers
    seen: int
    by_class: Floats
    has_concepts: bool = True

    @classmethod
    def of(cls, table: Table, by_class: Floats) -> "Assigned":
        return cls(table.design, table.pattern_counts, table.seen, by_class)

    def mix(self, scores: Floats) -> tuple[float, Floats]:
        return float(np.vdot(scores, self.by_class)), self.by_class


def resize_terms(
    table: Table,
    prior: Prior,
    solution: Solution,
    term_classes: int,
    rng: np.random.Generator,
    *,
    tolerance: float,
) -> Floats:
    """A start with `term_classes` in each concept class; at the same size, a reshuffled one."""
    structure = solution.structure.resized(solution.structure.concept_classes, term_classes)
    starts = (
        structure.join(_vary(solution.cells, prior, term_classes, rng)) for _ in range(_TRIES)
    )
    # With few classes and concepts, a full ascent costs no more than these would.
    if not table.has_concepts or (structure.concept_classes <= 2 and len(table.counts) < 2500):
        return next(starts)

    expected = solution.expectation(table, prior)
    assigned = Assigned.of(table, expected.seen)
    free = structure.join(Cells(0, 1, 1, 0)).astype(bool)
    options = [solution.concentration] if structure == solution.structure else []
    for start in starts:
        climbed = ascend(
            assigned, structure, prior, start, tolerance=tolerance, max_sweeps=_SWEEPS, free=free
        )
        options.append(climbed.concentration)
    concepts = table.seen + prior.total[0] + expected.unseen_concepts.sum()
    best = np.argmax([_class_bounds(assigned, structure, prior, o, concepts) for o in options], 0)
    cells, classes = structure.split(np.array(options)), np.arange(len(best))
    return structure.join(
        solution.cells._replace(
            term_share=cells.term_share[best, classes], listing=cells.listing[best, classes]
        )
    )


def _class_bounds(
    assigned: Assigned, structure: Structure, prior: Prior, concentration: Floats, concepts: float
) -> Floats:
    """Each class's part of the ELBO, with log Z's last term replaced by its tangent."""
    natural = structure.natural(dirichlet.expected_log(structure, concentration))
    terms = term_mixture(assigned.design, natural)
    seen = (assigned.by_class * concept_scores(natural, terms)).sum(axis=1)
    unseen = prior.total[1] * np.exp(natural[:, 0]) / np.expm1(-terms.log_pattern[:, -1])
    cost = dirichlet.divergence(structure, concentration, prior.concentrations(structure))
    per_cell = structure.split((cost / structure.simplex_sizes)[structure.simplex_of])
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
