"""`Model`: all that differs between likelihoods. The engines know no more of one than this."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax

from synestimate._base.arrays import Array, Floats
from synestimate._base.errors import InputError
from synestimate._base.notices import Notice
from synestimate.model.curvature import Curvature, by_differences
from synestimate.model.layout import Cells, Layout
from synestimate.model.likelihood import Expectation
from synestimate.model.priors import Prior
from synestimate.model.table import Table
from synestimate.model.totals import Classes, Rates, Totals, draw_unseen, poisson

if TYPE_CHECKING:
    from synestimate.annotations.compressed import Annotations

TotalPrior = tuple[float, float]
# A batch of weights has about so many class scores, which then stay in the processor's cache.
_BATCH_VALUES = 200_000


class Standing(NamedTuple):
    """Where a search stands, for a model to propose its next start from.

    Attributes:
        concentration: the Dirichlets and Betas in hand, as flat cells.
        log_weights: the log weights that they give.
        tolerance: a gain in ELBO too small to matter.
        climb: `ascend`, for a move that settles its proposal.
    """

    table: Table
    prior: Prior
    concentration: Floats
    log_weights: Floats
    rng: np.random.Generator
    tolerance: float
    climb: Callable[..., Any]


@dataclass(frozen=True)
class Model(Layout, ABC):
    """A likelihood of one size, with everything unseen summed out.

    Define `expect`, `pointwise` and `classes`, and pass the class to `fit` as `model`. All else
    has a default, which a model may replace by something faster.

    Attributes:
        name: what a result calls it.
        expects_batches: whether `expect` also takes NumPy weights with a leading axis of draws.
        holds_classes: whether it has `draw_classes`, so that NUTS can make cheap transitions.
        two_starts_suffice: whether a search may stop once two starts agree.
    """

    name: ClassVar[str]
    expects_batches: ClassVar[bool] = False
    holds_classes: ClassVar[bool] = False
    two_starts_suffice: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        # A subclass may have an `expect` of its own, so this is not inherited.
        cls.expects_batches = vars(cls).get("expects_batches", False)

    @abstractmethod
    def expect(self, table: Any, natural: Array, total_prior: TotalPrior) -> Expectation:
        """log Z and the counts that it expects. It must run on NumPy and on JAX arrays."""

    @abstractmethod
    def pointwise(self, table: Table, natural: Floats) -> Floats:
        """The log probability of each multiset, or pattern, given that it is seen."""

    @abstractmethod
    def classes(self, table: Table, natural: Floats) -> Classes:
        """The classes that each seen concept may have."""

    @classmethod
    def prepared(cls, data: "Annotations") -> "Annotations":
        """The table as this model can take it."""
        if data.concepts is None:
            raise InputError(f"The {cls.title()} needs concepts, and this table has none.")
        return data

    @classmethod
    def title(cls) -> str:
        return f"{cls.name.replace('_', '-')} model"

    def describe(self) -> str:
        return f"{self.title()}, {self._size_in_words()}"

    def _size_in_words(self) -> str:
        gamma = "one γ" if self.size_prior == "shared" else "a γ per class"
        return f"{self.concept_classes} × {self.term_classes} concept and term classes, {gamma}"

    def cautions(self) -> list[Notice]:
        """Reasons to doubt any total from a model of this size."""
        return []

    # The weights that log Z takes are linear in the log cells. By default they are those cells.

    @property
    def natural_shape(self) -> tuple[int, int]:
        return 1, self.cell_count

    @cached_property
    def ties(self) -> sparse.csr_array:
        """The map from log cells to natural weights. Its transpose maps counts back to cells."""
        return sparse.eye_array(self.cell_count, format="csr")

    @cached_property
    def ties_transposed(self) -> sparse.csr_array:
        return self.ties.T.tocsr()

    @property
    def term_weights(self) -> Floats:
        """Ones at the natural weights whose expected counts add up to all the terms."""
        return self.join(Cells(0, 1, 0, 0))

    def natural(self, log_cells: Floats) -> Floats:
        """The natural weights of one flat vector, or of a (draws, cells) batch."""
        return (self.ties @ log_cells.T).T.reshape(*log_cells.shape[:-1], *self.natural_shape)

    def device_natural(self, log_cells: Cells[Array]) -> Array:
        """`natural`, for JAX."""
        xp = log_cells.listing.__array_namespace__()
        return xp.concatenate([part.ravel() for part in log_cells])[None]

    def on_device(self, table: Table) -> Any:
        """The table as JAX arrays. JAX takes seconds to load, and the ascent does without it."""
        from synestimate.model.device import DeviceTable

        return DeviceTable.of(table)

    def expected_counts(self, table: Table, natural: Floats, total_prior: TotalPrior) -> Floats:
        """The gradient of log Z at each of a batch of natural weights."""
        at_once = self.expects_batches * int(
            _BATCH_VALUES / self.rows(table) / self.concept_classes
        )
        if at_once < 4:
            return np.array([self.expect(table, each, total_prior).gradient for each in natural])
        batches = np.array_split(natural, -(-len(natural) // at_once))
        return np.concatenate([self.expect(table, some, total_prior).gradient for some in batches])

    def curvature(
        self, table: Table, natural: Floats, total_prior: TotalPrior, *, classes_held: bool = False
    ) -> Curvature:
        """The Hessian of log Z, and the slopes of what the totals depend on."""
        classes = self.classes(table, natural)
        return by_differences(table, lambda w: self.expect(table, w, total_prior), natural, classes)

    # Totals

    def draw_totals(
        self, table: Table, natural: Floats, total_prior: TotalPrior, rng: np.random.Generator
    ) -> Totals:
        """An exact draw of the totals for each of a batch of natural weights."""
        assert table.multisets is not None
        (shape, rate), drawn = total_prior, []
        multisets = np.arange(len(table.counts)).repeat(table.counts)
        sizes = table.multisets.sum(axis=1)[multisets]
        for weights in natural:
            classes = self.classes(table, weights)
            chance = rate * classes.unseen_chance
            unseen = (table.seen + shape) * chance / (1 - chance.sum())
            exposure = np.bincount(classes.draw(multisets, rng), sizes, len(unseen))
            rates = Rates(unseen[None], classes.odds[None], exposure[None].astype(float))
            drawn.append(self.totals_at(table, rates, total_prior, rng))
        return {name: np.concatenate([one[name] for one in drawn]) for name in drawn[0]}

    def totals_at(
        self, table: Table, rates: Rates, total_prior: TotalPrior, rng: np.random.Generator
    ) -> Totals:
        """One draw of each total, and of φ, for each row of `rates`."""
        unseen = draw_unseen(table, rates, total_prior[0], rng)
        concepts = table.seen + unseen.sum(axis=1)
        phi = (unseen + poisson(rng.gamma(unseen) * rates.odds, rng)).sum(axis=1)
        of_seen = poisson(rng.gamma(rates.exposure) * rates.odds, rng).sum(axis=1)
        pairs = table.seen_pairs + phi + of_seen
        return {"concepts": concepts, "pairs": pairs, "synonyms": pairs - concepts, "phi": phi}

    def expected_parts(self, expected: Expectation) -> dict[str, Array]:
        """The means of what `totals_at` draws besides the totals."""
        return {"phi": (expected.unseen_concepts * (1 + expected.odds)).sum()}

    def reconciled(self, table: Table, totals: Totals) -> Totals:
        """Draws whose totals were moved one by one, made to agree with each other again."""
        phi = np.maximum(totals["phi"], totals["concepts"] - table.seen)
        pairs = np.maximum(totals["pairs"], phi + table.seen_pairs)
        return totals | {"phi": phi, "pairs": pairs, "synonyms": pairs - totals["concepts"]}

    def size_moments(self, log_weights: Floats) -> Totals:
        """The mean and variance of a concept's number of terms, for each draw."""
        cells = self.split(log_weights)
        shares, synonyms = softmax(cells.concept_share, -1), np.exp(np.diff(cells.stopping)[..., 0])
        mean = (shares * synonyms).sum(axis=-1)
        variance = (shares * synonyms * (1 + 2 * synonyms)).sum(axis=-1) - mean**2
        return {"size_mean": 1 + mean, "size_variance": variance}

    def unseen_by_class(self, table: Table, log_weights: Floats, expected: Expectation) -> Floats:
        """(H, L) the expected unseen terms of each pair of classes."""
        raise InputError(f"The {self.title()} does not say which classes its unseen terms have.")

    def draw_classes(self, table: Table, natural: Floats, rng: np.random.Generator) -> Floats:
        """With `holds_classes`: as `Expectation.seen`, with a class drawn for each seen concept."""
        raise NotImplementedError

    # Moves give the search its starts. By default each is drawn afresh.

    def single_class(self, table: Table) -> Floats:
        """Counts that suit a model of one class."""
        listed = table.pattern_counts @ table.design[:-1, 1:]
        listing = np.stack([listed, table.seen_pairs - listed], axis=-1)
        stopping = [table.seen, table.seen_pairs - table.seen]
        return self.join(Cells(table.seen, table.seen_pairs, listing, stopping))

    def regroup(self, at: Standing, splits: int, merges: int) -> Floats:
        """A start with `merges` concept classes fewer and then `splits` more."""
        classes = self.concept_classes + splits - merges
        return self.resized(classes, self.term_classes)._scattered(at)

    def resize_terms(self, at: Standing, term_classes: int) -> Floats:
        """A start with `term_classes`; at the same size, a reshuffled one."""
        return self.resized(self.concept_classes, term_classes)._scattered(at)

    def _scattered(self, at: Standing) -> Floats:
        counts = self.single_class(at.table) / (self.concept_classes * self.term_classes)
        return at.prior.concentrations(self) + counts * at.rng.lognormal(0, 0.5, len(counts))

    # Costs are in about a nanosecond of one core. Limits count them, so that a seed fixes a result.

    def rows(self, table: Table) -> int:
        """The rows that log Z sums over."""
        return len(table.counts)

    def pattern_cost(self, table: Table) -> float:
        per_pattern = 10 + self.sources / 4
        return len(table.design) * per_pattern * (self.concept_classes * self.term_classes)

    def concept_cost(self, table: Table) -> float:
        """Of summing out the concepts' classes, once."""
        return table.concept_entries * (8 + self.concept_classes)

    def sweep_cost(self, table: Table) -> float:
        patterns = len(table.design) * (10 + table.design.shape[1] / 4) * self.term_classes
        return 3e5 + self.concept_cost(table) + patterns * self.concept_classes

    def curvature_cost(self, table: Table) -> float:
        return self.cell_count * self.sweep_cost(table)
