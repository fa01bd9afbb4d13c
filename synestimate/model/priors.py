"""The priors, with their defaults in one place."""

from dataclasses import asdict, dataclass
from math import lgamma, log, log1p
from numbers import Real
from typing import Any

import numpy as np
from scipy.special import gammaln, logit

from synestimate._base.arrays import Floats
from synestimate._base.errors import InputError
from synestimate.model.layout import Cells, Layout
from synestimate.model.total_prior import stated

DEFAULT_CLASSES = 6
# Far beyond this a chance of being listed is 0 or 1 in floating point.
_LARGEST_LOGIT = 20.0
_LARGEST_TOTAL = 1e15
IN_PLAIN_NUMBERS = ("total_median", "total_upper", "total_max")


def is_proper(total: tuple[float, float]) -> bool:
    """Whether the prior (α, ρ) on N is a distribution."""
    return total[0] > 0 and total[1] < 1


def log_constant(total: tuple[float, float], seen: Any, gammaln: Any = gammaln) -> Any:
    """What log Z leaves out of a proper prior on N. An improper one has no such constant."""
    if not is_proper(total):
        return 0.0
    shape, rate = total
    choices = gammaln(seen + shape) - gammaln(seen + 1.0) - lgamma(shape)
    return choices + seen * log(rate) + shape * log1p(-rate)


@dataclass(frozen=True, kw_only=True)
class _OnTotal:
    """What either prior may say of N in plain numbers."""

    total_median: float | None = None
    total_upper: float | None = None
    total_max: float | None = None

    @property
    def maximum(self) -> float:
        return self.total_max or np.inf

    def record(self) -> dict[str, Any]:
        """The fields that are set, which is how files and JSON hold a prior."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    def _settle_total(self, given: Any, default: tuple[float, float]) -> None:
        total = np.asarray(given)
        if total.dtype.kind not in "iuf" or total.shape != (2,):
            raise InputError(f"The prior's total must be two numbers, not {given!r}.")
        if not (0 <= total[0] < np.inf and 0 < total[1] <= 1):
            raise InputError(
                f"The prior's total is (α, ρ) with α ≥ 0 and 0 < ρ ≤ 1, not {given!r}. To give N "
                "in plain numbers, set total_median and total_upper, or total_max."
            )
        for name in IN_PLAIN_NUMBERS:
            if (value := getattr(self, name)) is not None:
                if not isinstance(value, Real) or not 1 < float(value) <= _LARGEST_TOTAL:
                    raise InputError(
                        f"The prior's {name} must be one number above 1 and at most "
                        f"{_LARGEST_TOTAL:g}, not {value!r}."
                    )
                object.__setattr__(self, name, round(value))
        if (self.total_median is None) != (self.total_upper is None):
            raise InputError(
                "Give the prior's total_median and total_upper together. For a limit alone, set "
                "total_max."
            )
        if self.total_median and self.total_upper:
            if self.total_median >= self.maximum:
                raise InputError("The prior's total_median must lie below its total_max.")
            meant = stated(self.total_median, self.total_upper)
            if tuple(total) == default:
                total = np.array(meant)
            elif not np.allclose(total, meant, rtol=1e-6, atol=0):
                raise InputError("Give the prior's total, or its total_median and total_upper.")
        object.__setattr__(self, "total", tuple(map(float, total)))


@dataclass(frozen=True)
class Prior(_OnTotal):
    """Priors of the mixture and the two-stage model. The defaults are the paper's, all uniform.

    Attributes:
        concept_share: concentration of the symmetric Dirichlet on π.
        term_share: concentration of the symmetric Dirichlet on each λ.
        listing: the Beta on each p, the chance that a source lists a term.
        gamma: the Beta on γ; a concept has 1/γ terms on average.
        total: (α, ρ) of the negative binomial on N, whose mean is αρ/(1 − ρ).
            (1, 1) is uniform, (0, 1) is 1/N, and α > 0 with ρ < 1 is proper.
        coverage: two-stage only; the Beta on each c, the chance that a source covers a concept.
        total_median: with `total_upper`, sets `total` to the prior that has this median.
        total_upper: that prior's 97.5% quantile.
        total_max: a number that N cannot exceed.
    """

    concept_share: float = 1.0
    term_share: float = 1.0
    listing: tuple[float, float] = (1.0, 1.0)
    gamma: tuple[float, float] = (1.0, 1.0)
    total: tuple[float, float] = (1.0, 1.0)
    coverage: tuple[float, float] = (1.0, 1.0)

    def __post_init__(self) -> None:
        for name in ("concept_share", "term_share", "listing", "gamma", "coverage"):
            given = getattr(self, name)
            single = name.endswith("share")
            value = np.asarray(given)
            if value.dtype.kind not in "iuf" or value.shape != (() if single else (2,)):
                wanted = "one number" if single else "two numbers"
                raise InputError(f"The prior's {name} must be {wanted}, not {given!r}.")
            if not np.isfinite(value).all() or (value <= 0).any():
                raise InputError(f"The prior's {name} must be positive and finite, not {given!r}.")
            object.__setattr__(self, name, float(value) if single else tuple(map(float, value)))
        self._settle_total(self.total, Prior.total)

    def concentrations(self, layout: Layout) -> Floats:
        shares = self.concept_share, self.term_share
        return layout.join(Cells(*shares, self.listing, self.gamma, self.coverage))


@dataclass(frozen=True)
class LogitPrior(_OnTotal):
    """Classes that differ mainly in how easily any list finds them.

    Attributes:
        list_effect: the mean and standard deviation of the normal on each b.
        class_spread: the scale of the half-normal on σ.
        interaction_spread: the scale of the half-normal on τ.
        term_share: concentration of the symmetric Dirichlet on the classes' shares.
        total: (α, ρ) of the prior on N, as in `Prior`. The default is 1/N.
        total_median: as in `Prior`.
        total_upper: as in `Prior`.
        total_max: as in `Prior`.
    """

    list_effect: tuple[float, float] = (-1.0, 2.0)
    class_spread: float = 1.0
    interaction_spread: float = 0.7
    term_share: float = 1.0
    total: tuple[float, float] = (0.0, 1.0)

    def __post_init__(self) -> None:
        for name in ("list_effect", "class_spread", "interaction_spread"):
            given, single = getattr(self, name), name != "list_effect"
            value = np.asarray(given)
            if value.dtype.kind not in "iuf" or value.shape != (() if single else (2,)):
                wanted = "one number" if single else "two numbers, a mean and a spread"
                raise InputError(f"The prior's {name} must be {wanted}, not {given!r}.")
            if not (value.flat[-1] > 0 and (abs(value) <= _LARGEST_LOGIT).all()):
                raise InputError(
                    f"The prior's {name} is in logits, so it must have a positive spread and lie "
                    f"within {_LARGEST_LOGIT:g} of zero, not {given!r}."
                )
            object.__setattr__(self, name, float(value) if single else tuple(map(float, value)))
        object.__setattr__(self, "term_share", Prior(term_share=self.term_share).term_share)
        self._settle_total(self.total, LogitPrior.total)


def draw_list_effects(
    prior: LogitPrior,
    logits: Floats,
    class_spread: Floats,
    interaction_spread: Floats,
    rng: np.random.Generator,
) -> Floats:
    """(draws, T) b, which is Gaussian given (draws, L, T) logits and (draws,) σ and τ."""
    (mean, spread), (classes, lists) = prior.list_effect, logits.shape[1:]
    # A list's mean logit is b plus noise, of one variance along the mean of lists and one across.
    across = interaction_spread[:, None] ** 2 / classes
    along = across + lists * class_spread[:, None] ** 2 / classes
    excess, noise = logits.mean(axis=1) - mean, rng.standard_normal((len(logits), lists))

    def conditional(variance: Floats) -> Floats:
        trust = spread**2 / (spread**2 + variance)
        return trust * excess + np.sqrt(trust * variance) * noise

    contrasts = conditional(across)
    return mean + contrasts + (conditional(along) - contrasts).mean(axis=1, keepdims=True)


def draw_class_effects(
    parameters: dict[str, Floats], rng: np.random.Generator
) -> dict[str, Floats]:
    """a and e, which the sampler sums out. Given draws of p, b, σ and τ, each a is Gaussian."""
    sigma, tau = parameters["class_spread"][..., None], parameters["interaction_spread"][..., None]
    chances = np.clip(parameters["listing"][..., 0, :, :], 1e-300, np.nextafter(1, 0))
    excess = logit(chances) - parameters["list_effect"][..., None, :]
    scale = tau**2 + excess.shape[-1] * sigma**2
    noise = rng.standard_normal(excess.shape[:-1])
    effect = sigma * excess.sum(axis=-1) / scale + tau / np.sqrt(scale) * noise
    interaction = (excess - (sigma * effect)[..., None]) / tau[..., None]
    return {"class_effect": effect, "interaction": interaction}
