"""`fit` and `load`, which give one fit or a stratified one; and taking either as an argument."""

import os
from collections.abc import Mapping
from typing import Any, Unpack, overload

from synestimate._base.errors import InputError
from synestimate._base.netcdf import open_saved
from synestimate._base.options import check_names, part, spelt_out
from synestimate._base.paths import path_of
from synestimate._base.progress import reporter
from synestimate.annotations.forms import saved_files
from synestimate.fitting.fit import fit_table, table_for
from synestimate.fitting.options import (
    FitOptions,
    FittingOptions,
    fitting_options,
    put_ids,
)
from synestimate.results.fit import Fit
from synestimate.results.storage import restore_fit
from synestimate.strata.fitting import Grouping, StratifiedFit, fit_strata
from synestimate.strata.storage import STRATA_KEY, restore_strata

_ONE_STRATUM = "This describes one fit. Choose a stratum, as in result.fits[name]."


@overload
def fit(
    data: Any, ids: Any = None, *, strata: None = None, **options: Unpack[FitOptions]
) -> Fit: ...
@overload
def fit(
    data: Any,
    ids: Any = None,
    *,
    strata: Grouping,
    merge_below: int = 0,
    pool: bool | None = None,
    cluster: str | None = None,
    **options: Unpack[FitOptions],
) -> StratifiedFit: ...
@spelt_out
def fit(
    data: Any,
    ids: Any = None,
    *,
    strata: Grouping | None = None,
    merge_below: int = 0,
    pool: bool | None = None,
    cluster: str | None = None,
    **options: Unpack[FitOptions],
) -> Fit | StratifiedFit:
    """Estimate how many concepts, pairs and synonyms there are, listed or not.

    A table without concepts has the logit prior, unless `prior` is a `Prior` or sets `listing`, or
    the method is variational. Under a `Prior`, NUTS goes on from the variational fit.

    Args:
        data: a table, one or more files, or 0/1 arrays; see `annotate`.
        ids: the concept of each row of a 0/1 array or table; the same as `concepts`.
        strata: groups to estimate one by one, and in sum; see `fit_strata`.
        merge_below: as for `fit_strata`.
        pool: likewise.
        cluster: likewise.
    """
    put_ids(options, ids)
    if strata is not None:
        return fit_strata(
            data, strata, merge_below=merge_below, pool=pool, cluster=cluster, **options
        )
    if merge_below or pool is not None or cluster is not None:
        raise InputError("merge_below goes with strata, as do pool and cluster.")
    check_names(FitOptions, options)
    settings = fitting_options(part(FittingOptions, options))
    settings["progress"] = reporter(settings["progress"])
    return fit_table(table_for(data, options), settings)


def load(path: str | os.PathLike[str]) -> Fit | StratifiedFit:
    """Read a file that a result's `save` wrote. It holds only data, so loading runs no code."""
    with open_saved(path_of(path), os.fspath(path)) as saved:
        return (
            restore_strata(StratifiedFit, saved)
            if saved.has(STRATA_KEY)
            else restore_fit(Fit, saved)
        )


def loaded(data: Any) -> Any:
    """The saved result that `data` names, and otherwise `data` itself."""
    several = isinstance(data, list | tuple) and len(data) > 1
    return load(saved[0]) if not several and (saved := saved_files(data)) else data


def fit_or_data(data: Any, options: Mapping[str, Any] | None = None) -> Any:
    """The `Fit` that `data` is or names, and otherwise `data` itself. Strata are refused."""
    data = loaded(data)
    if isinstance(data, StratifiedFit) or (options or {}).get("strata") is not None:
        raise InputError(_ONE_STRATUM)
    return data


def one_fit(given: Any) -> Fit:
    """The `Fit` that `given` is or names."""
    found = fit_or_data(load(given) if isinstance(given, str | os.PathLike) else given)
    if not isinstance(found, Fit):
        raise InputError(f"Expected a Fit or its saved file, but got {type(found).__name__}.")
    return found
