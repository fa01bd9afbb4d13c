"""What NUTS returns. This needs no JAX, so a saved fit opens without it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from synestimate._base.arrays import Floats
from synestimate.model.totals import Totals

Statistics = dict[str, np.ndarray]

# The fewest draws of a chain.
BLOCK = 50
TARGET_ESS = 400
UNMIXED_R_HAT = 1.05


@dataclass(frozen=True, eq=False)
class Samples:
    """Every array is (chains, draws, ...).

    Attributes:
        totals: each total, φ, and the moments of a concept's size.
        parameters: each parameter, with classes matched.
        statistics: the sampler's own.
        diagnostics: R-hat and effective sample sizes.
        modes: a row for each group of chains that agree.
    """

    totals: Totals
    parameters: dict[str, Floats]
    statistics: Statistics
    diagnostics: pd.DataFrame
    modes: pd.DataFrame

    @property
    def mixed(self) -> bool:
        """Whether the chains of each mode have mixed."""
        return bool(self.modes.ess.min() >= TARGET_ESS and self.modes.r_hat.max() <= UNMIXED_R_HAT)

    @property
    def converged(self) -> bool:
        return len(self.modes) == 1 and self.mixed

    @property
    def divergences(self) -> int:
        return int(self.statistics["diverging"].sum())
