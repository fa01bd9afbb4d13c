"""Fitting each stratum by itself."""

import hashlib
from collections.abc import Mapping

from synestimate._base.cluster import run_in_order
from synestimate._base.progress import reporter
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import why_no_estimate
from synestimate.fitting.fit import fit_table
from synestimate.fitting.options import FittingOptions
from synestimate.results.fit import Fit


def fit_separately(
    tables: Mapping[str, Annotations], options: FittingOptions, cluster: str | None
) -> dict[str, Fit]:
    """Those that allow an estimate."""
    report, fits = reporter(options["progress"]), {}
    names = [name for name, table in tables.items() if not why_no_estimate(table)]
    jobs = [(name, tables[name], for_jobs(options, cluster)) for name in names]
    for name, fit in zip(names, run_in_order(fit_stratum, jobs, 1, cluster, report), strict=True):
        fits[name] = fit
        report(f"Stratum {len(fits)} of {len(names)} is done: {name}")
    return fits


def for_jobs(options: FittingOptions, cluster: str | None) -> FittingOptions:
    """A cluster's worker starts no processes, and has nobody to report to."""
    return options if cluster is None else options | {"workers": 1, "progress": False}


def fit_stratum(name: str, table: Annotations, options: FittingOptions) -> Fit:
    digest = hashlib.sha256(f"{options['seed']} {name}".encode()).digest()
    return fit_table(table, options | {"seed": int.from_bytes(digest[:4], "big") >> 1})
