"""From what `write_report` is given to a fit, its answer, and the checks that were asked for."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.options import check_names, part
from synestimate._base.paths import Location
from synestimate._base.progress import reporter
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import annotate, annotate_for
from synestimate.annotations.options import InputOptions
from synestimate.answer.calibration import Cases
from synestimate.answer.ranges import LIMITS
from synestimate.api import loaded, one_fit
from synestimate.checks import assessment as assessing
from synestimate.checks import backtesting
from synestimate.fitting.fit import fit_table
from synestimate.fitting.options import FitOptions, FittingOptions, SharedOptions
from synestimate.results.answers import Answer, checked
from synestimate.results.fit import Fit
from synestimate.strata.answers import NO_AUDIT, PooledAnswer
from synestimate.strata.pooling import Strata

_OF_REFITS = ("effort", "workers", "seed", "progress")


class Asked(NamedTuple):
    """What the answer rests on, and each check: its table, or whether to make one."""

    calibration: Cases | None
    audit: pd.DataFrame | Location | None
    assessment: pd.DataFrame | bool | None
    backtest: pd.DataFrame | bool | None


class Gathered(NamedTuple):
    result: Fit | Strata
    answer: Answer | PooledAnswer
    assessment: pd.DataFrame | None = None
    backtest: pd.DataFrame | None = None


def read_input(data: Any, fit: Any, options: FitOptions) -> tuple[Annotations, Fit | Strata | None]:
    """The table, or for strata the first one's; and the finished fit, if one was given."""
    if "strata" in options:
        raise InputError("Fit the strata first, and give the result to the report.")
    check_names(FitOptions, options)
    data, reading = loaded(data), part(InputOptions, options)
    if isinstance(data, Strata) and fit is None:
        _refuse_fitting(options)
        return annotate(next(iter(data.parts.values())).whole, **reading), data
    if isinstance(data, Fit | Strata):
        data, fit = one_fit(data).whole, data if fit is None else fit
    formula = options.get("covariates") if fit is None else (fit := one_fit(fit)).covariates
    table = annotate_for(data, None if isinstance(data, Annotations) else formula, reading)
    if fit is None:
        return table, None
    _refuse_fitting(options)
    if _sizes(table) != _sizes(fit.whole):
        raise InputError("`fit` was made from other data, or with other keywords for reading them.")
    return fit.whole, fit


def gather(
    table: Annotations, fit: Fit | Strata | None, asked: Asked, options: FitOptions
) -> Gathered:
    """All that was given is checked before the wait for any fit."""
    if isinstance(fit, Strata):
        if asked.audit is not None:
            raise InputError(NO_AUDIT)
        if any(each is not None and each is not False for each in asked[2:]):
            raise InputError("An assessment and a backtest are of one fit, and not of strata.")
        return Gathered(fit, PooledAnswer.of(fit, asked.calibration))
    settings, basis = part(FittingOptions, options), checked(table, asked.calibration, asked.audit)
    level = fit.level if fit else settings.get("level", 0.95)
    assessment = _checked_assessment(asked.assessment, table, level)
    backtest = _checked_backtest(asked.backtest, table, level)
    if settings.get("covariates") and any(each is True for each in asked[2:]):
        raise InputError("An assessment and a backtest are of a fit without covariates.")
    settings["progress"] = reporter(settings.get("progress"))
    fit = fit or fit_table(table, settings)
    answer, shared = Answer.on(fit, *basis), part(SharedOptions, settings)
    shared.pop("prior", None)
    if asked.assessment is True:
        assessment = assessing.assess(fit, **shared)
    if asked.backtest is True:
        backtest = backtesting.backtest(fit, calibration=asked.calibration, **shared)
    if assessment is not None:
        # The page has one answer, whatever audit or calibration this table was made with.
        assessment = assessment.astype(dict.fromkeys(LIMITS, float))
        assessment.loc["consensus", LIMITS] = answer.table().loc[fit.table.main_total, LIMITS]
    return Gathered(fit, answer, assessment, backtest)


def _refuse_fitting(options: FitOptions) -> None:
    if unused := sorted(set(part(FittingOptions, options)).difference(_OF_REFITS)):
        raise InputError(f"These options do not apply to a finished fit: {', '.join(unused)}.")


def _sizes(table: Annotations) -> tuple[int, dict[str, int]]:
    return table.pair_count, dict(zip(table.sources, table.source_sizes.tolist(), strict=True))


def _checked_assessment(given: Any, table: Annotations, level: float) -> pd.DataFrame | None:
    if isinstance(given, bool | None):
        return None
    given, seen = assessing.as_assessment(given), table.pair_count
    if given.attrs.get("observed", seen) != seen or given.estimate.min() < seen:
        raise InputError("`assessment` must be of this table's pairs, or items.")
    return _at_level(given, "assessment", level)


def _checked_backtest(given: Any, table: Annotations, level: float) -> pd.DataFrame | None:
    if isinstance(given, bool | None):
        return None
    given = backtesting.as_backtest(given)
    if not np.array_equal(given.truth, given.index.map(_sizes(table)[1])):
        raise InputError("`backtest` was made from other data: its sources' sizes differ.")
    return _at_level(given, "backtest", level)


def _at_level(given: pd.DataFrame, keyword: str, level: float) -> pd.DataFrame:
    """The page states one level for all the checks' ranges."""
    if (own := given.attrs.get("level", level)) != level:
        raise InputError(f"`{keyword}` has intervals at the level {own}, and the fit at {level}.")
    return given
