"""What a fit predicts of tables like its own, and how well it predicts each row."""

from dataclasses import replace
from typing import Any

import numpy as np

from synestimate._base.arrays import Floats, Integers
from synestimate._base.limits import MAX_ROWS
from synestimate._base.workers import one_thread
from synestimate.model import dirichlet, regression_replicates
from synestimate.model.regression import Named, log_likelihood
from synestimate.model.replicates import Statistics, replicate_listings, replicate_statistics
from synestimate.results.draws import Joint, sampled_logs, thinned
from synestimate.results.estimate import Estimate

_REPLICATES = (20, 400)
_REPLICATE_WORK = 2e9


def affordable_draws(rows: int) -> float:
    """Of a value for each row. ArviZ's LOO holds several copies at once."""
    return max(8e6 / rows, min(25e6 / rows, 1000), 100)


def affordable_replicates(fit: Estimate) -> int:
    sources, regression = fit.likelihood.sources, fit.regression
    if regression:
        classes = regression.components * len(regression.design.profiles)
    else:
        classes = fit.parameters.as_mixture().term_share.size
    groups = min(fit.table.seen_pairs, classes << min(sources, 60))
    work = 30 * (groups * sources + fit.table.observed.get("concepts", 0))
    return int(np.clip(_REPLICATE_WORK / work, *_REPLICATES))


def quick_logs(fit: Estimate, draws: int) -> Floats:
    """(draws, cells) of log θ. What is seen is predicted about as well by mean field."""
    if fit.sampled:
        return sampled_logs(fit, draws)
    best, rng = fit.variational_for()[0].best, np.random.default_rng(fit.seed)
    return dirichlet.draw_log(fit.likelihood, best.concentration, draws, rng)


def replicated(fit: Estimate) -> Statistics:
    """(draws, ...) the statistics of as many new tables as are affordable."""
    draws = affordable_replicates(fit)
    if fit.regression is None:
        return predicted_statistics(fit, quick_logs(fit, draws))
    rng = np.random.default_rng(fit.seed)
    drawn = regression_replicates.replicate_statistics(
        fit.regression, thinned(fit.samples, draws), rng
    )
    return {name: np.concatenate(values) for name, values in drawn.items()}


def predicted_statistics(fit: Estimate, logs: Floats) -> Statistics:
    """The statistics of a new table for each of (..., cells)."""
    model, rng = fit.likelihood, np.random.default_rng(fit.seed)
    drawn = [
        replicate_statistics(model.parameters(one), fit.table.seen, rng)
        for one in np.exp(logs).reshape(-1, model.cell_count)
    ]
    return {
        name: np.reshape([one[name] for one in drawn], (*logs.shape[:-1], *first.shape))
        for name, first in drawn[0].items()
    }


def predicted_listings(fit: Estimate, logs: Floats, rng: np.random.Generator) -> np.ndarray:
    """(chains, draws, seen) how many listings each concept, or item, of a new table has."""
    drawn = np.empty((*logs.shape[:2], fit.table.seen), np.int32)
    for index in np.ndindex(logs.shape[:2]):
        parameters = fit.likelihood.parameters(np.exp(logs[index]))
        listings = replicate_listings(parameters, fit.table.seen, rng)
        drawn[index] = np.minimum(listings, np.iinfo(np.int32).max)
    return drawn


def _counts(fit: Estimate) -> Integers:
    """Of the concepts, or items, that the model cannot tell apart."""
    return fit.regression.design.counts if fit.regression else fit.table.counts


def row_of_each(fit: Estimate) -> tuple[str, Integers, np.ndarray]:
    """What is observed, "concept" or "item"; each one's multiset or pattern; and its label."""
    if (concepts := fit.data.concepts) is not None:
        return "concept", concepts.multiset_of, concepts.identifiers
    rows = np.arange(len(counts := _counts(fit))).repeat(counts)
    return "item", rows, np.arange(len(rows))


def pointwise(fit: Estimate, logs: Floats, rows: Any = slice(None)) -> Floats:
    """(chains, draws, rows) the log-likelihood of those multisets, or patterns."""
    model = fit.likelihood
    values = np.empty((*logs.shape[:2], len(fit.table.counts[rows])))
    for index in np.ndindex(logs.shape[:2]):
        values[index] = model.pointwise(fit.table, model.natural(logs[index]))[rows]
    return values


def log_likelihoods(fit: Estimate, parameters: Named) -> Floats:
    """(chains, draws, distinct rows), with covariates or without."""
    if (model := fit.regression) is None:
        return pointwise(fit, fit.likelihood.flat_logs(parameters))
    values = [log_likelihood(model.design.rows, at) for at in model.each(parameters)]
    return np.reshape(values, (*parameters["intercept"].shape, -1))


def loo(fit: Estimate, joint: Joint) -> Any:
    """Concepts that are listed alike are left out alike, so each distinct one is worked once."""
    from arviz_base import from_dict
    from arviz_stats import loo as psis_loo
    from xarray import DataArray

    counts, seen = _counts(fit), fit.table.seen
    joint = joint.at_most(affordable_draws(len(counts)))
    with one_thread():
        values = log_likelihoods(fit, joint.parameters)
    groups = {"posterior": joint.totals | joint.parameters, "log_likelihood": {"listings": values}}
    distinct = psis_loo(from_dict(groups), pointwise=True)
    each = distinct.elpd_i.to_numpy()
    elpd = float(counts @ each)
    fitted = np.logaddexp.reduce(np.concatenate(values)) - np.log(distinct.n_samples)
    by_row: dict[str, Any] = {"elpd_i": None, "pareto_k": None}
    if seen <= MAX_ROWS:
        name, rows, labels = row_of_each(fit)
        by_row = {
            key: DataArray(getattr(distinct, key).to_numpy()[rows], {name: labels}, name)
            for key in by_row
        }
    return replace(
        distinct,
        elpd=elpd,
        se=float(np.sqrt(counts @ (each - elpd / seen) ** 2)),
        p=float(counts @ fitted) - elpd,
        n_data_points=seen,
        log_weights=None,
        **by_row,
    )
