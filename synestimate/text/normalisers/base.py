"""The interface of a normaliser."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from synestimate.text.examples import Example
from synestimate.text.lexicon import Lexicon
from synestimate.text.queries import Query

State = Mapping[str, np.ndarray]

LEAST_PROBABILITY = 0.28


class Match(NamedTuple):
    """A concept, its score (higher is better), and the term of it that matched."""

    concept: str
    score: float
    term: str


class Normaliser(ABC):
    """Ranks a lexicon's concepts for mentions. A subclass needs only `rank`.

    Attributes:
        lexicon: the concepts and their terms.
        needs_training: whether it is refused without training mentions.
        least_score: by default, a mention whose best concept scores less has no concept.
    """

    needs_training = False
    least_score = -np.inf

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon

    @abstractmethod
    def rank(self, queries: Sequence[Query], top: int) -> list[list[Match]]:
        """For each query, up to `top` distinct concepts, the best first."""

    def weigh(self, queries: Sequence[Query], top: int) -> list[list[Match]]:
        """The ranking with the scores that users see. The built-in kinds give probabilities."""
        return self.rank(queries, top)

    def train(  # noqa: B027
        self, training: Sequence[Example], development: Sequence[Example], seed: int
    ) -> None:
        """Learn from annotated mentions, if there is anything to learn."""

    def has_term(self, text: str) -> bool:
        """Whether the text is a known name, which is then not split as a composite."""
        return self.lexicon.has_term(text)

    def state(self) -> State:
        """What training learnt, as arrays of numbers or strings, for saving."""
        return {}

    def restore(self, state: State) -> None:  # noqa: B027
        """Take back what `state` returned."""


def own_concepts_first(
    lexicon: Lexicon, queries: Sequence[Query], ranked: Sequence[list[Match]], top: int
) -> list[list[Match]]:
    """The rankings, led by the concepts that list each query, which take its best score.

    A bag of words cannot tell CD4+ CD8- from CD4- CD8+, and training may outvote a terminology.
    """
    return [
        _own_first(lexicon, query.text, matches)[:top]
        for query, matches in zip(queries, ranked, strict=True)
    ]


def _own_first(lexicon: Lexicon, text: str, matches: list[Match]) -> list[Match]:
    places = lexicon.closest_names(text)
    if not places:
        return matches
    terms: dict[str, str] = {}
    for place in sorted(places, key=lambda place: not lexicon.preferred[place]):
        terms.setdefault(lexicon.concepts[lexicon.concept_of[place]], lexicon.terms[place])
    if matches and matches[0].concept in terms:
        return [matches[0]._replace(term=terms[matches[0].concept]), *matches[1:]]
    best = matches[0].score if matches else 1.0
    own = dict.fromkeys([*(each.concept for each in matches if each.concept in terms), *terms])
    others = [each for each in matches if each.concept not in terms]
    return [*(Match(concept, best, terms[concept]) for concept in own), *others]


def best_of_each_concept(
    lexicon: Lexicon, terms: np.ndarray, scores: np.ndarray, top: int
) -> np.ndarray:
    """The places in `terms` of the best term of each of the best concepts.

    Of equal scores a preferred name wins, and then the term that the lexicon lists first.
    """
    order = np.lexsort((terms, ~lexicon.preferred[terms], -scores.round(12)))
    if top == 1:
        return order[:1]
    _, firsts = np.unique(lexicon.concept_of[terms[order]], return_index=True)
    return order[np.sort(firsts)[:top]]


def as_matches(lexicon: Lexicon, terms: np.ndarray, scores: np.ndarray, top: int) -> list[Match]:
    """The best concepts among these scored terms."""
    best = best_of_each_concept(lexicon, terms, scores, top)
    return [
        Match(lexicon.concepts[lexicon.concept_of[term]], score, lexicon.terms[term])
        for term, score in zip(terms[best].tolist(), scores[best].tolist(), strict=True)
    ]
