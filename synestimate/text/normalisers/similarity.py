"""Probabilities for the normalisers that rank by a similarity."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from synestimate.text.normalisers.base import LEAST_PROBABILITY, Match, Normaliser
from synestimate.text.normalisers.network import Features, probabilities, shipped_network
from synestimate.text.queries import Query

RIVALS = 5


class BySimilarity(Normaliser):
    """`rank` gives the similarities, and `weigh` the same order with probabilities."""

    least_score = LEAST_PROBABILITY
    network_name: ClassVar[str]

    def weigh(self, queries: Sequence[Query], top: int) -> list[list[Match]]:
        network, weighed = shipped_network(self.network_name), []
        for query, matches in zip(queries, self.rank(queries, max(top, RIVALS)), strict=True):
            odds = network.log_odds(self.features(query, matches)) if matches else np.zeros(0)
            scores = sorted(probabilities(odds).tolist(), reverse=True)[:top]
            weighed.append([m._replace(score=p) for m, p in zip(matches, scores, strict=False)])
        return weighed

    def features(self, query: Query, matches: Sequence[Match]) -> Features:
        scores = np.array([match.score for match in matches])
        places = self.lexicon.concept_of[self.lexicon.closest_names(query.text)].tolist()
        return {
            "score": scores,
            "score_behind": scores - scores.max(),
            "own": np.array([self.lexicon.place_of[m.concept] in places for m in matches]),
        }
