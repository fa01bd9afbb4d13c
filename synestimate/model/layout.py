"""The size of a model, and where each of its parameters sits in one flat vector.

Every parameter is a point on a simplex, so one vector of Dirichlet *cells* holds them all. The
same layout serves probabilities, their logarithms, expected counts and concentrations.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import prod
from typing import Any, ClassVar, Generic, Literal, NamedTuple, Self, TypeVar

import numpy as np

from synestimate._base.arrays import Floats, Integers
from synestimate.model.parameters import Parameters

SizePrior = Literal["shared", "per_class"]
ArrayT = TypeVar("ArrayT")


class Cells(NamedTuple, Generic[ArrayT]):
    """The flat vector by parameter; the last axis of each is a simplex.

    Attributes:
        concept_share: (H,) π.
        term_share: (H, L) λ.
        listing: (H, L, T, 2) p and 1 − p; (1, L, T, 2) where term classes are shared.
        stopping: (G, 2) γ and δ, where G is 1 or H, or 0 for a table without concepts.
        coverage: (H, T, 2) c and 1 − c in the two-stage model; (0, T, 2) in the mixture.
    """

    concept_share: ArrayT
    term_share: ArrayT
    listing: ArrayT
    stopping: ArrayT
    coverage: Any = 0


@dataclass(frozen=True)
class Layout:
    """H concept classes of L term classes over T sources.

    Attributes:
        size_prior: one γ, or one for each class; None for a table without concepts, where H is 1.
        shares_term_classes: whether all concept classes have the same rates of listing.
    """

    concept_classes: int
    term_classes: int
    sources: int
    size_prior: SizePrior | None = "shared"

    shares_term_classes: ClassVar[bool] = False

    @property
    def size(self) -> tuple[int, int]:
        return self.concept_classes, self.term_classes

    def resized(self, concept_classes: int, term_classes: int) -> Self:
        return _remembered(
            replace(self, concept_classes=concept_classes, term_classes=term_classes)
        )

    @property
    def term_sets(self) -> int:
        """How many sets of term classes there are."""
        return 1 if self.shares_term_classes else self.concept_classes

    @cached_property
    def shapes(self) -> Cells[tuple[int, ...]]:
        gammas = {None: 0, "shared": 1, "per_class": self.concept_classes}[self.size_prior]
        listing = (self.term_sets, self.term_classes, self.sources, 2)
        return Cells(self.size[:1], self.size, listing, (gammas, 2), (0, self.sources, 2))

    @cached_property
    def simplex_sizes(self) -> Integers:
        lengths = [shape[-1] for shape in self.shapes]
        return np.repeat(lengths, [prod(shape[:-1]) for shape in self.shapes])

    @cached_property
    def simplex_of(self) -> Integers:
        """The simplex that each cell belongs to."""
        return np.repeat(np.arange(len(self.simplex_sizes)), self.simplex_sizes)

    @cached_property
    def simplex_starts(self) -> Integers:
        return np.cumsum(self.simplex_sizes) - self.simplex_sizes

    @property
    def cell_count(self) -> int:
        return len(self.simplex_of)

    @property
    def free_parameters(self) -> int:
        return self.cell_count - len(self.simplex_sizes)

    def split(self, flat: Any) -> Cells[Any]:
        """Views of a flat vector, or of a batch of them."""
        parts, start = [], 0
        for shape in self.shapes:
            end = start + prod(shape)
            parts.append(flat[..., start:end].reshape(*flat.shape[:-1], *shape))
            start = end
        return Cells(*parts)

    def join(self, cells: Cells[Any]) -> Floats:
        """The flat vector, or a batch of them if `concept_share` has leading axes."""
        batch = np.shape(cells.concept_share)[:-1]
        return np.concatenate(
            [
                np.broadcast_to(part, batch + shape).reshape(*batch, prod(shape))
                for part, shape in zip(cells, self.shapes, strict=True)
            ],
            axis=-1,
            dtype=np.float64,
        )

    def reordering(self, concepts: Integers, terms: Integers) -> Integers:
        """The cells to take so that class h is the old `concepts[h]`, with terms `terms[h]`.

        Both may have the same leading axes. Where term classes are shared, `terms[h]` are alike.
        """
        cell, both = self.split(np.arange(self.cell_count)), (concepts[..., None], terms)
        moved = Cells(
            cell.concept_share[concepts],
            cell.term_share[both],
            cell.listing[(0, terms[..., :1, :]) if self.shares_term_classes else both],
            cell.stopping[concepts] if self.size_prior == "per_class" else cell.stopping,
            cell.coverage[concepts] if cell.coverage.size else 0,
        )
        return self.join(moved).astype(np.int64)

    def by_share(self, cells: Floats) -> Floats:
        """The same cells, with the classes of each kind in order of size."""
        parts = self.split(cells)
        concepts = np.argsort(-parts.concept_share, kind="stable")
        shares = parts.term_share[concepts]
        if self.shares_term_classes:
            shares = np.broadcast_to(shares.sum(axis=0), shares.shape)
        return cells[self.reordering(concepts, np.argsort(-shares, axis=1, kind="stable"))]

    def features(self, probabilities: Floats) -> tuple[Floats, Floats]:
        """What tells concept classes apart, whatever their term classes' order; and term classes.

        They are square roots, so that a small rate's noise counts as much as a large one's.
        """
        cells = self.split(probabilities)
        listing, share = cells.listing[..., 0], cells.term_share[..., None]
        concepts = [cells.concept_share[..., None], (share * listing).sum(axis=-2)]
        if self.shares_term_classes:
            terms = np.broadcast_to(listing, (*share.shape[:-1], self.sources))
        else:
            terms = np.concatenate([share, listing], axis=-1)
            concepts.append((share * listing**2).sum(axis=-2))
        if cells.coverage.size:
            concepts.append(cells.coverage[..., 0])
        if self.size_prior == "per_class":
            concepts.append(cells.stopping[..., :1])
        return np.sqrt(np.concatenate(concepts, axis=-1)), np.sqrt(terms)

    def parameters(self, probabilities: Floats) -> Parameters:
        cells = self.split(probabilities)
        listing = np.broadcast_to(cells.listing[..., 0], (*self.size, self.sources))
        gamma, coverage = (x[..., 0] if x.size else None for x in (cells.stopping, cells.coverage))
        return Parameters(cells.concept_share, cells.term_share, listing, gamma, coverage)

    @property
    def dimensions(self) -> dict[str, list[str]]:
        """The axes of what `by_name` gives."""
        classes = ["concept_class", "term_class"]
        return {
            "concept_share": classes[:1],
            "term_share": classes,
            "listing": [*classes[self.shares_term_classes :], "source"],
            "gamma": classes[:1] if self.size_prior == "per_class" else [],
            "coverage": [classes[0], "source"],
        }

    def by_name(self, probabilities: Floats) -> dict[str, Floats]:
        """A batch of flat probabilities under the parameters' names, less those fixed at one."""
        cells = self.split(probabilities)
        listing, gamma = cells.listing[..., 0], cells.stopping[..., 0]
        named = {
            "listing": listing[..., 0, :, :] if self.shares_term_classes else listing,
            "coverage": cells.coverage[..., 0],
        }
        if self.concept_classes > 1:
            named["concept_share"] = cells.concept_share
        if self.term_classes > 1:
            named["term_share"] = cells.term_share
        named["gamma"] = gamma[..., 0] if self.size_prior == "shared" else gamma
        return {name: values.copy() for name, values in named.items() if values.size}

    def flat_logs(self, named: dict[str, Floats]) -> Floats:
        """The log cells of what `by_name` gave."""
        rates = named["listing"][..., None, :, :] if self.shares_term_classes else named["listing"]
        batch, covered = rates.shape[:-3], named.get("coverage", np.zeros(1))
        gamma = named.get("gamma", np.empty(0)).reshape(*batch, self.shapes.stopping[0])
        betas = (np.stack([x, 1 - x], axis=-1) for x in (rates, gamma, covered))
        shares = named.get("concept_share", np.ones((*batch, 1))), named.get("term_share", 1.0)
        return np.log(np.maximum(self.join(Cells(*shares, *betas)), 1e-300))


@lru_cache(maxsize=64)
def _remembered(layout: Layout) -> Any:
    """A search returns to the same sizes again and again, and each keeps its index arrays."""
    return layout
