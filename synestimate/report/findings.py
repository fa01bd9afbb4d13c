"""Everything that a report shows, computed or taken as given."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.notices import Notice
from synestimate._base.options import check_names, part
from synestimate._base.progress import reporter
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import annotate
from synestimate.annotations.options import InputOptions
from synestimate.annotations.withholding import Terms, unquoted
from synestimate.api import fit_or_data, one_fit
from synestimate.checks import assessment as assessing
from synestimate.checks import backtesting
from synestimate.fitting.fit import fit_table
from synestimate.fitting.options import FitOptions, FittingOptions, SharedOptions
from synestimate.report.concept_list import ConceptList
from synestimate.report.plain_words import PlainWords
from synestimate.results.display import formatted
from synestimate.results.fit import Fit
from synestimate.results.sharing import shareable


@dataclass(frozen=True, eq=False)
class Findings:
    """`assessment` and `backtest` are None where they were skipped."""

    fit: Fit
    assessment: pd.DataFrame | None
    backtest: pd.DataFrame | None
    terms: Terms
    unit: str

    def __str__(self) -> str:
        tables = (
            formatted(each).to_string()
            for each in (self.assessment, self.backtest)
            if each is not None
        )
        return "\n\n".join([str(self.fit), *tables])

    @property
    def noun(self) -> str:
        return self.plain(self.fit.table.main_total)

    @cached_property
    def plain(self) -> PlainWords:
        return PlainWords(self.unit, self.fit.whole.sources)

    @cached_property
    def shared(self) -> Fit:
        """The only source of what the page says of any concept."""
        return shareable(self.fit, self.terms)

    @cached_property
    def own(self) -> pd.Series:
        """The fit's summary of its main total."""
        return self.fit.summary().loc[self.fit.table.main_total]

    @property
    def tested(self) -> pd.DataFrame:
        """The backtest's rows for the sources that it could test."""
        return (
            pd.DataFrame() if self.backtest is None else backtesting.tested_sources(self.backtest)
        )

    @property
    def best(self) -> pd.Series:
        """The estimate, lower and upper that the report leads with."""
        return self.own if self.assessment is None else self.assessment.loc["consensus"]

    @property
    def at_least(self) -> float:
        """The assessment's floor, which is the one that the backtest tests; or else the fit's."""
        known = {} if self.assessment is None else self.assessment.attrs
        return min(known.get("at_least", self.own.at_least), self.best.estimate)

    @cached_property
    def completeness(self) -> pd.DataFrame:
        """Shares of the best estimate, so that they agree with the headline."""
        listed, best = pd.Series(self.fit.whole.source_sizes, self.fit.whole.sources), self.best
        totals = {"estimate": best.estimate, "lower": best.upper, "upper": best.lower}
        shares = {name: listed / total for name, total in totals.items()}
        return pd.DataFrame({"listed": listed, **shares}).sort_values("listed", ascending=False)

    @cached_property
    def concepts(self) -> ConceptList | None:
        return None if self.fit.data.concepts is None else ConceptList.of([self.shared])

    @property
    def notes(self) -> list[str]:
        """The page says for itself which terms it has."""
        return self.plain.notices(
            n for n in self.shared.whole.notes if n.code != "licensed_sources"
        )

    @property
    def warnings(self) -> list[Notice]:
        """The assessment repeats the fit's warnings, after the names of the models they concern."""
        if self.assessment is None:
            return self.shared.warnings
        said = unquoted(self.assessment.attrs.get("warnings", []), self.shared.whole)
        own = [one for one in self.shared.warnings if not any(each.endswith(one) for each in said)]
        return [*said, *(w for w in own if w.code != "size_prior_matters")]


def read_input(data: Any, fit: Any, options: FitOptions) -> tuple[Annotations, Fit | None]:
    """The table, and its fit if one was given."""
    data = fit_or_data(data, options)
    check_names(FitOptions, options.keys() - {"strata"})
    settings, reading = part(FittingOptions, options), part(InputOptions, options)
    if isinstance(data, Fit):
        data, fit = data.whole, data if fit is None else fit
    table = annotate(data, **reading)
    if fit is None:
        return table, None
    fit = one_fit(fit)
    if unused := sorted(set(settings).difference(["effort", "workers", "seed", "progress"])):
        raise InputError(f"These options do not apply to a finished fit: {', '.join(unused)}.")
    if _sizes(table) != _sizes(fit.whole):
        raise InputError("`fit` was made from other data, or with other keywords for reading them.")
    return fit.whole, fit


def gather(
    table: Annotations, fit: Fit | None, assessment: Any, backtest: Any, options: FitOptions
) -> tuple[Fit, pd.DataFrame | None, pd.DataFrame | None]:
    settings = part(FittingOptions, options)
    level = fit.level if fit else settings.get("level", 0.95)
    if not isinstance(assessment, bool | None):
        assessment = _checked_assessment(assessment, table, level)
    if not isinstance(backtest, bool | None):
        backtest = _checked_backtest(backtest, table, level)
    settings["progress"] = reporter(settings.get("progress"))
    fit = fit or fit_table(table, settings)
    shared = part(SharedOptions, settings)
    shared.pop("prior", None)
    if assessment is None or assessment is True:
        assessment = assessing.assess(fit, **shared)
    if backtest is None or backtest is True:
        backtest = backtesting.backtest(fit, **shared)
    return fit, None if assessment is False else assessment, None if backtest is False else backtest


def _sizes(table: Annotations) -> tuple[int, dict[str, int]]:
    return table.pair_count, dict(zip(table.sources, table.source_sizes.tolist(), strict=True))


def _checked_assessment(given: Any, table: Annotations, level: float) -> pd.DataFrame:
    given, seen = assessing.as_assessment(given), table.pair_count
    if (
        "consensus" not in given.index
        or given.attrs.get("observed", seen) != seen
        or given.estimate.min() < seen
    ):
        raise InputError("`assessment` must be of this table's pairs, or items, with a consensus.")
    return _at_level(given, "assessment", level)


def _checked_backtest(given: Any, table: Annotations, level: float) -> pd.DataFrame:
    given = backtesting.as_backtest(given)
    if not np.array_equal(given.truth, given.index.map(_sizes(table)[1])):
        raise InputError("`backtest` was made from other data: its sources' sizes differ.")
    return _at_level(given, "backtest", level)


def _at_level(given: pd.DataFrame, keyword: str, level: float) -> pd.DataFrame:
    """The page states one level for all its ranges."""
    if (own := given.attrs.get("level", level)) != level:
        raise InputError(f"`{keyword}` has intervals at the level {own}, and the fit at {level}.")
    return given
