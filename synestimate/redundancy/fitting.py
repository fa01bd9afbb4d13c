"""`fit_redundancy`: from a recall curve to the number of spare synonyms."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from synestimate._base.arguments import between, one_of, whole
from synestimate._base.errors import InputError
from synestimate._base.notices import Notice
from synestimate.redundancy.cautions import cautions
from synestimate.redundancy.experiments import Experiments, as_experiments
from synestimate.redundancy.likelihoods import Counts, Likelihood, Mentions, reuse_factor
from synestimate.redundancy.quadrature import integrate
from synestimate.redundancy.result import RedundancyFit
from synestimate.redundancy.spares import DISPERSIONS
from synestimate.redundancy.variational import elbo, fit_guide

_PILOT_DRAWS = 101


def fit_redundancy(
    kept: ArrayLike,
    recalled: ArrayLike | None = None,
    mentions: int | None = None,
    *,
    outcomes: ArrayLike | None = None,
    synonyms: int | None = None,
    family: str = "geometric",
    likelihood: str = "auto",
    method: str = "quadrature",
    level: float = 0.95,
    draws: int = 4000,
    seed: int = 0,
) -> RedundancyFit:
    """Estimate how many spare synonyms mentions have, from experiments that remove synonyms.

    Only mentions that need synonyms count: those recalled with all of them and missed with none.
    Every experiment must draw its synonyms afresh.

    Args:
        kept: The share of synonyms that each experiment kept.
        recalled: How many of the `mentions` each experiment still recalled.
        outcomes: Instead of those two, a 0/1 array of experiments × mentions.
        synonyms: How many synonyms those mentions' concepts have, for the row `spare_share`.
        family: "geometric", "poisson" or "negative_binomial".
        likelihood: "per_mention", the default with `outcomes`; "pooled", the default without,
            which is the paper's eq. 3 discounted for the reuse of mentions; or "independent",
            eq. 3 as it stands.
        method: "quadrature", which is exact; "nuts"; or "variational", the closed-form Beta guide.
    """
    data = as_experiments(kept, recalled, mentions, outcomes)
    dispersion = DISPERSIONS[one_of("family", family, *DISPERSIONS)]
    if one_of("likelihood", likelihood, "auto", "per_mention", "pooled", "independent") == "auto":
        likelihood = "pooled" if data.outcomes is None else "per_mention"
    one_of("method", method, "quadrature", "variational", "nuts")
    if method == "variational" and family != "geometric":
        raise InputError("Only the geometric family has a closed-form guide.")
    synonyms = None if synonyms is None else whole("synonyms", synonyms)
    level, draws = between("level", level, 0, 1), whole("draws", draws, 100, 100_000)
    rng = np.random.default_rng(whole("seed", seed, 0, 2**32 - 1))

    evidence = _evidence(data, likelihood, dispersion)
    posterior = integrate(evidence, dispersion, draws, rng)
    warnings = cautions(data, evidence, family, posterior.draws)
    if likelihood == "independent" and data.by_level().repeats.sum() > 1:
        warnings.append(
            Notice(
                "interval_too_narrow",
                "Eq. 3 ignores that experiments share mentions: intervals are too narrow.",
            )
        )
    fit = RedundancyFit(
        data=data,
        evidence=evidence,
        family=family,
        likelihood=likelihood,
        method="quadrature",
        level=level,
        seed=seed,
        synonyms=synonyms,
        spares=posterior.draws,
        log_evidence=posterior.log_evidence,
        cautions=tuple(warnings),
    )
    if method == "variational":
        guide = fit_guide(evidence)
        spares, bound = guide.draws(draws, rng), elbo(evidence, guide)
        return replace(fit, method=method, spares=spares, guide=guide, elbo=bound)
    return fit.nuts(draws) if method == "nuts" else fit


def _evidence(data: Experiments, likelihood: str, dispersion: float | None) -> Likelihood:
    if likelihood == "per_mention":
        return Mentions.of(data)
    counts = Counts.of(data)
    if likelihood == "independent":
        return counts
    # The posterior's centre, unlike the maximum, is never at a boundary.
    pilot = integrate(counts, dispersion, _PILOT_DRAWS, np.random.default_rng(0)).draws
    return replace(counts, discount=reuse_factor(data, pilot.median()))
