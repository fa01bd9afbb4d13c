"""`log_linear`: from a capture table to its estimate."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from joblib import cpu_count

from synestimate._base.cluster import run_in_order
from synestimate._base.errors import InputError
from synestimate._base.options import check_names, part, spelt_out
from synestimate._base.progress import reporter
from synestimate._base.workers import one_thread
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import annotate
from synestimate.annotations.options import InputOptions
from synestimate.api import fit_or_data
from synestimate.checks.log_linear.cautions import why_none
from synestimate.checks.log_linear.options import (
    EstimateOptions,
    LogLinearOptions,
    estimate_options,
)
from synestimate.checks.log_linear.planning import SEARCHED_LISTS, NoEstimateError, planned
from synestimate.checks.log_linear.result import LogLinearFit
from synestimate.classical.log_linear.cells import Counts
from synestimate.classical.log_linear.notation import Lists
from synestimate.classical.log_linear.resampling import bootstrap
from synestimate.classical.log_linear.search import Choice
from synestimate.results.fit import Fit


@spelt_out
def log_linear(data: Any, model: Any = None, **options: Unpack[LogLinearOptions]) -> LogLinearFit:
    """Estimate the total of a capture table by Poisson log-linear models.

    Args:
        data: a table without concepts, as for `fit`; or a fit of one.
        model: "[12,13,4]" by the lists' numbers; "A*B + A*C" or [("A", "B"), ("A", "C")] by their
            names; "M0", "Mt", "pairs" or "saturated". A list of such texts, each in brackets or one
            word, gives models to choose among. By default all hierarchical models are considered.

    Raises:
        InputError: also if the estimate does not exist, or is not identifiable.
    """
    check_names(LogLinearOptions, options)
    settings = estimate_options(part(EstimateOptions, options))
    return fit_log_linear(capture_table(data, options), model, settings)


def capture_table(data: Any, options: Mapping[str, Any]) -> Annotations:
    data = fit_or_data(data)
    data = data.data if isinstance(data, LogLinearFit) else data
    table = annotate(data.whole if isinstance(data, Fit) else data, **part(InputOptions, options))
    if table.concepts is not None:
        raise InputError(
            "This table has concepts, whose terms are not listed independently, as the items of a "
            "capture table must be. For a log-linear estimate that allows for that, use assess."
        )
    return table


def fit_log_linear(data: Annotations, model: Any, options: EstimateOptions) -> LogLinearFit:
    data, plan = planned(data, model, options)
    table = Counts.of(data)
    with one_thread():
        choice = plan.choose(table)
        if choice.best is None:
            raise NoEstimateError(why_none(table, Lists.of(data), choice.solutions))
        fit = LogLinearFit(data, plan, plan.compared(table, choice), choice.best, options["level"])
    return _bootstrapped(fit, options) if options["bootstrap"] else fit


def _bootstrapped(fit: LogLinearFit, options: EstimateOptions) -> LogLinearFit:
    report = reporter(options["progress"])
    # One small model's replicates take less time than starting processes does.
    slow = fit.plan.chooses or (fit.table.lists > SEARCHED_LISTS and not fit.best.model.alike)
    workers = options["workers"] or (cpu_count() if slow else 1)
    run = partial(run_in_order, workers=workers, cluster=options["cluster"], report=report)
    choice, count = Choice(fit.solutions, fit.best), options["bootstrap"]
    totals, skew = bootstrap(fit.table, fit.plan, choice, count, options["seed"], run, report)
    return replace(fit, replicates=totals, acceleration=skew)
