"""Every estimator on one table."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from synestimate._base import arguments
from synestimate._base.errors import InputError
from synestimate._base.options import check_names, declared, part
from synestimate._base.progress import Report, reporter
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import annotate
from synestimate.annotations.options import InputOptions
from synestimate.annotations.reshape import concepts_as_items
from synestimate.answer.ranges import LIMITS
from synestimate.api import fit_or_data
from synestimate.checks.log_linear.fitting import fit_log_linear
from synestimate.checks.log_linear.options import estimate_options
from synestimate.checks.log_linear.planning import NoEstimateError
from synestimate.classical import estimators
from synestimate.fitting.fit import fit_table
from synestimate.fitting.options import (
    ComparisonOptions,
    FittingOptions,
    SharedOptions,
    fitting_options,
)
from synestimate.model.priors import LogitPrior, Prior
from synestimate.results.fit import Fit

MODELS: dict[str, FittingOptions] = {
    "mixture": {"method": "variational"},
    "mixture_per_class": {"size_prior": "per_class"},
    "two_stage": {"model": "two_stage"},
    "two_stage_per_class": {"model": "two_stage", "size_prior": "per_class"},
}
CAPTURE_MODELS: dict[str, FittingOptions] = {
    "logit": {"method": "nuts"},
    "mixture": {"method": "variational"},
}
_CLOSED_FORMS = {
    "chao": estimators.chao,
    "jackknife": estimators.jackknife,
    "independence": estimators.independence,
}
CLASSICAL = [*_CLOSED_FORMS, "log_linear"]


@dataclass(frozen=True)
class Task:
    """A table, and how its models are to be fitted. `known` is a fit of it that is to be reused."""

    data: Annotations
    options: FittingOptions
    known: Fit | None = None

    @classmethod
    def given(cls, data: Any, options: ComparisonOptions) -> "Task":
        if varied := {"model", "size_prior", "method"} & set(options):
            raise InputError(f"Every model is fitted, so leave out {', '.join(sorted(varied))}.")
        data, known = fit_or_data(data, options), None
        check_names(ComparisonOptions, options.keys() - {"strata"})
        settings: dict[str, Any] = dict(part(SharedOptions, options), progress=False)
        if isinstance(data, Fit):
            data.refuse_covariates("assessment or backtest")
            refuse_with_fit(options, *(declared(SharedOptions).keys() - {"prior"}))
            known, data = data, data.whole
            settings = {"level": known.level, "seed": known.seed, "prior": known.prior} | settings
        checked = fitting_options(settings)
        return cls(annotate(data, **part(InputOptions, options)), checked, known)

    @property
    def level(self) -> float:
        return self.options["level"]

    @property
    def models(self) -> dict[str, FittingOptions]:
        return CAPTURE_MODELS if self.data.concepts is None else MODELS

    def fit(self, name: str, progress: bool | Report | None = False) -> Fit:
        if self.known is not None and model_name(self.known) == name:
            return self.known
        options = self.options | self.models[name] | {"progress": progress}
        if self.data.concepts is None:
            options["prior"] = _own_part(options["prior"], name)
        return fit_table(self.data, options)

    def fit_all(self, progress: bool | Report | None = False) -> dict[str, Fit]:
        report, fits = reporter(progress), {}
        for number, name in enumerate(self.models, 1):
            report(f"Model {number} of {len(self.models)}: {name}")
            fits[name] = self.fit(name, report)
        return fits

    def leading(self, fits: dict[str, Fit]) -> Fit:
        """The fit whose answer is the consensus: the one that was given, or the default one."""
        return self.known or next(iter(fits.values()))

    def total(self, asked: str | None) -> str:
        choices = ("items",) if self.data.concepts is None else ("pairs", "concepts")
        return arguments.one_of("total", choices[0] if asked is None else asked, *choices)


def refuse_with_fit(keywords: Mapping[str, Any], *allowed: str) -> None:
    if fixed := sorted(set(keywords).difference(allowed, ["strata"])):
        raise InputError(f"The fit already sets {', '.join(fixed)}.")


def model_name(fitted: Fit) -> str:
    if isinstance(fitted.prior, LogitPrior):
        return "logit"
    return fitted.model + "_per_class" * (fitted.size_prior == "per_class")


def _own_part(prior: Any, model: str) -> Any:
    """A capture table's two models have different priors, and each takes what is meant for it."""
    own, other = (LogitPrior, Prior) if model == "logit" else (Prior, LogitPrior)
    if isinstance(prior, Mapping):
        foreign = {f.name for f in fields(other)} - {f.name for f in fields(own)}
        return {name: value for name, value in prior.items() if name not in foreign}
    return None if isinstance(prior, other) else prior


def side_by_side(data: Annotations, fits: dict[str, Fit], total: str, level: float) -> pd.DataFrame:
    """A row of estimate, lower and upper for each model, and each classical estimator."""
    rows = {
        name: one.quantiles({total: one.totals[total]}, level).loc[total].tolist()
        for name, one in fits.items()
    }
    items = concepts_as_items(data) if total == "concepts" else data
    for name, estimator in _CLOSED_FORMS.items():
        rows[name] = _totals(items, estimator(items.patterns, items.pattern_counts), level)
    rows["log_linear"] = _log_linear(items, level)
    return pd.DataFrame.from_dict(rows, "index", float, LIMITS).round().rename_axis("estimator")


def _totals(data: Annotations, unseen: estimators.Unseen, level: float) -> list[float]:
    return [data.pair_count + count for count in (unseen.estimate, *unseen.limits(data, level))]


def _log_linear(data: Annotations, level: float) -> list[float]:
    """The default of `log_linear`. A likelihood of single terms would understate their variance."""
    if len(data.sources) == 2:
        return [np.nan] * 3
    # If a source lists all that was seen, the likelihood rises as the unseen go to none.
    if data.patterns.all(axis=0).any():
        return [data.pair_count] * 3
    try:
        fit = fit_log_linear(
            data, None, estimate_options({"max_order": 2} if data.concepts else {})
        )
    except NoEstimateError:
        return [np.nan] * 3
    if data.concepts is None:
        return [fit.estimate, *fit.limits(level)]
    return _totals(fit.data, fit.best.linearised(fit.table), level)
