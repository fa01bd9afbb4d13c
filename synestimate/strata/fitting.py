"""`fit_strata`: a fit for each stratum, and its result."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn, Unpack

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.options import check_names, part, spelt_out
from synestimate._base.progress import reporter
from synestimate._base.writing import model_path, write_bytes
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import why_no_estimate
from synestimate.annotations.options import InputOptions
from synestimate.annotations.withholding import Terms
from synestimate.answer.calibration import Cases
from synestimate.fitting.fit import fit_table
from synestimate.fitting.options import (
    FitOptions,
    FittingOptions,
    fitting_options,
)
from synestimate.results.display import html_of, text_of
from synestimate.strata import display
from synestimate.strata.answers import NO_AUDIT, PooledAnswer
from synestimate.strata.pooling import Strata, Stratum
from synestimate.strata.splitting import split
from synestimate.strata.storage import shareable_strata, strata_bytes

Grouping = Iterable[Any] | os.PathLike[str]


class StratifiedFit(Strata):
    """What `fit` returns when it is given strata."""

    def answer(
        self,
        level: float | None = None,
        *,
        audit: None = None,
        calibration: Cases | None = "default",
    ) -> pd.DataFrame:
        """The totals to quote, as in `Fit.answer`: the sums of the strata's. There is no audit."""
        if audit is not None:
            raise InputError(NO_AUDIT)
        return PooledAnswer.of(self, calibration).table(level)

    def audit_sheet(self, *_: Any, **__: Any) -> NoReturn:
        """Refused, as is `audit_size`: only a fit without strata can be audited."""
        raise InputError(NO_AUDIT)

    audit_size = audit_sheet

    def answer_by_stratum(
        self,
        of: str | None = None,
        level: float | None = None,
        *,
        calibration: Cases | None = "default",
    ) -> pd.DataFrame:
        """Each stratum's answer for one total, as `by_stratum` gives the model's posterior."""
        return PooledAnswer.of(self, calibration).by_stratum(of, level)

    def to_dict(self) -> dict[str, Any]:
        """What `synestimate strata --json` prints."""
        return display.as_dict(PooledAnswer.of(self))

    def save(self, path: str | os.PathLike[str], *, terms: Terms = "open") -> None:
        """Write a NetCDF file that `load` reads, as `Fit.save` does."""
        write_bytes(model_path(path), strata_bytes(shareable_strata(self, terms)))

    def __repr__(self) -> str:
        return text_of(display.sections(PooledAnswer.of(self)))

    def _repr_html_(self) -> str:
        return html_of(display.sections(PooledAnswer.of(self)))


@spelt_out
def fit_strata(
    data: Any, strata: Grouping, *, merge_below: int = 0, **options: Unpack[FitOptions]
) -> StratifiedFit:
    """Fit each stratum by itself, and add up the totals.

    The keywords apply to every stratum, which gets a seed of its own from `seed` and its name.

    Args:
        data: as for `fit`.
        strata: the name of a column; a value for each row of an array or DataFrame; or each
            concept's stratum, as a mapping, a Series, or a table or file of two columns.
        merge_below: strata with fewer seen pairs, or items, are fitted together as one.
    """
    check_names(FitOptions, options)
    settings = fitting_options(part(FittingOptions, options))
    return fit_each(*split(data, strata, merge_below, part(InputOptions, options)), settings)


def fit_each(
    whole: Annotations, tables: Mapping[str, Annotations], given: FittingOptions
) -> StratifiedFit:
    options = fitting_options(given)
    seed = options["seed"]
    obstacles = {name: why_no_estimate(table) for name, table in tables.items()}
    if all(obstacles.values()):
        name, obstacle = next(iter(obstacles.items()))
        raise InputError(f"No stratum allows an estimate. In {name}: {obstacle}")
    report, parts = reporter(options["progress"]), {}
    for number, (name, table) in enumerate(tables.items(), 1):
        report(f"Stratum {number} of {len(tables)}: {name}")
        fit = None
        if not obstacles[name]:
            fit = fit_table(table, options | {"seed": _own_seed(seed, name), "progress": report})
        parts[name] = Stratum.of(table, fit)
    return StratifiedFit(parts, whole.sources, seed, whole.notes, whole.warnings)


def _own_seed(seed: int, name: str) -> int:
    digest = hashlib.sha256(f"{seed} {name}".encode()).digest()
    return int.from_bytes(digest[:4], "big") >> 1
