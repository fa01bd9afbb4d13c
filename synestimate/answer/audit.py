"""The terms that the seen concepts lack, from a sample that a curator has searched. No model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from synestimate._base.arrays import Floats, Integers
from synestimate._base.notices import Notice
from synestimate.answer.ranges import AUDITED, Unseen, calibrated, tails_of, with_seen
from synestimate.answer.sampling import Frame

FEWEST_AUDITED = 10
_DRAWS = 4000
_ROWS_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class Audit:
    """The first concepts of a frame's order, and the new terms found for each; NaN if skipped."""

    frame: Frame
    drawn: Integers
    found: Floats
    warnings: tuple[Notice, ...] = ()

    @property
    def looked_at(self) -> int:
        return int(np.isfinite(self.found).sum())

    @property
    def new_terms(self) -> int:
        return int(np.nansum(self.found))

    def unseen(self, draws: int = _DRAWS) -> tuple[float, Floats, Floats]:
        """The terms that all seen concepts lack: an estimate, and draws for either limit.

        What was found is known. The other concepts lack terms at the sample's mean rate per unit
        of chance. Its draws are a Bayesian bootstrap with one more concept, for the kind that a
        sample can miss: of rate zero for the lower limit, and twice the highest for the upper.
        A skipped concept may be unlike the rest, so it counts as zero, or as the highest.
        """
        chances, done = self.frame.chances[self.drawn], np.isfinite(self.found)
        rates, weights = np.nan_to_num(self.found) / chances, self.frame.standing_for(self.drawn)
        rest = max(1 - chances[done].sum(), 0)
        estimate = self.new_terms + rest * np.average(rates[done], weights=weights[done])
        one_term = 1 / np.median(self.frame.chances[self.frame.chances > 0])
        highest = (rates * np.minimum(2 * weights, 1)).max()
        low = np.append(rates, 0)
        high = np.append(np.where(done, rates, highest), max(2 * highest, one_term))
        terms = np.append(weights, 1) * np.stack([low, high, np.ones(len(low))])
        # Where few concepts are left, they stray from the mean too: the variance goes by 1/n + 1/m.
        left = rest**2 / max((np.delete(self.frame.chances, self.drawn[done]) ** 2).sum(), 1e-300)
        sample = weights.sum() ** 2 / (weights**2).sum()
        rng, shape = np.random.default_rng(0), 1 / (1 + sample / max(left, 1))
        sums = np.zeros((len(terms), draws))
        for block in np.split(terms, range(_ROWS_AT_ONCE, len(low), _ROWS_AT_ONCE), axis=1):
            sums += block @ rng.standard_gamma(shape, (block.shape[1], draws))
        lower, upper = self.new_terms + rest * sums[:2] / sums[2]
        return float(estimate), np.round(lower, 6), np.round(upper, 6)


def audited(unseen: Unseen, audit: Audit, level: float) -> pd.DataFrame:
    """As `calibrated`, with the seen concepts' pairs from the audit, and a row for those.

    The unseen concepts, and their pairs, keep their calibrated errors.
    """
    count, *ends = audit.unseen()
    count, tails = round(count), tails_of(level)
    grid = (np.arange(_DRAWS) + 0.5) / _DRAWS
    apart, concepts = unseen.quantiles("apart", grid), unseen.quantiles("concepts", grid)

    def limits(more: Floats | float) -> list[float]:
        return [np.quantile(end + more, tail) for end, tail in zip(ends, tails, strict=True)]

    pairs = count + unseen.estimate("apart")
    rows = {
        "pairs": [pairs, *limits(apart)],
        "synonyms": [pairs - unseen.estimate("concepts"), *limits(np.maximum(apart - concepts, 0))],
        AUDITED: [count, *limits(0)],
    }
    table = with_seen(unseen.observed | {AUDITED: unseen.evidence.pairs}, rows)
    return pd.concat([calibrated(unseen, level).loc[["concepts"]], table])
