"""The warnings that only a fit with covariates can have."""

import numpy as np

from synestimate._base.arrays import Floats
from synestimate._base.notices import Notice, some
from synestimate.model.design import label_of
from synestimate.model.regression import Regression
from synestimate.model.regression_prior import CovariatePrior, spread_scales
from synestimate.model.regression_replicates import differing_by_list
from synestimate.results.covariates import SPREADS, regression_of
from synestimate.results.draws import thinned
from synestimate.results.estimate import Estimate

_CHECKED_DRAWS = 100
# So few seen items should not stand for this share of the total.
_FEW_ITEMS, _LARGE_SHARE, _FAINT = 5, 0.2, 0.2


def cautions_of_covariates(fit: Estimate) -> list[Notice]:
    regression, prior = regression_of(fit, "effects"), fit.prior
    assert isinstance(prior, CovariatePrior)
    used = {*spread_scales(regression, prior), *["term_share"] * (regression.classes > 1)}
    found = _of_lists(fit, regression) + _of_faint_items(fit, regression)
    return found + [
        Notice(
            "prior_unused", f"This model has no {name}, so the prior given for it has no effect."
        )
        for name in (*SPREADS, "term_share")
        if name not in used and getattr(prior, name) != getattr(CovariatePrior(), name)
    ]


def _of_faint_items(fit: Estimate, regression: Regression) -> list[Notice]:
    draws = regression.each(thinned(fit.samples, _CHECKED_DRAWS))
    found: Floats = np.median([regression.fates(at)[0].sum(axis=0) for at in draws], axis=0)
    seen, order = regression.design.seen, np.argsort(found)
    taken = np.diff(np.minimum(seen[order].cumsum(), _FEW_ITEMS), prepend=0)
    share, faintest = taken @ (1 / found[order]) / (seen / found).sum(), found[order[0]]
    if share < _LARGE_SHARE or faintest > _FAINT * np.average(found, weights=seen):
        return []
    where = label_of(regression.design.profiles.iloc[order[0]])
    said = (
        f"The {_FEW_ITEMS} seen items that were hardest to find stand for {share:.0%} of the "
        f"total; at {where} the chance of being seen is {faintest:.1%}. Items that are harder "
        "still would leave no trace, so the total may be too low. Check those values for errors, "
        "or limit the population to where the lists reach."
    )
    return [Notice("few_items_dominate", said)]


def _of_lists(fit: Estimate, regression: Regression) -> list[Notice]:
    draws, rng = thinned(fit.samples, _CHECKED_DRAWS), np.random.default_rng(fit.seed)
    if not (names := differing_by_list(regression, draws, rng)):
        return []
    terms = " + ".join(f"{name if name.isidentifier() else f'`{name}`'}:list" for name in names)
    said = (
        f"The lists differ in which items they favour by {some(names)}, and the model does not "
        f"allow for that, so the totals by group are unreliable. Add {terms} to --covariates."
    )
    return [Notice("effects_differ_by_list", said)]
