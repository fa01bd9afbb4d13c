"""A stratified fit's file: NetCDF that holds each stratum's own saved file, or their pool's."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import xarray as xr
from scipy import sparse

from synestimate._base.netcdf import Saved, netcdf_bytes, open_saved
from synestimate._base.unpacked import parse_json
from synestimate.annotations.withholding import Terms, unquoted
from synestimate.fitting.options import fitting_options
from synestimate.model.priors import LogitPrior, Prior
from synestimate.results.display import prior_record
from synestimate.results.fit import Fit
from synestimate.results.migration import codes_of, renamed, restored, short_names
from synestimate.results.sharing import shareable
from synestimate.results.storage import fit_bytes, restore_fit
from synestimate.strata.division import Division
from synestimate.strata.partial import Pool
from synestimate.strata.pooling import Strata, Stratum

AnyStrata = TypeVar("AnyStrata", bound=Strata)

# Separate fits need nothing that the first version lacks, and so keep its number.
FORMAT_VERSION, _OF_SEPARATE_FITS = 2, 1
STRATA_KEY = "synestimate_strata_format"


def shareable_strata(result: AnyStrata, terms: Terms) -> AnyStrata:
    """The result with only the `terms` asked for."""
    fits = {name: shareable(fit, terms) for name, fit in result.parts.items()}
    pool = result.pool and replace(
        result.pool, fit=fits[""], division=replace(result.pool.division, whole=fits[""].whole)
    )
    tables = [fit.whole for fit in fits.values()]
    return replace(
        result,
        strata={name: replace(part, fit=fits.get(name)) for name, part in result.strata.items()},
        pool=pool,
        notes=unquoted(result.notes, *tables),
        input_warnings=unquoted(result.input_warnings, *tables),
    )


def strata_bytes(result: Strata) -> memoryview:
    kept = ("sources", "seed", "notes", "input_warnings", "columns")
    record = {name: getattr(result, name) for name in kept}
    record["codes"] = codes_of(result.notes, result.input_warnings)
    record["strata"] = [
        {"name": name, "observed": part.observed, "sources": part.sources, "fitted": bool(part.fit)}
        for name, part in result.strata.items()
    ]
    contents, groups = {}, {}
    if pool := result.pool:
        contents["fit"], groups["pool"] = fit_bytes(pool.fit), _stored_pool(pool)
        record["pool"] = {
            "totals": list(pool.totals),
            "parameters": list(pool.parameters),
            "options": pool.options | {"model": pool.fit.model},
        }
    contents["record"] = memoryview(json.dumps(record, default=_plain).encode())
    for number, part in enumerate(result.strata.values()):
        if part.fit is not None:
            contents[f"fit_{number}"] = fit_bytes(part.fit)
    stored = {k: (f"{k}_byte", np.frombuffer(v, np.uint8)) for k, v in contents.items()}
    draws = {name: (("chain", "draw"), values[None]) for name, values in result.totals.items()}
    groups |= {"posterior": xr.Dataset(draws), "strata": xr.Dataset(stored)}
    return netcdf_bytes(groups, STRATA_KEY, FORMAT_VERSION if pool else _OF_SEPARATE_FITS)


def _plain(option: Any) -> Any:
    """A prior, or the numbers of one."""
    if isinstance(option, Prior | LogitPrior):
        return prior_record(option)
    return dict(option) if isinstance(option, Mapping) else np.asarray(option).tolist()


def _stored_pool(pool: Pool) -> xr.Dataset:
    members = pool.division.members
    arrays = {"counts": members.data, "members": members.indices, "starts": members.indptr}
    return xr.Dataset(
        {
            name: xr.Variable([f"{name}_{k}" for k in range(x.ndim)], x, None, {"zlib": True})
            for name, x in (arrays | pool.totals | pool.parameters).items()
        }
    )


def _restored_pool(saved: Saved, fit: Fit, record: dict[str, Any]) -> Pool:
    arrays, about, whole = saved.arrays("pool"), record["pool"], fit.whole
    names = tuple(part["name"] for part in record["strata"])
    shape = len(names), len(whole.concepts.ids if whole.concepts else whole.patterns)
    members = sparse.csr_array((arrays["counts"], arrays["members"], arrays["starts"]), shape)
    members.check_format()
    totals, parameters = ({k: arrays[k] for k in about[kind]} for kind in ("totals", "parameters"))
    options = fitting_options(about["options"])
    return Pool(Division(whole, names, members), fit, totals, parameters, options)


def restore_strata(kind: type[AnyStrata], saved: Saved) -> AnyStrata:
    saved.check_version(STRATA_KEY, FORMAT_VERSION)
    # The summed draws are made again, but other programs read them from the file.
    saved.arrays("posterior")
    stored, strata = saved.arrays("strata"), {}
    record = parse_json(stored["record"].tobytes(), saved.name)
    names = short_names(record, record["sources"])
    record = renamed(record, names)

    def restored_fit(key: str) -> Fit:
        with open_saved(stored[key].tobytes(), saved.name) as own:
            return restore_fit(Fit, own, names, record["notes"])

    for number, part in enumerate(record["strata"]):
        fit = restored_fit(f"fit_{number}") if part["fitted"] else None
        strata[part["name"]] = Stratum(part["observed"], tuple(part["sources"]), fit)
    notes, warnings = (
        restored(record[k], record.get("codes", {})) for k in ("notes", "input_warnings")
    )
    pool = _restored_pool(saved, restored_fit("fit"), record) if "pool" in record else None
    sources, columns = tuple(record["sources"]), tuple(record.get("columns", ()))
    return kind(strata, sources, record["seed"], notes, warnings, columns, pool)
