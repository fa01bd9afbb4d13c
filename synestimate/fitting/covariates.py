"""Choosing the regression for a table with covariates, and sampling it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_PARAMETERS, check_limit
from synestimate._base.notices import Notice
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import NEED_ITEMS
from synestimate.annotations.formula import parse
from synestimate.fitting.design import design_of
from synestimate.fitting.options import FittingOptions
from synestimate.model.priors import DEFAULT_CLASSES, LogitPrior, Prior
from synestimate.model.regression import Heterogeneity, Regression
from synestimate.model.regression_prior import CovariatePrior
from synestimate.model.regression_replicates import lists_depend
from synestimate.results.draws import thinned
from synestimate.results.fit import Fit

_TESTED_DRAWS = 400
_ARE_SAMPLED = "A fit with covariates is sampled by NUTS under the logit prior"
LISTS_DEPEND = Notice(
    "lists_depend",
    "Some pairs of lists overlap more or less than the covariates and an effect for each item "
    f"explain, so the model has {DEFAULT_CLASSES} classes that may favour different lists, and a "
    "wider interval. For repeated occasions, try seen_before in --covariates.",
)


def regression_for(data: Annotations, options: FittingOptions) -> Regression:
    if data.concepts is not None:
        raise InputError(NEED_ITEMS)
    if options["method"] == "variational":
        raise InputError(f"{_ARE_SAMPLED}, so leave out method.")
    classes = options["term_classes"]
    if not isinstance(classes, int | str):
        raise InputError(f"{_ARE_SAMPLED}, so term_classes must be one number, or auto.")
    design = design_of(data, parse(options["covariates"]))
    if isinstance(classes, str):
        # Two lists can say nothing of differences that the covariates leave.
        return Regression(design, "normal" if design.lists > 2 else "none")
    check_limit(classes * design.lists, MAX_PARAMETERS, "classes times lists")
    kind: Heterogeneity = "classes" if classes > 1 else "none"
    return Regression(design, kind, classes)


def covariate_prior(given: Any) -> Any:
    """What was given for `prior`, as a `CovariatePrior` or its fields."""
    if isinstance(given, Prior) or (isinstance(given, Mapping) and "listing" in given):
        raise InputError(f"{_ARE_SAMPLED}, so it takes no Beta prior on the chances of listing.")
    return CovariatePrior(**given.record()) if isinstance(given, LogitPrior) else given


def with_classes_if_needed(fit: Fit) -> Regression | None:
    """The model for lists that depend on each other in ways that this fit leaves out."""
    model, rng = fit.regression, np.random.default_rng(fit.seed)
    if model is None or model.heterogeneity != "normal" or not model.design.list_effects:
        return None
    needed = lists_depend(model, thinned(fit.samples, _TESTED_DRAWS), rng)
    return replace(model, heterogeneity="classes", classes=DEFAULT_CLASSES) if needed else None
