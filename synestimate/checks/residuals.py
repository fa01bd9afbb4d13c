"""Residuals by pattern, of any fit of a capture table."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from synestimate._base.arrays import Floats
from synestimate._base.errors import InputError
from synestimate.api import one_fit
from synestimate.checks.log_linear.result import LogLinearFit
from synestimate.classical.estimators import Patterns
from synestimate.classical.residuals import residual_table
from synestimate.results.fit import Fit
from synestimate.results.predictions import quick_logs

_DRAWS = 200


def residuals(fit: Any, level: float | None = None) -> pd.DataFrame:
    """A row for each pattern: its number of lists, observed, expected, pearson, deviance, outside.

    `pearson` and `deviance` are the two usual residuals. `outside` marks a count too far out for
    chance at `level`, by its Poisson tail and allowing for the number of rows. With over twelve
    lists, the patterns of the most lists share one row.

    Args:
        fit: a `LogLinearFit`, which stands for its named or chosen model; or a `Fit` of a capture
            table, or its file, whose expected counts are posterior means.
    """
    if isinstance(fit, LogLinearFit):
        return fit.residuals(level)
    fit = one_fit(fit).at_level(level)
    if fit.data.concepts is not None:
        raise InputError(
            "Residuals by pattern are for a capture table. A concept's terms are not listed "
            "independently, so check this fit with check_fit."
        )
    return residual_table(fit.data, partial(_expected, fit), fit.level)


def _expected(fit: Fit, patterns: Patterns) -> Floats:
    draws, shares = np.exp(quick_logs(fit, _DRAWS)), np.zeros(len(patterns))
    listed = patterns.astype(float)
    for parameters in map(fit.likelihood.parameters, draws):
        chances = np.clip(parameters.listing[0], 1e-300, 1 - 1e-16)
        missed, classes = np.log1p(-chances), parameters.term_share[0]
        each = np.exp(listed @ (np.log(chances) - missed).T + missed.sum(axis=1))
        shares += each @ classes / (-np.expm1(missed.sum(axis=1)) @ classes)
    return fit.data.pair_count * shares / len(draws)
