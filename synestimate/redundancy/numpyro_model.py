"""The redundancy model in NumPyro, its guide, and NUTS.

The model and the guide need float64, so use them inside `with jax.enable_x64(True):`.
"""

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.infer import MCMC, NUTS, init_to_value

from synestimate._base.errors import InputError
from synestimate.redundancy.likelihoods import Likelihood
from synestimate.redundancy.spares import DISPERSIONS, Spares, log_none_kept
from synestimate.redundancy.variational import fit_guide

CHAINS = 4
_WARMUP = 400
_STATISTICS = {"diverging": "diverging", "energy": "energy", "num_steps": "n_steps"}


def model(likelihood: Likelihood, family: str = "geometric") -> None:
    """Sample the parameters, and add the likelihood, in which every K is summed out.

    The geometric family samples `gamma`; the others `log_mean`, and the negative binomial
    `log_dispersion` too. `gamma`, `spare_per_mention` and `dispersion` are always recorded.
    """
    if family == "geometric":
        gamma = numpyro.sample("gamma", dist.Beta(1.0, 1.0))
        mean = (1 - gamma) / gamma
    else:
        mean = jnp.exp(numpyro.sample("log_mean", dist.Logistic(0.0, 1.0)))
    dispersion: jax.Array | float | None = DISPERSIONS[family]
    if dispersion is None:
        dispersion = jnp.exp(numpyro.sample("log_dispersion", dist.Logistic(0.0, 1.0)))
    spares = Spares(
        numpyro.deterministic("spare_per_mention", mean),
        numpyro.deterministic("dispersion", jnp.asarray(dispersion)),
    )
    if family != "geometric":
        numpyro.deterministic("gamma", jnp.exp(log_none_kept(spares, 1.0, jnp)))
    numpyro.factor("outcomes", likelihood.log_likelihood(spares, jnp))


def guide(likelihood: Likelihood, family: str = "geometric") -> None:
    """The Beta of coordinate ascent, as parameters that SVI may move."""
    if family != "geometric":
        raise InputError("Only the geometric family has a closed-form guide.")
    start = np.array(fit_guide(likelihood))
    concentration = numpyro.param("concentration", start, constraint=dist.constraints.positive)
    numpyro.sample("gamma", dist.Beta(*jnp.asarray(concentration)))


def sample(
    likelihood: Likelihood, family: str, start: Spares, draws: int, seed: int
) -> tuple[Spares, dict[str, np.ndarray]]:
    """Draws, one chain after another, and the sampler's statistics as chains × draws."""
    values = {
        "gamma": 1 / (1 + start.mean),
        "log_mean": np.log(start.mean),
        "log_dispersion": np.log(start.dispersion),
    }
    with jax.enable_x64(True):
        kernel = NUTS(
            model,
            dense_mass=True,
            target_accept_prob=0.9,
            init_strategy=init_to_value(values=values),
        )
        sampler = MCMC(
            kernel,
            num_warmup=_WARMUP,
            num_samples=-(-draws // CHAINS),
            num_chains=CHAINS,
            # One compilation serves all the chains.
            chain_method=lambda chain: lambda starts: jax.lax.map(chain, starts),
            progress_bar=False,
        )
        sampler.run(jax.random.key(seed), likelihood, family, extra_fields=tuple(_STATISTICS))
        drawn, extra = jax.device_get((sampler.get_samples(), sampler.get_extra_fields(True)))
    statistics = {name: extra[field] for field, name in _STATISTICS.items()}
    return Spares(drawn["spare_per_mention"], drawn["dispersion"]), statistics
