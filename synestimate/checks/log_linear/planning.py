"""From what was asked to the models that are fitted."""

from dataclasses import replace
from typing import Any

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_LOG_LINEAR_MODELS
from synestimate._base.notices import Notice, some
from synestimate._base.options import changed
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import why_no_estimate
from synestimate.annotations.reshape import with_smallest_merged
from synestimate.checks.log_linear.options import EstimateOptions
from synestimate.classical.log_linear.notation import Lists, read_curves
from synestimate.classical.log_linear.search import Plan, all_models
from synestimate.classical.log_linear.structure import Structure

SEARCHED_LISTS = 12
# Five lists have 6,893 models.
_USUAL_MODELS = 7000


class NoEstimateError(InputError):
    """The table is sound, but no model that was asked for gives it a total."""


def planned(data: Annotations, model: Any, options: EstimateOptions) -> tuple[Annotations, Plan]:
    """The plan, and the table that it is for: a search merges the smallest of many lists."""
    curves = read_curves(options["heterogeneity"], len(data.sources))
    plan = Plan((), 0, options["select"], options["threshold"], options["average"])
    if model is not None:
        plan = replace(plan, models=Lists.of(data).read(model, curves))
        idle = ["max_order", "exhaustive", *(() if plan.chooses else ("select", "average"))]
        _refuse(options, idle + ["select"] * (plan.select == "stepwise"), "the model is named")
        return data, plan
    plan = replace(plan, wary=not options["heterogeneity"])
    if len(data.sources) > SEARCHED_LISTS:
        if any(curves):
            raise InputError(
                f"Interactions are sought among at most {SEARCHED_LISTS} lists, and there are "
                f"{len(data.sources)}. With heterogeneity, name the model, such as Mh or Mth."
            )
        data = _merged(data)
    lists = len(data.sources)
    order = min(options["max_order"] or (3 if lists == 4 else 2), lists - 1)
    starts = tuple(Structure(heterogeneity=curve) for curve in curves)
    if plan.select == "stepwise":
        idle = ["max_order", "exhaustive", "average"] + ["heterogeneity"] * any(curves)
        _refuse(options, idle, "select is stepwise")
        return data, replace(plan, models=starts, order=min(order, 2) * (order > 1))
    most = MAX_LOG_LINEAR_MODELS if options["exhaustive"] else _USUAL_MODELS
    if models := all_models(lists, order, curves, most):
        return data, replace(plan, models=models)
    if options["exhaustive"]:
        raise InputError(
            f"{lists} lists have over {most:,} models with interactions of up to {order}, which is "
            "the limit. Lower max_order, or leave out exhaustive for a search."
        )
    return data, replace(plan, models=starts, order=order)


def _refuse(options: EstimateOptions, names: list[str], why: str) -> None:
    if given := [name for name in changed(EstimateOptions, options) if name in names]:
        raise InputError(f"Leave out {', '.join(given)}, as {why}.")


def _merged(data: Annotations) -> Annotations:
    merged, names = with_smallest_merged(data, SEARCHED_LISTS)
    if why_no_estimate(merged):
        raise NoEstimateError(
            f"Interactions are sought among at most {SEARCHED_LISTS} lists, and none overlap once "
            "the smallest are counted as one. Name a model, such as M0."
        )
    said = Notice(
        "log_linear_merged",
        f"Interactions are sought among at most {SEARCHED_LISTS} lists, so the {len(names)} "
        f"smallest count as one: {some(names)}. A named model, such as Mh, keeps them apart.",
    )
    return replace(merged, warnings=(*merged.warnings, said))
