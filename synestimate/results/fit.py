"""`Fit`: an estimate, with its views as methods. Heavy libraries load when a view needs them."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from synestimate._base.arguments import whole
from synestimate._base.limits import MAX_DRAWS
from synestimate._base.options import Names
from synestimate._base.paths import Location
from synestimate._base.progress import Report, reporter
from synestimate._base.writing import model_path, write_bytes
from synestimate.annotations.withholding import Terms
from synestimate.answer.calibration import Cases
from synestimate.answer.planning import Plan
from synestimate.answer.sheet import audit_sheet
from synestimate.mcmc.samples import BLOCK
from synestimate.model.regression_prior import CovariatePrior
from synestimate.results import breakdowns, classes, covariates, display, outlook, predictions
from synestimate.results.answers import Answer
from synestimate.results.draws import Joint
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

    @cached_property
    def joint(self) -> Joint:
        return Joint.of(self)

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

    def effects(self, level: float | None = None) -> pd.DataFrame:
        """With covariates: each one's effect in logits, each list's logit, and the spreads.

        A list's logit is that of an item not yet seen whose covariates are the seen items' means.
        """
        return covariates.effects(self.at_level(level))

    def by_group(
        self, by: Names | Mapping[str, Any] | None = None, level: float | None = None
    ) -> pd.DataFrame:
        """With covariates: each group's observed, estimate, lower, upper and share undocumented.

        Args:
            by: columns of the formula; by default all its categories, crossed. A mapping gives
                the edges of a number's bins, or None, as in `{"sex": None, "age": [0, 18, 99]}`.
            level: the probability that an interval holds; by default the fit's.
        """
        return covariates.by_group(self.at_level(level), by)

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

    def missing(self, top: int | None = 20, level: float | None = None) -> pd.DataFrame:
        """The seen concepts that lack the most terms; None for all of them."""
        return breakdowns.missing(self.at_level(level), top)

    def term_counts(self, concepts: Any = None, draws: int = 1000) -> pd.DataFrame:
        """Draws of S_i, a seen concept's terms whether listed or not; a column for each concept."""
        return breakdowns.term_counts(self, concepts, draws)

    def profiles(self, level: float | None = None) -> pd.DataFrame:
        """A row for each pair of classes that has members: its shares, chance to go unseen and p.

        The means come first, and then their limits, as in `unseen_lower` and `p_upper: SOURCE`.
        """
        return classes.profiles(self.at_level(level), self.joint)

    def memberships(self, of: str | None = None) -> pd.DataFrame:
        """The chance of each class, for each of the seen "terms", "concepts" or "items".

        Terms, the default, have a column for each pair of classes, and `sources` in the index.
        """
        return classes.memberships(self, self.joint if self.sampled else None, of)

    def unseen(self, of: str | None = None, level: float | None = None) -> pd.DataFrame:
        """The "terms" (the default), "concepts" or "items" of each class that no source lists."""
        return classes.unseen(self.at_level(level), self.joint, of)

    def extrapolate(
        self, concepts: Any, level: float | None = None, *, pairs: Any = None
    ) -> pd.DataFrame:
        """The pairs that a number of concepts, or each of several, would have (eq. 13).

        With `pairs`, a grid, it is instead the probability of each, in a column of its own.
        """
        return breakdowns.extrapolation(self.at_level(level), concepts, pairs)

    def accumulation(self, more: int | None = None, level: float | None = None) -> pd.DataFrame:
        """The pairs, or items, that 1, 2, ... sources list between them, and `more` further ones.

        Up to the present number this is the exact mean over all subsets. Further sources are each
        like one of the present ones, picked at random; by default there are as many again.
        """
        return outlook.accumulation(self.at_level(level), self.outlook, more)

    def next_source(self, level: float | None = None) -> pd.DataFrame:
        """The new pairs, or items, that one more source like each present one would bring."""
        return outlook.next_source(self.at_level(level), self.outlook)

    def sources_needed(self, completeness: float = 0.9, level: float | None = None) -> pd.DataFrame:
        """How many more sources like each one, or like their average, would list this share.

        Over 1,000 is given as infinite.
        """
        return outlook.sources_needed(self.at_level(level), self.outlook, completeness)

    def numpyro_model(self) -> Callable[..., None]:
        """The NumPyro model of this table, at the chosen size and under its prior."""
        from synestimate.model.numpyro_model import NumpyroModel
        from synestimate.model.regression_numpyro import RegressionModel

        if self.regression and isinstance(self.prior, CovariatePrior):
            return RegressionModel(self.regression, self.prior)
        return NumpyroModel(self.data, self.likelihood, self.prior)

    def numpyro_guide(self) -> Callable[..., None]:
        """The best variational solution as a guide; under the logit prior, NUTS's draws."""
        from synestimate.model.numpyro_model import closed_form_guide, sampled_guide
        from synestimate.model.regression_numpyro import regression_guide

        if self.regression:
            return partial(regression_guide, self.samples)
        if self.variational is None:
            return partial(sampled_guide, self.samples)
        return partial(closed_form_guide, self.likelihood, self.variational.best.concentration)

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

    def to_arviz(
        self, *, log_likelihood: bool = True, predictive: bool = True, draws: int | None = None
    ) -> "DataTree":
        """Joint draws of the parameters and totals, with every group that ArviZ reads.

        A variational fit gives `draws`, by default 1,000, around its best solution. NUTS gives its
        own, or at most `draws` of them.
        """
        from synestimate.results import export, regression_export

        to_arviz = regression_export.to_arviz if self.regression else export.to_arviz
        joint = (
            self.joint if draws is None else Joint.of(self, whole("draws", draws, 100, MAX_DRAWS))
        )
        return to_arviz(self, joint.at_most(draws) if draws else joint, log_likelihood, predictive)

    def loo(self) -> Any:
        """ArviZ's `ELPDData` from leaving out each concept, or item, for a table of any size."""
        return predictions.loo(self, self.joint)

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
