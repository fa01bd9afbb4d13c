"""Signs that a fit of the redundancy model should not be taken at its word."""

import numpy as np
from scipy.optimize import minimize
from scipy.stats import chi2

from synestimate._base.notices import Notice
from synestimate.redundancy.experiments import Experiments
from synestimate.redundancy.likelihoods import Likelihood
from synestimate.redundancy.quadrature import BOUND, maximise
from synestimate.redundancy.spares import DISPERSIONS, Spares, log_none_kept, recall

_RARE = 0.001
# A gap in recall must be this many standard errors, and this large, to be worth a warning.
_GAP_ERRORS = 4.0
_GAP = 0.02
_LEAST_VISIBLE = 0.25


def cautions(data: Experiments, likelihood: Likelihood, family: str, draws: Spares) -> list[Notice]:
    best, top = maximise(likelihood, DISPERSIONS[family])
    found = (
        _wrong_curve(data, best),
        _wrong_family(likelihood, family, best, top),
        _moving_together(data),
        _beyond_the_levels(data, draws),
    )
    return [sentence for sentence in found if sentence]


def _wrong_curve(data: Experiments, best: Spares) -> Notice | None:
    levels = data.by_level()
    kept = levels.index.to_numpy()
    seen = (levels.recalled / levels.repeats / data.mentions).to_numpy()
    fitted = recall(best, kept)
    # One experiment's error is an upper bound on that of the mean of its repeats.
    error = np.sqrt((fitted * (1 - fitted) + 1 / data.mentions) / data.mentions)
    excess = np.abs(seen - fitted) / np.maximum(_GAP_ERRORS * error, _GAP)
    worst = int(excess.argmax())
    if excess[worst] <= 1:
        return None
    return Notice(
        "curve_misfit",
        f"The model does not fit the curve: with {kept[worst]:.1%} of synonyms kept, recall is "
        f"{seen[worst]:.1%}, and the model gives {fitted[worst]:.1%}.",
    )


def _wrong_family(likelihood: Likelihood, family: str, best: Spares, top: float) -> Notice | None:
    if DISPERSIONS[family] is None:
        return None
    # A local search is many times quicker than `maximise`, and any better fit makes the point.
    found = minimize(
        lambda logs: -likelihood.log_likelihood(Spares(*np.exp(logs))),
        [np.log(best.mean), 0.0],
        bounds=[(-BOUND, BOUND)] * 2,
    )
    gain = -found.fun - top
    if chi2.sf(2 * gain, 1) > _RARE:
        return None
    return Notice(
        "family_misfit",
        f"The negative binomial fits better than the {family} family, by {gain:,.1f} in "
        "log-likelihood. The intervals do not allow for that; compare the families.",
    )


def _moving_together(data: Experiments) -> Notice | None:
    """Cochran's Q: do the counts of repeats vary more than independent mentions would make them?"""
    if data.outcomes is None:
        return None
    statistic, freedom = 0.0, 0
    for share in data.by_level().index:
        repeats = data.outcomes[data.kept == share]
        if independent := repeats.var(axis=0).sum():
            statistic += (len(repeats) - 1) * repeats.sum(axis=1).var() / independent
            freedom += len(repeats) - 1
    if not freedom or chi2.sf(statistic, freedom) > _RARE:
        return None
    return Notice(
        "mentions_dependent",
        f"Mentions are lost together: repeats vary {statistic / freedom:.1f} times as much as they "
        "would with independent mentions, so the intervals are too narrow. Copies of a mention "
        "do that, and so do mentions that share synonyms.",
    )


def _beyond_the_levels(data: Experiments, draws: Spares) -> Notice | None:
    """Keeping the share ρ tells apart values of K up to about 1/ρ, and no larger."""
    smallest = data.by_level().index[0]
    visible = -np.expm1(log_none_kept(draws, smallest)) / smallest
    if np.median(visible / draws.mean) > _LEAST_VISIBLE:
        return None
    return Notice(
        "spares_extrapolated",
        f"So many mentions survive even with {smallest:.1%} of synonyms kept that the number of "
        "spare synonyms is extrapolated. Add experiments that keep fewer.",
    )
