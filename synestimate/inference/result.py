"""The result of a fit."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from synestimate._base import arguments
from synestimate._base.errors import InputError
from synestimate._base.notices import Notice
from synestimate._base.progress import Report
from synestimate._base.writing import model_path, write_bytes
from synestimate.annotations.compressed import Annotations
from synestimate.inference import accumulation, breakdowns, display, posterior, summaries
from synestimate.inference.ascent import Solution
from synestimate.inference.cautions import have_mixed
from synestimate.inference.floor import floors
from synestimate.inference.outlook import Outlook
from synestimate.model.logit import LogitPrior
from synestimate.model.parameters import Parameters
from synestimate.model.priors import Prior
from synestimate.model.structure import Floats, Structure
from synestimate.model.table import Table
from synestimate.model.totals import Totals, observed_totals

if TYPE_CHECKING:
    from xarray import DataTree


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """Totals with their uncertainty, and how they were reached.

    A fit under the logit prior has no variational stage, so `pooled` to `selection` are empty.

    Attributes:
        data: the compressed table that was fitted.
        structure: the size of the best solution, or of the model that was sampled.
        method: "variational" or "nuts".
        totals: (chains, draws) of each total, of φ, and of the moments of a concept's size.
        warnings: reasons to doubt the answer, in sentences.
        pooled: the variational draws of the totals, which NUTS leaves in place.
        mean_field: draws of the totals under the paper's own posterior, at the best solution.
        pool: the variational solutions behind the default interval, best first, each with its twin.
        rivals: other modes of the best solution's size, from which NUTS may start.
        solutions: a row for each of `pool`, with its weight and its estimate of pairs, or items.
        selection: a row for each size of model tried.
        per_class: for a fit with one γ, the totals' means once each class is given its own.
        samples: NUTS only; (chains, draws, ...) of each parameter, with classes matched.
        sample_stats: NUTS only; (chains, draws) of the sampler's statistics.
        diagnostics: NUTS only; R-hat and effective sample sizes.
        modes: NUTS only; a row for each group of chains that agree.
        verdict: NUTS after a variational fit only; how that answer compares.
        unmerged: the table as it was given, if the two-stage model had to merge sources.
    """

    data: Annotations
    structure: Structure
    prior: Prior | LogitPrior
    method: str
    level: float
    seed: int
    totals: Totals
    warnings: list[Notice]
    pooled: Totals = field(default_factory=dict)
    mean_field: Totals = field(default_factory=dict)
    pool: tuple[Solution, ...] = ()
    rivals: tuple[Solution, ...] = ()
    solutions: pd.DataFrame = field(default_factory=pd.DataFrame)
    selection: pd.DataFrame = field(default_factory=pd.DataFrame)
    per_class: dict[str, float] = field(default_factory=dict)
    samples: dict[str, Floats] = field(default_factory=dict)
    sample_stats: dict[str, np.ndarray] = field(default_factory=dict)
    diagnostics: pd.DataFrame | None = None
    modes: pd.DataFrame | None = None
    verdict: dict[str, Any] | None = None
    unmerged: Annotations | None = None

    @property
    def whole(self) -> Annotations:
        """The table with all its sources apart."""
        return self.unmerged or self.data

    @cached_property
    def table(self) -> Table:
        return Table.of(self.data)

    @cached_property
    def outlook(self) -> Outlook:
        return Outlook.of(self)

    @cached_property
    def at_least(self) -> dict[str, float]:
        """A floor under each total: the lowest of Chao's limit, this fit's, and `per_class`."""
        return floors(self.data, self.totals, self.per_class)

    @property
    def model(self) -> str:
        return "two_stage" if self.structure.two_stage else "mixture"

    @property
    def beta_prior(self) -> Prior:
        """The prior of the variational stage, for what only a fit with that stage can give."""
        return self._need_variational("variational solution")

    def _need_variational(self, what: str) -> Prior:
        if isinstance(self.prior, LogitPrior):
            raise InputError(
                f'A fit under the logit prior has no {what}; method="variational" gives one.'
            )
        return self.prior

    @property
    def concept_classes(self) -> int:
        return self.structure.concept_classes

    @property
    def term_classes(self) -> int:
        return self.structure.term_classes

    @property
    def size_prior(self) -> str | None:
        return self.structure.size_prior

    @property
    def elbo(self) -> float | None:
        """Of the best variational solution; None where there was none."""
        return self.pool[0].elbo if self.pool else None

    @property
    def converged(self) -> bool:
        """Whether the best ascent converged or, for NUTS, the chains mixed and agree."""
        if self.modes is None:
            return self.pool[0].converged
        return len(self.modes) == 1 and have_mixed(self.modes)

    @property
    def parameters(self) -> Parameters:
        """Posterior means, ready for `simulate`: of the best solution, or of NUTS's first mode."""
        return posterior.mean_parameters(self)

    def summary(self, level: float | None = None, interval: str = "default") -> pd.DataFrame:
        """Each total: observed, its posterior median and interval, the undocumented share, a floor.

        `interval="mean_field"` gives the paper's intervals, which are far too narrow.
        """
        arguments.one_of("interval", interval, "default", "mean_field")
        if interval == "mean_field":
            self._need_variational("mean-field interval")
        draws = self.totals if interval == "default" else self.mean_field
        observed, level = pd.Series(observed_totals(self.table)), self._level(level)
        label = display.interval_label(self, interval)
        return summaries.summary_table(observed, draws, self.at_least, level, label)

    def quantiles(self, draws: dict[Any, Floats], level: float | None = None) -> pd.DataFrame:
        """A row of estimate, lower and upper for each array of draws."""
        return summaries.quantiles(draws, self._level(level))

    def _level(self, asked: float | None) -> float:
        return self.level if asked is None else asked

    @property
    def phi(self) -> pd.Series:
        """φ, the terms of the concepts that no source has: estimate, lower and upper."""
        breakdowns.need_concepts(self, "φ")
        return self.quantiles({"phi": self.totals["phi"]}).loc["phi"]

    def expectations(self) -> pd.Series:
        """The totals' means, and γ's, under the best mean-field solution: the paper's figures."""
        self._need_variational("mean-field expectations")
        return breakdowns.expectations(self)

    def completeness(self, of: str | None = None) -> pd.DataFrame:
        """The share of all "pairs" (the default), "concepts" or "items" that each source lists."""
        return breakdowns.completeness(self, of)

    def missing(self, top: int | None = 20) -> pd.DataFrame:
        """The seen concepts that lack the most terms; None for all of them."""
        return breakdowns.missing(self, top)

    def profiles(self) -> pd.DataFrame:
        """A row for each pair of classes: its shares, its chance of going unseen, and its p."""
        return breakdowns.profiles(self)

    def extrapolate(self, concepts: Any) -> pd.DataFrame:
        """The pairs that a number of concepts, or each of several, would have (eq. 13)."""
        return breakdowns.extrapolation(self, concepts)

    def accumulation(self, more: int | None = None) -> pd.DataFrame:
        """The pairs, or items, that 1, 2, ... sources list between them, and `more` further ones.

        Up to the present number this is the exact mean over all subsets. Further sources are each
        like one of the present ones, picked at random; by default there are as many again.
        """
        return accumulation.accumulation(self, more)

    def next_source(self) -> pd.DataFrame:
        """The new pairs, or items, that one more source like each present one would bring."""
        return accumulation.next_source(self)

    def sources_needed(self, completeness: float = 0.9) -> pd.DataFrame:
        """How many more sources like each one, or like their average, would list this share.

        Over 1,000 is given as infinite.
        """
        return accumulation.sources_needed(self, completeness)

    def parameter_draws(self, step: int = 1) -> dict[str, Floats]:
        """(chains, draws, ...) of each parameter, at every `step`th draw.

        A variational fit draws them around its best solution alone, as the others differ in size.
        """
        return posterior.parameter_draws(self, step)

    def numpyro_model(self) -> Callable[..., None]:
        """The NumPyro model of this table at the chosen size; see `model.numpyro_model`.

        Under the logit prior, see `model.logit_model`.
        """
        from synestimate.model import logit_model, numpyro_model

        if isinstance(self.prior, LogitPrior):
            return partial(logit_model.model, self.table, self.term_classes, self.prior)
        return partial(numpyro_model.model, self.table, self.structure, self.prior)

    def numpyro_guide(self) -> Callable[..., None]:
        """The best variational solution, as a guide for `numpyro_model`."""
        from synestimate.model.numpyro_model import guide

        self._need_variational("guide")
        return partial(guide, self.structure, self.pool[0].concentration)

    def nuts(
        self,
        *,
        chains: int = 4,
        draws: int | None = None,
        warmup: int | None = None,
        seed: int | None = None,
        progress: bool | Report | None = None,
        workers: int | None = None,
    ) -> "Fit":
        """Sample the posterior at the chosen size, and judge any variational answer by it.

        Without `draws`, a number per chain, sampling goes on until each mode's totals have an
        effective sample size of 400, or a limit on work is reached.
        """
        from synestimate.inference.logit_fit import sample_logit
        from synestimate.inference.nuts import Settings, run_nuts

        settings = Settings.checked(self, chains, draws, warmup, seed, progress, workers)
        return (run_nuts if self.pool else sample_logit)(self, settings)

    def to_arviz(self, *, log_likelihood: bool = True, predictive: bool = True) -> "DataTree":
        """The posterior, with the groups that ArviZ's summary, LOO and compare need."""
        from synestimate.inference.export import to_arviz

        return to_arviz(self, log_likelihood, predictive)

    def to_dict(self, interval: str = "default") -> dict[str, Any]:
        """What `synestimate fit --json` prints."""
        return display.as_dict(self, interval)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a NetCDF file that `load` reads. An older file is replaced whole or not at all."""
        from synestimate.inference.storage import fit_bytes

        write_bytes(model_path(path), fit_bytes(self))

    def __repr__(self) -> str:
        return display.as_text(self)

    def _repr_html_(self) -> str:
        return display.as_html(self)
