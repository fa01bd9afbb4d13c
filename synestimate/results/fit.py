"""`Fit`: an estimate, with its views as methods. Heavy libraries load when a view needs them."""

import os
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from synestimate._base.arguments import whole
from synestimate._base.arrays import Floats
from synestimate._base.paths import Location
from synestimate._base.progress import Report, reporter
from synestimate._base.writing import model_path, write_bytes
from synestimate.annotations.withholding import Terms
from synestimate.answer.calibration import Cases
from synestimate.answer.planning import Plan
from synestimate.answer.sheet import audit_sheet
from synestimate.mcmc.samples import BLOCK
from synestimate.model.priors import LogitPrior
from synestimate.results import breakdowns, display, outlook
from synestimate.results.answers import Answer
from synestimate.results.draws import parameter_draws
from synestimate.results.estimate import Estimate
from synestimate.results.outlook import Outlook
from synestimate.results.sharing import shareable

if TYPE_CHECKING:
    from xarray import DataTree


class Fit(Estimate):
    """What `fit` returns: totals with their uncertainty, and the views of them."""

    @cached_property
    def outlook(self) -> Outlook:
        return Outlook.of(self)

    def answer(
        self,
        level: float | None = None,
        *,
        audit: pd.DataFrame | Location | None = None,
        calibration: Cases | None = "default",
    ) -> pd.DataFrame:
        """The totals to quote, with ranges that are calibrated on real cases of known size.

        The columns are observed, estimate, lower, upper, at_least, and the share undocumented with
        its own limits. `attrs` holds the `level`, the ranges' `basis`, and `warnings`. For a table
        without concepts this is the model's posterior.

        Args:
            level: how often the range should hold the truth; by default the fit's, 0.95.
            audit: a sheet from `audit_sheet`, or its file, with `found` filled in from the top. It
                adds the row pairs_of_seen_concepts, and narrows pairs and synonyms.
            calibration: a table from `derive_calibration`, or its file. None gives the model's
                posterior, for data that are known to follow the model.
        """
        return Answer.of(self, calibration, audit).table(level)

    def audit_sheet(
        self,
        concepts: int = 50,
        *,
        seed: int | None = None,
        extend: pd.DataFrame | Location | None = None,
    ) -> pd.DataFrame:
        """Concepts drawn at random, for a curator to search from the top down.

        Under `found` go the terms that no source lists, separated by |, or "none". An empty cell
        means not looked at. An audit counts what a search as careful as that one would find, and
        only for concepts that are seen.

        Args:
            concepts: how many rows, if the table has so many; see `audit_size`.
            seed: 0 by default. A longer sheet of the same seed begins with the same rows.
            extend: a sheet, or its file, whose rows and findings the new one keeps.
        """
        return audit_sheet(self.whole, concepts, seed, extend)

    def audit_size(self, width: float = 1.3, level: float | None = None) -> int:
        """About how many audited concepts give pairs_of_seen_concepts this upper / lower."""
        plan = Plan.of(self.whole, self.evidence, self.level if level is None else level)
        return plan.concepts_needed(width)

    def summary(self, level: float | None = None, interval: str = "default") -> pd.DataFrame:
        """Each total if the model is right: its posterior median and interval. Quote `answer`.

        `interval="mean_field"` gives the paper's intervals, which are far too narrow.
        """
        return display.summary(self, level, interval)

    @property
    def phi(self) -> pd.Series:
        """φ, the terms of the concepts that no source has: estimate, lower and upper."""
        breakdowns.need_concepts(self, "φ")
        return self.quantiles({"phi": self.totals["phi"]}).loc["phi"]

    def expectations(self) -> pd.Series:
        """The totals' means, and γ's, under the best mean-field solution: the paper's figures."""
        return breakdowns.expectations(self)

    def completeness(
        self,
        of: str | None = None,
        level: float | None = None,
        *,
        audit: pd.DataFrame | Location | None = None,
        calibration: Cases | None = "default",
    ) -> pd.DataFrame:
        """Each source's share of the `answer`'s "pairs" (the default), "concepts" or "items"."""
        return Answer.of(self, calibration, audit).completeness(of, level)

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
        return outlook.accumulation(self, self.outlook, more)

    def next_source(self) -> pd.DataFrame:
        """The new pairs, or items, that one more source like each present one would bring."""
        return outlook.next_source(self, self.outlook)

    def sources_needed(self, completeness: float = 0.9) -> pd.DataFrame:
        """How many more sources like each one, or like their average, would list this share.

        Over 1,000 is given as infinite.
        """
        return outlook.sources_needed(self, self.outlook, completeness)

    def parameter_draws(self, step: int = 1) -> dict[str, Floats]:
        """(chains, draws, ...) of each parameter, at every `step`th draw.

        A variational fit draws them around its best solution alone, as the others differ in size.
        """
        return parameter_draws(self, step)

    def numpyro_model(self) -> Callable[..., None]:
        """The NumPyro model of this table, at the chosen size and under its prior."""
        from synestimate.model.numpyro_model import logit_model, numpyro_model

        model: Any = logit_model if isinstance(self.prior, LogitPrior) else numpyro_model
        return partial(model, self.table, self.likelihood, self.prior)

    def numpyro_guide(self) -> Callable[..., None]:
        """The best variational solution, as a guide for `numpyro_model`."""
        from synestimate.model.numpyro_model import numpyro_guide

        best = self.variational_for("guide")[0].best
        return partial(numpyro_guide, self.likelihood, best.concentration)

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
        from synestimate.mcmc.driver import Settings
        from synestimate.results.sampling import with_nuts

        settings = Settings(
            chains=whole("chains", chains, 1, 64),
            draws=None if draws is None else whole("draws", draws, BLOCK),
            warmup=None if warmup is None else whole("warmup", warmup, 100),
            seed=self.seed if seed is None else whole("seed", seed, 0),
            level=self.level,
            report=reporter(progress),
            workers=None if workers is None else whole("workers", workers),
        )
        return with_nuts(self, settings)

    def to_arviz(self, *, log_likelihood: bool = True, predictive: bool = True) -> "DataTree":
        """The posterior, with the groups that ArviZ's summary, LOO and compare need."""
        from synestimate.results.export import to_arviz

        return to_arviz(self, log_likelihood, predictive)

    def to_dict(self, interval: str = "default") -> dict[str, Any]:
        """What `synestimate fit --json` prints."""
        return display.as_dict(Answer.of(self), interval)

    def save(self, path: str | os.PathLike[str], *, terms: Terms = "open") -> None:
        """Write a NetCDF file that `load` reads. An older file is replaced whole or not at all.

        It leaves out the terms that only licensed sources list, unless `terms` is "all" or "none".
        """
        from synestimate.results.storage import fit_bytes

        write_bytes(model_path(path), fit_bytes(shareable(self, terms)))

    def __repr__(self) -> str:
        return display.as_text(Answer.of(self))

    def _repr_html_(self) -> str:
        return display.as_html(Answer.of(self))
