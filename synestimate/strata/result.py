"""The result of a stratified fit."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from synestimate._base import arguments
from synestimate._base.notices import Notice
from synestimate._base.writing import model_path, write_bytes
from synestimate.annotations.compressed import Annotations
from synestimate.inference.result import Fit
from synestimate.inference.summaries import summary_table
from synestimate.model.table import Table
from synestimate.model.totals import Totals, observed_totals
from synestimate.strata import display
from synestimate.strata.cautions import strata_cautions

_COLUMNS = ("observed", "estimate", "lower", "upper", "undocumented", "at_least")


@dataclass(frozen=True, eq=False)
class Stratum:
    """What is seen in a stratum, the sources that list any of it, and its fit if it has one."""

    observed: dict[str, int]
    sources: tuple[str, ...]
    fit: Fit | None

    @classmethod
    def of(cls, table: Annotations, fit: Fit | None) -> "Stratum":
        seen = observed_totals(Table.of(table))
        return cls({name: int(count) for name, count in seen.items()}, table.sources, fit)

    @property
    def obstacle(self) -> str:
        """Why there is no fit; empty if there is one."""
        if self.fit is not None:
            return ""
        return "only one source" if len(self.sources) == 1 else "its sources never overlap"


@dataclass(frozen=True, eq=False, repr=False)
class StratifiedFit:
    """Totals by stratum, and pooled. A stratum that allows no estimate adds only what is seen.

    Attributes:
        strata: every stratum, with or without a fit.
        sources: those of the whole table.
        notes: what was done to the input.
        input_warnings: those of `warnings` that concern the input as a whole.
    """

    strata: dict[str, Stratum]
    sources: tuple[str, ...]
    seed: int
    notes: tuple[Notice, ...]
    input_warnings: tuple[Notice, ...]

    @property
    def fits(self) -> dict[str, Fit]:
        """The fit of each stratum that has one."""
        return {name: part.fit for name, part in self.strata.items() if part.fit is not None}

    @property
    def level(self) -> float:
        return self._first.level

    @property
    def converged(self) -> bool:
        return all(fit.converged for fit in self.fits.values())

    @property
    def main_total(self) -> str:
        return "items" if self._first.data.concepts is None else "pairs"

    @cached_property
    def warnings(self) -> list[Notice]:
        """Reasons to doubt the answer, in sentences."""
        return [*self.input_warnings, *strata_cautions(self)]

    @cached_property
    def totals(self) -> Totals:
        """Draws of each pooled total: sums of independent draws from the strata."""
        rng = np.random.default_rng(self.seed)
        count = max(fit.totals[self.main_total].size for fit in self.fits.values())
        sums = {name: np.zeros(count) for name in self._observed.columns}
        for part in self.strata.values():
            if part.fit is None:
                sums = {name: sums[name] + part.observed[name] for name in sums}
                continue
            # One order for all totals keeps pairs − concepts equal to synonyms in every draw.
            own = part.fit.totals
            order = rng.permutation(np.resize(rng.permutation(own[self.main_total].size), count))
            sums = {name: sums[name] + own[name].ravel()[order] for name in sums}
        return sums

    def summary(self, level: float | None = None) -> pd.DataFrame:
        """The pooled totals, as in `Fit.summary`."""
        floors = {name: self.by_stratum(name).at_least.sum() for name in self.totals}
        level, label = self.level if level is None else level, display.interval_label(self)
        return summary_table(self._observed.sum(), self.totals, floors, level, label)

    def by_stratum(self, of: str | None = None, level: float | None = None) -> pd.DataFrame:
        """A row for each stratum, for "pairs" (the default), "concepts", "synonyms" or "items".

        Where `skipped` gives a reason, the estimate and its limits are NaN.
        """
        total = arguments.one_of("of", of or self.main_total, *self._observed.columns)
        rows = {name: fit.summary(level).loc[total] for name, fit in self.fits.items()}
        table = pd.DataFrame(rows).T.reindex(self._observed.index, columns=_COLUMNS)
        table["observed"] = self._observed[total]
        table["at_least"] = table.at_least.fillna(table.observed)
        table["sources"] = [len(part.sources) for part in self.strata.values()]
        table["skipped"] = [part.obstacle for part in self.strata.values()]
        return table

    def to_dict(self) -> dict[str, Any]:
        """What `synestimate strata --json` prints."""
        return display.as_dict(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a NetCDF file that `load` reads. An older file is replaced whole or not at all."""
        from synestimate.strata.storage import strata_bytes

        write_bytes(model_path(path), strata_bytes(self))

    @property
    def _first(self) -> Fit:
        return next(iter(self.fits.values()))

    @cached_property
    def _observed(self) -> pd.DataFrame:
        names = pd.Index(list(self.strata), name="stratum")
        return pd.DataFrame([part.observed for part in self.strata.values()], names)

    def __repr__(self) -> str:
        return display.as_text(self)

    def _repr_html_(self) -> str:
        return display.as_html(self)
