"""A fit as an ArviZ DataTree."""

import warnings
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
import xarray as xr

from synestimate._base.arrays import Floats
from synestimate._base.notices import Notice
from synestimate._base.workers import one_thread
from synestimate.model.design import groups_of, label_of
from synestimate.model.prior_draws import draw_prior, log_prior
from synestimate.model.priors import is_proper
from synestimate.model.replicates import (
    SIZE_LABELS,
    observed_listings,
    observed_statistics,
    prior_totals,
)
from synestimate.results import predictions
from synestimate.results.draws import Joint
from synestimate.results.estimate import Estimate

_MAX_POINTWISE_ROWS = 1_000_000
PRIOR_DRAWS = 500
_DIMENSIONS = {
    "list_effect": ["source"],
    "class_effect": ["term_class"],
    "interaction": ["term_class", "source"],
    "sources_per_pair": ["sources_listing"],
    "source_size": ["source"],
    "overlap": ["source", "other_source"],
    "terms_per_concept": ["terms"],
}
_DIMENSIONS_WITH_COVARIATES = {
    "effect": ["column"],
    "standard_effect": ["column"],
    "term_share": ["term_class"],
    "items_by_group": ["group"],
}
Groups = dict[str, xr.Dataset]


def affordable(fit: Estimate, joint: Joint, wants_rows: bool) -> tuple[Joint, bool]:
    """The draws to export, and whether there is room for a value for each row."""
    by_row = fit.table.seen <= _MAX_POINTWISE_ROWS
    if not by_row and wants_rows:
        said = (
            f"The groups with a value for each of {fit.table.seen:,} rows are left out, as the "
            f"limit is {_MAX_POINTWISE_ROWS:,}. For LOO, call the fit's `loo()`."
        )
        warnings.warn(Notice("log_likelihood_omitted", said), stacklevel=4)
    elif wants_rows:
        # ArviZ takes the posterior, the likelihood and the predictions to have the same draws.
        joint = joint.at_most(predictions.affordable_draws(fit.table.seen))
    return joint, by_row


def to_arviz(fit: Estimate, joint: Joint, log_likelihood: bool, predictive: bool) -> xr.DataTree:
    joint, by_row = affordable(fit, joint, log_likelihood or predictive)
    model, rng = fit.likelihood, np.random.default_rng([fit.seed, 1])
    total = joint.totals["items" if fit.data.concepts is None else "concepts"]
    prior = _prior(fit, min(PRIOR_DRAWS, total.size), rng)
    groups = posterior_groups(fit, joint, _drawn_from(fit)) | {
        "prior": dataset(fit, prior, step=1),
        "log_prior": dataset(fit, log_prior(model, fit.prior, joint.parameters, total), joint.step),
        "observed_statistics": dataset(fit, observed_statistics(fit.table)),
    }
    if not fit.sampled:
        groups["pooled_posterior"] = dataset(fit, fit.totals, step=1)
    with one_thread():
        if predictive:
            few = joint.at_most(predictions.affordable_replicates(fit))
            drawn = predictions.predicted_statistics(fit, model.flat_logs(few.parameters))
            groups["predicted_statistics"] = dataset(fit, drawn, few.step)
        if by_row:
            groups |= _by_row(fit, joint, prior, log_likelihood, predictive, rng)
    return xr.DataTree.from_dict(groups)


def posterior_groups(fit: Estimate, joint: Joint, drawn_from: str) -> Groups:
    groups = {"posterior": dataset(fit, joint.totals | joint.parameters, joint.step)}
    groups["posterior"].attrs = {
        "inference_library": "synestimate",
        "inference_library_version": version("synestimate"),
        "drawn_from": drawn_from,
    }
    if fit.sample_stats:
        kept = np.arange(0, fit.sample_stats["lp"].shape[1], joint.step)
        statistics = {name: values[:, kept] for name, values in fit.sample_stats.items()}
        # Thinning must not hide a divergence.
        statistics["diverging"] = np.logical_or.reduceat(fit.sample_stats["diverging"], kept, 1)
        groups["sample_stats"] = dataset(fit, statistics, joint.step)
    return groups


def _drawn_from(fit: Estimate) -> str:
    if fit.sampled:
        return f"NUTS; {fit.likelihood.describe()}"
    return (
        f"the variational solution of highest ELBO, not stretched; {fit.likelihood.describe()}; it "
        f"has {fit.solutions.weight.iloc[0]:.0%} of the weight in pooled_posterior and summary()"
    )


def _prior(fit: Estimate, draws: int, rng: np.random.Generator) -> dict[str, Floats]:
    """One chain. It has the totals only where the prior on N is proper."""
    model, (shape, rate) = fit.likelihood, fit.prior.total
    named = draw_prior(model, fit.prior, draws, rng)
    logs = model.flat_logs(named)
    named |= model.size_moments(logs)
    if is_proper(fit.prior.total) and not fit.prior.total_max:
        drawn = [
            prior_totals(model.parameters(one), None, (shape, rate), rng) for one in np.exp(logs)
        ]
        named |= {name: np.concatenate([one[name] for one in drawn]) for name in drawn[0]}
    return {name: values[None] for name, values in named.items()}


def _by_row(
    fit: Estimate,
    joint: Joint,
    prior: dict[str, Floats],
    log_likelihood: bool,
    predictive: bool,
    rng: np.random.Generator,
) -> Groups:
    """The groups that hold `listings`, for each concept or item."""
    rows, group = predictions.row_of_each(fit)[1], partial(listings_group, fit)
    logs = fit.likelihood.flat_logs(joint.parameters)
    groups = {"observed_data": group(observed_listings(fit.table)[rows])}
    if log_likelihood:
        groups["log_likelihood"] = group(predictions.pointwise(fit, logs, rows), joint.step)
    if predictive:
        before = predictions.predicted_listings(fit, fit.likelihood.flat_logs(prior), rng)
        after = predictions.predicted_listings(fit, logs, rng)
        groups["prior_predictive"] = group(before, 1)
        groups["posterior_predictive"] = group(after, joint.step)
    return groups


def listings_group(fit: Estimate, values: np.ndarray, step: int | None = None) -> xr.Dataset:
    name, _, labels = predictions.row_of_each(fit)
    coords = ({} if step is None else _draw_coordinates(values, step)) | {name: labels}
    return xr.Dataset({"listings": (list(coords), values)}, coords)


def _draw_coordinates(values: np.ndarray, step: int) -> dict[str, Any]:
    return {"chain": np.arange(len(values)), "draw": step * np.arange(values.shape[1])}


def dataset(fit: Estimate, arrays: dict[str, Any], step: int | None = None) -> xr.Dataset:
    """`step` is the spacing of the draws, where the arrays have any."""
    sources = list(fit.data.sources)
    coords: dict[str, Any] = {
        "concept_class": np.arange(fit.concept_classes),
        "term_class": np.arange(fit.term_classes),
        "source": sources,
        "other_source": sources,
        "sources_listing": np.arange(1, len(sources) + 1),
        "terms": SIZE_LABELS,
    }
    leading = [] if step is None else ["chain", "draw"]
    if step is not None:
        coords |= _draw_coordinates(next(iter(arrays.values())), step)
    axes = _DIMENSIONS | fit.likelihood.dimensions
    if fit.regression:
        design = fit.regression.design
        groups = groups_of(design.profiles[design.categories])[1]
        coords |= {"column": list(design.effects), "group": list(map(label_of, groups.iloc))}
        axes |= _DIMENSIONS_WITH_COVARIATES
    found = xr.Dataset(
        {
            name: ((leading + axes.get(name, []))[: array.ndim], array)
            for name, array in arrays.items()
        }
    )
    return found.assign_coords({name: coords[str(name)] for name in found.dims})
