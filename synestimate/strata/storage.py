"""A stratified fit's file: NetCDF that holds each stratum's own saved file."""

import json
from dataclasses import replace
from typing import TypeVar

import numpy as np
import xarray as xr

from synestimate._base.netcdf import Saved, netcdf_bytes, open_saved
from synestimate._base.unpacked import parse_json
from synestimate.annotations.withholding import Terms, unquoted
from synestimate.results.fit import Fit
from synestimate.results.migration import codes_of, renamed, restored, short_names
from synestimate.results.sharing import shareable
from synestimate.results.storage import fit_bytes, restore_fit
from synestimate.strata.pooling import Strata, Stratum

AnyStrata = TypeVar("AnyStrata", bound=Strata)

FORMAT_VERSION = 1
STRATA_KEY = "synestimate_strata_format"


def shareable_strata(result: AnyStrata, terms: Terms) -> AnyStrata:
    """The result with only the `terms` asked for."""
    fits = {name: shareable(fit, terms) for name, fit in result.fits.items()}
    tables = [fit.whole for fit in fits.values()]
    return replace(
        result,
        strata={name: replace(part, fit=fits.get(name)) for name, part in result.strata.items()},
        notes=unquoted(result.notes, *tables),
        input_warnings=unquoted(result.input_warnings, *tables),
    )


def strata_bytes(result: Strata) -> memoryview:
    record = {
        name: getattr(result, name) for name in ("sources", "seed", "notes", "input_warnings")
    }
    record["codes"] = codes_of(result.notes, result.input_warnings)
    record["strata"] = [
        {"name": name, "observed": part.observed, "sources": part.sources, "fitted": bool(part.fit)}
        for name, part in result.strata.items()
    ]
    contents = {"record": memoryview(json.dumps(record).encode())}
    for number, part in enumerate(result.strata.values()):
        if part.fit is not None:
            contents[f"fit_{number}"] = fit_bytes(part.fit)
    stored = {k: (f"{k}_byte", np.frombuffer(v, np.uint8)) for k, v in contents.items()}
    draws = {name: (("chain", "draw"), values[None]) for name, values in result.totals.items()}
    groups = {"posterior": xr.Dataset(draws), "strata": xr.Dataset(stored)}
    return netcdf_bytes(groups, STRATA_KEY, FORMAT_VERSION)


def restore_strata(kind: type[AnyStrata], saved: Saved) -> AnyStrata:
    saved.check_version(STRATA_KEY, FORMAT_VERSION)
    # The pooled draws are made again, but other programs read them from the file.
    saved.arrays("posterior")
    stored, strata = saved.arrays("strata"), {}
    record = parse_json(stored["record"].tobytes(), saved.name)
    names = short_names(record, record["sources"])
    record = renamed(record, names)
    for number, part in enumerate(record["strata"]):
        fit = None
        if part["fitted"]:
            with open_saved(stored[f"fit_{number}"].tobytes(), saved.name) as own:
                fit = restore_fit(Fit, own, names, record["notes"])
        strata[part["name"]] = Stratum(part["observed"], tuple(part["sources"]), fit)
    notes, warnings = (
        restored(record[k], record.get("codes", {})) for k in ("notes", "input_warnings")
    )
    return kind(strata, tuple(record["sources"]), record["seed"], notes, warnings)
