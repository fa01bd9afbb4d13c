"""One value of the model's parameters."""

from dataclasses import dataclass

import numpy as np

from synestimate._base.arrays import Floats
from synestimate._base.errors import InputError


@dataclass(frozen=True, eq=False)
class Parameters:
    """The chances from which a table can be simulated.

    Attributes:
        concept_share: (H,) π.
        term_share: (H, L) λ.
        listing: (H, L, T) p.
        gamma: γ, one or (H,); None for items without concepts.
        coverage: (H, T) c, the chance that a source covers a concept at all, in the two-stage
            model; None in the mixture. `listing` then holds for covered concepts.
    """

    concept_share: Floats
    term_share: Floats
    listing: Floats
    gamma: Floats | None
    coverage: Floats | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None:
                array = np.array(value, dtype=np.float64, ndmin=1)
                if not ((array >= 0) & (array <= 1)).all():
                    raise InputError(f"The parameters' {name} must lie between 0 and 1.")
                object.__setattr__(self, name, array)
        if self.coverage is not None and self.listing.ndim == 2:
            object.__setattr__(self, "listing", np.stack([self.listing] * len(self.concept_share)))
        shape = self.listing.shape
        if (self.concept_share.shape, self.term_share.shape, len(shape)) != (
            shape[:1],
            shape[:2],
            3,
        ):
            raise InputError(
                "The parameters' shapes must be (H,) for concept_share, (H, L) for term_share "
                "and (H, L, sources) for listing."
            )
        if not np.allclose([self.concept_share.sum(), *self.term_share.sum(axis=1)], 1, 0, 1e-8):
            raise InputError("The parameters' concept_share and each term_share must sum to 1.")
        if self.gamma is not None and (
            self.gamma.shape not in ((1,), shape[:1]) or 0 in self.gamma
        ):
            raise InputError("The parameters' gamma is one positive number, or one per class.")
        if self.coverage is not None and self.coverage.shape != (shape[0], shape[2]):
            raise InputError("The parameters' coverage must have the shape (H, sources).")

    @property
    def detection(self) -> Floats:
        """(H, L, T) the chance that a source lists a term, whether it covers its concept or not."""
        return self.listing if self.coverage is None else self.listing * self.coverage[:, None]

    def as_mixture(self) -> "Parameters":
        """The same tables' mixture: a class for each coverage set and concept class."""
        if self.coverage is None or self.gamma is None:
            return self
        classes, terms, sources = self.listing.shape
        sets = np.arange(1 << sources)[:, None, None] >> np.arange(sources) & 1
        shares = self.concept_share * np.where(sets, self.coverage, 1 - self.coverage).prod(axis=-1)
        return Parameters(
            shares.ravel(),
            np.tile(self.term_share, (len(sets), 1)),
            (sets[:, :, None] * self.listing).reshape(-1, terms, sources),
            np.tile(np.broadcast_to(self.gamma, classes), len(sets)),
        )

    @property
    def unseen_share(self) -> float:
        """The share of all pairs, or items, that no source is expected to list."""
        missed = (self.term_share * (1 - self.detection).prod(axis=-1)).sum(axis=-1)
        pairs = self.concept_share / (1 if self.gamma is None else self.gamma)
        return float(np.average(missed, weights=pairs))
