"""Whether the prior, and not the table, decides this fit's total."""

import numpy as np

from synestimate._base.arrays import Floats
from synestimate._base.notices import Notice
from synestimate.model.priors import IN_PLAIN_NUMBERS, LogitPrior
from synestimate.model.regression_prior import SPREAD_DEGREES
from synestimate.model.total_prior import UPPER_LEVEL, counted
from synestimate.results.estimate import Estimate

_SPREADS = ("class_spread", "interaction_spread", "item_spread")
# The draws are reweighted to spreads' priors this much narrower, and wider.
_NARROWER, _WIDER = 0.5, 1.5
_NOTABLE_MOVE = 1.1
# A maximum binds if the top tenth of the interval has this share of the draws.
_PILED_UP = 0.25


def cautions_of_prior(fit: Estimate) -> list[Notice]:
    # Under a Beta prior the ELBO chooses the classes, so too many are a fact about this table.
    of_classes = (
        _of_spreads(fit) if isinstance(fit.prior, LogitPrior) else fit.likelihood.cautions()
    )
    return of_classes + _of_total(fit) + _of_calibrated_answer(fit)


def median_under(fit: Estimate, factor: float) -> float:
    """The median of N if the prior on each spread had this many times its scale."""
    total, logs = fit.totals["items"].ravel(), np.zeros(1)
    for name in (name for name in _SPREADS if name in fit.samples):
        standard = fit.samples[name].ravel() / getattr(fit.prior, name)
        logs = logs + _log_density(name, standard / factor) - _log_density(name, standard)
    weights: Floats = np.broadcast_to(np.exp(logs - logs.max()), total.shape)
    # Ionides's truncation keeps a few draws from deciding.
    weights = np.minimum(weights, weights.mean() * np.sqrt(len(total)))
    return float(np.quantile(total, 0.5, weights=weights, method="inverted_cdf"))


def _log_density(name: str, standard: Floats) -> Floats:
    """A half-t for the items' own effects, and otherwise a half-normal."""
    if name == "item_spread":
        return -(SPREAD_DEGREES + 1) / 2 * np.log1p(standard**2 / SPREAD_DEGREES)
    return -(standard**2) / 2


def _of_spreads(fit: Estimate) -> list[Notice]:
    narrow, wide = median_under(fit, _NARROWER), median_under(fit, _WIDER)
    if max(narrow, wide) < _NOTABLE_MOVE * min(narrow, wide):
        return []
    said = (
        "The table says little about how much the items differ in being found, so the prior moves "
        f"the total: to about {narrow:,.0f} if it expects half as much difference, and {wide:,.0f} "
        "if half as much again. Report that range, or refit with other spreads in `prior`."
    )
    return [Notice("prior_moves_total", said)]


def _of_total(fit: Estimate) -> list[Notice]:
    prior, total = fit.prior, counted(fit.totals)
    lower, estimate = np.quantile(total, [1 - UPPER_LEVEL, 0.5])
    if prior.total_max and (total > 0.9 * prior.total_max + 0.1 * lower).mean() > _PILED_UP:
        limit = f"the maximum of {prior.total_max:,.0f}, and its draws pile up there"
    elif prior.total_upper and estimate > prior.total_upper:
        limit = f"the prior's upper limit of {prior.total_upper:,.0f}"
    else:
        return []
    said = (
        f"The table pulls the total beyond {limit}. Check that limit, and look for records that "
        "were not matched; a fit without it shows what the table says."
    )
    return [Notice("total_prior_conflict", said)]


def _of_calibrated_answer(fit: Estimate) -> list[Notice]:
    given = [name for name in IN_PLAIN_NUMBERS if getattr(fit.prior, name)]
    if not (given and fit.shortfall):
        return []
    said = (
        "The calibrated answer comes from known cases, and takes no account of the prior's "
        f"{', '.join(given)}. Only the model's totals do: see `fit.summary()`, or "
        "`fit.answer(calibration=None)`."
    )
    return [Notice("prior_unused", said)]
