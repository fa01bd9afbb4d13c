"""The redundancy model in NumPyro, its guide, and NUTS.

The model and the guide need float64, so use them inside `with jax.enable_x64(True):`.
"""

from typing import Any, ClassVar

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpy.typing import ArrayLike
from numpyro.infer import MCMC, NUTS, init_to_value
from scipy.special import betaln

from synestimate._base.errors import InputError
from synestimate.model.device import need_float64
from synestimate.redundancy.experiments import as_shares
from synestimate.redundancy.likelihoods import (
    SMALLEST_KEPT,
    Likelihood,
    Mentions,
    given_spares,
    summed_over_spares,
)
from synestimate.redundancy.spares import DISPERSIONS, Spares, log_missed, log_none_kept
from synestimate.redundancy.variational import fit_guide

CHAINS = 4
_WARMUP = 400
_STATISTICS = {"diverging": "diverging", "energy": "energy", "num_steps": "n_steps"}


class MentionOutcomes(dist.Distribution):
    """Whether one mention is recalled in each experiment, with its K summed out.

    Args:
        kept: each experiment's ρ, between 0 and 1.
        spare_per_mention: μ, the mean of K.
        dispersion: φ; 1 is the geometric family.
    """

    arg_constraints: ClassVar[dict[str, Any]] = {
        "spare_per_mention": dist.constraints.nonnegative,
        "dispersion": dist.constraints.positive,
    }
    support = dist.constraints.independent(dist.constraints.boolean, 1)
    pytree_aux_fields = ("kept",)

    def __init__(
        self,
        kept: ArrayLike,
        spare_per_mention: Any,
        dispersion: Any = 1.0,
        *,
        validate_args: bool | None = None,
    ) -> None:
        need_float64()
        self.kept = tuple(as_shares(kept).tolist())
        if not SMALLEST_KEPT <= min(self.kept) <= max(self.kept) < 1:
            raise InputError(f"Each of kept must be at least {SMALLEST_KEPT}, and less than 1.")
        self.spare_per_mention, self.dispersion = spare_per_mention, dispersion
        super().__init__((), (len(self.kept),), validate_args=validate_args)

    def sample(self, key: Any, sample_shape: tuple[int, ...] = ()) -> jax.Array:
        of_spares, of_outcomes = jax.random.split(key)
        shape = 1 / jnp.maximum(self.dispersion, 1e-12)
        spares = dist.NegativeBinomial2(self.spare_per_mention, shape).sample(
            of_spares, sample_shape
        )
        missed = (spares[..., None] + 1) * np.log1p(-np.array(self.kept))
        return jax.random.bernoulli(of_outcomes, -jnp.expm1(missed))

    def log_prob(self, value: Any, intermediates: Any = None) -> jax.Array:
        kept, level_of, repeats = np.unique(self.kept, return_inverse=True, return_counts=True)
        hits = value @ np.eye(len(kept))[level_of]
        spares = Spares(self.spare_per_mention, self.dispersion)
        if not isinstance(hits, np.ndarray) or hits.ndim != 2:
            return summed_over_spares(*given_spares(hits, kept, repeats, jnp), spares, jnp)
        hits, pattern_of = np.unique(hits, axis=0, return_inverse=True)
        return summed_over_spares(*given_spares(hits, kept, repeats), spares, jnp)[pattern_of]


def model(likelihood: Likelihood, family: str = "geometric", *, predict: bool = False) -> None:
    """Sample the parameters, and observe each mention's `outcomes` or each level's `recalled`.

    With `predict`, those are drawn instead. Experiments that keep all or nothing are left out.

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
    # `Predictive` masks the model, and would return a copy of the data for every draw.
    if predict or numpyro.get_mask() is not False:
        _observe(likelihood, spares, predict)


def _observe(evidence: Likelihood, spares: Spares, predict: bool) -> None:
    if isinstance(evidence, Mentions):
        kept, outcomes = evidence.data.kept, evidence.data.outcomes
        assert outcomes is not None
        partial = (kept > 0) & (kept < 1)
        with numpyro.plate("mention", evidence.data.mentions):
            each = MentionOutcomes(kept[partial], *spares)
            numpyro.sample("outcomes", each, obs=None if predict else outcomes[partial].T)
        return
    hits, trials = evidence.hits, evidence.hits + evidence.misses
    missed = log_missed(spares, evidence.kept, jnp)
    recalls = dist.Binomial(trials.astype(np.int64), logits=jnp.log(-jnp.expm1(missed)) - missed)
    with numpyro.plate("level", len(hits)), numpyro.handlers.scale(scale=1 / evidence.discount):
        numpyro.sample("recalled", recalls, obs=None if predict else hits)
        if not predict:
            # Eq. 3, and so the fit's ELBO, has no binomial coefficient.
            numpyro.factor("order", np.log1p(trials) + betaln(hits + 1, evidence.misses + 1))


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
