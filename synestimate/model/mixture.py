"""The mixture of Blair et al. (2014), and its form with one level."""

from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from scipy import sparse

from synestimate._base.arrays import Array, Floats, Integers
from synestimate._base.notices import Notice
from synestimate.model import likelihood, mixture_moves
from synestimate.model.base import Model, Standing, TotalPrior
from synestimate.model.curvature import Curvature, of_mixture
from synestimate.model.layout import Cells, SizePrior
from synestimate.model.likelihood import Expectation, concept_scores, term_mixture
from synestimate.model.table import Table
from synestimate.model.totals import Classes, Rates, Totals, draw_unseen

if TYPE_CHECKING:
    from synestimate.annotations.compressed import Annotations

# Natural weights, the cells that they take in, and the sign.
_Tie = tuple[Integers, Integers, float]


@dataclass(frozen=True)
class Mixture(Model):
    """A concept has a class, each of its terms a class within that, and sources list by class.

    A class's row of natural weights is log(π γ / δ), then for each term class
    log(λ δ Π_k (1 − p_k)) and the T logits of p.
    """

    name: ClassVar[str] = "mixture"
    expects_batches: ClassVar[bool] = True
    holds_classes: ClassVar[bool] = True

    def describe(self) -> str:
        return self._size_in_words()

    @classmethod
    def title(cls) -> str:
        return cls.name

    @property
    def natural_shape(self) -> tuple[int, int]:
        return self.concept_classes, 1 + self.term_classes * (1 + self.sources)

    @property
    def term_weights(self) -> Floats:
        ones = np.zeros(self.natural_shape)
        ones[:, 1 :: 1 + self.sources] = 1
        return ones.ravel()

    @cached_property
    def ties(self) -> sparse.csr_array:
        cell = self.split(np.arange(self.cell_count))
        natural = np.arange(prod(self.natural_shape)).reshape(self.natural_shape)
        terms = natural[:, 1:].reshape(*self.size, -1)
        term, source = terms[..., 0], terms[..., 1:]
        entries = [
            (term, cell.term_share, 1.0),
            (term[..., None], cell.listing[..., 1], 1.0),
            (source, cell.listing[..., 0], 1.0),
            (source, cell.listing[..., 1], -1.0),
            *self._concept_ties(natural[:, 0], term, cell),
        ]
        rows, columns, signs = (
            np.concatenate([part.ravel() for part in parts])
            for parts in zip(*(np.broadcast_arrays(*entry) for entry in entries), strict=True)
        )
        return sparse.csr_array((signs, (rows, columns)), shape=(natural.size, self.cell_count))

    def _concept_ties(self, concept: Integers, term: Integers, cell: Cells) -> list[_Tie]:
        return [
            (concept, cell.concept_share, 1.0),
            (concept, cell.stopping[:, 0], 1.0),
            (concept, cell.stopping[:, 1], -1.0),
            (term, cell.stopping[:, 1:], 1.0),
        ]

    def device_natural(self, log_cells: Cells[Array]) -> Array:
        xp = log_cells.listing.__array_namespace__()
        listed, unlisted = log_cells.listing[..., 0], log_cells.listing[..., 1]
        concept, term = self._concept_weights(log_cells, log_cells.term_share + unlisted.sum(-1))
        terms = xp.concatenate([term[..., None], listed - unlisted], axis=-1)
        return xp.concatenate([concept[:, None], terms.reshape(len(terms), -1)], axis=1)

    def _concept_weights(self, logs: Cells[Array], term: Array) -> tuple[Array, Array]:
        term = term + logs.stopping[:, 1:]
        return logs.concept_share + logs.stopping[:, 0] - logs.stopping[:, 1], term

    def expect(self, table: Any, natural: Array, total_prior: TotalPrior) -> Expectation:
        return likelihood.expect(table, natural, total_prior)

    def pointwise(self, table: Any, natural: Array) -> Array:
        xp, terms = natural.__array_namespace__(), term_mixture(table.design, natural)
        unseen = xp.exp(natural[:, 0]) @ (1 / xp.expm1(-terms.log_pattern[:, -1]))
        return table.log_rows(concept_scores(natural, terms)) - xp.log1p(-unseen)

    def classes(self, table: Table, natural: Floats) -> Classes:
        terms, count = term_mixture(table.design, natural), self.concept_classes
        odds, unseen_chance = self._missing(natural, terms.log_pattern[:, -1])
        chance = table.memberships(concept_scores(natural, terms))
        class_of, starts = np.tile(np.arange(count), len(chance)), count * np.arange(len(chance))
        return Classes(odds, unseen_chance, chance.ravel(), class_of, starts)

    def _missing(self, natural: Floats, log_missed: Floats) -> tuple[Floats, Floats]:
        """Each class's odds of missing a term, and its part of the chance to go unseen."""
        odds = 1 / np.expm1(-log_missed)
        return odds, np.exp(natural[..., 0]) * odds

    def curvature(
        self, table: Table, natural: Floats, total_prior: TotalPrior, *, classes_held: bool = False
    ) -> Curvature:
        expected = self.expect(table, natural, total_prior)
        return of_mixture(table, natural, expected, total_prior[0], classes_held=classes_held)

    def draw_totals(
        self, table: Table, natural: Floats, total_prior: TotalPrior, rng: np.random.Generator
    ) -> Totals:
        log_missed = np.logaddexp.reduce(natural[..., 1 :: 1 + self.sources], axis=-1)
        (odds, chance), (shape, rate) = self._missing(natural, log_missed), total_prior
        chance *= rate
        unseen = (table.seen + shape) * chance / (1 - chance.sum(axis=1, keepdims=True))
        exposure = np.full(odds.shape, float(table.seen + table.seen_pairs))
        if self.concept_classes > 1:
            exposure = np.array([self.draw_classes(table, w, rng).sum(axis=1) for w in natural])
        return self.totals_at(table, Rates(unseen, odds, exposure), total_prior, rng)

    def draw_classes(self, table: Table, natural: Floats, rng: np.random.Generator) -> Floats:
        assert table.multisets is not None
        membership = table.memberships(concept_scores(natural, term_mixture(table.design, natural)))
        # Most multisets have one concept, for which a multinomial draw would be slow.
        single, drawn = table.counts == 1, np.zeros(membership.shape)
        below = membership[single, :-1].cumsum(axis=1) < rng.random((single.sum(), 1))
        drawn[single, below.sum(axis=1)] = 1
        drawn[~single] = rng.multinomial(table.counts[~single], membership[~single])
        return (table.multisets.T @ drawn).T

    def unseen_by_class(self, table: Table, log_weights: Floats, expected: Expectation) -> Floats:
        return expected.unseen_terms[:, None] * expected.terms.membership[:, :, -1]

    def regroup(self, at: Standing, splits: int, merges: int) -> Floats:
        return mixture_moves.regroup(self, at, splits, merges)

    def resize_terms(self, at: Standing, term_classes: int) -> Floats:
        return mixture_moves.resize_terms(self, at, term_classes)

    def curvature_cost(self, table: Table) -> float:
        return self.free_parameters**2 * (len(table.counts) / 50 + self.free_parameters / 4)


@dataclass(frozen=True)
class OneLevel(Mixture):
    """The mixture for a table without concepts, whose items take the place of terms."""

    size_prior: SizePrior | None = None

    expects_batches: ClassVar[bool] = True
    holds_classes: ClassVar[bool] = False
    two_starts_suffice: ClassVar[bool] = False

    @classmethod
    def prepared(cls, data: "Annotations") -> "Annotations":
        return data

    def describe(self) -> str:
        return f"{self.term_classes} class{'es' * (self.term_classes > 1)} of items"

    def cautions(self) -> list[Notice]:
        """The condition is proved for one level, and grouping by concept adds information."""
        if self.term_classes <= (most := self.sources // 2):
            return []
        said = (
            f"{self.sources} lists can identify at most {most} class{'es' * (most > 1)}, and the "
            f"model has {self.term_classes}, so the total depends on the prior however many items "
            f"are seen. Compare it with term_classes={most}."
        )
        return [Notice("classes_unidentified", said)]

    def _concept_ties(self, concept: Integers, term: Integers, cell: Cells) -> list[_Tie]:
        return []

    def _concept_weights(self, logs: Cells[Array], term: Array) -> tuple[Array, Array]:
        return term.__array_namespace__().zeros(1), term

    def _missing(self, natural: Floats, log_missed: Floats) -> tuple[Floats, Floats]:
        return np.zeros(log_missed.shape), np.exp(log_missed)

    def expect(self, table: Any, natural: Array, total_prior: TotalPrior) -> Expectation:
        return likelihood.expect_items(table, natural, total_prior)

    def pointwise(self, table: Table, natural: Floats) -> Floats:
        log_pattern = term_mixture(table.design, natural).log_pattern[0]
        return log_pattern[:-1] - np.log(-np.expm1(log_pattern[-1]))

    def curvature(
        self, table: Table, natural: Floats, total_prior: TotalPrior, *, classes_held: bool = False
    ) -> Curvature:
        expected = self.expect(table, natural, total_prior)
        return of_mixture(table, natural, expected, total_prior[0], concept_slope=0.0)

    def totals_at(
        self, table: Table, rates: Rates, total_prior: TotalPrior, rng: np.random.Generator
    ) -> Totals:
        return {"items": table.seen + draw_unseen(table, rates, total_prior[0], rng).sum(axis=1)}

    def expected_parts(self, expected: Expectation) -> dict[str, Array]:
        return {}

    def reconciled(self, table: Table, totals: Totals) -> Totals:
        return totals

    def size_moments(self, log_weights: Floats) -> Totals:
        return {}
