"""From a table's evidence and a calibration to each total, with its range."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from synestimate._base.arrays import Floats
from synestimate.answer.calibration import Calibration, Part, basis_of
from synestimate.answer.evidence import Evidence
from synestimate.answer.step import Basis, Step

LIMITS = ["estimate", "lower", "upper"]
AUDITED = "pairs_of_seen_concepts"
# Where little is unseen, real cases lack several times U and a table that follows the model lacks
# just U. So the estimate stops at this multiple, or at the lower quartile if that is higher.
_MOST_TIMES_CHAO = 3


@dataclass(frozen=True, eq=False)
class Unseen:
    """What one table lacks, by a calibration."""

    evidence: Evidence
    calibration: Calibration

    @property
    def uses_text(self) -> bool:
        return self.evidence.chao_text is not None and self.calibration.has_text

    @property
    def observed(self) -> dict[str, int]:
        pairs, concepts = self.evidence.pairs, self.evidence.concepts
        return {"concepts": concepts, "pairs": pairs, "synonyms": pairs - concepts}

    @cached_property
    def _counts(self) -> dict[str, Any]:
        return asdict(self.evidence)

    def basis(self, part: Part) -> Basis:
        return basis_of(self._counts, part, self.uses_text)

    def step(self, part: Part) -> Step:
        return self.calibration.step(part, self.uses_text)

    def quantiles(self, part: Part, tails: ArrayLike) -> Floats:
        """Each unseen concept has a pair, so the parts bound one another."""
        counts = self.step(part).quantiles(self.basis(part), tails)
        if part == "apart":
            counts = np.maximum(counts, self.quantiles("concepts", tails))
        if part == "synonyms":
            most_concepts = self.quantiles("concepts", np.maximum(tails, np.subtract(1, tails)))
            counts = np.maximum(counts, self.quantiles("pairs", tails) - most_concepts)
        return counts if part == "pairs" else np.minimum(counts, self.quantiles("pairs", tails))

    def estimate(self, part: Part) -> float:
        if part == "synonyms":
            return self.estimate("pairs") - self.estimate("concepts")
        most = _MOST_TIMES_CHAO * self.basis(part).chao
        count = float(np.round(np.clip(most, *self.quantiles(part, [0.25, 0.5]))))
        if part == "apart":
            count = max(count, self.estimate("concepts"))
        return count if part == "pairs" else min(count, self.estimate("pairs"))


def tails_of(level: float) -> list[float]:
    return [(1 - level) / 2, (1 + level) / 2]


def calibrated(unseen: Unseen, level: float) -> pd.DataFrame:
    """A row of observed, estimate, lower and upper for each total."""
    parts: tuple[Part, ...] = ("concepts", "pairs", "synonyms")
    rows: dict[str, list[float]] = {
        part: [unseen.estimate(part), *unseen.quantiles(part, tails_of(level))] for part in parts
    }
    return with_seen(unseen.observed, rows)


def with_seen(observed: dict[str, int], unseen: dict[str, list[float]]) -> pd.DataFrame:
    """Whole numbers, rounded outwards, from each total's unseen count and its limits."""
    rows = {
        name: observed[name]
        + np.array([count, np.floor(min(low, count)), np.ceil(max(high, count))])
        for name, (count, low, high) in unseen.items()
    }
    table = pd.DataFrame.from_dict(rows, "index", columns=LIMITS)
    table.insert(0, "observed", pd.Series(observed))
    return table


def completed(table: pd.DataFrame, floors: Any) -> pd.DataFrame:
    """With the floor, which is never above the range, and the shares undocumented."""
    shares = (1 - table[LIMITS].rdiv(table.observed, axis=0)).fillna(0.0)
    return table[["observed", *LIMITS]].assign(
        at_least=np.minimum(pd.Series(floors).reindex(table.index), table.lower),
        undocumented=shares.estimate,
        undocumented_lower=shares.lower,
        undocumented_upper=shares.upper,
    )
