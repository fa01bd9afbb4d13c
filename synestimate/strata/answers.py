"""The answer of a stratified fit: the sum of its strata's, or the whole table's dealt to them."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtri

from synestimate._base import arguments
from synestimate._base.arrays import Floats
from synestimate._base.notices import Notice
from synestimate.answer.calibration import Calibration, Cases
from synestimate.answer.ranges import LIMITS, completed
from synestimate.results.answers import Answer
from synestimate.results.floor import CALIBRATED_LEVEL
from synestimate.strata.cautions import cautions_of_strata
from synestimate.strata.pooling import Strata

NO_AUDIT = (
    "A stratified fit takes no audit. Draw the sheet from the whole table, and give it to a fit of "
    "that without strata."
)
_COUNTS = ["observed", *LIMITS, "at_least"]


@dataclass(frozen=True, eq=False)
class PooledAnswer:
    """The answer of each of a result's `parts`."""

    result: Strata
    answers: dict[str, Answer]

    @classmethod
    def of(
        cls, result: Strata, calibration: Cases | Calibration | None = "default"
    ) -> "PooledAnswer":
        first = Answer.of(next(iter(result.parts.values())), calibration)
        cases = first.unseen.calibration if first.unseen else None
        return cls(result, {name: Answer.of(fit, cases) for name, fit in result.parts.items()})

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
        if self.result.pool:
            sums = self._first.table(level)
        else:
            sums = self._tables(level)[_COUNTS].groupby(level=1, sort=False).sum()
        if not self.calibrated:
            sums[LIMITS] = self.result.summary(level)[LIMITS]
        table = completed(sums.astype({"observed": int}), sums.at_least)
        own = [each for each in self.all_warnings if each.code in self._own_codes]
        table.attrs = {"level": level, "basis": self.basis, "warnings": own}
        return table

    def by_stratum(
        self, of: str | None = None, level: float | None = None, by: str | None = None
    ) -> pd.DataFrame:
        result, level = self.result, self.result.level if level is None else level
        total = arguments.one_of("of", of or result.main_total, *result.totals)
        own = result.by_stratum(total, level, by=by)
        rows = result.observed.index.to_numpy() if by is None else result.values_in(by).to_numpy()
        estimated = own.estimate.notna()
        if not result.pool:
            parts = self._tables(level).xs(total, level=1)[_COUNTS].groupby(rows).sum()
            taken = [*LIMITS * self.calibrated, "at_least"]
            own[taken] = parts[taken]
        elif self.calibrated:
            own[LIMITS] = self._dealt(total, level, rows)
            lower = self._dealt(total, CALIBRATED_LEVEL, rows)[:, 1]
            own["at_least"] = np.minimum(own.at_least, lower)
        own[LIMITS] = own[LIMITS].astype(float).where(estimated, own.observed, axis=0)
        table = completed(own, own.at_least).assign(skipped=own.skipped)
        table.loc[~estimated, [*LIMITS, *table.filter(like="undocumented")]] = float("nan")
        return table

    def _dealt(self, total: str, level: float, rows: np.ndarray) -> Floats:
        """(rows, 3) their shares of the whole answer, with each share's own error added.

        `rows` names the row that each stratum is in.
        """
        assert self.result.pool
        whole, borrowed = self._first.table(level), self.result.pool.borrowed
        unseen = whole[LIMITS].sub(whole.observed, axis=0)
        own = borrowed["concepts" if total == "concepts" else "pairs"]
        shares, row_of = own.shares, pd.factorize(rows)[0]
        if total == "synonyms":
            pairs, concepts = (
                unseen.estimate[k] * borrowed[k].shares for k in ("pairs", "concepts")
            )
            shares = np.maximum(pairs - concepts, 1e-3 * shares)
        shares, added = shares / shares.sum(), partial(np.bincount, row_of)
        counts = np.outer(added(shares), unseen.loc[total]) + 1
        middle, variances = counts[:, :1], added(shares**2 * own.variances) / added(shares) ** 2
        noise = ndtri((1 + level) / 2) ** 2 * (variances[:, None] + 1 / middle)
        ends = middle * np.exp([-1, 1] * np.sqrt(np.log(counts[:, 1:] / middle) ** 2 + noise)) - 1
        # Rounding the running sum makes the estimates add up to the whole.
        estimates = added(np.diff(np.round(shares.cumsum() * unseen.estimate[total]), prepend=0))
        lower, upper = np.clip(np.floor(ends[:, 0]), 0, estimates), np.ceil(ends[:, 1])
        limits = np.column_stack([estimates, lower, np.maximum(upper, estimates)])
        return added(self.result.observed[total]).astype(float)[:, None] + limits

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
        return codes | {"stratum_skipped", "stratum_borrowed", "thin_strata"}
