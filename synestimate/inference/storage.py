"""A fit's file: NetCDF, laid out as `docs/reference.md` describes."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse

from synestimate._base.errors import InputError
from synestimate._base.writing import replacing
from synestimate.annotations import Annotations, Concepts
from synestimate.inference.ascent import Solution
from synestimate.inference.export import posterior_groups
from synestimate.inference.merging import merged_to
from synestimate.inference.result import Fit
from synestimate.model.logit import LogitPrior
from synestimate.model.priors import Prior
from synestimate.model.structure import Structure

FORMAT_VERSION = 1
_VERSION_KEY = "synestimate_format"
_PLAIN = ("method", "level", "seed", "warnings", "per_class", "verdict")
_DRAWS = ("pooled", "mean_field")
_FRAMES = ("solutions", "selection", "diagnostics", "modes")


def save(fit: Fit, path: str | os.PathLike[str]) -> None:
    data, concepts = fit.whole, fit.whole.concepts
    arrays: dict[str, Any] = {"patterns": data.patterns, "pattern_counts": data.pattern_counts}
    record = {name: getattr(fit, name) for name in _PLAIN}
    record |= {name: {k: v.tolist() for k, v in getattr(fit, name).items()} for name in _DRAWS}
    record |= {name: _frame_record(getattr(fit, name)) for name in _FRAMES}
    record |= {
        "structure": asdict(fit.structure),
        "prior": asdict(fit.prior),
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
    tree = xr.DataTree.from_dict(groups)
    tree.attrs[_VERSION_KEY] = FORMAT_VERSION
    with replacing(Path(path)) as temporary:
        tree.to_netcdf(temporary, engine="h5netcdf")


def load(path: str | os.PathLike[str]) -> Fit:
    """Read a file that `Fit.save` wrote. It holds only data, so loading it runs no code."""
    if not Path(path).is_file():
        raise InputError(f"There is no file {os.fspath(path)}.")
    try:
        with xr.open_datatree(Path(path), engine="h5netcdf") as opened:
            tree = opened.load()
        if _VERSION_KEY not in tree.attrs and any("strata" in str(key) for key in tree.attrs):
            raise ValueError("it holds the fits of several strata, and one fit is needed")
        if (version := int(tree.attrs[_VERSION_KEY])) <= FORMAT_VERSION:
            return _restore(tree)
    except (OSError, KeyError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"{os.fspath(path)} is not a saved fit, or is damaged ({error})."
        ) from error
    raise InputError(
        f"{os.fspath(path)} has format {version}, and this release reads up to {FORMAT_VERSION}. "
        "Upgrade synestimate."
    )


def _restore(tree: xr.DataTree) -> Fit:
    arrays = _arrays(tree, "synestimate")
    record = json.loads(arrays["record"].tobytes())
    concepts = None
    if "concepts" in record:
        parts = (arrays[f"multiset_{part}"] for part in ("terms", "patterns", "starts"))
        shape = len(arrays["multiset_counts"]), len(arrays["patterns"])
        multisets = sparse.csr_array(tuple(parts), shape=shape)
        multisets.check_format()
        ids, labels = (np.array(record["concepts"][key], dtype=object) for key in ("ids", "labels"))
        concepts = Concepts(
            multisets, arrays["multiset_counts"], ids, labels, arrays["multiset_of"]
        )
    about, posterior = record["data"], _arrays(tree, "posterior")
    data = Annotations(
        sources=tuple(about["sources"]),
        patterns=arrays["patterns"],
        pattern_counts=arrays["pattern_counts"],
        concepts=concepts,
        reading=_frame(about["reading"]),
        notes=tuple(about["notes"]),
        warnings=tuple(about["warnings"]),
    )
    structure = Structure(**record["structure"])
    fitted = merged_to(data, structure.sources)
    return Fit(
        data=fitted,
        unmerged=None if fitted is data else data,
        structure=structure,
        prior=(Prior if "listing" in record["prior"] else LogitPrior)(**record["prior"]),
        totals={name: posterior[name] for name in record["totals"]},
        samples={name: posterior[name] for name in record["samples"]},
        sample_stats=_arrays(tree, "sample_stats") if record["samples"] else {},
        pool=tuple(map(_solution, record["pool"])),
        rivals=tuple(map(_solution, record["rivals"])),
        **{name: record[name] for name in _PLAIN},
        **{name: _draws(record[name]) for name in _DRAWS},
        **{name: _frame(record[name]) for name in _FRAMES},
    )


def _arrays(tree: xr.DataTree, group: str) -> dict[str, np.ndarray]:
    return {str(name): array.to_numpy() for name, array in tree[group].data_vars.items()}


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
