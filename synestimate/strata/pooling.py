"""The fits of several strata as plain data, and the sums of their totals."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from synestimate._base import arguments
from synestimate._base.errors import InputError
from synestimate._base.intervals import quantiles
from synestimate._base.notices import Notice, counted, some
from synestimate.annotations.compressed import Annotations
from synestimate.model.table import Table
from synestimate.model.totals import Totals
from synestimate.results.display import interval_label, summary_table
from synestimate.results.fit import Fit
from synestimate.strata.columns import levels_of
from synestimate.strata.partial import Pool
from synestimate.terminology.header import column_key

_COLUMNS = ("observed", "estimate", "lower", "upper", "undocumented", "at_least")


@dataclass(frozen=True, eq=False)
class Stratum:
    """What is seen in a stratum, the sources that list any of it, and its fit if it has one."""

    observed: dict[str, int]
    sources: tuple[str, ...]
    fit: Fit | None

    @classmethod
    def of(cls, table: Annotations, fit: Fit | None) -> "Stratum":
        seen = Table.of(table).observed
        return cls({name: int(count) for name, count in seen.items()}, table.sources, fit)

    @property
    def obstacle(self) -> str:
        """Why there is no fit; empty if there is one."""
        if self.fit is not None:
            return ""
        return "only one source" if len(self.sources) == 1 else "its sources never overlap"


@dataclass(frozen=True, eq=False, repr=False)
class Strata:
    """Totals by stratum, and their sums. By itself, a stratum may allow no estimate.

    Attributes:
        strata: every stratum, with or without a fit.
        sources: those of the whole table.
        notes: what was done to the input.
        input_warnings: those of `warnings` that concern the input as a whole.
        columns: those that make the strata, if there are several.
        pool: if the strata were fitted together, that fit. None of `strata` then has its own.
    """

    strata: dict[str, Stratum]
    sources: tuple[str, ...]
    seed: int
    notes: tuple[Notice, ...]
    input_warnings: tuple[Notice, ...]
    columns: tuple[str, ...] = ()
    pool: Pool | None = None

    @property
    def pooled(self) -> bool:
        """Whether the strata borrow strength from one another."""
        return self.pool is not None

    @property
    def fits(self) -> Mapping[str, Fit]:
        """Each stratum that allows it, fitted by itself. If `pooled`, that is done on first use."""
        return self.pool.separate if self.pool else self.parts

    @property
    def parts(self) -> dict[str, Fit]:
        """The fits behind the totals: by stratum or, if `pooled`, one without a name."""
        if self.pool:
            return {"": self.pool.fit}
        return {name: part.fit for name, part in self.strata.items() if part.fit is not None}

    @property
    def level(self) -> float:
        return self._first.level

    @property
    def converged(self) -> bool:
        return all(fit.converged for fit in self.parts.values())

    @property
    def main_total(self) -> str:
        return "items" if self._first.data.concepts is None else "pairs"

    @property
    def interval_label(self) -> str:
        fitted, all_strata = len(self.parts), len(self.strata)
        if self.pool:
            how = "partly pooled" if self.pool.parameters else "that share one fit"
            return f"{all_strata:,} strata {how}; {interval_label(self.pool.fit, 'default')}"
        label = f"the sum of independent draws from {counted(fitted, 'stratum', 'strata')}"
        return label + f", plus what is seen in {all_strata - fitted:,} more" * (
            fitted < all_strata
        )

    @cached_property
    def observed(self) -> pd.DataFrame:
        """What is seen of each total, by stratum."""
        names = pd.Index(list(self.strata), name="stratum")
        return pd.DataFrame([part.observed for part in self.strata.values()], names)

    @property
    def skipped(self) -> list[str]:
        """For each stratum, why it has no estimate; empty if it has one."""
        return ["" if self.pool else part.obstacle for part in self.strata.values()]

    @property
    def levels(self) -> pd.DataFrame:
        """Each stratum's value in each of `columns`."""
        return levels_of(list(self.strata), self.columns)

    @cached_property
    def draws(self) -> Totals:
        """(chains, draws, strata) of each total. Separate fits give one chain, shuffled."""
        if self.pool:
            return self.pool.totals
        rng = np.random.default_rng(self.seed)
        count = max(fit.totals[self.main_total].size for fit in self.parts.values())
        draws = {
            k: np.tile(seen.to_numpy(float), (1, count, 1)) for k, seen in self.observed.items()
        }
        for place, part in enumerate(self.strata.values()):
            if part.fit is not None:
                # One order for all totals keeps pairs − concepts equal to synonyms in every draw.
                own = part.fit.totals
                order = rng.permutation(
                    np.resize(rng.permutation(own[self.main_total].size), count)
                )
                for name, values in draws.items():
                    values[0, :, place] = own[name].ravel()[order]
        return draws

    @cached_property
    def totals(self) -> Totals:
        """Draws of each total over all strata."""
        return {name: values.sum(axis=-1).ravel() for name, values in self.draws.items()}

    def summary(self, level: float | None = None) -> pd.DataFrame:
        """The totals over all strata if the model is right, as in `Fit.summary`."""
        if self.pool:
            lower = quantiles(self.totals, 0.95).lower
            floors = {name: min(x, lower[name]) for name, x in self.pool.fit.at_least.items()}
        else:
            floors = {name: self.by_stratum(name).at_least.sum() for name in self.totals}
        level, label = self.level if level is None else level, self.interval_label
        return summary_table(self.observed.sum(), self.totals, floors, level, label)

    def by_stratum(
        self, of: str | None = None, level: float | None = None, *, by: str | None = None
    ) -> pd.DataFrame:
        """A row for each stratum, for "pairs" (the default), "concepts", "synonyms" or "items".

        Where `skipped` gives a reason, the estimate and its limits are NaN. With `by`, one of
        several `columns`, there is a row for each of its values, and `skipped` counts the strata
        that add only what is seen.
        """
        total = arguments.one_of("of", of or self.main_total, *self.observed.columns)
        seen, level = self.observed[total], self.level if level is None else level
        if by is not None:
            return self._margin(total, level, self.values_in(by))
        if self.pool:
            draws = dict(zip(self.strata, np.moveaxis(self.draws[total], -1, 0), strict=True))
            floors = dict(zip(self.strata, self.pool.at_least[total], strict=True))
            table = summary_table(seen, draws, floors, level, self.interval_label)
        else:
            rows = {name: fit.summary(level).loc[total] for name, fit in self.parts.items()}
            table = pd.DataFrame(rows).T
        table = table.reindex(seen.index, columns=_COLUMNS).assign(observed=seen)
        table["at_least"] = table.at_least.fillna(table.observed)
        table["sources"] = [len(part.sources) for part in self.strata.values()]
        return table.assign(skipped=self.skipped)

    def values_in(self, by: str) -> pd.Series:
        """Each stratum's value in one of several `columns`."""
        spelt = {column_key(name): name for name in self.columns}
        if column_key(by) not in spelt:
            known = f"one of {some(self.columns)}" if self.columns else "one of several columns"
            raise InputError(f"`by` must be {known} that make the strata, and not {by!r}.")
        return self.levels[spelt[column_key(by)]]

    def _margin(self, total: str, level: float, values: pd.Series) -> pd.DataFrame:
        sums = self.by_stratum(total)[["observed", "at_least"]].groupby(values, sort=False).sum()
        draws = {k: self.draws[total][..., values == k].sum(axis=-1) for k in sums.index}
        table = summary_table(sums.observed, draws, sums.at_least, level, self.interval_label)
        skipped = pd.Series(self.skipped, values.index).ne("").groupby(values, sort=False)
        table.loc[skipped.all(), ["estimate", "lower", "upper", "undocumented"]] = np.nan
        said = skipped.sum().astype(str) + " of " + skipped.size().astype(str) + " strata skipped"
        table = table[list(_COLUMNS)].assign(skipped=said.where(skipped.any(), ""))
        return table.rename_axis(values.name)

    @property
    def _first(self) -> Fit:
        return next(iter(self.parts.values()))
