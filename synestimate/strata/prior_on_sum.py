"""A prior on N, where N is the sum of the strata."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from scipy.special import gammaln

from synestimate._base.arrays import Floats
from synestimate._base.errors import InputError
from synestimate.fitting.fit import model_prior
from synestimate.fitting.options import FittingOptions
from synestimate.model.priors import IN_PLAIN_NUMBERS, LogitPrior, Prior, is_proper

_STEPS = 300


def settled_by(prior: Prior | LogitPrior, pool: bool | None) -> bool | None:
    """Whether to pool. What a prior is on must not depend on how thin the strata happen to be."""
    if not (prior.total_median or prior.total_max):
        return bool(pool) if is_proper(prior.total) else pool
    if pool is False:
        raise InputError(
            f"The prior's {'total_median' if prior.total_median else 'total_max'} is of all the "
            "strata together, so they cannot be fitted separately. Leave out --no-pool. For a "
            "prior on one stratum's N, fit that stratum's rows."
        )
    return True


def for_one_stratum(options: FittingOptions, has_concepts: bool) -> FittingOptions:
    """A pool's options, without what they say of the sum."""
    given = options["prior"]
    prior = model_prior(given, has_concepts, options["method"])
    unset = [*IN_PLAIN_NUMBERS, *["total"] * is_proper(prior.total)]
    if isinstance(given, Mapping):
        return options | {"prior": {k: v for k, v in given.items() if k not in unset}}
    plain = given and replace(prior, **{name: getattr(type(prior), name) for name in unset})
    return options | {"prior": plain}


def standard_normal_under(
    prior: Prior | LogitPrior,
    total_at: Callable[[Floats], Floats],
    start: Floats,
    rng: np.random.Generator,
) -> Floats:
    """Each z ~ N(0, 1) given the prior on its `total_at(z)`, by Metropolis from a feasible z."""
    shape, rate = prior.total if is_proper(prior.total) else (1.0, 1.0)

    def log_density(z: Floats) -> Floats:
        total = total_at(z)
        own = gammaln(total + shape) - gammaln(total + 1) + total * np.log(rate)
        return np.where(total <= prior.maximum, own - z**2 / 2, -np.inf)

    z, density = start, log_density(start)
    # A narrow prior needs short steps, and a wide one long steps.
    for length in np.resize([2, 0.5, 0.05], _STEPS):
        proposed = z + length * rng.standard_normal(z.shape)
        new = log_density(proposed)
        taken = new + rng.standard_exponential(z.shape) > density
        z, density = np.where(taken, proposed, z), np.where(taken, new, density)
    return z
