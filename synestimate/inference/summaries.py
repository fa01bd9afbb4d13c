"""From draws to tables of estimates and limits."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from synestimate._base import arguments
from synestimate.model.structure import Floats
from synestimate.model.totals import Totals


def quantiles(draws: Mapping[Any, Floats], level: float) -> pd.DataFrame:
    """A row of estimate, lower and upper for each array of draws."""
    level = arguments.between("level", level, 0, 1)
    tails = [0.5, (1 - level) / 2, (1 + level) / 2]
    rows = [np.quantile(values, tails, method="inverted_cdf") for values in draws.values()]
    return pd.DataFrame(rows, index=list(draws), columns=["estimate", "lower", "upper"])


def summary_table(
    observed: pd.Series, draws: Totals, floors: Mapping[str, float], level: float, label: str
) -> pd.DataFrame:
    """A row for each total that is `observed`. `label` says how the intervals were made."""
    table = quantiles({name: draws[name] for name in observed.index}, level)
    table.insert(0, "observed", observed)
    table["undocumented"] = (1 - observed / table.estimate).fillna(0.0)
    table["at_least"] = pd.Series(floors)
    table.attrs["interval"] = label
    return table
