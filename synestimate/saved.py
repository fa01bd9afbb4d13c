"""`load`: whatever `fit` saved. And taking a fit, or its file, as an argument."""

import os
from typing import Any

from synestimate._base.errors import InputError
from synestimate._base.netcdf import open_saved
from synestimate._base.paths import path_of
from synestimate.annotations.saved_file import saved_files
from synestimate.inference.result import Fit
from synestimate.inference.storage import restore_fit
from synestimate.strata import StratifiedFit
from synestimate.strata.storage import STRATA_KEY, restore_strata

_ONE_STRATUM = "This describes one fit. Choose a stratum, as in result.fits[name]."


def load(path: str | os.PathLike[str]) -> Fit | StratifiedFit:
    """Read a file that a result's `save` wrote. It holds only data, so loading runs no code."""
    with open_saved(path_of(path), os.fspath(path)) as saved:
        return restore_strata(saved) if saved.has(STRATA_KEY) else restore_fit(saved)


def fit_or_data(data: Any, strata: Any = None) -> Any:
    """The `Fit` that `data` is or names, and otherwise `data` itself. Strata are refused."""
    several = isinstance(data, list | tuple) and len(data) > 1
    if not several and (saved := saved_files(data)):
        data = load(saved[0])
    if isinstance(data, StratifiedFit) or strata is not None:
        raise InputError(_ONE_STRATUM)
    return data


def one_fit(given: Any) -> Fit:
    """The `Fit` that `given` is or names."""
    fit = fit_or_data(load(given) if isinstance(given, str | os.PathLike) else given)
    if not isinstance(fit, Fit):
        raise InputError(f"Expected a Fit or its saved file, but got {type(fit).__name__}.")
    return fit
