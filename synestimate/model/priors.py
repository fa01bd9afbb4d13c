"""The priors, with their defaults in one place."""

from dataclasses import dataclass

import numpy as np

from synestimate._base.errors import InputError
from synestimate.model.structure import Cells, Floats, Structure


@dataclass(frozen=True)
class Prior:
    """Priors of the mixture and the two-stage model. The defaults are the paper's, all uniform.

    Attributes:
        concept_share: concentration of the symmetric Dirichlet on π.
        term_share: concentration of the symmetric Dirichlet on each λ.
        listing: the Beta on each p, the chance that a source lists a term.
        gamma: the Beta on γ; a concept has 1/γ terms on average.
        total: (α, ρ) of the negative binomial on N, whose mean is αρ/(1 − ρ).
            (1, 1) is uniform, (0, 1) is 1/N, and α > 0 with ρ < 1 is proper.
        coverage: two-stage only; the Beta on each c, the chance that a source covers a concept.
    """

    concept_share: float = 1.0
    term_share: float = 1.0
    listing: tuple[float, float] = (1.0, 1.0)
    gamma: tuple[float, float] = (1.0, 1.0)
    total: tuple[float, float] = (1.0, 1.0)
    coverage: tuple[float, float] = (1.0, 1.0)

    def __post_init__(self) -> None:
        for name in ("concept_share", "term_share", "listing", "gamma", "total", "coverage"):
            given = getattr(self, name)
            single = name.endswith("share")
            value = np.asarray(given)
            if value.dtype.kind not in "iuf" or value.shape != (() if single else (2,)):
                wanted = "one number" if single else "two numbers"
                raise InputError(f"The prior's {name} must be {wanted}, not {given!r}.")
            if not np.isfinite(value).all() or (name != "total" and (value <= 0).any()):
                raise InputError(f"The prior's {name} must be positive and finite, not {given!r}.")
            object.__setattr__(self, name, float(value) if single else tuple(map(float, value)))
        shape, rate = self.total
        if shape < 0 or not 0 < rate <= 1:
            raise InputError(
                f"The prior's total is (α, ρ) with α ≥ 0 and 0 < ρ ≤ 1, not {self.total!r}."
            )

    @property
    def is_proper(self) -> bool:
        return self.total[0] > 0 and self.total[1] < 1

    def concentrations(self, structure: Structure) -> Floats:
        shares = self.concept_share, self.term_share
        return structure.join(Cells(*shares, self.listing, self.gamma, self.coverage))
