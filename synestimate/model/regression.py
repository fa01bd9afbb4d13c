"""The chance of being listed as a logistic regression, given that an item is seen (Huggins).

What the covariates leave unexplained is a mixture of offsets to the logits: one of zero, a normal
on a grid, or latent classes. The likelihood runs on NumPy and on JAX arrays.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit, softmax

from synestimate._base.arrays import Array, Floats, Integers
from synestimate.model.design import Design, Rows
from synestimate.model.totals import poisson

Heterogeneity = Literal["none", "normal", "classes"]
Named = dict[str, Floats]

# In standard deviations. More lists tell an item's own effect more sharply, and need a finer grid.
_GRID_REACH, _WIDEST_STEP, _STEP_BY_ROOT_LISTS, _FINEST_STEP = 4.9, 0.7, 1.7, 0.2
# The product of so many odds, each within these bounds, is still a float.
_LISTS_AT_ONCE, _LARGEST_LOGIT = 16, 40.0
_LEAST_CHANCE = 1e-200


class Logits(NamedTuple):
    """One value of the parameters, as the likelihood takes it.

    Attributes:
        of_lists: (T,) at the mean covariates.
        standard: (P,) the coefficients of the design's basis.
        offsets: (T, Q) what each component of the mixture adds.
        shares: (Q,) the components' shares of all items.
    """

    of_lists: Array
    standard: Array
    offsets: Array
    shares: Array

    @classmethod
    def of(cls, named: Mapping[str, Array], lists: int) -> "Logits":
        xp = named["standard_effect"].__array_namespace__()
        offsets, shares = xp.zeros(1), xp.ones(1)
        if "item_spread" in named:
            grid = normal_grid(lists)
            offsets, shares = named["item_spread"] * grid, xp.asarray(softmax(-(grid**2) / 2))
        if "class_spread" in named:
            offsets, shares = named["class_spread"] * named["class_effect"], named["term_share"]
        if "interaction" in named:
            offsets = offsets + named["interaction_spread"] * named["interaction"].T
        of_lists = named["intercept"] + named.get("list_effect", xp.zeros(lists))
        offsets = xp.broadcast_to(offsets, (lists, len(shares)))
        return cls(of_lists, named["standard_effect"], offsets, shares)

    def linear(self, basis: Array) -> Array:
        """(T, rows) without the offsets."""
        xp = self.standard.__array_namespace__()
        return self.of_lists[:, None] + xp.tensordot(self.standard, basis, axes=1)

    def chances(self, basis: Floats, profiles: Integers, components: Integers) -> Floats:
        """(cases, T) of being listed."""
        return expit(self.linear(basis)[:, profiles] + self.offsets[:, components]).T


def normal_grid(lists: int) -> Floats:
    step = np.clip(_STEP_BY_ROOT_LISTS / np.sqrt(lists), _FINEST_STEP, _WIDEST_STEP)
    reach = round(_GRID_REACH / step)
    return step * np.arange(-reach, reach + 1)


def _joint_odds(linear: Array, offsets: Array) -> Array:
    """(blocks, Q, rows) the odds that any of a block of lists has an item. It needs no logs."""
    xp = linear.__array_namespace__()
    odds = xp.exp(linear)[:, None] * xp.exp(offsets)[:, :, None]
    if len(odds) > _LISTS_AT_ONCE:
        odds = xp.minimum(odds, np.exp(_LARGEST_LOGIT))
    for _ in range(min(len(odds) - 1, _LISTS_AT_ONCE - 1).bit_length()):
        half = len(odds) // 2
        one, other = odds[:half], odds[half : 2 * half]
        odds = xp.concatenate([one + other + one * other, odds[2 * half :]])
    return odds


def log_likelihood(rows: Rows, at: Logits) -> Array:
    """(rows,) the log chance of each row's pattern, given its covariates and that it is seen."""
    xp, linear = at.standard.__array_namespace__(), at.linear(rows.first)
    odds = first = _joint_odds(linear, at.offsets)
    if rows.actual is not None:
        linear = at.linear(rows.actual)
        odds = _joint_odds(linear, at.offsets)
    common, own = (linear * rows.listed).sum(axis=0), at.offsets.T @ rows.listed
    if len(odds) == 1:
        chance = at.shares @ (xp.exp(own) / (1 + odds[0]))
        return common + xp.log(chance / (at.shares @ (first[0] / (1 + first[0]))))
    own = own - xp.log1p(odds).sum(axis=0)
    found, top = -xp.expm1(-xp.log1p(first).sum(axis=0)), own.max(axis=0)
    return common + top + xp.log((at.shares @ xp.exp(own - top)) / (at.shares @ found))


@dataclass(frozen=True, eq=False)
class Regression:
    """A design, and how items of one profile differ. `classes` is 1 unless they form classes."""

    design: Design
    heterogeneity: Heterogeneity
    classes: int = 1

    @cached_property
    def components(self) -> int:
        normal = self.heterogeneity == "normal"
        return len(normal_grid(self.design.lists)) if normal else self.classes

    def describe(self) -> str:
        rest = {
            "none": "no other differences between items",
            "normal": "a normal effect for each item",
            "classes": f"{self.classes} classes of items",
        }
        return f"covariates {self.design.formula}, and {rest[self.heterogeneity]}"

    def each(self, draws: Named) -> Iterator[Logits]:
        """The draws one by one, chain after chain."""
        for index in np.ndindex(draws["intercept"].shape):
            yield Logits.of({name: x[index] for name, x in draws.items()}, self.design.lists)

    def fates(self, at: Logits) -> tuple[Array, Array]:
        """(Q, profiles) the chances that an item is of a component and is seen, and is unseen."""
        found, missed = 0.0, at.shares[:, None]
        for odds in _joint_odds(at.linear(self.design.basis[0]), at.offsets):
            missed = missed / (1 + odds)
            found = found + missed * odds
        return found + _LEAST_CHANCE, missed

    def draw_totals(
        self, draws: Named, group_of: Integers, rng: np.random.Generator, maximum: float = np.inf
    ) -> Floats:
        """(..., groups) the items, seen or not, of groups of profiles; in all, at most `maximum`.

        The unseen have the covariates of the seen, in shares on which the prior is Dirichlet(0).
        With 1/N on the total, a profile's unseen are then negative binomial.
        """
        seen, drawn = self.design.seen, []
        for found, missed in map(self.fates, self.each(draws)):
            odds = missed.sum(axis=0) / found.sum(axis=0)
            while (total := seen + poisson(rng.gamma(seen) * odds, rng)).sum() > maximum:
                pass
            drawn.append(np.bincount(group_of, total))
        return np.reshape(drawn, (*draws["intercept"].shape, -1))
