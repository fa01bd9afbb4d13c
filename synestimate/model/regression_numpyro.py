"""A regression as a NumPyro model."""

from dataclasses import dataclass

import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

from synestimate._base.errors import InputError
from synestimate.model.distributions import need_float64
from synestimate.model.numpyro_model import sampled_guide
from synestimate.model.regression import Logits, Named, Regression, log_likelihood
from synestimate.model.regression_prior import (
    SPREAD_DEGREES,
    CovariatePrior,
    normal_sites,
    spread_scales,
)


@dataclass(frozen=True, eq=False)
class RegressionModel:
    """A table with covariates, a model and a prior, to be called as a NumPyro model."""

    model: Regression
    prior: CovariatePrior

    def __post_init__(self) -> None:
        if self.prior.total_max:
            raise InputError("With covariates, only `fit` can keep to total_max; leave it out.")

    def __call__(self) -> None:
        """Sample the parameters; `listings` is a factor, and `expected_items` the total's mean."""
        need_float64()
        design, named = self.model.design, {}
        for name, site in normal_sites(self.model, self.prior).items():
            normal = dist.Normal(site.mean, site.scale).expand(site.shape).to_event()
            each = dist.ZeroSumNormal(site.scale, site.shape) if site.balanced else normal
            named[name] = numpyro.sample(name, each) if site.freedom else jnp.zeros(site.shape)
        for name, scale in spread_scales(self.model, self.prior).items():
            half_t = dist.FoldedDistribution(dist.StudentT(SPREAD_DEGREES, 0, scale))
            spread = dist.HalfNormal(scale) if self.model.classes > 1 else half_t
            named[name] = numpyro.sample(name, spread)
        if self.model.classes > 1:
            shares = dist.Dirichlet(jnp.full(self.model.classes, self.prior.term_share))
            named["term_share"] = numpyro.sample("term_share", shares)
        at = Logits.of({name: jnp.asarray(x) for name, x in named.items()}, design.lists)
        numpyro.deterministic("effect", design.to_effects @ at.standard)
        numpyro.factor("listings", design.rows.counts @ log_likelihood(design.rows, at))
        found = self.model.fates(at)[0].sum(axis=0)
        numpyro.deterministic("expected_items", (design.seen / found).sum())


def regression_guide(samples: Named) -> None:
    """One of NUTS's draws, picked at random."""
    latent = {name: x for name, x in samples.items() if name != "effect" and x.size}
    sampled_guide(latent | {"listing": samples["intercept"]})
