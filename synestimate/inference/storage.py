"""A fit's file: NetCDF, laid out as `docs/reference.md` describes."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse

from synestimate._base.netcdf import Saved, netcdf_bytes
from synestimate._base.unpacked import parse_json
from synestimate.annotations.compressed import Annotations, Concepts
from synestimate.inference.ascent import Solution
from synestimate.inference.export import posterior_groups
from synestimate.inference.merging import merged_to
from synestimate.inference.migration import codes_of, renamed, restored, short_names
from synestimate.inference.result import Fit
from synestimate.model.logit import LogitPrior
from synestimate.model.priors import Prior
from synestimate.model.structure import Structure

FORMAT_VERSION = 1
_VERSION_KEY = "synestimate_format"
_PLAIN = ("method", "level", "seed", "warnings", "per_class", "verdict")
_DRAWS = ("pooled", "mean_field")
_FRAMES = ("solutions", "selection", "diagnostics", "modes")


def fit_bytes(fit: Fit) -> memoryview:
    data, concepts = fit.whole, fit.whole.concepts
    arrays: dict[str, Any] = {"patterns": data.patterns, "pattern_counts": data.pattern_counts}
    record = {name: getattr(fit, name) for name in _PLAIN}
    record |= {name: {k: v.tolist() for k, v in getattr(fit, name).items()} for name in _DRAWS}
    record |= {name: _frame_record(getattr(fit, name)) for name in _FRAMES}
    record |= {
        "structure": asdict(fit.structure),
        "prior": asdict(fit.prior),
        "codes": codes_of(fit.warnings, data.notes, data.warnings),
        "totals": list(fit.totals),
        "samples": list(fit.samples),
        "pool": [_solution_record(solution) for solution in fit.pool],
        "rivals": [_solution_record(solution) for solution in fit.rivals],
        "data": {
            "sources": data.sources,
            "reading": _frame_record(data.reading),
            "notes": data.notes,
            "warnings": data.warnings,
        },
    }
    if concepts is not None:
        record["concepts"] = {"ids": concepts.ids.tolist(), "labels": concepts.labels.tolist()}
        arrays |= {
            "multiset_terms": concepts.multisets.data,
            "multiset_patterns": concepts.multisets.indices,
            "multiset_starts": concepts.multisets.indptr,
            "multiset_counts": concepts.counts,
            "multiset_of": concepts.multiset_of,
        }
    # As bytes, text of any kind is kept exactly; HDF5's own strings end at a NUL.
    arrays["record"] = np.frombuffer(json.dumps(record).encode(), np.uint8)
    variables = {
        name: xr.Variable(
            [f"{name}_{axis}" for axis in range(array.ndim)], array, None, {"zlib": True}
        )
        for name, array in arrays.items()
    }
    groups = posterior_groups(fit, fit.samples) | {"synestimate": xr.Dataset(variables)}
    return netcdf_bytes(groups, _VERSION_KEY, FORMAT_VERSION)


def restore_fit(saved: Saved, names: Mapping[str, str] | None = None) -> Fit:
    saved.check_version(_VERSION_KEY, FORMAT_VERSION)
    arrays = saved.arrays("synestimate")
    record = parse_json(arrays["record"].tobytes(), saved.name)
    record = renamed(record, names or short_names(record, record["data"]["sources"]))
    concepts, codes = None, record.get("codes", {})
    record["warnings"] = list(restored(record["warnings"], codes))
    if "concepts" in record:
        parts = (arrays[f"multiset_{part}"] for part in ("terms", "patterns", "starts"))
        shape = len(arrays["multiset_counts"]), len(arrays["patterns"])
        multisets = sparse.csr_array(tuple(parts), shape=shape)
        multisets.check_format()
        ids, labels = (np.array(record["concepts"][key], dtype=object) for key in ("ids", "labels"))
        concepts = Concepts(
            multisets, arrays["multiset_counts"], ids, labels, arrays["multiset_of"]
        )
    about, posterior = record["data"], saved.arrays("posterior")
    data = Annotations(
        sources=tuple(about["sources"]),
        patterns=arrays["patterns"],
        pattern_counts=arrays["pattern_counts"],
        concepts=concepts,
        reading=_frame(about["reading"]),
        notes=restored(about["notes"], codes),
        warnings=restored(about["warnings"], codes),
    )
    # The first release saved no checksums, but a lost block shows as a total below what was seen.
    if posterior["items" if concepts is None else "pairs"].min() < data.pair_count:
        raise ValueError("a total is less than what was seen")
    structure = Structure(**record["structure"])
    fitted = merged_to(data, structure.sources)
    return Fit(
        data=fitted,
        unmerged=None if fitted is data else data,
        structure=structure,
        prior=(Prior if "listing" in record["prior"] else LogitPrior)(**record["prior"]),
        totals={name: posterior[name] for name in record["totals"]},
        samples={name: posterior[name] for name in record["samples"]},
        sample_stats=saved.arrays("sample_stats") if record["samples"] else {},
        pool=tuple(map(_solution, record["pool"])),
        rivals=tuple(map(_solution, record["rivals"])),
        **{name: record[name] for name in _PLAIN},
        **{name: _draws(record[name]) for name in _DRAWS},
        **{name: _frame(record[name]) for name in _FRAMES},
    )


def _draws(record: dict[str, list]) -> Any:
    return {name: np.array(values) for name, values in record.items()}


def _frame_record(frame: pd.DataFrame | None) -> dict | None:
    return None if frame is None else frame.to_dict("tight")


def _frame(record: dict | None) -> Any:
    return None if record is None else pd.DataFrame.from_dict(record, "tight")


def _solution_record(solution: Solution) -> dict[str, Any]:
    arrays = {
        "concentration": solution.concentration.tolist(),
        "history": solution.history.tolist(),
    }
    return asdict(solution) | arrays


def _solution(record: dict[str, Any]) -> Solution:
    arrays: dict[str, Any] = {name: np.array(record[name]) for name in ("concentration", "history")}
    arrays["structure"] = Structure(**record["structure"])
    return Solution(**record | arrays)
