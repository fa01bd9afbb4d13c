"""`fit_strata`: a fit for each stratum."""

import hashlib
import inspect
from collections.abc import Mapping
from typing import Any

from synestimate._base import arguments
from synestimate._base.errors import InputError
from synestimate._base.progress import Report, reporter
from synestimate.annotations import Annotations
from synestimate.annotations.forms import why_no_estimate
from synestimate.inference import fitting
from synestimate.strata.result import StratifiedFit, Stratum
from synestimate.strata.splitting import split


def fit_strata(data: Any, strata: Any, *, merge_below: int = 0, **keywords: Any) -> StratifiedFit:
    """Fit each stratum by itself, and add up the totals.

    Args:
        data: as for `fit`.
        strata: the name of a column; a value for each row of an array or DataFrame; or each
            concept's stratum, as a mapping, a Series, or a table or file of two columns.
        merge_below: strata with fewer seen pairs, or items, are fitted together as one.
        **keywords: those of `fit`, which apply to every stratum. Each stratum gets a seed of its
            own, from `seed` and its name.
    """
    settings, reading = separate_keywords(keywords)
    return fit_each(*split(data, strata, merge_below, reading), **settings)


def fit_each(
    whole: Annotations,
    tables: Mapping[str, Annotations],
    *,
    seed: int = 0,
    progress: bool | Report | None = None,
    **settings: Any,
) -> StratifiedFit:
    seed = arguments.whole("seed", seed, 0)
    obstacles = {name: why_no_estimate(table) for name, table in tables.items()}
    if all(obstacles.values()):
        name, obstacle = next(iter(obstacles.items()))
        raise InputError(f"No stratum allows an estimate. In {name}: {obstacle}")
    report, parts = reporter(progress), {}
    for number, (name, table) in enumerate(tables.items(), 1):
        report(f"Stratum {number} of {len(tables)}: {name}")
        fit = None
        if not obstacles[name]:
            fit = fitting.fit(table, seed=_own_seed(seed, name), progress=report, **settings)
        parts[name] = Stratum.of(table, fit)
    return StratifiedFit(parts, whole.sources, seed, whole.notes, whole.warnings)


def separate_keywords(keywords: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those of `fit`'s keywords that set the model, and those that say how to read the input."""
    named = inspect.signature(fitting.fit).parameters
    settings = {name: value for name, value in keywords.items() if name in named}
    return settings, {name: value for name, value in keywords.items() if name not in named}


def _own_seed(seed: int, name: str) -> int:
    digest = hashlib.sha256(f"{seed} {name}".encode()).digest()
    return int.from_bytes(digest[:4], "big") >> 1
