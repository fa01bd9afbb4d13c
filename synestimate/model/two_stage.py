"""The two-stage model, in which a source covers a concept and then lists its terms.

It is the mixture with a class for each concept class and coverage set. The weights are the log
cells themselves, and the same code runs on NumPy and JAX arrays.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from synestimate._base.arrays import Array, Floats
from synestimate.annotations.compressed import Annotations
from synestimate.model import two_stage_moves
from synestimate.model.base import Model, Standing, TotalPrior
from synestimate.model.layout import Cells, Layout
from synestimate.model.likelihood import Expectation
from synestimate.model.merging import with_few_sources
from synestimate.model.table import Table
from synestimate.model.totals import Classes


@dataclass(frozen=True)
class TwoStage(Model):
    """Its classes, as `Classes` has them, are each concept class with each coverage set."""

    name: ClassVar[str] = "two_stage"
    shares_term_classes: ClassVar[bool] = True
    expects_batches: ClassVar[bool] = True

    @classmethod
    def prepared(cls, data: Annotations) -> Annotations:
        return with_few_sources(super().prepared(data))

    @cached_property
    def shapes(self) -> Cells[tuple[int, ...]]:
        return super().shapes._replace(coverage=(self.concept_classes, self.sources, 2))

    def on_device(self, table: Table) -> Any:
        from synestimate.model.device import DeviceCoverage

        return DeviceCoverage.of(table.coverage)

    def expect(self, table: Any, natural: Array, total_prior: TotalPrior) -> Expectation:
        return _expect(table.coverage, self, natural, total_prior)

    def pointwise(self, table: Any, natural: Array) -> Array:
        xp, weights = natural.__array_namespace__(), _weigh(table.coverage, self, natural)
        return table.coverage.log_rows(weights.scores) - xp.log1p(-weights.unseen_chance.sum())

    def classes(self, table: Table, natural: Floats) -> Classes:
        rows, count = table.coverage, self.concept_classes
        weights = _weigh(rows, self, natural)
        return Classes(
            weights.odds.ravel(),
            weights.unseen_chance.ravel(),
            rows.memberships(weights.scores)[0].ravel(),
            (rows.set_of[:, None] * count + np.arange(count)).ravel(),
            rows.starts * count,
        )

    def unseen_by_class(self, table: Table, log_weights: Floats, expected: Expectation) -> Floats:
        weights, sets = _weigh(table.coverage, self, self.natural(log_weights)), len(expected.odds)
        unseen = (expected.unseen_terms / weights.by_concept_class[-sets:]).T
        return (unseen @ weights.by_term_class[-sets:]) * np.exp(self.split(log_weights).term_share)

    def single_class(self, table: Table) -> Floats:
        return two_stage_moves.single_class(self, table)

    def regroup(self, at: Standing, splits: int, merges: int) -> Floats:
        return two_stage_moves.regroup(self, at, splits, merges)

    def resize_terms(self, at: Standing, term_classes: int) -> Floats:
        return two_stage_moves.resize_terms(self, at, term_classes)

    def rows(self, table: Table) -> int:
        return len(table.coverage.set_of)

    def concept_cost(self, table: Table) -> float:
        rows = table.coverage.rows
        return (rows.nnz + 2 * sum(rows.shape)) * (8 + self.concept_classes)

    def sweep_cost(self, table: Table) -> float:
        rows, cases, classes = table.coverage.rows, table.coverage.design, self.concept_classes
        entries = rows.nnz * (3 + classes) + 8 * rows.shape[0] * classes
        return 3e5 + entries + len(cases) * 20 * (classes + self.term_classes)


class CoverageData(Protocol):
    """What log Z needs of a `CoverageTable`."""

    @property
    def sets(self) -> Array: ...
    @property
    def design(self) -> Array: ...
    @property
    def seen(self) -> Array: ...
    def mix(self, scores: Array) -> tuple[Array, Array]: ...


class Weights(NamedTuple):
    """
    Attributes:
        scores: (E + 2S, H) whose product with a row is the log of its part of c_i.
        odds: (S, H) x / (1 − x), the unseen terms per unit of exposure.
        unseen_chance: (S, H) the parts of u.
        by_term_class: (E + S, L) each term class's chance of the case, up to a factor.
        by_concept_class: (E + S, H) their mixtures, up to the same factor.
    """

    scores: Array
    odds: Array
    unseen_chance: Array
    by_term_class: Array
    by_concept_class: Array


def _weigh(table: CoverageData, layout: Layout, natural: Array) -> Weights:
    xp, sets = natural.__array_namespace__(), len(table.sets)
    cells, batch = layout.split(natural[..., 0, :]), natural.shape[:-2]
    gamma, delta = cells.stopping[..., None, :, 0], cells.stopping[..., None, :, 1]
    # Classes run before cases here, as a maximum along a short last axis is slow.
    logs = cells.listing.reshape(*batch, layout.term_classes, -1) @ table.design.T
    top = logs.max(axis=-2, keepdims=True)
    by_term_class = xp.exp(logs - top).mT
    by_concept_class = by_term_class @ xp.exp(cells.term_share).mT
    log_pattern = xp.log(by_concept_class) + top.mT + delta
    log_seen, log_missed = log_pattern[..., :-sets, :], log_pattern[..., -sets:, :]
    # Under the empty set x is δ, which may round to one.
    stopped = xp.maximum(-xp.expm1(log_missed), 1e-300)
    concept = table.sets @ cells.coverage.reshape(*batch, layout.concept_classes, -1).mT
    concept += cells.concept_share[..., None, :] + gamma - delta
    odds = xp.exp(log_missed) / stopped
    scores = xp.concatenate([log_seen, concept, -xp.log(stopped)], axis=-2)
    return Weights(scores, odds, xp.exp(concept) * odds, by_term_class, by_concept_class)


def _expect(
    table: CoverageData, layout: Layout, natural: Array, total_prior: tuple[float, float]
) -> Expectation:
    """log Z and its gradient at (1, cells) log weights, under the prior (α, ρ) on N."""
    xp, sets, (shape, rate) = natural.__array_namespace__(), len(table.sets), total_prior
    weights = _weigh(table, layout, natural)
    log_seen, seen = table.mix(weights.scores)
    cases, covered, exposure = xp.split(seen, [seen.shape[-2] - n * sets for n in (2, 1)], axis=-2)
    seen_chance = 1 - rate * weights.unseen_chance.sum(axis=(-2, -1))
    unseen = ((table.seen + shape) * rate / seen_chance)[..., None, None] * weights.unseen_chance
    unseen_terms = unseen + (exposure + unseen) * weights.odds
    concepts = covered + unseen

    terms = xp.concatenate([cases, unseen_terms], axis=-2) / weights.by_concept_class
    shares = xp.exp(layout.split(natural[..., 0, :]).term_share)
    by_share = shares * (terms.mT @ weights.by_term_class)
    listing = (weights.by_term_class * (terms @ shares)).mT @ table.design
    by_class = concepts.sum(axis=-2)
    stopping = xp.stack([by_class, by_share.sum(axis=-1) - by_class], axis=-1)
    if layout.size_prior == "shared":
        stopping = stopping.sum(axis=-2)
    counts = (by_class, by_share, listing, stopping, concepts.mT @ table.sets)
    return Expectation(
        log_z=log_seen - (table.seen + shape) * xp.log(seen_chance),
        gradient=xp.concatenate([x.reshape(*natural.shape[:-1], -1) for x in counts], axis=-1),
        unseen_concepts=unseen,
        unseen_terms=unseen_terms,
        odds=weights.odds,
    )
