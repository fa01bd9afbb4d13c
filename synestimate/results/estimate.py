"""An estimate as plain data. Every view of a fit is a function of this."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from synestimate._base.arguments import between, one_of
from synestimate._base.arrays import Floats
from synestimate._base.errors import InputError
from synestimate._base.intervals import quantiles
from synestimate._base.notices import Notice
from synestimate.annotations.compressed import Annotations
from synestimate.answer.calibration import shipped
from synestimate.answer.evidence import Evidence
from synestimate.answer.ranges import Unseen
from synestimate.mcmc.samples import Samples
from synestimate.model import dirichlet
from synestimate.model.base import Model
from synestimate.model.parameters import Parameters
from synestimate.model.priors import LogitPrior, Prior, draw_class_effects, log_constant
from synestimate.model.regression import Regression
from synestimate.model.table import Table
from synestimate.model.totals import Totals
from synestimate.results.floor import floors
from synestimate.variational.posterior import Variational


@dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """A table, a model and a prior, with what one engine or both made of them.

    Attributes:
        data: the compressed table that was fitted.
        likelihood: the `Model`, at the size of the best solution or the size that was sampled.
        level: the probability that an interval holds.
        warnings: reasons to doubt the answer.
        variational: None under the logit prior.
        sampled: None unless NUTS has run. It is then what the views describe.
        verdict: with both, how the variational answer compares with NUTS's.
        unmerged: the table as it was given, if the model had to merge sources.
        evidence: what the answer takes from that table; None without concepts.
        regression: with covariates, the model. `likelihood` then gives only its size.
    """

    data: Annotations
    likelihood: Model
    prior: Prior | LogitPrior
    level: float
    seed: int
    warnings: list[Notice]
    variational: Variational | None = None
    sampled: Samples | None = None
    verdict: dict[str, Any] | None = None
    unmerged: Annotations | None = None
    evidence: Evidence | None = None
    regression: Regression | None = None

    @property
    def whole(self) -> Annotations:
        """The table with all its sources apart."""
        return self.unmerged or self.data

    @cached_property
    def table(self) -> Table:
        return Table.of(self.data)

    @property
    def covariates(self) -> str | None:
        """The formula, if the fit has one."""
        return self.regression.design.formula if self.regression else None

    def refuse_covariates(self, what: str) -> None:
        """For what takes all items of a class to be alike."""
        if self.regression:
            raise InputError(
                f"A fit with covariates has no {what}, as its items' chances differ one by one. "
                "See its effects() and by_group(), or use its `data`, the table without them."
            )

    def variational_for(self, what: str = "variational solution") -> tuple[Variational, Prior]:
        """The variational stage and its prior, for what only a fit with that stage can give."""
        self.refuse_covariates(what)
        if self.variational is None or not isinstance(self.prior, Prior):
            raise InputError(
                f'A fit under the logit prior has no {what}; method="variational" gives one.'
            )
        return self.variational, self.prior

    @property
    def method(self) -> str:
        """Either "variational" or "nuts"."""
        return "nuts" if self.sampled else "variational"

    @property
    def model(self) -> str:
        """The model's name, such as "mixture"."""
        return self.likelihood.name

    @property
    def concept_classes(self) -> int:
        """H."""
        return self.likelihood.concept_classes

    @property
    def term_classes(self) -> int:
        """L."""
        return self.likelihood.term_classes

    @property
    def size_prior(self) -> str | None:
        """Either "shared" or "per_class"; None without concepts."""
        return self.likelihood.size_prior

    @property
    def totals(self) -> Totals:
        """(chains, draws) of each total, of φ, and of the moments of a concept's size."""
        if self.sampled:
            return self.sampled.totals
        assert self.variational
        return {name: draws[None] for name, draws in self.variational.totals.items()}

    @property
    def converged(self) -> bool:
        """Whether the best ascent converged or, for NUTS, the chains mixed and agree."""
        if self.sampled:
            return self.sampled.converged
        return self.variational is not None and self.variational.best.converged

    @property
    def elbo(self) -> float | None:
        """Of the best variational solution; None where there was none."""
        return self.variational.best.elbo + self._elbo_constant if self.variational else None

    @property
    def selection(self) -> pd.DataFrame:
        """A row for each size of model that was tried, with its best ELBO."""
        return self._whole_elbos(self.variational.selection) if self.variational else pd.DataFrame()

    @property
    def solutions(self) -> pd.DataFrame:
        """A row for each solution behind the default interval, with its weight and estimate."""
        return self._whole_elbos(self.variational.solutions) if self.variational else pd.DataFrame()

    @property
    def _elbo_constant(self) -> float:
        """The engine and saved files leave it out, as it is the same for every solution."""
        return float(log_constant(self.prior.total, self.table.seen))

    def _whole_elbos(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(elbo=table.elbo + self._elbo_constant)

    @property
    def solutions_of_size(self) -> pd.DataFrame:
        """Those of `solutions` that have this size of model, without their twins."""
        pool = self.solutions[~self.solutions.relaxed]
        return pool[
            (pool[["concept_classes", "term_classes"]] == [*self.likelihood.size]).all(axis=1)
        ]

    @property
    def per_class(self) -> dict[str, float]:
        """For a fit with one γ, the totals' means once each class is given its own."""
        return self.variational.per_class if self.variational else {}

    @cached_property
    def samples(self) -> dict[str, Floats]:
        """After NUTS, (chains, draws, ...) of each parameter, with classes matched."""
        drawn = self.sampled.parameters if self.sampled else {}
        if self.regression or "list_effect" not in drawn:
            return drawn
        return drawn | draw_class_effects(drawn, np.random.default_rng(self.seed))

    @property
    def sample_stats(self) -> dict[str, np.ndarray]:
        """After NUTS, (chains, draws) of the sampler's statistics."""
        return self.sampled.statistics if self.sampled else {}

    @property
    def diagnostics(self) -> pd.DataFrame | None:
        """After NUTS, R-hat and effective sample sizes."""
        return self.sampled.diagnostics if self.sampled else None

    @property
    def modes(self) -> pd.DataFrame | None:
        """After NUTS, a row for each group of chains that agree."""
        return self.sampled.modes if self.sampled else None

    @cached_property
    def at_least(self) -> dict[str, float]:
        """A floor under each total, which is never above the answer's 95% range."""
        return floors(self.data, self.totals, self.per_class, self.shortfall)

    @property
    def shortfall(self) -> Unseen | None:
        """What the table lacks by the default calibration; None without concepts."""
        return None if self.evidence is None else Unseen(self.evidence, shipped())

    @property
    def parameters(self) -> Parameters:
        """Posterior means, ready for `simulate`: of the best solution, or of NUTS's first mode."""
        self.refuse_covariates("parameters by class")
        model = self.likelihood
        if self.sampled is None:
            best = self.variational_for()[0].best
            return model.parameters(dirichlet.mean(model, best.concentration))
        chains = list(self.sampled.modes.chains.iloc[0])
        means = {name: values[chains].mean(axis=(0, 1)) for name, values in self.samples.items()}
        return model.parameters(np.exp(model.flat_logs(means)))

    def at_level(self, level: float | None) -> Self:
        """The same estimate, whose views have intervals of this probability."""
        if level is None:
            return self
        # A copy keeps what has been cached, none of which depends on the level.
        other = copy(self)
        object.__setattr__(other, "level", between("level", level, 0, 1))
        return other

    def quantiles(self, draws: Mapping[Any, Floats], level: float | None = None) -> pd.DataFrame:
        """A row of estimate, lower and upper for each array of draws."""
        return quantiles(draws, self.level if level is None else level)

    def draws_for(self, interval: str) -> Totals:
        """The draws behind the "default" interval, or the paper's "mean_field" one."""
        if one_of("interval", interval, "default", "mean_field") == "default":
            return self.totals
        return self.variational_for("mean-field interval")[0].mean_field


AnyEstimate = TypeVar("AnyEstimate", bound=Estimate)
