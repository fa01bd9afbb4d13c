"""Any `Model` as a NumPyro model, with its closed-form guide; and the logit prior's model.

All need float64, so use them inside `with jax.enable_x64(True):`.
"""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist

from synestimate._base.arrays import Floats
from synestimate.model.base import Model
from synestimate.model.device import device_expect, log_z
from synestimate.model.layout import Cells
from synestimate.model.priors import LogitPrior, Prior
from synestimate.model.table import Table
from synestimate.model.totals import expected_totals


def numpyro_model(table: Table, model: Model, prior: Prior, *, totals: bool = False) -> None:
    """Sample θ from its prior, and add log Z, in which everything unseen is summed out.

    The sites are `concept_share`, `term_share`, `listing`, `gamma` and `coverage`, less any that
    is fixed or absent. `expected_concepts`, `expected_pairs`, `expected_synonyms` and
    `expected_phi`, or `expected_items`, are recorded. With `totals`, for `Predictive`, the totals
    themselves are drawn too, under their own names.
    """
    with jax.ensure_compile_time_eval():
        data = model.on_device(table)
    logs = _sample(model, model.split(prior.concentrations(model)))
    natural = model.device_natural(logs)
    numpyro.factor("log_z", log_z(model, data, natural, prior.total))
    expected = device_expect(model, data, natural, prior.total)
    means = expected_totals(table, expected) | model.expected_parts(expected)
    for name, mean in means.items():
        numpyro.deterministic(f"expected_{name}", mean)
    if totals:
        names = list(means)
        # JAX's own Poisson sampler works in float32, too coarse for large totals.
        drawn = jax.pure_callback(
            partial(_draw, table, model, prior, names),
            jax.ShapeDtypeStruct((len(names), 2), jnp.uint32),
            jax.lax.bitcast_convert_type(natural, jnp.uint32),
            jax.random.bits(numpyro.prng_key(), (2,), jnp.uint32),
            vmap_method="sequential",
        )
        for name, value in zip(
            names, jax.lax.bitcast_convert_type(drawn, jnp.float64), strict=True
        ):
            numpyro.deterministic(name, value)


def numpyro_guide(model: Model, concentration: Floats, **_: bool) -> None:
    """The Dirichlets and Betas of coordinate ascent, as parameters that SVI may move."""
    starts = model.split(concentration)
    _sample(
        model,
        Cells(
            *(
                numpyro.param(f"{name}_concentration", start, constraint=dist.constraints.positive)
                if start.size and start.shape[-1] > 1
                else start
                for name, start in starts._asdict().items()
            )
        ),
    )


def _sample(model: Model, concentrations: Cells) -> Cells[jax.Array]:
    def shares(name: str, concentration: Floats) -> jax.Array:
        if concentration.shape[-1] == 1:
            return jnp.zeros(concentration.shape)
        return jnp.log(numpyro.sample(name, dist.Dirichlet(jnp.asarray(concentration)).to_event()))

    def chances(name: str, concentration: Floats) -> jax.Array:
        if not concentration.size:
            return jnp.zeros(concentration.shape)
        chance = numpyro.sample(
            name, dist.Beta(concentration[..., 0], concentration[..., 1]).to_event()
        )
        return jnp.stack([jnp.log(chance), jnp.log1p(-chance)], axis=-1)

    listing, stopping = concentrations.listing, concentrations.stopping
    listing = listing[0] if model.shares_term_classes else listing
    stopping = stopping[0] if model.size_prior == "shared" else stopping
    return Cells(
        shares("concept_share", concentrations.concept_share),
        shares("term_share", concentrations.term_share),
        chances("listing", listing).reshape(model.shapes.listing),
        chances("gamma", stopping).reshape(-1, 2),
        chances("coverage", concentrations.coverage),
    )


def _draw(
    table: Table, model: Model, prior: Prior, names: list[str], bits: Any, seed: Any
) -> np.ndarray:
    """Floats cross as pairs of integers, since a callback's thread may not have float64 on."""
    rng = np.random.default_rng(np.asarray(seed))
    natural = np.ascontiguousarray(bits).view(np.float64).reshape(1, *model.natural_shape)
    drawn = model.draw_totals(table, natural, prior.total, rng)
    return np.array([drawn[name] for name in names], dtype=np.float64).view(np.uint32)


def logit_model(table: Table, model: Model, prior: LogitPrior) -> None:
    """Sample the effects from their prior, and add log Z, in which N is summed out.

    The sites are `list_effect` (b), `class_spread` (σ), `interaction_spread` (τ), `class_effect`
    (a), `interaction` (e) and, with several classes, `term_share`. `listing` and
    `expected_items` are recorded.
    """
    with jax.ensure_compile_time_eval():
        data = model.on_device(table)
    classes, lists, standard = model.term_classes, model.sources, dist.Normal()
    effect = numpyro.sample(
        "list_effect", dist.Normal(*prior.list_effect).expand([lists]).to_event()
    )
    sigma = numpyro.sample("class_spread", dist.HalfNormal(prior.class_spread))
    tau = numpyro.sample("interaction_spread", dist.HalfNormal(prior.interaction_spread))
    level = numpyro.sample("class_effect", standard.expand([classes]).to_event())
    interaction = numpyro.sample("interaction", standard.expand([classes, lists]).to_event())
    shares = jnp.ones((1, classes))
    if classes > 1:
        shares = numpyro.sample("term_share", dist.Dirichlet(prior.term_share * shares).to_event())
    logits = effect + sigma * level[:, None] + tau * interaction
    numpyro.deterministic("listing", jax.nn.sigmoid(logits)[None])

    missed = jnp.log(shares[0]) - jax.nn.softplus(logits).sum(axis=1)
    natural = jnp.append(0.0, jnp.column_stack([missed, logits]))[None]
    numpyro.factor("log_z", log_z(model, data, natural, prior.total))
    unseen = device_expect(model, data, natural, prior.total).unseen_terms.sum()
    numpyro.deterministic("expected_items", table.seen + unseen)
