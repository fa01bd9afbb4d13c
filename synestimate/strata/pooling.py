"""The fits of several strata as plain data: their pooled totals, and the reasons to doubt those."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from synestimate._base import arguments
from synestimate._base.notices import Notice, counted, some
from synestimate.annotations.compressed import Annotations
from synestimate.model.table import Table
from synestimate.model.totals import Totals
from synestimate.results.display import summary_table
from synestimate.results.fit import Fit

_COLUMNS = ("observed", "estimate", "lower", "upper", "undocumented", "at_least")
_NOTABLE_EXCESS = 1.1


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

    @property
    def interval_label(self) -> str:
        fitted, all_strata = len(self.fits), len(self.strata)
        label = f"the sum of independent draws from {counted(fitted, 'stratum', 'strata')}"
        return label + f", plus what is seen in {all_strata - fitted:,} more" * (
            fitted < all_strata
        )

    @cached_property
    def warnings(self) -> list[Notice]:
        """Reasons to doubt the answer, in sentences."""
        return cautions_of_strata(self, {name: fit.warnings for name, fit in self.fits.items()})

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
        """The pooled totals if the model is right, as in `Fit.summary`."""
        floors = {name: self.by_stratum(name).at_least.sum() for name in self.totals}
        level, label = self.level if level is None else level, self.interval_label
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

    @property
    def _first(self) -> Fit:
        return next(iter(self.fits.values()))

    @cached_property
    def _observed(self) -> pd.DataFrame:
        names = pd.Index(list(self.strata), name="stratum")
        return pd.DataFrame([part.observed for part in self.strata.values()], names)


def cautions_of_strata(result: Strata, own: Mapping[str, list[Notice]]) -> list[Notice]:
    """All the warnings, given each stratum's `own`."""
    # A sentence that holds in several strata is said once.
    places = defaultdict(list)
    for name, fit in result.fits.items():
        if absent := [source for source in result.sources if source not in fit.whole.sources]:
            places[
                Notice(
                    "source_absent_from_stratum",
                    f"Nothing is listed by {some(absent)}, so the estimate rests on the other "
                    "sources.",
                )
            ].append(name)
        for warning in own[name]:
            places[warning].append(name)
    local = [
        warning.about(f"{'Strata' if names[1:] else 'Stratum'} {some(names)}")
        for warning, names in places.items()
    ]
    return [*result.input_warnings, *_pooling_cautions(result), *local]


def _pooling_cautions(result: Strata) -> list[Notice]:
    noun, table, cautions = result.main_total, result.by_stratum(), []
    if len(table) == 1:
        cautions.append(Notice("one_stratum", f"There is only one stratum, {table.index[0]}."))
    if len(skipped := table[table.skipped != ""]):
        reasons = [f"{name} ({reason})" for name, reason in skipped.skipped.items()]
        cautions.append(
            Notice(
                "stratum_skipped",
                f"No estimate is possible for {some(reasons)}. The pooled totals count only what "
                f"is seen there, {skipped.observed.sum():,} of {table.observed.sum():,} {noun}, so "
                "they and their upper limits are too low. Join such strata to others, as with "
                "--merge-below.",
            )
        )
    medians, pooled = table.estimate.fillna(table.observed).sum(), np.median(result.totals[noun])
    if pooled > _NOTABLE_EXCESS * medians:
        cautions.append(
            Notice(
                "strata_tails_add_up",
                f"The model's estimates for the strata add up to {medians:,.0f} {noun}, but its "
                f"pooled estimate is {pooled:,.0f}, as strata with little overlap have long upper "
                "tails. Fewer, larger strata would depend less on the prior.",
            )
        )
    return cautions
