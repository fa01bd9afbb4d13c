"""What inference asks of log Z, answered for the mixture and the two-stage model alike."""

from typing import Any

import numpy as np

from synestimate.model import likelihood, two_stage
from synestimate.model.likelihood import Expectation, concept_scores, term_mixture
from synestimate.model.structure import Floats, Structure
from synestimate.model.table import Table
from synestimate.model.two_stage import CoverageExpectation

AnyExpectation = Expectation | CoverageExpectation


def expect(
    table: Any, structure: Structure, natural: Floats, total_prior: tuple[float, float]
) -> AnyExpectation:
    if structure.two_stage:
        return two_stage.expect(table.coverage, structure, natural, total_prior)
    return likelihood.expect(table, natural, total_prior)


def terms_by_class(
    table: Table, structure: Structure, log_weights: Floats, total_prior: tuple[float, float]
) -> tuple[Floats, Floats]:
    """(H, L) the expected seen terms of each pair of classes, and the unseen."""
    natural = structure.natural(log_weights)
    expected = expect(table, structure, natural, total_prior)
    if isinstance(expected, Expectation):
        unseen = expected.unseen_terms[:, None] * expected.terms.membership[:, :, -1]
    else:
        weights, sets = two_stage.weigh(table.coverage, structure, natural), len(expected.odds)
        unseen = (expected.unseen_terms / weights.by_concept_class[-sets:]).T
        unseen = unseen @ weights.by_term_class[-sets:]
        unseen *= np.exp(structure.split(log_weights).term_share)
    terms = structure.split(structure.ties_transposed @ expected.gradient.ravel()).term_share
    return np.maximum(terms - unseen, 0), unseen


def log_likelihood_seen(table: Table, structure: Structure, natural: Floats) -> Floats:
    """The log probability of each multiset, or pattern, given that it is seen."""
    if structure.two_stage:
        weights = two_stage.weigh(table.coverage, structure, natural)
        unseen = weights.unseen_chance.sum()
        return table.coverage.memberships(weights.scores)[1] - np.log1p(-unseen)
    terms = term_mixture(table.design, natural)
    log_missed = terms.log_pattern[:, -1]
    if not table.has_concepts:
        return terms.log_pattern[0, :-1] - np.log(-np.expm1(log_missed[0]))
    scores = concept_scores(natural, terms)
    unseen = np.exp(natural[:, 0]) @ (1 / np.expm1(-log_missed))
    seen = [block.class_odds(scores)[2] for block in table.blocks]
    return np.concatenate(seen) - np.log1p(-unseen)


class Classes:
    """The classes that each multiset's concepts may have, and their odds of missing a term.

    A two-stage class is a concept class with a coverage set.

    Attributes:
        odds: each class's x / (1 − x).
        chance: the chances of each multiset's classes, one multiset after another.
        class_of: the class that each of those is for.
        starts: where each multiset's run begins.
    """

    def __init__(self, table: Table, structure: Structure, natural: Floats) -> None:
        classes = structure.concept_classes
        if structure.two_stage:
            rows, weights = table.coverage, two_stage.weigh(table.coverage, structure, natural)
            odds, chance = weights.odds, rows.memberships(weights.scores)[0]
            set_of, starts = rows.set_of, rows.starts
        else:
            terms = term_mixture(table.design, natural)
            odds = 1 / np.expm1(-terms.log_pattern[:, -1])
            chance = table.memberships(concept_scores(natural, terms))
            set_of, starts = np.zeros(len(chance), np.int64), np.arange(len(chance))
        self.odds, self.chance, self.starts = odds.ravel(), chance.ravel(), starts * classes
        self.class_of = (set_of[:, None] * classes + np.arange(classes)).ravel()

    def mean(self, by_class: Floats) -> Floats:
        """For each multiset, the mean of a value that each class has."""
        return np.add.reduceat(self.chance * by_class[self.class_of], self.starts)

    def draw(self, multisets: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A class for each entry of an array of multisets."""
        # Each multiset's chances sum to one, so its run covers one unit of the running sum.
        place = np.searchsorted(self.chance.cumsum(), multisets + rng.random(multisets.shape))
        ends = np.append(self.starts[1:], len(self.chance)) - 1
        return self.class_of[np.clip(place, self.starts[multisets], ends[multisets])]
