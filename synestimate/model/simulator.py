"""Tables drawn from the model, or from departures from it, together with their truth."""

from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import expit, logit

from synestimate._base.arrays import Floats, Integers
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_LISTINGS
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import annotate
from synestimate.model.parameters import Parameters

Shape = tuple[int, int, int]

# How parameters are drawn where none are given.
DRAWING: dict[str, Any] = {
    "sources": 5,
    "concept_classes": 2,
    "term_classes": 2,
    "unseen": (0.25, 0.6),
    "rates": "independent",
    "model": "mixture",
}


@dataclass(frozen=True, eq=False)
class Simulation:
    """
    Attributes:
        listed: (seen pairs, sources) who lists each pair that anyone lists.
        concepts: (seen pairs,) each one's concept; None where concepts were not simulated.
        truth: the totals, seen and unseen, under the names that a fit gives them.
        parameters: what the table was drawn from.
    """

    listed: NDArray[np.bool_]
    concepts: Integers | None
    truth: dict[str, int]
    parameters: Parameters

    @property
    def data(self) -> Annotations:
        return annotate(self.listed, concepts=self.concepts, as_is="all")

    @property
    def table(self) -> pd.DataFrame:
        """A row per seen pair, with a 0/1 column per source."""
        names = [f"source_{k + 1}" for k in range(self.listed.shape[1])]
        table = pd.DataFrame(self.listed.astype(np.int8), columns=names)
        if self.concepts is not None:
            table.insert(0, "term", [f"term_{j + 1}" for j in range(len(table))])
            table.insert(0, "concept", [f"concept_{i + 1}" for i in self.concepts])
        return table


def simulate(
    total: int = 3000,
    parameters: Parameters | None = None,
    *,
    sources: int | None = None,
    concept_classes: int | None = None,
    term_classes: int | None = None,
    unseen: float | tuple[float, float] | None = None,
    rates: str | None = None,
    model: str | None = None,
    copying: float = 0.0,
    size_shape: float = 1.0,
    heterogeneity: float = 0.0,
    seed: int | np.random.Generator = 0,
) -> Simulation:
    """Draw a table of `total` concepts, or of so many items if `parameters` has no γ.

    Without `parameters`, they are drawn afresh, by default for 5 sources and 2 × 2 classes. With
    them, any of the next six options that says otherwise is refused. The last three options break
    the model's assumptions.

    Args:
        unseen: the expected share of pairs that go unseen, or its range; by default (0.25, 0.6).
        rates: how p is drawn: "independent" (the default), "layered" or "separated"; see
            `draw_parameters`.
        model: whose parameters to draw, "mixture" (the default) or "two_stage".
        copying: the chance, for each pair, that the last source does what the first did.
        size_shape: the shape of the negative binomial number of synonyms, whose mean is kept.
            1 is the model's geometric; less is more spread out, more is more even.
        heterogeneity: the standard deviation of a term's own shift in every logit of p.
    """
    counts = {"sources": sources, "concept_classes": concept_classes, "term_classes": term_classes}
    amounts = {"total": total, "copying": copying, "size_shape": size_shape}
    _check_kind(counts, Integral | None, "a whole number")
    _check_kind(amounts | {"heterogeneity": heterogeneity}, Real, "a number")
    _check_kind({"seed": seed}, Integral | np.random.Generator, "a whole number or a Generator")
    _check_kind({"parameters": parameters}, Parameters | None, "Parameters, such as fit.parameters")
    if not (total >= 1 and total % 1 == 0 and 0 < size_shape < np.inf):
        raise InputError("A simulation needs a whole, positive total, and a positive size_shape.")
    if not (0 <= copying <= 1 and 0 <= heterogeneity < np.inf):
        raise InputError("copying must lie between 0 and 1, and heterogeneity be at least 0.")
    if isinstance(seed, int) and seed < 0:
        raise InputError(f"seed must not be negative, as {seed} is.")
    asked = counts | {"unseen": unseen, "rates": rates, "model": model}
    given: dict[str, Any] = {name: value for name, value in asked.items() if value is not None}
    total, rng = int(total), np.random.default_rng(seed)
    if parameters is None:
        parameters = _drawn(rng, **DRAWING | given)
    else:
        _check_agreement(parameters, given, size_shape)
    shares, gamma, listing = parameters.concept_share, parameters.gamma, parameters.listing
    cells = total * listing.shape[-1] * (1 if gamma is None else (shares / gamma).sum())
    if cells > MAX_LISTINGS:
        raise InputError(
            f"That is about {cells:,.0f} pairs × sources; the limit is {MAX_LISTINGS:,}."
        )

    classes = rng.choice(len(shares), total, p=shares)
    sizes = np.ones(total, dtype=np.int64)
    if gamma is not None:
        synonyms = np.broadcast_to(1 / gamma - 1, shares.shape)[classes]
        sizes += rng.poisson(rng.gamma(size_shape, synonyms / size_shape))
    concept = np.repeat(np.arange(total), sizes)
    thresholds = parameters.term_share.cumsum(axis=1)[classes[concept], :-1]
    term_class = (thresholds < rng.random((len(concept), 1))).sum(axis=1)
    chance = listing[classes[concept], term_class]
    if heterogeneity:
        chance = expit(logit(chance) + rng.normal(0, heterogeneity, (len(concept), 1)))
    listed = rng.random(chance.shape) < chance
    if parameters.coverage is not None:
        listed &= (rng.random((total, chance.shape[1])) < parameters.coverage[classes])[concept]
    listed[:, -1] = np.where(rng.random(len(concept)) < copying, listed[:, 0], listed[:, -1])

    seen = listed.any(axis=1)
    if gamma is None:
        return Simulation(listed[seen], None, {"items": total}, parameters)
    pairs = len(concept)
    phi = pairs - int(sizes[np.unique(concept[seen])].sum())
    truth = {"concepts": total, "pairs": pairs, "synonyms": pairs - total, "phi": phi}
    return Simulation(listed[seen], concept[seen], truth, parameters)


def _drawn(
    rng: np.random.Generator, unseen: Any, rates: str, model: str, **size: int
) -> Parameters:
    shape = size["concept_classes"], size["term_classes"], size["sources"]
    unseen = (unseen, unseen) if isinstance(unseen, int | float) else unseen
    return draw_parameters(rates, shape, unseen, rng, model)


def _check_agreement(parameters: Parameters, given: dict[str, Any], size_shape: float) -> None:
    classes, terms, sources = parameters.listing.shape
    fixed = {"concept_classes": classes, "term_classes": terms, "sources": sources}
    model = "mixture" if parameters.coverage is None else "two_stage"
    for name, value in given.items():
        if name in ("unseen", "rates") or (fixed | {"model": model})[name] != value:
            raise InputError(
                f"{name}={value!r} conflicts with `parameters`, which already set it. Give one or "
                "the other. To fit a table otherwise than it arose, use a scenario's `fit`."
            )
    if parameters.gamma is None and size_shape != 1:
        raise InputError("size_shape needs concepts, and these `parameters` have no gamma.")


def _check_kind(values: dict[str, Any], kind: Any, wanted: str) -> None:
    for name, value in values.items():
        if not isinstance(value, kind):
            raise InputError(f"{name} must be {wanted}, not {type(value).__name__}.")


def draw_parameters(
    rates: str,
    shape: Shape,
    unseen: tuple[float, float],
    rng: np.random.Generator,
    model: str = "mixture",
) -> Parameters:
    """Parameters for (H, L, T), with an unseen share drawn evenly from the range `unseen`.

    γ is uniform on (0.15, 0.5). The logits of p are drawn as `rates` says, and then all moved
    alike until that share goes unseen:

    - "independent": every p uniform, as under the default prior. Shares are Dirichlet(4).
    - "layered": normal effects of the source (SD 0.5), of each kind of class (0.7) and of their
      meeting (0.7). Some classes are then faint in every source, which is the hard case.
    - "separated": each class favours its own third of the sources by 3 logits, and shares are
      Dirichlet(20).

    In the two-stage model `rates` gives the logits of c as well, which start one higher.
    """
    if model not in ("mixture", "two_stage"):
        raise InputError(f"model must be 'mixture' or 'two_stage', not {model!r}.")
    if rates not in _RATES:
        raise InputError(f"rates must be one of {', '.join(_RATES)}, not {rates!r}.")
    if shape[2] < 2 or min(shape) < 1 or not 0 < unseen[0] <= unseen[1] < 1:
        raise InputError(
            "A simulation needs two sources or more, at least one class of each kind, "
            "and an unseen range inside (0, 1)."
        )
    draw_logits, evenness = _RATES[rates]
    parameters = Parameters(
        concept_share=rng.dirichlet(np.full(shape[0], evenness)),
        term_share=rng.dirichlet(np.full(shape[1], evenness), shape[0]),
        listing=expit(draw_logits(shape, rng)),
        gamma=rng.uniform(0.15, 0.5, 1),
    )
    share = rng.uniform(*unseen)
    if model == "two_stage":
        coverage = expit(1 + draw_logits((shape[0], 1, shape[2]), rng)[:, 0])
        parameters = replace(parameters, listing=parameters.listing[0], coverage=coverage)

    def moved(level: float) -> Parameters:
        listing, coverage = (
            None if chance is None else expit(logit(chance) + level)
            for chance in (parameters.listing, parameters.coverage)
        )
        assert listing is not None
        return replace(parameters, listing=listing, coverage=coverage)

    return moved(brentq(lambda level: moved(level).unseen_share - share, -40, 40))


def _independent(shape: Shape, rng: np.random.Generator) -> Floats:
    return rng.logistic(size=shape)


def _layered(shape: Shape, rng: np.random.Generator) -> Floats:
    levels = rng.normal(0, 0.7, (shape[0], 1, 1)) + rng.normal(0, 0.7, (*shape[:2], 1))
    return levels + rng.normal(0, 0.5, shape[2]) + rng.normal(0, 0.7, shape)


def _separated(shape: Shape, rng: np.random.Generator) -> Floats:
    favoured = np.arange(shape[2]) < shape[2] / 3
    options = rng.permuted(np.tile(favoured, (500, 1)), axis=1)
    chosen = [options[0]]
    while len(chosen) < shape[0] * shape[1]:
        nearest = (options[:, None] != np.array(chosen)).sum(axis=-1).min(axis=1)
        chosen.append(options[nearest.argmax()])
    return 3.0 * rng.permutation(np.array(chosen)).reshape(shape)


_RATES = {
    "independent": (_independent, 4),
    "layered": (_layered, 4),
    "separated": (_separated, 20),
}
