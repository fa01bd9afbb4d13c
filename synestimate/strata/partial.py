"""Strata that were fitted together, as plain data."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from synestimate._base.arrays import Floats
from synestimate.fitting.options import FittingOptions
from synestimate.model.totals import Totals
from synestimate.results.fit import Fit
from synestimate.results.floor import floors
from synestimate.strata.borrowing import Borrowed
from synestimate.strata.division import Division
from synestimate.strata.prior_on_sum import for_one_stratum
from synestimate.strata.separate import fit_stratum


@dataclass(frozen=True, eq=False)
class Pool:
    """
    Attributes:
        fit: of the whole table. With `parameters`, its own are those of the average stratum.
        totals: (chains, draws, strata) of each.
        parameters: (chains, draws, ...) of those that make the strata differ, if NUTS drew any.
        options: those of the fit.
    """

    division: Division
    fit: Fit
    totals: Totals
    parameters: dict[str, Floats]
    options: FittingOptions

    @cached_property
    def separate(self) -> "SeparateFits":
        has_concepts = self.division.whole.concepts is not None
        return SeparateFits(self.division, for_one_stratum(self.options, has_concepts))

    @cached_property
    def borrowed(self) -> dict[str, Borrowed]:
        return borrowed_of(self.division)

    @cached_property
    def at_least(self) -> dict[str, Floats]:
        """(strata,) a floor under each total."""
        each = [
            floors(
                self.division.table(name), {k: v[..., n] for k, v in self.totals.items()}, {}, None
            )
            for n, name in enumerate(self.division.names)
        ]
        return {total: np.array([own[total] for own in each]) for total in self.totals}


def borrowed_of(division: Division) -> dict[str, Borrowed]:
    """For the items, or for the concepts and the pairs."""
    rows = Borrowed.of(*division.rare(), division.seen)
    if division.whole.concepts is None:
        return {"items": rows}
    concepts = division.members.sum(axis=1)
    return {
        "concepts": Borrowed.of(*division.rare(of_concepts=True), concepts),
        # A concept's terms come and go together.
        "pairs": rows._replace(variances=rows.variances + 0.5 / concepts),
    }


@dataclass(eq=False)
class SeparateFits(Mapping[str, Fit]):
    """Each stratum that allows it, fitted by itself when it is first asked for."""

    division: Division = field(repr=False)
    options: FittingOptions = field(repr=False)
    made: dict[str, Fit] = field(default_factory=dict, repr=False)

    def __getitem__(self, name: str) -> Fit:
        if name not in self:
            raise KeyError(name)
        if name not in self.made:
            self.made[name] = fit_stratum(name, self.division.table(name), self.options)
        return self.made[name]

    def __contains__(self, name: object) -> bool:
        return name in list(self)

    def __iter__(self) -> Iterator[str]:
        return (n for n, k in zip(self.division.names, self.division.overlaps, strict=True) if k)

    def __len__(self) -> int:
        return len(list(iter(self)))
