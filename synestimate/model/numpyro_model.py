"""Any `Model`, under any prior, as a NumPyro model; and its guide. All need float64."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any, Literal

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax.scipy.special import betainc
from scipy.special import betaincinv

from synestimate._base.arguments import one_of
from synestimate._base.arrays import Floats
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_LISTINGS
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.listings import as_listings, listings_shape
from synestimate.model.base import Model
from synestimate.model.device import device_expect, log_z, need_float64
from synestimate.model.distributions import (
    ConceptListings,
    ItemListings,
    SeenCount,
    log_pair,
    need_proper,
)
from synestimate.model.layout import Cells
from synestimate.model.mixture import Mixture, OneLevel
from synestimate.model.priors import LogitPrior, Prior, log_constant
from synestimate.model.replicates import prior_totals
from synestimate.model.table import Table
from synestimate.model.total_prior import check_room, counted
from synestimate.model.totals import Totals, expected_totals
from synestimate.model.two_stage import TwoStage

_FAINTEST = 1e-50


@dataclass(frozen=True, eq=False)
class NumpyroModel:
    """A table, a model and a prior, to be called as a NumPyro model."""

    data: Annotations
    model: Model
    prior: Prior | LogitPrior

    def __post_init__(self) -> None:
        check_room(self.prior.maximum, self._table.seen)

    def __call__(
        self, *, predict: Literal["posterior", "prior"] | None = None, totals: bool = False
    ) -> None:
        """Sample the parameters, and observe `listings` and `seen`.

        Args:
            predict: observe nothing, and draw `listings` for as many concepts as the table has.
                With "prior", `seen` and the totals come from the prior on N too. That is the
                default under a `Predictive` that has neither samples nor a guide.
            totals: draw the totals, as is always done under `Predictive`.
        """
        need_float64()
        with numpyro.handlers.trace() as sites:
            chances = self._parameters()
        # `Predictive` masks the model, and would return a copy of the table for every draw.
        predicting = predict is not None or numpyro.get_mask() is False
        if predicting and predict is None and _none_is_given(sites):
            predict = "prior"
        if predict is not None and one_of("predict", predict, "posterior", "prior") == "prior":
            need_proper(self.prior.total)
            if self.prior.total_max:
                raise InputError("A prior predictive cannot be drawn under total_max.")
        shares = (jnp.log(jnp.maximum(each, 1e-300)) for each in chances[:2])
        logs = Cells(*shares, *map(log_pair, chances[2:]))
        natural, seen = self.model.device_natural(logs), self._table.seen
        if predict is not None:
            seen = self._listings(chances, None, seen if predict == "posterior" else None)
        elif not predicting:
            self._observe(chances, natural)
        if predict == "prior":
            self._draw(self._prior_totals, jnp.hstack([*map(jnp.ravel, logs), seen]))
            return
        expected = device_expect(self.model, self._device, natural, self.prior.total)
        if self.prior.total_max and not predicting:
            numpyro.factor("below_maximum", self._log_below(expected.unseen_concepts.sum()))
        means = expected_totals(self._table, expected) | self.model.expected_parts(expected)
        for name, mean in means.items():
            numpyro.deterministic(f"expected_{name}", mean)
        if totals or predicting:
            self._draw(self._posterior_totals, natural)

    @cached_property
    def _table(self) -> Table:
        return Table.of(self.data)

    @cached_property
    def _device(self) -> Any:
        with jax.ensure_compile_time_eval():
            return self.model.on_device(self._table)

    @cached_property
    def _observed(self) -> np.ndarray:
        return as_listings(self.data)

    @cached_property
    def _has_distribution(self) -> bool:
        small = prod(listings_shape(self.data)) <= MAX_LISTINGS
        return small and type(self.model) in (Mixture, OneLevel, TwoStage)

    def _parameters(self) -> Cells[jax.Array]:
        if isinstance(self.prior, LogitPrior):
            return _sample_logits(self.model, self.prior)
        return _sample(self.model, self.model.split(self.prior.concentrations(self.model)))

    def _observe(self, chances: Cells[jax.Array], natural: jax.Array) -> None:
        if self._has_distribution:
            self._listings(chances, self._observed, self._table.seen)
        else:
            value = log_z(self.model, self._device, natural, self.prior.total)
            numpyro.factor("log_z", value + log_constant(self.prior.total, self._table.seen))

    def _listings(self, at: Cells[jax.Array], listed: np.ndarray | None, seen: int | None) -> Any:
        if not self._has_distribution:
            raise InputError(
                f"NumPyro draws tables of at most {MAX_LISTINGS:,} entries, from the built-in "
                "models. Use `simulate(total, fit.parameters)` instead."
            )
        count, *event = listings_shape(self.data)
        each: ItemListings | ConceptListings
        if self.data.concepts is None:
            each = ItemListings(at.term_share[0], at.listing[0])
        else:
            listing, coverage = (at.listing[0], at.coverage) if at.coverage.size else (at[2], None)
            each = ConceptListings(at[0], at[1], listing, at.stopping, event[0], coverage)
        with numpyro.plate("item" if self.data.concepts is None else "concept", count):
            numpyro.sample("listings", each, obs=listed)
        return numpyro.sample("seen", SeenCount(each.seen_chance, self.prior.total), obs=seen)

    def _posterior_totals(self, natural: Floats, rng: np.random.Generator) -> Totals:
        """Under a maximum, ρ is lowered until N can be that small, and rejection undoes it."""
        (shape, rate), maximum, seen = self.prior.total, self.prior.maximum, self._table.seen
        tilt = 1.0
        if self.prior.total_max:
            unseen = self.model.expect(self._table, natural, (shape, rate)).unseen_concepts.sum()
            tilt = min((1 + (seen + shape) / unseen) * (maximum - seen) / (maximum + shape), 1)
        while True:
            totals = self.model.draw_totals(self._table, natural[None], (shape, tilt * rate), rng)
            if (room := maximum - counted(totals)[0]) >= 0 and rng.random() < tilt**room:
                return totals

    def _log_below(self, unseen: jax.Array) -> jax.Array:
        """log P(N ≤ maximum) where so many are expected to be unseen."""
        size, room = self._table.seen + self.prior.total[0], self.prior.maximum - self._table.seen
        # Where the chance would underflow, its log goes on falling, to lead a sampler back.
        edge = size / betaincinv(size, room + 1, _FAINTEST) - size
        chance = betainc(size, room + 1, size / (size + jnp.minimum(unseen, edge)))
        return jnp.log(chance) - size * jnp.log(jnp.maximum(unseen / edge, 1))

    def _prior_totals(self, values: Floats, rng: np.random.Generator) -> Totals:
        parameters = self.model.parameters(np.exp(values[:-1]))
        return prior_totals(parameters, int(values[-1]), self.prior.total, rng)

    def _draw(self, draw: Callable[[Floats, np.random.Generator], Totals], at: jax.Array) -> None:
        """NumPy draws the totals, as JAX's Poisson sampler is too coarse for large ones."""
        names = [*self._table.observed, *["phi"] * (self.data.concepts is not None)]

        # Floats cross as pairs of integers, since a callback's thread may not have float64 on.
        def on_host(bits: Any, seed: Any) -> np.ndarray:
            values = np.ascontiguousarray(bits).view(np.float64)[..., 0]
            drawn = draw(values, np.random.default_rng(np.asarray(seed)))
            return np.array([drawn[name] for name in names], np.float64).view(np.uint32)

        bits = jax.pure_callback(
            on_host,
            jax.ShapeDtypeStruct((len(names), 2), jnp.uint32),
            jax.lax.bitcast_convert_type(at, jnp.uint32),
            jax.random.bits(numpyro.prng_key(), (2,), jnp.uint32),
            vmap_method="sequential",
        )
        for name, value in zip(names, jax.lax.bitcast_convert_type(bits, jnp.float64), strict=True):
            numpyro.deterministic(name, value)


def closed_form_guide(model: Model, concentration: Floats, **_: Any) -> None:
    """The Dirichlets and Betas of coordinate ascent, as parameters that SVI may move."""
    need_float64()
    moving = (
        numpyro.param(f"{name}_concentration", start, constraint=dist.constraints.positive)
        if start.size and start.shape[-1] > 1
        else start
        for name, start in model.split(concentration)._asdict().items()
    )
    _sample(model, Cells(*moving))


def sampled_guide(samples: dict[str, Floats], **_: Any) -> None:
    """One of NUTS's draws, picked at random. The logit prior has no closed form."""
    need_float64()
    chains, draws = samples["listing"].shape[:2]
    chosen = jax.random.randint(numpyro.prng_key(), (2,), 0, jnp.array([chains, draws]))
    for name in sorted(samples.keys() - {"listing"}):
        value = jnp.asarray(samples[name])[chosen[0], chosen[1]]
        numpyro.sample(name, dist.Delta(value, event_dim=value.ndim))


def _none_is_given(sites: dict[str, Any]) -> bool:
    """A site gets a random key only if it has no value yet."""
    samples = (site for site in sites.values() if site["type"] == "sample")
    return all(site["kwargs"]["rng_key"] is not None for site in samples)


def _shares(name: str, concentration: Any) -> Any:
    if concentration.shape[-1] == 1:
        return jnp.ones(concentration.shape)
    return numpyro.sample(name, dist.Dirichlet(jnp.asarray(concentration)).to_event())


def _sample(model: Model, concentrations: Cells) -> Cells[jax.Array]:
    """The parameters as `Cells` of chances, without their complements."""

    def chances(name: str, concentration: Floats) -> Any:
        if not concentration.size:
            return jnp.zeros(concentration.shape[:-1])
        return numpyro.sample(
            name, dist.Beta(concentration[..., 0], concentration[..., 1]).to_event()
        )

    listing, stopping = concentrations.listing, concentrations.stopping
    listing = listing[0] if model.shares_term_classes else listing
    stopping = stopping[0] if model.size_prior == "shared" else stopping
    return Cells(
        _shares("concept_share", concentrations.concept_share),
        _shares("term_share", concentrations.term_share),
        jnp.reshape(chances("listing", listing), model.shapes.listing[:-1]),
        jnp.ravel(chances("gamma", stopping)),
        chances("coverage", concentrations.coverage),
    )


def _sample_logits(model: Model, prior: LogitPrior) -> Cells[jax.Array]:
    classes, lists, standard = model.term_classes, model.sources, dist.Normal()
    effect = numpyro.sample(
        "list_effect", dist.Normal(*prior.list_effect).expand([lists]).to_event()
    )
    sigma = numpyro.sample("class_spread", dist.HalfNormal(prior.class_spread))
    tau = numpyro.sample("interaction_spread", dist.HalfNormal(prior.interaction_spread))
    level: Any = numpyro.sample("class_effect", standard.expand([classes]).to_event())
    interaction = numpyro.sample("interaction", standard.expand([classes, lists]).to_event())
    shares = _shares("term_share", np.full((1, classes), prior.term_share))
    listing = jax.nn.sigmoid(effect + sigma * level[:, None] + tau * interaction)[None]
    numpyro.deterministic("listing", listing)
    return Cells(jnp.ones(1), shares, listing, jnp.zeros(0), jnp.zeros((0, lists)))
