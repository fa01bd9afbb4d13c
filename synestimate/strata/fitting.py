"""`fit_strata`: fitting strata, separately or together, and the result."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn, Unpack

import pandas as pd

from synestimate._base.cluster import run_in_order
from synestimate._base.errors import InputError
from synestimate._base.notices import Notice
from synestimate._base.options import check_names, part, spelt_out
from synestimate._base.progress import reporter
from synestimate._base.writing import model_path, write_bytes
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import why_no_estimate
from synestimate.annotations.options import InputOptions
from synestimate.annotations.withholding import Terms
from synestimate.answer.calibration import Cases
from synestimate.fitting.fit import specify
from synestimate.fitting.options import (
    FitOptions,
    FittingOptions,
    fitting_options,
    refuse_covariates,
)
from synestimate.results.display import html_of, text_of
from synestimate.strata import display
from synestimate.strata.answers import NO_AUDIT, PooledAnswer
from synestimate.strata.cautions import cautions_of_strata
from synestimate.strata.columns import levels_of, several_columns
from synestimate.strata.division import Division
from synestimate.strata.pooling import Strata, Stratum
from synestimate.strata.prior_on_sum import settled_by
from synestimate.strata.separate import fit_separately, for_jobs
from synestimate.strata.splitting import split
from synestimate.strata.storage import shareable_strata, strata_bytes
from synestimate.strata.together import fit_together, thinness

if TYPE_CHECKING:
    from xarray import DataTree

Grouping = Iterable[Any] | os.PathLike[str]
_FOR_THE_PRIOR = "The prior on N is on the sum of the strata, so they were pooled."


class StratifiedFit(Strata):
    """What `fit` returns when it is given strata."""

    @cached_property
    def warnings(self) -> list[Notice]:
        """Reasons to doubt the answer, in sentences."""
        return cautions_of_strata(self, {name: fit.warnings for name, fit in self.parts.items()})

    def answer(
        self,
        level: float | None = None,
        *,
        audit: None = None,
        calibration: Cases | None = "default",
    ) -> pd.DataFrame:
        """The totals to quote, as in `Fit.answer`, over all strata. There is no audit."""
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
        by: str | None = None,
        calibration: Cases | None = "default",
    ) -> pd.DataFrame:
        """Each stratum's answer for one total, as `by_stratum` gives the model's posterior."""
        return PooledAnswer.of(self, calibration).by_stratum(of, level, by)

    def to_arviz(self, *, log_likelihood: bool = True) -> "DataTree":
        """Draws of the totals, by stratum too, and of a pooled model's parameters."""
        from synestimate.strata.export import to_arviz

        return to_arviz(self, log_likelihood)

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
    data: Any,
    strata: Grouping,
    *,
    merge_below: int = 0,
    pool: bool | None = None,
    cluster: str | None = None,
    **options: Unpack[FitOptions],
) -> StratifiedFit:
    """Estimate the totals of each stratum, and of them all.

    Strata that are fitted separately each get the keywords, and a seed from `seed` and their name.

    Args:
        data: as for `fit`.
        strata: the name of a column, or a list of several; a value for each row of an array or
            DataFrame; or each concept's stratum, as a mapping, a Series, or a table or file of two
            columns.
        merge_below: strata with fewer seen pairs, or items, are fitted together as one.
        pool: whether the strata borrow strength from one another. By default they do if separate
            fits of thin ones would make the total too high, or if the prior has `total_median` or
            `total_max`, which are of the sum.
        cluster: the address of a Dask scheduler to fit on. The result does not depend on it.
    """
    check_names(FitOptions, options)
    refuse_covariates(options)
    settings = fitting_options(part(FittingOptions, options))
    if pool is not None and not isinstance(pool, bool):
        raise InputError(f"pool must be True, False or None, not {pool!r}.")
    reading = part(InputOptions, options)
    whole, tables = split(data, strata, merge_below, reading)
    return fit_split(whole, tables, several_columns(data, strata, reading), settings, pool, cluster)


def fit_split(
    whole: Annotations,
    tables: dict[str, Annotations],
    columns: tuple[str, ...],
    given: FittingOptions,
    pool: bool | None,
    cluster: str | None,
) -> StratifiedFit:
    options, columns = fitting_options(given), columns if len(columns) > 1 else ()
    report = options["progress"] = reporter(options["progress"])
    if why_no_estimate(whole):
        name, table = next(iter(tables.items()))
        raise InputError(f"No stratum allows an estimate. In {name}: {why_no_estimate(table)}")
    division, notes, warnings = Division.of(whole, tables), whole.notes, whole.warnings
    thin, fits, together = thinness(division), {}, None
    settled = len(tables) > 1 and settled_by(specify(whole, options).prior, pool)
    if thin if settled is None else settled:
        job = division, levels_of(list(tables), columns), for_jobs(options, cluster)
        (together,) = run_in_order(fit_together, [job], 1, cluster, report)
        if pool is None:
            said = f"{thin}, so the strata were pooled. --no-pool fits each by itself."
            notes += (Notice("strata_pooled", _FOR_THE_PRIOR if settled else said),)
    else:
        fits = fit_separately(tables, options, cluster)
        if thin:
            said = f"{thin}, so the sum of separate fits is likely too high. --pool avoids that."
            warnings += (Notice("thin_strata", said),)
    strata = {name: Stratum.of(table, fits.get(name)) for name, table in tables.items()}
    return StratifiedFit(strata, whole.sources, options["seed"], notes, warnings, columns, together)
