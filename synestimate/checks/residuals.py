"""Residuals by pattern, of any fit of a capture table."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from synestimate._base.arrays import Floats
from synestimate._base.errors import InputError
from synestimate.api import one_fit
from synestimate.checks.log_linear.result import LogLinearFit
from synestimate.classical.estimators import Patterns
from synestimate.classical.residuals import residual_table
from synestimate.model.regression import Regression
from synestimate.results.draws import thinned
from synestimate.results.fit import Fit
from synestimate.results.predictions import quick_logs

_DRAWS, _WORK = 200, 100_000_000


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


class _Kinds(NamedTuple):
    """The kinds of item at one draw, whose lists are independent but for a response.

    Attributes:
        shares: (kinds,) of the seen items.
        first: (kinds, T) each list's chance of finding an item that no earlier one has.
        later: the same for one that has been found, which a behavioural response changes.
    """

    shares: Floats
    first: Floats
    later: Floats


def _expected(fit: Fit, patterns: Patterns) -> Floats:
    found = patterns.cumsum(axis=1) > patterns
    outcomes = np.hstack(
        [patterns & ~found, ~patterns & ~found, patterns & found, ~patterns & found]
    ).astype(float)
    most = max(_WORK // (_DRAWS * max(len(patterns), 4 * patterns.shape[1])), 1)
    draws = _by_covariates(fit, fit.regression, most) if fit.regression else _by_class(fit)
    means = []
    for shares, *chances in draws:
        first, later = np.clip(chances, 1e-300, 1 - 1e-16)
        logs = np.hstack([np.log(first), np.log1p(-first), np.log(later), np.log1p(-later)])
        seen = -np.expm1(np.log1p(-first).sum(axis=1))
        means.append(np.exp(outcomes @ logs.T) @ (shares / seen))
    return fit.data.pair_count * np.mean(means, axis=0)


def _by_class(fit: Fit) -> Iterator[_Kinds]:
    for parameters in map(fit.likelihood.parameters, np.exp(quick_logs(fit, _DRAWS))):
        chances = np.clip(parameters.listing[0], 1e-300, 1 - 1e-16)
        seen = parameters.term_share[0] * -np.expm1(np.log1p(-chances).sum(axis=1))
        yield _Kinds(seen / seen.sum(), chances, chances)


def _by_covariates(fit: Fit, model: Regression, most: int) -> Iterator[_Kinds]:
    """A kind is a profile and a component. Of very many, each draw takes a systematic sample."""
    rng, design = np.random.default_rng(fit.seed), model.design
    for at in model.each(thinned(fit.samples, _DRAWS)):
        found = model.fates(at)[0]
        shares = (found / found.sum(axis=0) * design.seen / design.seen.sum()).ravel()
        kinds = np.arange(len(shares))
        if len(kinds) > most:
            kinds = shares.cumsum()[:-1].searchsorted((np.arange(most) + rng.random()) / most)
            shares = np.full(most, 1 / most)
        components, profiles = np.divmod(kinds, found.shape[1])
        yield _Kinds(shares, *(at.chances(design.basis[k], profiles, components) for k in (0, -1)))
