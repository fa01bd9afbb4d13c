"""The likelihoods as NumPyro distributions: who lists what is seen, and how much is seen.

Their log densities add up to log Z, and to a proper prior's constant. All need float64.
"""

from functools import partial
from typing import Any, ClassVar, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import gammaln, logsumexp
from numpyro.distributions import Distribution, NegativeBinomialProbs, constraints
from numpyro.distributions.util import validate_sample

from synestimate._base.errors import InputError
from synestimate.model.device import need_float64
from synestimate.model.layout import Cells
from synestimate.model.mixture import Mixture
from synestimate.model.observed import compressed
from synestimate.model.priors import Prior, is_proper, log_constant
from synestimate.model.two_stage import TwoStage

_TINY = 1e-300


class _Listed(constraints.ParameterFreeConstraint):
    """Zeros and ones, with at least one 1."""

    is_discrete = True
    event_dim = 1

    def __call__(self, x: Any) -> Any:
        axes = tuple(range(-self.event_dim, 0))
        return ((x == 0) | (x == 1)).all(axes) & (x == 1).any(axes)

    def feasible_like(self, prototype: Any) -> Any:
        return jnp.ones_like(prototype)


class _ListedTerms(_Listed):
    event_dim = 2


class ItemListings(Distribution):
    """The sources that list an item, given that at least one does: (T,) zeros and ones.

    Args:
        term_share: (L,) the classes' shares.
        listing: (L, T) each source's chance of listing an item of each class.
    """

    arg_constraints: ClassVar[dict[str, Any]] = {
        "term_share": constraints.simplex,
        "listing": constraints.independent(constraints.unit_interval, 2),
    }
    support = _Listed()

    def __init__(self, term_share: Any, listing: Any, *, validate_args: bool | None = None) -> None:
        need_float64()
        self.term_share, self.listing = jnp.asarray(term_share), jnp.asarray(listing)
        if self.listing.ndim != 2 or self.term_share.shape != self.listing.shape[:1]:
            raise InputError("The shapes must be (L,) for term_share and (L, sources) for listing.")
        super().__init__((), self.listing.shape[1:], validate_args=validate_args)

    @property
    def seen_chance(self) -> jax.Array:
        """The chance that an item is seen, for `SeenCount`."""
        return self.term_share @ _found(self.listing)

    def sample(self, key: Any, sample_shape: tuple[int, ...] = ()) -> jax.Array:
        of_class, of_pattern = jax.random.split(key)
        weights = jnp.log(self.term_share * _found(self.listing))
        classes = jax.random.categorical(of_class, weights, shape=sample_shape)
        return _draw_seen(of_pattern, self.listing[classes])

    def log_prob(self, value: Any, intermediates: Any = None) -> jax.Array:
        if (known := compressed(value, 1)) is None:
            return self._log_prob(value)
        patterns = known.table.design[:-1, 1:]
        return self._log_prob(patterns)[known.rows]

    @validate_sample
    def _log_prob(self, value: Any) -> jax.Array:
        return _log_pattern(self.term_share, self.listing, value) - jnp.log(self.seen_chance)


class _Classes(NamedTuple):
    """A mixture of C classes, as seen concepts show it.

    Attributes:
        seen: (C,) the chance that a concept has the class and is seen.
        stopping: (C,) the chance that a seen term is the concept's last.
        found: (C, L) the chance that a term has the term class and is seen.
    """

    seen: jax.Array
    stopping: jax.Array
    found: jax.Array
    term_share: jax.Array
    listing: jax.Array


class ConceptListings(Distribution):
    """The seen terms of a concept, given that it has one: (max_terms, T) zeros and ones.

    A row is a term, and rows of zeros fill the array. A full array stands for `max_terms` seen
    terms or more.

    Args:
        concept_share: (H,) π.
        term_share: (H, L) λ.
        listing: (H, L, T) p; in the two-stage model, (L, T).
        gamma: γ, one or (H,).
        max_terms: the rows of a value.
        coverage: (H, T) c, which makes this the two-stage model.
    """

    arg_constraints: ClassVar[dict[str, Any]] = {
        "concept_share": constraints.simplex,
        "term_share": constraints.independent(constraints.simplex, 1),
        "listing": constraints.independent(constraints.unit_interval, 3),
        "gamma": constraints.independent(constraints.unit_interval, 1),
        "coverage": constraints.independent(constraints.unit_interval, 2),
    }
    support = _ListedTerms()

    def __init__(
        self,
        concept_share: Any,
        term_share: Any,
        listing: Any,
        gamma: Any,
        max_terms: int,
        coverage: Any = None,
        *,
        validate_args: bool | None = None,
    ) -> None:
        need_float64()
        self.concept_share, self.term_share = jnp.asarray(concept_share), jnp.asarray(term_share)
        self.listing = jnp.asarray(listing) if coverage is None else jnp.asarray(listing)[None]
        self.gamma = jnp.atleast_1d(jnp.asarray(gamma))
        sources = self.listing.shape[-1] if self.listing.ndim else 0
        self.coverage = jnp.zeros((0, sources)) if coverage is None else jnp.asarray(coverage)
        given = self.concept_share, self.term_share, self.listing, self.gamma, self.coverage
        if (
            self.term_share.ndim != 2
            or not sources
            or any(
                array.shape != (wanted if place < 2 else wanted[:-1])
                for place, (array, wanted) in enumerate(zip(given, self._model.shapes, strict=True))
            )
        ):
            raise InputError(
                "The shapes must be (H,) for concept_share, (H, L) for term_share, (H, L, sources) "
                "for listing and () or (H,) for gamma. With coverage, which is (H, sources), "
                "listing is (L, sources)."
            )
        super().__init__((), (max_terms, sources), validate_args=validate_args)

    @property
    def _model(self) -> Mixture | TwoStage:
        kind, (classes, terms) = TwoStage if self.coverage.size else Mixture, self.term_share.shape
        size_prior: Any = "shared" if self.gamma.size == 1 else "per_class"
        return kind(classes, terms, self.listing.shape[-1], size_prior)

    @property
    def seen_chance(self) -> jax.Array:
        """The chance that a concept is seen, for `SeenCount`."""
        return self._classes().seen.sum()

    def _classes(self) -> _Classes:
        """The two-stage model has one for each coverage set and concept class."""
        share, terms, listing = self.concept_share, self.term_share, self.listing
        gamma = jnp.broadcast_to(self.gamma, share.shape)
        if self.coverage.size:
            sources = listing.shape[-1]
            sets = np.arange(1, 1 << sources)[:, None, None] >> np.arange(sources) & 1
            share = (share * jnp.where(sets, self.coverage, 1 - self.coverage).prod(-1)).ravel()
            listing = (sets * listing).repeat(len(gamma), axis=0)
            terms, gamma = jnp.tile(terms, (len(sets), 1)), jnp.tile(gamma, len(sets))
        found = terms * _found(listing)
        # A geometric number of terms, thinned and known to be positive, is geometric again.
        chance = found.sum(axis=1)
        scale = gamma + (1 - gamma) * chance
        return _Classes(share * chance / scale, gamma / scale, found, terms, listing)

    def sample(self, key: Any, sample_shape: tuple[int, ...] = ()) -> jax.Array:
        mixture, keys, rows = self._classes(), jax.random.split(key, 4), self.event_shape[0]
        classes = jax.random.choice(keys[0], len(mixture.seen), sample_shape, p=mixture.seen)
        sizes = jax.random.geometric(keys[1], mixture.stopping[classes])
        weights = jnp.log(mixture.found)[classes[..., None]]
        terms = jax.random.categorical(keys[2], weights, shape=(*sample_shape, rows))
        listed = _draw_seen(keys[3], mixture.listing[classes[..., None], terms])
        return listed & (jnp.arange(rows) < jnp.maximum(sizes, 1)[..., None])[..., None]

    def log_prob(self, value: Any, intermediates: Any = None) -> jax.Array:
        if jnp.shape(value)[-2:] != self.event_shape:
            raise InputError(
                f"Each concept's listings must be (max_terms, sources), here {self.event_shape}, "
                f"and not {jnp.shape(value)[-2:]}."
            )
        if (known := compressed(value, 2)) is None:
            return self._log_prob(value)
        shares = (jnp.log(jnp.maximum(x, _TINY)) for x in (self.concept_share, self.term_share))
        logs = Cells(*shares, *map(log_pair, (self.listing, self.gamma, self.coverage)))
        return _pointwise(self._model, known.on_device(self._model), logs)[known.rows]

    @validate_sample
    def _log_prob(self, value: Any) -> jax.Array:
        mixture, is_term = self._classes(), jnp.any(value, axis=-1)
        sizes = is_term.sum(axis=-1, keepdims=True)
        patterns = _log_pattern(mixture.term_share, mixture.listing, value)
        patterns -= jnp.log(jnp.maximum(mixture.found.sum(axis=1), _TINY))
        stop, go_on = log_pair(mixture.stopping).T
        by_class = jnp.where(is_term[..., None], patterns, 0).sum(axis=-2)
        by_class += (sizes - 1) * go_on + (sizes < self.event_shape[0]) * stop
        by_class += jnp.log(jnp.maximum(mixture.seen, _TINY) / mixture.seen.sum())
        return logsumexp(by_class, axis=-1)


class SeenCount(Distribution):
    """How many concepts, or items, are seen. Their number N is summed out under its prior.

    Under an improper prior the density has no normalising constant, and nothing can be drawn.

    Args:
        seen_chance: the chance that one is seen.
        total: (α, ρ) of the negative binomial prior on N, as in `Prior`.
    """

    arg_constraints: ClassVar[dict[str, Any]] = {"seen_chance": constraints.nonnegative}
    support = constraints.nonnegative_integer
    pytree_aux_fields = ("total",)

    def __init__(
        self,
        seen_chance: Any,
        total: tuple[float, float] = (1.0, 1.0),
        *,
        validate_args: bool | None = None,
    ) -> None:
        need_float64()
        self.seen_chance, self.total = seen_chance, Prior(total=total).total
        super().__init__(jnp.shape(seen_chance), validate_args=validate_args)

    def sample(self, key: Any, sample_shape: tuple[int, ...] = ()) -> Any:
        need_proper(self.total)
        shape, rate = self.total
        chance = rate * self.seen_chance / (1 - rate + rate * self.seen_chance)
        return NegativeBinomialProbs(shape, chance).sample(key, sample_shape)

    @validate_sample
    def log_prob(self, value: Any, intermediates: Any = None) -> jax.Array:
        (shape, rate), seen = self.total, self.seen_chance
        kernel = value * jnp.log(seen) - (value + shape) * jnp.log(1 - rate + rate * seen)
        return kernel + log_constant(self.total, value, gammaln)


def need_proper(total: tuple[float, float]) -> None:
    if not is_proper(total):
        raise InputError(
            "A prior predictive needs a proper prior on N, such as "
            'prior={"total": (α, ρ)} with α > 0 and ρ < 1, whose mean is αρ/(1 − ρ).'
        )


def log_pair(chance: jax.Array) -> jax.Array:
    """The logs of a chance and of its complement, along a new last axis; always finite."""
    return jnp.log(jnp.maximum(jnp.stack([chance, 1 - chance], axis=-1), _TINY))


@partial(jax.jit, static_argnums=0)
def _pointwise(model: Any, table: Any, logs: Cells) -> jax.Array:
    return model.pointwise(table, model.device_natural(logs))


def _found(listing: jax.Array) -> jax.Array:
    return -jnp.expm1(jnp.log1p(-jnp.minimum(listing, 1 - 1e-16)).sum(axis=-1))


def _log_pattern(term_share: jax.Array, listing: jax.Array, patterns: Any) -> jax.Array:
    """log f(a), with the patterns' leading axes and then those of the classes."""
    patterns, logs = jnp.asarray(patterns, float), log_pair(listing)
    scores = jnp.tensordot(jnp.stack([patterns, 1 - patterns], -1), logs, [[-2, -1], [-2, -1]])
    return logsumexp(scores + jnp.log(jnp.maximum(term_share, _TINY)), axis=-1)


def _draw_seen(key: Any, listing: jax.Array) -> jax.Array:
    """Patterns that are not empty: the first source to list, and then the rest freely."""
    of_first, of_rest = jax.random.split(key)
    listed, unlisted = jnp.moveaxis(log_pair(listing), -1, 0)
    first = jax.random.categorical(of_first, listed + unlisted.cumsum(axis=-1) - unlisted)
    after = jnp.arange(listing.shape[-1]) - first[..., None]
    return (after == 0) | (after > 0) & jax.random.bernoulli(of_rest, listing)
