"""The size of a model, and where each of its parameters sits in one flat vector.

Every parameter is a point on a simplex, so one vector of Dirichlet *cells* holds them all. The
same layout serves probabilities, their logarithms, expected counts and concentrations.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod
from typing import Any, Generic, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
SizePrior = Literal["shared", "per_class"]
ArrayT = TypeVar("ArrayT")


class Cells(NamedTuple, Generic[ArrayT]):
    """The flat vector by parameter; the last axis of each is a simplex.

    Attributes:
        concept_share: (H,) π.
        term_share: (H, L) λ.
        listing: (H, L, T, 2) p and 1 − p; (1, L, T, 2) in the two-stage model.
        stopping: (G, 2) γ and δ, where G is 1 or H, or 0 for a table without concepts.
        coverage: (H, T, 2) c and 1 − c in the two-stage model; (0, T, 2) in the mixture.
    """

    concept_share: ArrayT
    term_share: ArrayT
    listing: ArrayT
    stopping: ArrayT
    coverage: Any = 0


@dataclass(frozen=True)
class Structure:
    """H concept classes of L term classes over T sources.

    `size_prior` is None for a table without concepts, where H is 1.
    """

    concept_classes: int
    term_classes: int
    sources: int
    size_prior: SizePrior | None = "shared"
    two_stage: bool = False

    @property
    def has_concepts(self) -> bool:
        return self.size_prior is not None

    def resized(self, concept_classes: int, term_classes: int) -> "Structure":
        kind = (self.sources, self.size_prior, self.two_stage)
        return cached_structure(concept_classes, term_classes, *kind)

    @cached_property
    def shapes(self) -> Cells[tuple[int, ...]]:
        classes = (self.concept_classes, self.term_classes)
        gammas = {None: 0, "shared": 1, "per_class": self.concept_classes}[self.size_prior]
        listing, covering = (1, classes[0]) if self.two_stage else (classes[0], 0)
        return Cells(
            classes[:1],
            classes,
            (listing, self.term_classes, self.sources, 2),
            (gammas, 2),
            (covering, self.sources, 2),
        )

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

    @property
    def natural_shape(self) -> tuple[int, int]:
        if self.two_stage:
            return 1, self.cell_count
        return self.concept_classes, 1 + self.term_classes * (1 + self.sources)

    @property
    def term_weights(self) -> Floats:
        """Ones at the natural weights whose expected counts add up to all the terms."""
        if self.two_stage:
            return self.join(Cells(0, 1, 0, 0))
        ones = np.zeros(self.natural_shape)
        ones[:, 1 :: 1 + self.sources] = 1
        return ones.ravel()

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

        Both may have the same leading axes. In the two-stage model every `terms[h]` is alike.
        """
        cell = self.split(np.arange(self.cell_count))
        stopping = cell.stopping[concepts] if self.size_prior == "per_class" else cell.stopping
        both = (concepts[..., None], terms)
        shares = cell.concept_share[concepts], cell.term_share[both]
        if self.two_stage:
            listing = cell.listing[0, terms[..., :1, :]]
            moved = Cells(*shares, listing, stopping, cell.coverage[concepts])
        else:
            moved = Cells(*shares, cell.listing[both], stopping)
        return self.join(moved).astype(np.int64)

    @cached_property
    def ties(self) -> sparse.csr_array:
        """The linear map from log cells to the natural weights that log Z takes.

        A class's row of natural weights is log(π γ / δ), then for each term class
        log(λ δ Π_k (1 − p_k)) and the T logits of p. The transpose maps counts back to cells.
        The two-stage model takes its log cells as they are.
        """
        if self.two_stage:
            return sparse.eye_array(self.cell_count, format="csr")
        cell = self.split(np.arange(self.cell_count))
        natural = np.arange(prod(self.natural_shape)).reshape(self.natural_shape)
        concept = natural[:, 0]
        terms = natural[:, 1:].reshape(self.concept_classes, self.term_classes, -1)
        term, source = terms[..., 0], terms[..., 1:]
        entries = [
            (term, cell.term_share, 1.0),
            (term[..., None], cell.listing[..., 1], 1.0),
            (source, cell.listing[..., 0], 1.0),
            (source, cell.listing[..., 1], -1.0),
        ]
        if self.has_concepts:
            entries += [
                (concept, cell.concept_share, 1.0),
                (concept, cell.stopping[:, 0], 1.0),
                (concept, cell.stopping[:, 1], -1.0),
                (term, cell.stopping[:, 1:], 1.0),
            ]
        rows, columns, signs = (
            np.concatenate([part.ravel() for part in parts])
            for parts in zip(*(np.broadcast_arrays(*entry) for entry in entries), strict=True)
        )
        return sparse.csr_array((signs, (rows, columns)), shape=(natural.size, self.cell_count))

    @cached_property
    def ties_transposed(self) -> sparse.csr_array:
        return self.ties.T.tocsr()

    def natural(self, log_cells: Floats) -> Floats:
        """The natural weights of one flat vector, or of a (draws, cells) batch."""
        return (self.ties @ log_cells.T).T.reshape(*log_cells.shape[:-1], *self.natural_shape)


# A search returns to the same sizes again and again, and each keeps its index arrays.
cached_structure = lru_cache(maxsize=64)(Structure)
