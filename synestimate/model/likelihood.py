"""The mixture's log Z, its likelihood with everything unseen summed out, and the gradient.

The same code runs on NumPy arrays, for coordinate ascent, and on JAX arrays, for NumPyro.
Weights are the natural ones of `Mixture.ties`, in which f_h(a) carries a factor δ. On NumPy they
may have a leading axis of draws, which every result then has too.
"""

from typing import Any, NamedTuple, Protocol

from synestimate._base.arrays import Array


class Data(Protocol):
    """What log Z needs of a table."""

    @property
    def design(self) -> Array: ...
    @property
    def pattern_counts(self) -> Array: ...
    @property
    def seen(self) -> Array: ...
    def mix(self, scores: Array) -> tuple[Array, Array]: ...


class TermMixture(NamedTuple):
    """
    Attributes:
        log_pattern: (H, P + 1) log δ f_h(a); the last is log x_h.
        membership: (H, L, P + 1) P(term class | concept class, pattern).
    """

    log_pattern: Array
    membership: Array


class Expectation(NamedTuple):
    """log Z and the counts that it expects.

    Attributes:
        log_z: the value.
        gradient: of the natural weights' shape: the expected counts, seen and unseen alike.
        unseen_concepts: by class, E η; for a table without concepts, the unseen items.
        unseen_terms: by class, of seen and unseen concepts together.
        odds: by class, x / (1 − x): a concept with s seen terms lacks s + 1 times as many.
        seen: mixture only; (H, P + 1) seen pairs by class and pattern, and then seen concepts.
        terms: mixture only; its `TermMixture` at these weights.
    """

    log_z: Array
    gradient: Array
    unseen_concepts: Array
    unseen_terms: Array
    odds: Array
    seen: Array = None
    terms: Any = None


def term_mixture(design: Array, natural: Array) -> TermMixture:
    xp = natural.__array_namespace__()
    scores = natural[..., 1:].reshape(-1, design.shape[1]) @ design.T
    scores = scores.reshape(*natural.shape[:-1], -1, design.shape[0])
    top = scores.max(axis=-2)
    odds = xp.exp(scores - top[..., None, :])
    total = odds.sum(axis=-2)
    return TermMixture(top + xp.log(total), odds / total[..., None, :])


def concept_scores(natural: Array, terms: TermMixture) -> Array:
    """(H, P + 1) scores whose product with a multiset is the log of c_i's term for each class."""
    xp = natural.__array_namespace__()
    scores = xp.concatenate([terms.log_pattern[..., :-1], natural[..., :1]], axis=-1)
    return scores - xp.log(-xp.expm1(terms.log_pattern[..., -1:]))


def expect(table: Data, natural: Array, total_prior: tuple[float, float]) -> Expectation:
    """log Z and its gradient at the natural weights, under the prior (α, ρ) on N."""
    xp, (shape, rate) = natural.__array_namespace__(), total_prior
    terms = term_mixture(table.design, natural)
    log_seen, seen = table.mix(concept_scores(natural, terms))
    odds = 1 / xp.expm1(-terms.log_pattern[..., -1])
    unseen_chance = rate * xp.exp(natural[..., 0]) * odds
    seen_chance = 1 - unseen_chance.sum(axis=-1)
    unseen = ((table.seen + shape) / seen_chance)[..., None] * unseen_chance
    unseen_terms = unseen + (seen.sum(axis=-1) + unseen) * odds
    gradient = _counts(table, terms, seen, seen[..., -1] + unseen, unseen_terms)
    log_z = log_seen - (table.seen + shape) * xp.log(seen_chance)
    return Expectation(log_z, gradient, unseen, unseen_terms, odds, seen, terms)


def expect_items(table: Data, natural: Array, total_prior: tuple[float, float]) -> Expectation:
    """The same with one level, for a table without concepts."""
    xp, (shape, rate) = natural.__array_namespace__(), total_prior
    terms = term_mixture(table.design, natural)
    log_seen = terms.log_pattern[..., 0, :-1] @ table.pattern_counts
    seen = xp.concatenate([table.pattern_counts, xp.zeros(1)]) + xp.zeros_like(terms.log_pattern)
    unseen_chance = rate * xp.exp(terms.log_pattern[..., -1])
    seen_chance = 1 - unseen_chance.sum(axis=-1)
    unseen = ((table.seen + shape) / seen_chance)[..., None] * unseen_chance
    nothing = xp.zeros_like(unseen)
    gradient = _counts(table, terms, seen, nothing, unseen)
    log_z = log_seen - (table.seen + shape) * xp.log(seen_chance)
    return Expectation(log_z, gradient, unseen, unseen, nothing, seen, terms)


def _counts(
    table: Data, terms: TermMixture, seen: Array, concepts: Array, unseen_terms: Array
) -> Array:
    """(H, 1 + L(1 + T)) concepts, then per term class its terms and their listings."""
    xp = seen.__array_namespace__()
    by_pattern = xp.concatenate([seen[..., :-1], unseen_terms[..., None]], axis=-1)
    by_term_class = (terms.membership * by_pattern[..., None, :]).reshape(-1, seen.shape[-1])
    listings = (by_term_class @ table.design).reshape(*concepts.shape, -1)
    return xp.concatenate([concepts[..., None], listings], axis=-1)
