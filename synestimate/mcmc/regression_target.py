"""A regression on covariates, as a target for NUTS.

A point holds the intercept, the basis's coefficients, the lists' contrasts, the spreads before a
softplus; and with classes, contrasts of their shares, their effects and their interactions.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert
from scipy.special import logit

from synestimate._base.arrays import Array, Floats
from synestimate._base.limits import MAX_STRATA
from synestimate.mcmc.target import EARLY, STRETCH, Budget, Chain, Target, rewhitened
from synestimate.model.design import Rows, groups_of
from synestimate.model.regression import Logits, Named, Regression, log_likelihood
from synestimate.model.regression_prior import SPREAD_DEGREES, CovariatePrior, spread_scales
from synestimate.model.totals import Totals

_FIRST_ITEMS, _ITEMS_GROWTH = 1000, 10
_BUDGET, _BUDGET_WITH_CLASSES = Budget(200, 3e9, 1e11), Budget(400, 3e9, 1e11)


class Posterior(NamedTuple):
    """All arrays, so that tables of one shape share compiled code whatever their prior.

    Attributes:
        lists: (T − 1, T) orthonormal contrasts; none without the lists' own effects.
        classes: (L − 1, L) likewise.
        information: roughly what the table says of a class's effect, and of an interaction.
    """

    rows: Rows
    lists: Array
    classes: Array
    list_effect: Array
    covariate_effect: Array
    spread_scales: Array
    term_share: Array
    information: Array


def _sizes(data: Posterior) -> list[int]:
    lists, others = len(data.lists), len(data.classes)
    return [1, len(data.rows.first), lists, len(data.spread_scales), others, others, others * lists]


def unpack(data: Posterior, point: Array) -> tuple[dict[str, Array], Array]:
    """The parameters, and the prior's log density at the point, up to a constant."""
    xp, (mean, spread) = point.__array_namespace__(), data.list_effect
    ends = np.cumsum(_sizes(data)).tolist()
    level, standard, lists, raw, ratios, *free = (
        point[start:end] for start, end in zip([0, *ends[:-1]], ends, strict=True)
    )
    named = {"intercept": level[0], "standard_effect": standard}
    unit = xp.logaddexp(raw, 0)
    spreads = unit * data.spread_scales
    half_t = (SPREAD_DEGREES + 1) * xp.log1p(unit**2 / SPREAD_DEGREES)
    log_prior = (raw - unit - (unit**2 if len(ratios) else half_t) / 2).sum()
    log_prior -= standard @ standard / data.covariate_effect**2 / 2
    log_prior -= ((level[0] - mean) ** 2 + lists @ lists) / spread**2 / 2
    if len(lists):
        named["list_effect"] = lists @ data.lists
    if not len(ratios):
        return named | ({"item_spread": spreads[0]} if len(raw) else {}), log_prior
    logs = ratios @ data.classes
    logs -= xp.log(xp.exp(logs).sum())
    log_prior += data.term_share * logs.sum()
    # Non-centred where the table says little, and centred where it says much.
    shrunk = 1 / xp.sqrt(1 + spreads**2 * data.information[: len(raw)])
    parts = [free[place] * shrunk[place] for place in range(len(raw))]
    for place, part in enumerate(parts):
        log_prior += len(part) * xp.log(shrunk[place]) - part @ part / 2
    named |= {"term_share": xp.exp(logs), "class_spread": spreads[0]}
    named["class_effect"] = parts[0] @ data.classes
    if len(lists):
        named["interaction_spread"] = spreads[1]
        named["interaction"] = data.classes.T @ parts[1].reshape(len(ratios), -1) @ data.lists
    return named, log_prior


def potential(data: Posterior, point: Array) -> Array:
    """Minus the log density, up to a constant."""
    named, log_prior = unpack(data, point)
    at = Logits.of(named, len(data.rows.listed))
    return -log_prior - data.rows.counts @ log_likelihood(data.rows, at)


@dataclass(frozen=True, eq=False)
class RegressionTarget(Target):
    regression: Regression
    prior: CovariatePrior

    @property
    def potential(self) -> Callable[[Posterior, Array], Array]:
        return potential

    @cached_property
    def data(self) -> Posterior:
        design, classes, prior = self.regression.design, self.regression.classes, self.prior
        rates = self._rates
        of_item = np.array([min(0.005 * (rates.sum() - 1) ** 2, 0.1) * design.lists, 0.1])
        return Posterior(
            design.rows.padded(),
            helmert(design.lists)[: design.lists * design.list_effects],
            helmert(classes),
            np.array(prior.list_effect),
            np.float64(prior.covariate_effect),
            np.array(list(spread_scales(self.regression, prior).values()), float),
            np.float64(prior.term_share),
            of_item * (rates * (1 - rates)).mean() * self.table.seen / classes,
        )

    @property
    def _rates(self) -> Floats:
        design = self.regression.design
        return (design.counts @ design.listed + 0.5) / (self.table.seen + 1)

    @property
    def step_cost(self) -> float:
        rows = self.data.rows
        passes = 1 if rows.actual is None else 2
        mixing = 4 * rows.listed.size * (self.regression.components + 3)
        return 1.5e4 + passes * (mixing + rows.first.size)

    @property
    def budget(self) -> Budget:
        return _BUDGET_WITH_CLASSES if self.regression.classes > 1 else _BUDGET

    def start(self, number: int, rng: np.random.Generator) -> Chain:
        """A large table comes in by degrees, so that the whitening keeps up with it."""
        data, seen = self.data, self.table.seen
        logits = logit(self._rates * rng.uniform(0.3, 1))
        known = np.hstack([logits.mean(), np.zeros(len(data.rows.first)), data.lists @ logits])
        point = rng.normal(0, 0.5, sum(_sizes(data)))
        point[: len(known)] = known + point[: len(known)] / 3
        chain, items = Chain.at(point, rng), _FIRST_ITEMS
        while items * 3 < seen:
            rows = data.rows._replace(counts=data.rows.counts * (items / seen))
            chain = rewhitened(*self.tuned(data._replace(rows=rows), chain, STRETCH, EARLY))
            items *= _ITEMS_GROWTH
        return chain

    def _named(self, points: Floats) -> Named:
        each = [unpack(self.data, point)[0] for point in points]
        return {name: np.array([one[name] for one in each]) for name in each[0]}

    def totals(self, points: Floats, rng: np.random.Generator) -> Totals:
        design = self.regression.design
        group_of, groups = groups_of(design.profiles[design.categories])
        kept = 1 < len(groups) <= MAX_STRATA
        drawn = self.regression.draw_totals(self._named(points), group_of * kept, rng)
        return {"items": drawn.sum(axis=-1)} | ({"items_by_group": drawn} if kept else {})

    def parameters(self, points: Floats, lp: Floats, rng: np.random.Generator) -> Named:
        """Classes are numbered from the hardest to find."""
        named = self._named(points)
        if self.regression.classes > 1:
            order = np.arange(len(points))[:, None], named["class_effect"].argsort(axis=1)
            for name in named.keys() & {"class_effect", "interaction", "term_share"}:
                named[name] = named[name][order]
        return named | {"effect": named["standard_effect"] @ self.regression.design.to_effects.T}
