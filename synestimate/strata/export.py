"""A stratified fit as an ArviZ DataTree."""

from typing import Any

import numpy as np
import xarray as xr

from synestimate._base.arrays import Floats
from synestimate.results import predictions
from synestimate.results.draws import Joint
from synestimate.results.export import posterior_groups
from synestimate.strata.columns import groupings
from synestimate.strata.partial import Pool
from synestimate.strata.pooling import Strata

_MAX_POINTWISE_ROWS = 100_000
_DRAWS = ("chain", "draw")
_DIMENSIONS = {
    "stratum_effect": ("stratum", "source"),
    "stratum_spread": ("grouping",),
    "stratum_list_spread": ("grouping",),
}


def to_arviz(result: Strata, log_likelihood: bool) -> xr.DataTree:
    pool, seen = result.pool, result.observed
    fits = list(result.fits.values()) if pool is None else [pool.fit] * bool(pool.parameters)
    sampled = bool(fits) and all(fit.sampled for fit in fits)
    totals = _in_chains(result) if sampled and pool is None else result.draws
    rows = int(seen[result.main_total].sum())
    pointwise = log_likelihood and sampled and result.main_total == "items"
    pointwise &= rows <= _MAX_POINTWISE_ROWS
    chains, count = totals[result.main_total].shape[:2]
    # ArviZ takes the posterior and the likelihood to have the same draws.
    step = int(np.ceil(chains * count / predictions.affordable_draws(rows))) if pointwise else 1
    kept = np.arange(0, count, step)

    variables: dict[str, Any] = {name: (_DRAWS, x[:, kept].sum(-1)) for name, x in totals.items()}
    for name, values in totals.items():
        variables[f"stratum_{name}"] = (*_DRAWS, "stratum"), values[:, kept]
    coords = {"chain": np.arange(chains), "draw": kept, "stratum": list(result.strata)}
    posterior, groups = xr.Dataset(variables, coords), {}
    if pool and pool.parameters:
        shared = {name: x[:, kept] for name, x in pool.fit.samples.items()}
        groups = posterior_groups(pool.fit, Joint(shared, {}, step), result.interval_label)
        own = {
            name: ((*_DRAWS, *_DIMENSIONS.get(name, ())), values[:, kept])
            for name, values in pool.parameters.items()
        }
        levels = {"grouping": [*groupings(result.levels), "stratum"]}
        posterior = posterior.merge(groups["posterior"]).assign(own).assign_coords(levels)
    groups["posterior"] = posterior.assign_attrs(
        inference_library="synestimate", drawn_from=result.interval_label
    )
    groups["constant_data"] = xr.Dataset(
        {f"seen_{name}": ("stratum", column.to_numpy()) for name, column in seen.items()},
        {"stratum": list(result.strata)},
    )
    if pointwise:
        parts = _of_pool(pool, kept) if pool else _of_separate_fits(result, kept)
        groups |= _by_item(parts, posterior)
    return xr.DataTree.from_dict(groups)


def _in_chains(result: Strata) -> dict[str, Floats]:
    """The strata's chains are independent, so they can be added draw by draw."""
    shape = np.min([fit.sample_stats["lp"].shape for fit in result.fits.values()], axis=0)
    return {
        total: np.stack(
            [
                part.fit.totals[total][: shape[0], : shape[1]]
                if part.fit
                else np.full(shape, float(part.observed[total]))
                for part in result.strata.values()
            ],
            axis=-1,
        )
        for total in result.observed
    }


# By stratum: each pattern's count, its number of lists, and (chains, draws) of its log chance.
Parts = dict[str, tuple[np.ndarray, np.ndarray, Floats]]


def _of_separate_fits(result: Strata, kept: np.ndarray) -> Parts:
    parts = {}
    for name, fit in result.fits.items():
        logs = fit.likelihood.flat_logs({key: x[:, kept] for key, x in fit.samples.items()})
        times = fit.data.patterns.sum(axis=1)
        parts[name] = fit.data.pattern_counts, times, predictions.pointwise(fit, logs)
    return parts


def _of_pool(pool: Pool, kept: np.ndarray) -> Parts:
    division, samples, parts = pool.division, pool.fit.samples, {}
    rates, absent = samples["listing"][:, kept, 0], division.absent
    effects = pool.parameters["stratum_effect"][:, kept]
    classes = samples["term_share"][:, kept, 0] if "term_share" in samples else np.ones(1)
    for place, name in enumerate(division.names):
        own = division.members[[place]]
        patterns = division.whole.patterns[own.indices]
        odds = rates / (1 - rates) * np.exp(effects[:, :, None, place])
        missed = -(np.log1p(odds) * ~absent[place]).sum(axis=-1)
        scores = (np.log(classes) + missed)[..., None] + np.log(odds) @ patterns.T
        found = np.log((classes * -np.expm1(missed)).sum(axis=-1, keepdims=True))
        parts[name] = own.data, patterns.sum(axis=1), np.logaddexp.reduce(scores, axis=-2) - found
    return parts


def _by_item(parts: Parts, posterior: xr.Dataset) -> dict[str, xr.Dataset]:
    """Each item's pattern, given its stratum and that it was seen."""
    counts, times, values = (np.concatenate(x, axis=-1) for x in zip(*parts.values(), strict=True))
    strata = np.repeat(list(parts), [own.sum() for own, *_ in parts.values()])
    items = {"item": np.arange(len(strata)), "stratum_of": ("item", strata)}
    draws = {name: posterior[name] for name in _DRAWS}
    return {
        "observed_data": xr.Dataset({"listings": ("item", times.repeat(counts))}, items),
        "log_likelihood": xr.Dataset(
            {"listings": ((*_DRAWS, "item"), values.repeat(counts, axis=-1))}, draws | items
        ),
    }
