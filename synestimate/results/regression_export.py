"""A fit with covariates as an ArviZ DataTree."""

import numpy as np
import xarray as xr

from synestimate._base.workers import one_thread
from synestimate.model.regression_prior import CovariatePrior, draw_prior, log_prior
from synestimate.model.regression_replicates import replicate_listings, replicate_statistics
from synestimate.model.replicates import observed_statistics
from synestimate.results import predictions
from synestimate.results.draws import Joint
from synestimate.results.estimate import Estimate
from synestimate.results.export import (
    PRIOR_DRAWS,
    affordable,
    dataset,
    listings_group,
    posterior_groups,
)


def to_arviz(fit: Estimate, joint: Joint, log_likelihood: bool, predictive: bool) -> xr.DataTree:
    model, rng = fit.regression, np.random.default_rng([fit.seed, 1])
    assert model
    assert isinstance(fit.prior, CovariatePrior)
    joint, by_row = affordable(fit, joint, log_likelihood or predictive)
    drawn = draw_prior(model, fit.prior, min(PRIOR_DRAWS, joint.totals["items"].size), rng)
    prior, design = {name: values[None] for name, values in drawn.items()}, model.design
    groups = posterior_groups(fit, joint, f"NUTS; {model.describe()}") | {
        "prior": dataset(fit, prior, step=1),
        "log_prior": dataset(fit, log_prior(model, fit.prior, joint.parameters), joint.step),
        "observed_statistics": dataset(fit, observed_statistics(fit.table)),
    }
    with one_thread():
        if predictive:
            few = joint.at_most(predictions.affordable_replicates(fit))
            statistics = replicate_statistics(model, few.parameters, rng)
            groups["predicted_statistics"] = dataset(fit, statistics, few.step)
        if not by_row:
            return xr.DataTree.from_dict(groups)
        rows = predictions.row_of_each(fit)[1]
        groups["observed_data"] = listings_group(fit, design.listed.sum(axis=1)[rows])
        covariates = design.profiles.iloc[design.profile_of[rows]].items()
        groups["constant_data"] = xr.Dataset(
            {_variable(name): ("item", np.array(x.tolist())) for name, x in covariates},
            groups["observed_data"].coords,
        )
        if log_likelihood:
            values = predictions.log_likelihoods(fit, joint.parameters)[..., rows]
            groups["log_likelihood"] = listings_group(fit, values, joint.step)
        if predictive:
            before, after = (replicate_listings(model, x, rng) for x in (prior, joint.parameters))
            groups["prior_predictive"] = listings_group(fit, before, 1)
            groups["posterior_predictive"] = listings_group(fit, after, joint.step)
    return xr.DataTree.from_dict(groups)


def _variable(name: str) -> str:
    """A slash would mean a group, as in a column called mg/l."""
    return name.replace("/", "_")
