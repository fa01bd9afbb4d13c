"""Everything that a report shows, computed or taken as given."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from synestimate.annotations import Annotations, annotate
from synestimate.checks import assessment as assessing
from synestimate.checks import backtesting
from synestimate.errors import InputError
from synestimate.inference import fitting
from synestimate.inference.cautions import SIZE_PRIOR_CAUTION
from synestimate.inference.result import Fit
from synestimate.model.totals import main_total
from synestimate.progress import reporter
from synestimate.report.estimators import with_labels
from synestimate.strata.fitting import separate_keywords
from synestimate.strata.result import StratifiedFit

_EFFORT = ("effort", "workers")


@dataclass(frozen=True, eq=False)
class Findings:
    """`assessment` and `backtest` are None where they were skipped."""

    fit: Fit
    assessment: pd.DataFrame | None
    backtest: pd.DataFrame | None

    @property
    def noun(self) -> str:
        return main_total(self.fit.table)

    @cached_property
    def own(self) -> pd.Series:
        """The fit's summary of its main total."""
        return self.fit.summary().loc[self.noun]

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
        listed, best = pd.Series(self.fit.data.source_sizes, self.fit.data.sources), self.best
        totals = {"estimate": best.estimate, "lower": best.upper, "upper": best.lower}
        shares = {name: listed / total for name, total in totals.items()}
        return pd.DataFrame({"listed": listed, **shares}).sort_values("listed", ascending=False)

    @cached_property
    def missing(self) -> pd.DataFrame | None:
        if self.fit.data.concepts is None:
            return None
        types = {"concept": "str", "label": "str", "seen": int, "lower": int, "upper": int}
        return self.fit.missing(None).astype(types).round(2)

    @property
    def warnings(self) -> list[str]:
        """The assessment repeats the fit's warnings, after the names of the models they concern."""
        if self.assessment is None:
            return self.fit.warnings
        said = self.assessment.attrs.get("warnings", [])
        own = [one for one in self.fit.warnings if not any(each.endswith(one) for each in said)]
        return [*map(with_labels, said), *(w for w in own if not w.startswith(SIZE_PRIOR_CAUTION))]


def read_input(data: Any, fit: Any, keywords: dict[str, Any]) -> tuple[Annotations, Fit | None]:
    """The table, and its fit if one was given."""
    settings, reading = separate_keywords(keywords)
    if isinstance(data, Fit | StratifiedFit):
        data, fit = getattr(data, "data", None), data if fit is None else fit
    if isinstance(fit, StratifiedFit) or "strata" in reading:
        raise InputError("A report describes one fit. Choose a stratum, as in result.fits[name].")
    table = annotate(data, **reading)
    if fit is None:
        return table, None
    if not isinstance(fit, Fit):
        raise InputError(f"`fit` must be a Fit, not a {type(fit).__name__}.")
    if unused := sorted(set(settings).difference([*_EFFORT, "seed", "progress"])):
        raise InputError(f"These options do not apply to a finished fit: {', '.join(unused)}.")
    if _sizes(table) != _sizes(fit.data):
        raise InputError("`fit` was made from other data, or with other keywords for reading them.")
    return fit.data, fit


def gather(
    table: Annotations, fit: Fit | None, assessment: Any, backtest: Any, keywords: dict[str, Any]
) -> Findings:
    _check_assessment(assessment, table)
    _check_backtest(backtest, table)
    settings = separate_keywords(keywords)[0]
    report = settings["progress"] = reporter(settings.get("progress"))
    fit = fit or fitting.fit(table, **settings)
    shared = {name: settings[name] for name in _EFFORT if name in settings}
    shared |= {"level": fit.level, "seed": settings.get("seed", fit.seed), "progress": report}
    if assessment is None or assessment is True:
        assessment = assessing.assess(fit, **shared)
    if backtest is None or backtest is True:
        backtest = backtesting.backtest(fit, **shared)
    tests = None if backtest is False else backtest.fillna({"skipped": ""})
    return Findings(fit, None if assessment is False else assessment, tests)


def _sizes(table: Annotations) -> tuple[int, dict[str, int]]:
    return table.pair_count, dict(zip(table.sources, table.source_sizes.tolist(), strict=True))


def _check_assessment(given: Any, table: Annotations) -> None:
    if given is None or isinstance(given, bool):
        return
    _check_columns(given, "assessment", "assess", {"estimate", "lower", "upper"})
    seen = table.pair_count
    if "consensus" not in given.index or given.attrs.get("observed", seen) != seen:
        raise InputError("`assessment` must be of this table's pairs, or items, with a consensus.")


def _check_backtest(given: Any, table: Annotations) -> None:
    if given is None or isinstance(given, bool):
        return
    columns = {"truth", "observed", "at_least", "consensus", "lower", "upper", "skipped"}
    _check_columns(given, "backtest", "backtest", columns)
    if not np.array_equal(given.truth, given.index.map(_sizes(table)[1])):
        raise InputError("`backtest` was made from other data: its sources' sizes differ.")


def _check_columns(given: Any, keyword: str, maker: str, columns: set[str]) -> None:
    if not isinstance(given, pd.DataFrame) or not columns <= set(given.columns):
        raise InputError(f"`{keyword}` must be a table from se.{maker}, or False to leave it out.")
