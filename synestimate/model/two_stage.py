"""log Z of the two-stage model, in which a source covers a concept and then lists its terms.

It is the mixture with a class for each concept class and coverage set. The weights are the log
cells themselves, and the same code runs on NumPy and JAX arrays.
"""

from typing import NamedTuple, Protocol

from synestimate.model.likelihood import Array
from synestimate.model.structure import Structure


class CoverageData(Protocol):
    """What log Z needs of a `CoverageTable`."""

    @property
    def sets(self) -> Array: ...
    @property
    def design(self) -> Array: ...
    @property
    def seen(self) -> Array: ...
    def mix(self, scores: Array) -> tuple[Array, Array]: ...


class Weights(NamedTuple):
    """
    Attributes:
        scores: (E + 2S, H) whose product with a row is the log of its part of c_i.
        odds: (S, H) x / (1 − x), the unseen terms per unit of exposure.
        unseen_chance: (S, H) the parts of u.
        by_term_class: (E + S, L) each term class's chance of the case, up to a factor.
        by_concept_class: (E + S, H) their mixtures, up to the same factor.
    """

    scores: Array
    odds: Array
    unseen_chance: Array
    by_term_class: Array
    by_concept_class: Array


class CoverageExpectation(NamedTuple):
    """As `Expectation`, with (S, H) unseen counts and the gradient as (1, cells)."""

    log_z: Array
    gradient: Array
    unseen_concepts: Array
    unseen_terms: Array
    odds: Array


def weigh(table: CoverageData, structure: Structure, natural: Array) -> Weights:
    xp, cells, sets = natural.__array_namespace__(), structure.split(natural[0]), len(table.sets)
    gamma, delta = cells.stopping.T
    # Classes run along the first axis here, as a maximum along a short last one is slow.
    logs = cells.listing.reshape(structure.term_classes, -1) @ table.design.T
    top = logs.max(axis=0)
    by_term_class = xp.exp(logs - top).T
    by_concept_class = by_term_class @ xp.exp(cells.term_share).T
    log_pattern = xp.log(by_concept_class) + top[:, None] + delta
    # Under the empty set x is δ, which may round to one.
    stopped = xp.maximum(-xp.expm1(log_pattern[-sets:]), 1e-300)
    concept = table.sets @ cells.coverage.reshape(structure.concept_classes, -1).T
    concept += cells.concept_share + gamma - delta
    odds = xp.exp(log_pattern[-sets:]) / stopped
    scores = xp.concatenate([log_pattern[:-sets], concept, -xp.log(stopped)])
    return Weights(scores, odds, xp.exp(concept) * odds, by_term_class, by_concept_class)


def expect(
    table: CoverageData, structure: Structure, natural: Array, total_prior: tuple[float, float]
) -> CoverageExpectation:
    """log Z and its gradient at (1, cells) log weights, under the prior (α, ρ) on N."""
    xp, sets, (shape, rate) = natural.__array_namespace__(), len(table.sets), total_prior
    weights = weigh(table, structure, natural)
    log_seen, seen = table.mix(weights.scores)
    seen_chance = 1 - rate * weights.unseen_chance.sum()
    unseen = (table.seen + shape) * rate / seen_chance * weights.unseen_chance
    unseen_terms = unseen + (seen[-sets:] + unseen) * weights.odds
    concepts = seen[-2 * sets : -sets] + unseen

    terms = xp.concatenate([seen[: -2 * sets], unseen_terms]) / weights.by_concept_class
    shares = xp.exp(structure.split(natural[0]).term_share)
    by_share = shares * (terms.T @ weights.by_term_class)
    listing = (weights.by_term_class * (terms @ shares)).T @ table.design
    by_class = concepts.sum(axis=0)
    stopping = xp.stack([by_class, by_share.sum(axis=1) - by_class], axis=1)
    if structure.size_prior == "shared":
        stopping = stopping.sum(axis=0)
    counts = (by_class, by_share, listing, stopping, concepts.T @ table.sets)
    return CoverageExpectation(
        log_z=log_seen - (table.seen + shape) * xp.log(seen_chance),
        gradient=xp.concatenate([part.ravel() for part in counts])[None],
        unseen_concepts=unseen,
        unseen_terms=unseen_terms,
        odds=weights.odds,
    )
