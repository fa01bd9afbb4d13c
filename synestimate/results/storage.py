"""A fit's file: NetCDF, laid out as `docs/outputs.md` describes."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from synestimate._base.errors import InputError
from synestimate._base.netcdf import Saved, netcdf_bytes
from synestimate._base.unpacked import parse_json
from synestimate.answer.evidence import Evidence, evidence_of
from synestimate.mcmc.samples import Samples
from synestimate.model.base import Model
from synestimate.model.merging import merged_to
from synestimate.model.mixture import Mixture, OneLevel
from synestimate.model.priors import LogitPrior, Prior
from synestimate.model.regression_prior import CovariatePrior
from synestimate.model.two_stage import TwoStage
from synestimate.results.display import interval_label
from synestimate.results.draws import Joint
from synestimate.results.estimate import AnyEstimate, Estimate
from synestimate.results.export import posterior_groups
from synestimate.results.migration import codes_of, maybe_licensed, renamed, restored, short_names
from synestimate.results.stored_regression import restored_regression, rows_of, stored_regression
from synestimate.results.stored_table import frame_from, frame_record, restored_table, stored_table
from synestimate.variational.ascent import Solution
from synestimate.variational.posterior import Variational

# Only a fit with covariates needs the second, so older releases can open any other.
FORMAT_VERSION, _WITHOUT_COVARIATES = 2, 1
_VERSION_KEY = "synestimate_format"
_SIZE = ("concept_classes", "term_classes", "sources", "size_prior")
_ARRAYS_OF_SOLUTION = ("concentration", "history")
_REST_OF_SOLUTION = ("sweeps", "converged", "point")


def fit_bytes(fit: Estimate) -> memoryview:
    data, samples = fit.whole, fit.sampled.parameters if fit.sampled else {}
    arrays, record = stored_table(data)
    record |= {
        name: getattr(fit, name) for name in ("method", "level", "seed", "warnings", "verdict")
    }
    record |= _variational_record(fit.variational)
    record |= {
        "structure": model_record(fit.likelihood),
        "prior": fit.prior.record(),
        "codes": codes_of(fit.warnings, data.notes, data.warnings),
        "evidence": fit.evidence and asdict(fit.evidence),
        "totals": list(fit.totals),
        "samples": list(samples),
        "diagnostics": frame_record(fit.diagnostics),
        "modes": frame_record(fit.modes),
    }
    if fit.regression:
        own, record["regression"] = stored_regression(fit.regression)
        arrays |= own
    # As bytes, text of any kind is kept exactly; HDF5's own strings end at a NUL.
    arrays["record"] = np.frombuffer(json.dumps(record).encode(), np.uint8)
    variables = {
        name: xr.Variable(
            [f"{name}_{axis}" for axis in range(array.ndim)], array, None, {"zlib": True}
        )
        for name, array in arrays.items()
    }
    groups = posterior_groups(fit, Joint(samples, fit.totals), interval_label(fit, "default"))
    groups["synestimate"] = xr.Dataset(variables)
    return netcdf_bytes(
        groups, _VERSION_KEY, FORMAT_VERSION if fit.regression else _WITHOUT_COVARIATES
    )


def restore_fit(
    kind: type[AnyEstimate],
    saved: Saved,
    names: Mapping[str, str] | None = None,
    notes: Sequence[str] = (),
) -> AnyEstimate:
    """A stratum is given the `names` for sources, and the `notes`, of its whole table."""
    saved.check_version(_VERSION_KEY, FORMAT_VERSION)
    arrays = saved.arrays("synestimate")
    record = parse_json(arrays["record"].tobytes(), saved.name)
    record = renamed(record, names or short_names(record, record["data"]["sources"]))
    if "licensed" not in record["data"]:
        record["data"]["licensed"] = maybe_licensed(record, notes)
    data, posterior = restored_table(arrays, record), saved.arrays("posterior")
    # The first release saved no checksums, but a lost block shows as a total below what was seen.
    if posterior["items" if data.concepts is None else "pairs"].min() < data.pair_count:
        raise ValueError("a total is less than what was seen")
    model, sampled = model_from(record["structure"]), None
    if record["samples"]:
        sampled = Samples(
            totals={name: posterior[name] for name in record["totals"]},
            parameters={name: posterior[name] for name in record["samples"]},
            statistics=saved.arrays("sample_stats"),
            diagnostics=frame_from(record["diagnostics"]),
            modes=frame_from(record["modes"]),
        )
    regression = None
    prior: type[Prior | LogitPrior] = Prior if "listing" in record["prior"] else LogitPrior
    if "regression" in record:
        regression, prior = restored_regression(arrays, record["regression"]), CovariatePrior
        data = replace(data, rows=rows_of(regression.design))
    fitted = merged_to(data, model.sources)
    return kind(
        data=fitted,
        likelihood=model,
        prior=prior(**record["prior"]),
        level=record["level"],
        seed=record["seed"],
        warnings=list(restored(record["warnings"], record.get("codes", {}))),
        variational=_variational(record) if record["pool"] else None,
        sampled=sampled,
        verdict=record["verdict"],
        unmerged=None if fitted is data else data,
        evidence=_evidence(record["evidence"]) if record.get("evidence") else evidence_of(data),
        regression=regression,
    )


def _evidence(record: dict[str, Any]) -> Evidence:
    return replace(Evidence(**record), outsized=tuple(record["outsized"]))


def model_record(model: Model) -> dict[str, Any]:
    """Its keys, and their order, are part of the formats of a fit and of a study."""
    if type(model) not in (Mixture, OneLevel, TwoStage):
        raise InputError(
            f"A fit of your own {model.title()} cannot be saved, as loading runs no code. "
            "Save `fit.to_arviz()` instead."
        )
    sizes = {name: getattr(model, name) for name in _SIZE}
    return sizes | {"two_stage": isinstance(model, TwoStage)}


def model_from(record: Mapping[str, Any]) -> Model:
    kind = TwoStage if record["two_stage"] else Mixture if record["size_prior"] else OneLevel
    return kind(*(record[name] for name in _SIZE))


def _variational_record(found: Variational | None) -> dict[str, Any]:
    found = found or Variational({}, {}, (), (), pd.DataFrame(), pd.DataFrame(), {})
    return {
        "pooled": {name: draws.tolist() for name, draws in found.totals.items()},
        "mean_field": {name: draws.tolist() for name, draws in found.mean_field.items()},
        "pool": list(map(_solution_record, found.pool)),
        "rivals": list(map(_solution_record, found.rivals)),
        "solutions": frame_record(found.solutions),
        "selection": frame_record(found.selection),
        "per_class": found.per_class,
    }


def _variational(record: dict[str, Any]) -> Variational:
    return Variational(
        totals=_draws(record["pooled"]),
        mean_field=_draws(record["mean_field"]),
        pool=tuple(map(_solution, record["pool"])),
        rivals=tuple(map(_solution, record["rivals"])),
        solutions=frame_from(record["solutions"]),
        selection=frame_from(record["selection"]),
        per_class=record["per_class"],
    )


def _draws(record: dict[str, list]) -> Any:
    return {name: np.array(values) for name, values in record.items()}


def _solution_record(solution: Solution) -> dict[str, Any]:
    return {
        "structure": model_record(solution.model),
        **{name: getattr(solution, name).tolist() for name in _ARRAYS_OF_SOLUTION},
        **{name: getattr(solution, name) for name in _REST_OF_SOLUTION},
    }


def _solution(record: dict[str, Any]) -> Solution:
    fields: dict[str, Any] = {name: np.array(record[name]) for name in _ARRAYS_OF_SOLUTION}
    fields |= {name: record[name] for name in _REST_OF_SOLUTION}
    return Solution(model_from(record["structure"]), **fields)
