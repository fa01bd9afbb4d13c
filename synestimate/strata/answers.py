"""The answer of a stratified fit: the sum of its strata's."""

from dataclasses import dataclass

import pandas as pd

from synestimate._base import arguments
from synestimate._base.notices import Notice
from synestimate.answer.calibration import Calibration, Cases
from synestimate.answer.ranges import LIMITS, completed
from synestimate.results.answers import Answer
from synestimate.strata.pooling import Strata, cautions_of_strata

NO_AUDIT = (
    "A stratified fit takes no audit. Draw the sheet from the whole table, and give it to a fit of "
    "that without strata."
)
_COUNTS = ["observed", *LIMITS, "at_least"]


@dataclass(frozen=True, eq=False)
class PooledAnswer:
    """The answer of each stratum that has a fit."""

    result: Strata
    answers: dict[str, Answer]

    @classmethod
    def of(
        cls, result: Strata, calibration: Cases | Calibration | None = "default"
    ) -> "PooledAnswer":
        first = Answer.of(next(iter(result.fits.values())), calibration)
        cases = first.unseen.calibration if first.unseen else None
        return cls(result, {name: Answer.of(fit, cases) for name, fit in result.fits.items()})

    @property
    def calibrated(self) -> bool:
        return self._first.calibrated

    @property
    def basis(self) -> str:
        return self._first.basis

    @property
    def all_warnings(self) -> list[Notice]:
        own = {name: answer.all_warnings for name, answer in self.answers.items()}
        return cautions_of_strata(self.result, own)

    def table(self, level: float | None = None) -> pd.DataFrame:
        """Strata share their sources, and so their calibrated errors: the limits add up too."""
        level = self.result.level if level is None else level
        parts = self._tables(level)
        sums = parts[_COUNTS].groupby(level=1, sort=False).sum()
        if not self.calibrated:
            sums[LIMITS] = self.result.summary(level)[LIMITS]
        table = completed(sums.astype({"observed": int}), sums.at_least)
        own = [each for each in self.all_warnings if each.code in self._own_codes]
        table.attrs = {"level": level, "basis": self.basis, "warnings": own}
        return table

    def by_stratum(self, of: str | None = None, level: float | None = None) -> pd.DataFrame:
        total = arguments.one_of("of", of or self.result.main_total, *self.result.totals)
        table = self._tables(level).xs(total, level=1).rename_axis("stratum")
        table = table.assign(skipped=[part.obstacle for part in self.result.strata.values()])
        table.loc[table.skipped != "", LIMITS] = float("nan")
        return table

    def _tables(self, level: float | None) -> pd.DataFrame:
        """A stratum without a fit adds only what is seen."""
        return pd.concat(
            {
                name: self.answers[name].table(level)
                if name in self.answers
                else pd.DataFrame(dict.fromkeys(_COUNTS, part.observed))
                for name, part in self.result.strata.items()
            }
        )

    @property
    def _first(self) -> Answer:
        return next(iter(self.answers.values()))

    @property
    def _own_codes(self) -> set[str]:
        codes = {each.code for answer in self.answers.values() for each in answer.warnings}
        return codes | {"stratum_skipped"}
