"""The prior of a regression: its fields, its sites, draws from it and its density."""

from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammaln

from synestimate._base.arguments import between
from synestimate.model.priors import LogitPrior
from synestimate.model.regression import Named, Regression

_LARGEST_SPREAD = 20
# Of the half-t: near zero unless the table says otherwise, and then with little pull.
SPREAD_DEGREES = 3


@dataclass(frozen=True)
class CovariatePrior(LogitPrior):
    """`LogitPrior`, with what a fit with covariates needs besides.

    Here `list_effect` gives the normal on the intercept, and the spread of the lists around it.

    Attributes:
        covariate_effect: the standard deviation of what each term adds to an item's logits.
        item_spread: the scale of the half-t on the spread of the items' own normal effects.
    """

    covariate_effect: float = 1.5
    item_spread: float = 0.3

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("covariate_effect", "item_spread"):
            value = between(f"The prior's {name}", getattr(self, name), 0, _LARGEST_SPREAD)
            object.__setattr__(self, name, value)


class Site(NamedTuple):
    """A normal; if `balanced`, one that sums to zero along every axis."""

    scale: float
    shape: tuple[int, ...] = ()
    balanced: bool = False
    mean: float = 0.0

    @property
    def freedom(self) -> int:
        return prod(size - self.balanced for size in self.shape)


def normal_sites(model: Regression, prior: CovariatePrior) -> dict[str, Site]:
    design, (mean, spread) = model.design, prior.list_effect
    sites = {
        "intercept": Site(spread, mean=mean),
        "standard_effect": Site(prior.covariate_effect, (len(design.effects),)),
    }
    if design.list_effects:
        sites["list_effect"] = Site(spread, (design.lists,), True)
    if model.classes > 1:
        sites["class_effect"] = Site(1.0, (model.classes,), True)
    if model.classes > 1 and design.list_effects:
        sites["interaction"] = Site(1.0, (model.classes, design.lists), True)
    return sites


def spread_scales(model: Regression, prior: CovariatePrior) -> dict[str, float]:
    """Of the spreads that this model has: half-normals with classes, or else a half-t."""
    has = {
        "item_spread": model.heterogeneity == "normal",
        "class_spread": model.classes > 1,
        "interaction_spread": model.classes > 1 and model.design.list_effects,
    }
    return {name: getattr(prior, name) for name in has if has[name]}


def _unfolded(model: Regression, scale: float) -> Any:
    # This takes long to load, and every fit imports this module.
    from scipy import stats

    return stats.norm(0, scale) if model.classes > 1 else stats.t(SPREAD_DEGREES, 0, scale)


def draw_prior(
    model: Regression, prior: CovariatePrior, draws: int, rng: np.random.Generator
) -> Named:
    named = {}
    for name, site in normal_sites(model, prior).items():
        drawn = rng.normal(site.mean, site.scale, (draws, *site.shape))
        for axis in range(1, drawn.ndim) if site.balanced else ():
            drawn -= drawn.mean(axis, keepdims=True)
        named[name] = drawn
    for name, scale in spread_scales(model, prior).items():
        named[name] = np.abs(_unfolded(model, scale).rvs(draws, rng))
    if model.classes > 1:
        named["term_share"] = rng.dirichlet(np.full(model.classes, prior.term_share), draws)
    return named | {"effect": named["standard_effect"] @ model.design.to_effects.T}


def log_prior(model: Regression, prior: CovariatePrior, named: Named) -> Named:
    """The log density of (chains, draws) of each parameter that has a prior."""
    densities = {}
    for name, site in normal_sites(model, prior).items():
        squares = (((named[name] - site.mean) / site.scale) ** 2).sum(
            axis=tuple(range(2, named[name].ndim))
        )
        densities[name] = -squares / 2 - site.freedom * np.log(2 * np.pi * site.scale**2) / 2
    for name, scale in spread_scales(model, prior).items():
        densities[name] = np.log(2) + _unfolded(model, scale).logpdf(named[name])
    if model.classes > 1:
        alpha, classes = prior.term_share, model.classes
        constant = gammaln(classes * alpha) - classes * gammaln(alpha)
        densities["term_share"] = constant + (alpha - 1) * np.log(named["term_share"]).sum(-1)
    return densities
