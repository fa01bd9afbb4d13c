"""The mixture or the two-stage model as a NumPyro model, and its closed-form variational guide.

Both need float64, so use them inside `with jax.enable_x64(True):`.
"""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist

from synestimate.model import device_coverage
from synestimate.model.device_table import DeviceTable, device_expect, log_z, natural_weights
from synestimate.model.priors import Prior
from synestimate.model.structure import Cells, Floats, Structure
from synestimate.model.table import Table
from synestimate.model.totals import draw_given, expected_totals, observed_totals


def model(table: Table, structure: Structure, prior: Prior, *, totals: bool = False) -> None:
    """Sample θ from its prior, and add log Z, in which everything unseen is summed out.

    The sites are `concept_share`, `term_share`, `listing`, `gamma` and `coverage`, less any that
    is fixed or absent. `expected_concepts`, `expected_pairs`, `expected_synonyms` and
    `expected_phi`, or `expected_items`, are recorded. With `totals`, for `Predictive`, the totals
    themselves are drawn too, under their own names.
    """
    with jax.ensure_compile_time_eval():
        data = on_device(table, structure)
    logs = _sample(structure, structure.split(prior.concentrations(structure)))
    numpyro.factor("log_z", log_likelihood(data, structure, logs, prior))

    if structure.two_stage:
        natural = device_coverage.flat_weights(logs)
        expected = device_coverage.device_expect(data, structure, natural, prior.total)
        per_concept = 1 + expected.odds
    else:
        natural = natural_weights(logs)
        expected = device_expect(data, natural, prior.total)
        per_concept = -1 / jnp.expm1(expected.terms.log_pattern[:, -1])
    for name, mean in expected_totals(table, expected).items():
        numpyro.deterministic(f"expected_{name}", mean)
    if structure.has_concepts:
        numpyro.deterministic("expected_phi", jnp.vdot(expected.unseen_concepts, per_concept))
    if totals:
        names = [*observed_totals(table), *["phi"] * structure.has_concepts]
        # JAX's own Poisson sampler works in float32, too coarse for large totals.
        drawn = jax.pure_callback(
            partial(_draw, table, structure, prior, names),
            jax.ShapeDtypeStruct((len(names), 2), jnp.uint32),
            jax.lax.bitcast_convert_type(natural, jnp.uint32),
            jax.random.bits(numpyro.prng_key(), (2,), jnp.uint32),
            vmap_method="sequential",
        )
        for name, value in zip(
            names, jax.lax.bitcast_convert_type(drawn, jnp.float64), strict=True
        ):
            numpyro.deterministic(name, value)


def on_device(table: Table, structure: Structure) -> Any:
    if structure.two_stage:
        return device_coverage.DeviceCoverage.of(table.coverage)
    return DeviceTable.of(table)


def log_likelihood(
    data: Any, structure: Structure, log_cells: Cells[jax.Array], prior: Prior
) -> jax.Array:
    """log Z of what `on_device` gave."""
    if structure.two_stage:
        natural = device_coverage.flat_weights(log_cells)
        return device_coverage.log_z(data, structure, natural, prior.total)
    return log_z(data, natural_weights(log_cells), prior.total)


def guide(structure: Structure, concentration: Floats, **_: bool) -> None:
    """The Dirichlets and Betas of coordinate ascent, as parameters that SVI may move."""
    starts = structure.split(concentration)
    _sample(
        structure,
        Cells(
            *(
                numpyro.param(f"{name}_concentration", start, constraint=dist.constraints.positive)
                if start.size and start.shape[-1] > 1
                else start
                for name, start in starts._asdict().items()
            )
        ),
    )


def _sample(structure: Structure, concentrations: Cells) -> Cells[jax.Array]:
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
    listing = listing[0] if structure.two_stage else listing
    stopping = stopping[0] if structure.size_prior == "shared" else stopping
    return Cells(
        shares("concept_share", concentrations.concept_share),
        shares("term_share", concentrations.term_share),
        chances("listing", listing).reshape(structure.shapes.listing),
        chances("gamma", stopping).reshape(-1, 2),
        chances("coverage", concentrations.coverage),
    )


def _draw(
    table: Table, structure: Structure, prior: Prior, names: list[str], bits: Any, seed: Any
) -> np.ndarray:
    """Floats cross as pairs of integers, since a callback's thread may not have float64 on."""
    rng = np.random.default_rng(np.asarray(seed))
    natural = np.ascontiguousarray(bits).view(np.float64).reshape(1, *structure.natural_shape)
    drawn = draw_given(table, structure, natural, prior, rng)
    return np.array([drawn[name] for name in names], dtype=np.float64).view(np.uint32)
