"""A fit as an ArviZ DataTree."""

import warnings
from importlib.metadata import version
from typing import Any

import numpy as np
import xarray as xr

from synestimate._base.arrays import Floats
from synestimate._base.notices import Notice
from synestimate._base.workers import one_thread
from synestimate.model import dirichlet
from synestimate.model.replicates import SIZE_BINS, observed_statistics, replicate_statistics
from synestimate.results.display import interval_label
from synestimate.results.draws import parameter_draws
from synestimate.results.estimate import Estimate

# ArviZ's LOO holds several copies of the log-likelihood at once.
_LIKELIHOOD_VALUES = 25_000_000
_MAX_LIKELIHOOD_ROWS = 1_000_000
_FEWEST_LIKELIHOOD_DRAWS = 100
_REPLICATES = 400
_REPLICATE_WORK = 2e9
_DIMENSIONS = {
    "list_effect": ["source"],
    "sources_per_pair": ["sources_listing"],
    "source_size": ["source"],
    "overlap": ["source", "other_source"],
    "terms_per_concept": ["terms_at_least"],
}


def to_arviz(fit: Estimate, log_likelihood: bool, predictive: bool) -> xr.DataTree:
    groups = posterior_groups(fit, parameter_draws(fit, 1))
    groups["observed_data"] = _dataset(fit, observed_statistics(fit.table))
    with one_thread():
        if predictive:
            groups["posterior_predictive"] = posterior_predictive(fit)
        if log_likelihood and fit.table.seen > _MAX_LIKELIHOOD_ROWS:
            warnings.warn(
                Notice(
                    "log_likelihood_omitted",
                    f"The log-likelihood is left out: it would have {fit.table.seen:,} rows, and "
                    f"the limit is {_MAX_LIKELIHOOD_ROWS:,}.",
                ),
                stacklevel=3,
            )
        elif log_likelihood:
            groups["log_likelihood"] = _log_likelihood(fit)
    return xr.DataTree.from_dict(groups)


def posterior_groups(fit: Estimate, parameters: dict[str, Floats]) -> dict[str, xr.Dataset]:
    groups = {"posterior": _dataset(fit, fit.totals | parameters, step=1)}
    groups["posterior"].attrs = {
        "inference_library": "synestimate",
        "inference_library_version": version("synestimate"),
        "drawn_from": interval_label(fit, "default"),
    }
    if fit.sample_stats:
        groups["sample_stats"] = _dataset(fit, fit.sample_stats, step=1)
    return groups


def posterior_predictive(fit: Estimate) -> xr.Dataset:
    model, table, rng = fit.likelihood, fit.table, np.random.default_rng(fit.seed)
    mixture = fit.parameters.as_mixture()
    classes = mixture.term_share.size
    groups = min(table.seen_pairs, classes << min(model.sources, 60))
    work = 30 * (groups * model.sources + table.observed.get("concepts", 0))
    step, logs = _thinned(fit, np.clip(_REPLICATE_WORK / work, 20, _REPLICATES))
    drawn = [
        [replicate_statistics(model.parameters(one), table.seen, rng) for one in row]
        for row in np.exp(logs)
    ]
    stacked = {
        name: np.array([[one[name] for one in row] for row in drawn]) for name in drawn[0][0]
    }
    return _dataset(fit, stacked, step)


def _log_likelihood(fit: Estimate) -> xr.Dataset:
    table, concepts = fit.table, fit.data.concepts
    wanted = max(_LIKELIHOOD_VALUES / table.seen, _FEWEST_LIKELIHOOD_DRAWS)
    step, logs = _thinned(fit, wanted)
    name, rows, labels = "item", np.repeat(np.arange(len(table.counts)), table.counts), None
    if concepts is not None:
        name, rows, labels = "concept", concepts.multiset_of, concepts.identifiers
    values = np.empty((*logs.shape[:2], table.seen))
    for index in np.ndindex(logs.shape[:2]):
        natural = fit.likelihood.natural(logs[index])
        values[index] = fit.likelihood.pointwise(table, natural)[rows]
    coords = _draw_coordinates(values, step) | {
        name: np.arange(table.seen) if labels is None else labels
    }
    return xr.Dataset({"listings": (["chain", "draw", name], values)}, coords)


def _thinned(fit: Estimate, wanted: float) -> tuple[int, Floats]:
    """A spacing, and (chains, draws, cells) of log θ at it, for predicting what is seen.

    A variational fit gives mean-field draws. Its widened ones stray from the posterior's curved
    ridges, and would show a misfit that is not the model's.
    """
    chains, draws = next(iter(fit.totals.values())).shape
    step = max(int(chains * draws / wanted), 1)
    if fit.samples:
        return step, fit.likelihood.flat_logs(parameter_draws(fit, step))
    count, rng = len(range(0, draws, step)), np.random.default_rng(fit.seed)
    return step, dirichlet.draw_log(
        fit.likelihood, fit.variational_for()[0].best.concentration, count, rng
    )[None]


def _draw_coordinates(values: np.ndarray, step: int) -> dict[str, Any]:
    return {"chain": np.arange(len(values)), "draw": step * np.arange(values.shape[1])}


def _dataset(fit: Estimate, arrays: dict[str, Any], step: int | None = None) -> xr.Dataset:
    """`step` is the spacing of the draws, where the arrays have any."""
    sources = list(fit.data.sources)
    coords: dict[str, Any] = {
        "concept_class": np.arange(fit.concept_classes),
        "term_class": np.arange(fit.term_classes),
        "source": sources,
        "other_source": sources,
        "sources_listing": np.arange(1, len(sources) + 1),
        "terms_at_least": SIZE_BINS,
    }
    leading = [] if step is None else ["chain", "draw"]
    if step is not None:
        coords |= _draw_coordinates(next(iter(arrays.values())), step)
    axes = _DIMENSIONS | fit.likelihood.dimensions
    dataset = xr.Dataset(
        {
            name: ((leading + axes.get(name, []))[: array.ndim], array)
            for name, array in arrays.items()
        }
    )
    return dataset.assign_coords({name: coords[str(name)] for name in dataset.dims})
