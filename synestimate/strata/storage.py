"""A stratified fit's file: NetCDF that holds each stratum's own saved file."""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import xarray as xr

from synestimate._base.errors import InputError
from synestimate._base.writing import replacing
from synestimate.inference.storage import load
from synestimate.strata.result import StratifiedFit, Stratum

FORMAT_VERSION = 1
_VERSION_KEY = "synestimate_strata_format"
_DAMAGE = (OSError, KeyError, ValueError, TypeError, RuntimeError)


def save_strata(result: StratifiedFit, path: str | os.PathLike[str]) -> None:
    record = {
        name: getattr(result, name) for name in ("sources", "seed", "notes", "input_warnings")
    }
    record["strata"] = [
        {"name": name, "observed": part.observed, "sources": part.sources, "fitted": bool(part.fit)}
        for name, part in result.strata.items()
    ]
    contents = {"record": json.dumps(record).encode()}
    with replacing(Path(path)) as temporary:
        for number, part in enumerate(result.strata.values()):
            if part.fit is not None:
                part.fit.save(temporary)
                contents[f"fit_{number}"] = temporary.read_bytes()
        stored = {k: (f"{k}_byte", np.frombuffer(v, np.uint8)) for k, v in contents.items()}
        draws = {name: (("chain", "draw"), values[None]) for name, values in result.totals.items()}
        tree = xr.DataTree.from_dict({"posterior": xr.Dataset(draws), "strata": xr.Dataset(stored)})
        tree.attrs[_VERSION_KEY] = FORMAT_VERSION
        tree.to_netcdf(temporary, engine="h5netcdf")


def holds_strata(path: str | os.PathLike[str]) -> bool:
    """Whether `StratifiedFit.save` wrote this file."""
    try:
        with xr.open_dataset(Path(path), engine="h5netcdf") as root:
            return _VERSION_KEY in root.attrs
    except _DAMAGE:
        return False


def load_strata(path: str | os.PathLike[str]) -> StratifiedFit:
    """Read a file that `StratifiedFit.save` wrote. It holds only data, so no code is run."""
    try:
        with xr.open_datatree(Path(path), engine="h5netcdf") as tree:
            if (version := int(tree.attrs[_VERSION_KEY])) <= FORMAT_VERSION:
                return _restore(tree["strata"].to_dataset())
    except _DAMAGE as error:
        raise InputError(
            f"{os.fspath(path)} is not a saved stratified fit, or is damaged ({error})."
        ) from error
    raise InputError(
        f"{os.fspath(path)} has format {version} for strata, and this release reads up to "
        f"{FORMAT_VERSION}. Upgrade synestimate."
    )


def _restore(stored: xr.Dataset) -> StratifiedFit:
    record, strata = json.loads(stored["record"].to_numpy().tobytes()), {}
    with TemporaryDirectory() as folder:
        for number, part in enumerate(record["strata"]):
            fit, own = None, Path(folder) / f"fit_{number}"
            if part["fitted"]:
                own.write_bytes(stored[own.name].to_numpy().tobytes())
                fit = load(own)
            strata[part["name"]] = Stratum(part["observed"], tuple(part["sources"]), fit)
    sources, notes, warnings = (tuple(record[k]) for k in ("sources", "notes", "input_warnings"))
    return StratifiedFit(strata, sources, record["seed"], notes, warnings)
