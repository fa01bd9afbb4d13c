"""From draws to estimates and limits."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from synestimate._base import arguments


def quantiles(draws: Mapping[Any, np.ndarray], level: float) -> pd.DataFrame:
    """A row of estimate, lower and upper for each array of draws."""
    level = arguments.between("level", level, 0, 1)
    tails = [0.5, (1 - level) / 2, (1 + level) / 2]
    rows = [np.quantile(values, tails, method="inverted_cdf") for values in draws.values()]
    return pd.DataFrame(rows, index=list(draws), columns=["estimate", "lower", "upper"])
