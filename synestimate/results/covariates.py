"""What a fit with covariates says of their effects, and of groups of items."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from synestimate._base.arguments import as_names
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_STRATA, check_limit
from synestimate._base.notices import some
from synestimate._base.options import Names
from synestimate.model.design import groups_of
from synestimate.model.regression import Regression
from synestimate.results.estimate import Estimate
from synestimate.terminology.header import column_key

SPREADS = ("item_spread", "class_spread", "interaction_spread")


def regression_of(fit: Estimate, what: str) -> Regression:
    if fit.regression is None:
        raise InputError(f"This fit has no covariates, so it has no {what}. Give `covariates`.")
    return fit.regression


def effects(fit: Estimate) -> pd.DataFrame:
    design, drawn = regression_of(fit, "effects").design, fit.samples
    of_lists = drawn["intercept"][..., None] + drawn.get("list_effect", 0)
    names = [f"list[{name}]" for name in fit.data.sources] if design.list_effects else ["intercept"]
    spreads = [name for name in SPREADS if name in drawn]
    columns = np.dstack([drawn["effect"], of_lists, *(drawn[name] for name in spreads)])
    table = fit.quantiles(dict(enumerate(np.moveaxis(columns, -1, 0))))
    return table.set_axis(pd.Index([*design.effects, *names, *spreads], name="effect"))


def by_group(fit: Estimate, by: Names | Mapping[str, Any] | None) -> pd.DataFrame:
    regression = regression_of(fit, "groups")
    design, labels = regression.design, _labels(regression, by)
    group_of, groups = groups_of(labels)
    check_limit(len(groups), MAX_STRATA, "groups", "Give the edges of bins: by={NAME: [...]}.")
    cell_of = groups_of(design.profiles[design.categories])[0]
    if "items_by_group" in fit.totals and set(labels) <= set(design.categories):
        members = np.zeros((cell_of.max() + 1, len(groups)))
        members[cell_of, group_of] = 1
        drawn = fit.totals["items_by_group"] @ members
    else:
        rng = np.random.default_rng(fit.seed)
        drawn = regression.draw_totals(fit.samples, group_of, rng, fit.prior.maximum)
    table = fit.quantiles(dict(enumerate(np.moveaxis(drawn, -1, 0))))
    table.insert(0, "observed", np.bincount(group_of, design.seen).astype(np.int64))
    table["undocumented"] = 1 - table.observed / table.estimate
    return table.set_axis(groups.set_index(list(groups)).index)


def _labels(regression: Regression, by: Names | Mapping[str, Any] | None) -> pd.DataFrame:
    """Each profile's group, by each of the covariates."""
    profiles = regression.design.profiles
    names = regression.design.categories if by is None else as_names(by)
    if not names:
        raise InputError(
            "The formula has no categories to group by. For a number, give the edges of its bins, "
            "as in by={'distance': [0, 10, 20]}."
        )
    labels, spelt = {}, {column_key(name): name for name in profiles}
    for given in names:
        if (name := spelt.get(column_key(given), given)) not in profiles:
            known = some(profiles.columns, 10) or "none"
            raise InputError(f"Only the formula's columns ({known}) can make groups, not {name!r}.")
        edges = by[given] if isinstance(by, Mapping) else None
        labels[name] = _whole(profiles[name]) if edges is None else _binned(profiles[name], edges)
    return pd.DataFrame(labels)


def _whole(values: pd.Series) -> pd.Series:
    whole = values.dtype.kind == "f" and (values % 1 == 0).all() and values.abs().max() < 2**53
    return values.astype(np.int64) if whole else values


def _binned(values: pd.Series, edges: Any) -> pd.Series:
    ends = np.ravel(edges)
    if values.dtype.kind != "f":
        raise InputError(f"{values.name!r} holds categories, so it has no bins.")
    rising = ends.dtype.kind in "iuf" and len(ends) > 1 and (np.diff(ends) > 0).all()
    if not rising or values.min() < ends[0] or values.max() > ends[-1]:
        raise InputError(
            f"The edges for {values.name!r} must be rising numbers that span its values, "
            f"{values.min():g} to {values.max():g}, and not {edges!r}."
        )
    names = [f"({low:g}, {high:g}]" for low, high in pairwise(ends)]
    names[0] = f"[{names[0][1:]}"
    return pd.cut(values, ends, labels=names, include_lowest=True)


def each_category(fit: Estimate) -> dict[str, pd.DataFrame]:
    """The totals by each categorical covariate in turn."""
    return {name: by_group(fit, name) for name in regression_of(fit, "groups").design.categories}


def as_record(fit: Estimate) -> dict[str, Any]:
    regression = regression_of(fit, "effects")
    return {
        "formula": regression.design.formula,
        "heterogeneity": regression.heterogeneity,
        "effects": effects(fit).to_dict("index"),
        "groups": {k: x.rename(str).to_dict("index") for k, x in each_category(fit).items()},
    }
