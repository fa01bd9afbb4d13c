"""Ranking with the re-ranker, and training it."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import log_softmax, logsumexp

from synestimate.text.examples import Example
from synestimate.text.language.composites import is_coordination
from synestimate.text.lexicon import Lexicon
from synestimate.text.normalisers.base import LEAST_PROBABILITY, Match, Normaliser, State
from synestimate.text.normalisers.first_version import RANKING_INPUTS
from synestimate.text.normalisers.learned import LearnedRanking
from synestimate.text.normalisers.network import (
    NONE,
    Case,
    Features,
    Network,
    fit_network,
    probabilities,
    shipped_network,
)
from synestimate.text.normalisers.reranking.features import Describer
from synestimate.text.normalisers.reranking.memory import (
    NO_MEMORY,
    Memory,
    count_votes,
    extend,
    remember,
)
from synestimate.text.normalisers.reranking.search import Candidates, Searches
from synestimate.text.queries import Query

_FOLDS, _SURE_ENOUGH = 5, 0.2
# Fewer cases than this teach nothing that the shipped network does not know.
_FEWEST_CASES = 100
# Annotators seldom keep a mention that has no concept, so some are shown without theirs.
_ONE_WITHOUT_IN, _WEIGHT_WITHOUT = 4, 0.2


def cases_of(describer: Describer, asked: Sequence[tuple[Query, int, float]]) -> Iterator[Case]:
    """Each query comes with a weight, and with the place of its concept in the lexicon or NONE."""
    found = describer.searches.candidates([query for query, _, _ in asked])
    for number, (candidates, (_, concept, weight)) in enumerate(zip(found, asked, strict=True)):
        right = candidates.concepts == concept
        if len(right):
            place = int(right.argmax()) if right.any() else NONE
            yield Case(describer.describe(candidates).features, place, weight)
        if number % _ONE_WITHOUT_IN == 0 and right.any() and not right.all():
            others = candidates._replace(concepts=candidates.concepts[~right])
            yield Case(describer.describe(others).features, NONE, weight * _WEIGHT_WITHOUT)


def untrained_log_odds(features: Features) -> np.ndarray:
    """The shipped network's, but for the choice among concepts that share a name.

    It has seen too few of those. They share its odds: more to the one of which this is the
    preferred name, that has fewer others, and whose other names the document uses. In a document,
    what annotators meant by the name outweighs all that.
    """
    odds = shipped_network("reranker").log_odds(features)
    sharing = features["own"] + features["taught_same"] > 0
    if sharing.sum() > 1:
        in_document = features["other_term_in_context"] + features["name_in_context"]
        claims = 2 * features["same_name"] - features["breadth"] / 2 + in_document
        claims += 4 * (features["taught_same"] > 0) * features["has_context"]
        odds[sharing] = logsumexp(odds[sharing]) + log_softmax(claims[sharing])
    return odds


class Reranker(Normaliser):
    """The shipped network weighs the candidates, and training adds a second one to correct it."""

    remembers_mentions = True
    least_score = LEAST_PROBABILITY

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__(lexicon)
        self.memory, self.learned = NO_MEMORY, LearnedRanking(lexicon)
        self.network: Network | None = None
        self._describer: Describer | None = None

    @property
    def describer(self) -> Describer:
        if self._describer is None:
            extended, votes = extend(self.lexicon, self.memory)
            self._describer = Describer(Searches(extended, self.learned), votes)
        return self._describer

    def has_term(self, text: str) -> bool:
        searches = self.describer.searches
        if searches.lexicon.has_term(text):
            return True
        if not is_coordination(text):
            return False
        # "Hereditary breast and ovarian cancer" lacks only the "syndrome" of one name.
        terms, alike, _ = next(searches.candidates([Query(text)])).rewritten
        return any(is_coordination(searches.lexicon.terms[t]) for t in terms[alike > _SURE_ENOUGH])

    def rank(self, queries: Sequence[Query], top: int) -> list[list[Match]]:
        return [self._rank(each, top) for each in self.describer.searches.candidates(queries, top)]

    def _rank(self, candidates: Candidates, top: int) -> list[Match]:
        if not len(candidates.concepts):
            return []
        extended = self.describer.searches.lexicon
        features, terms = self.describer.describe(candidates)
        scores = probabilities(self._log_odds(features))
        votes, preferred = self.describer.votes[terms], extended.preferred[terms]
        order = np.lexsort((terms, ~preferred, -votes, -scores.round(12)))
        # A concept that lists the name leads, but in a document annotators may have meant another.
        leads = features["own"] * (1 - features["symbol_for_word"]) > 0
        if candidates.query.context:
            leads |= features["taught_same"] > 0
        first = int(leads[order].argmax())
        led = [order[first], *np.delete(order, first)]
        return [
            Match(extended.concepts[candidates.concepts[i]], score, extended.terms[terms[i]])
            for i, score in zip(led, scores[order[:top]].tolist(), strict=False)
        ]

    def _log_odds(self, features: Features) -> np.ndarray:
        known = untrained_log_odds(features)
        if self.network is None:
            return known
        own = self.network.log_odds(features)
        # A network from before version 3 only ranks, so the shipped one says how likely none is.
        if self.network.inputs.tolist() == RANKING_INPUTS:
            return log_softmax(own) + logsumexp(known)
        return known + own

    def train(self, training: Sequence[Example], development: Sequence[Example], seed: int) -> None:
        """Nothing here stops early, so the development mentions are learnt from too."""
        examples = [*training, *development]
        self.memory = remember(examples, self.lexicon) if self.remembers_mentions else NO_MEMORY
        self.learned = self._learn_tokens(examples, seed)
        extended, votes = extend(self.lexicon, self.memory)
        self.network = None
        if len(set(examples)) >= _FEWEST_CASES:
            cases = [
                case._replace(known=untrained_log_odds(case.features))
                for case in self.held_out_cases(examples, extended, seed)
            ]
            self.network = fit_network(cases, list(cases[0].features), seed) if cases else None
        self._describer = Describer(Searches(extended, self.learned), votes)

    def _learn_tokens(self, examples: Sequence[Example], seed: int) -> LearnedRanking:
        learned = LearnedRanking(self.lexicon)
        learned.train(examples, (), seed)
        return learned

    def held_out_cases(
        self, examples: Sequence[Example], extended: Lexicon, seed: int
    ) -> Iterator[Case]:
        """Each mention's case, with its document unlearnt.

        Otherwise every mention would find itself, and the network would trust nothing else.
        """
        documents = dict.fromkeys(query.context or query.text for query, _ in examples)
        places = np.random.default_rng(seed).permutation(len(documents)) % _FOLDS
        fold_of = dict(zip(documents, places.tolist(), strict=True))
        folds = [fold_of[query.context or query.text] for query, _ in examples]
        entries = list(zip(self.memory.texts.tolist(), self.memory.concepts.tolist(), strict=True))
        for fold in set(folds):
            rest = [each for each, own in zip(examples, folds, strict=True) if own != fold]
            counted = count_votes(rest, self.lexicon)
            votes = np.array([0] * len(self.lexicon.terms) + [counted[each] for each in entries])
            kept = (votes > 0) | (np.arange(len(votes)) < len(self.lexicon.terms))
            searches = Searches(extended.keep(kept), self._learn_tokens(rest, seed))
            held = {
                query: self.lexicon.place_of.get(min(concepts), NONE)
                if len(concepts) == 1
                else NONE
                for (query, concepts), own in zip(examples, folds, strict=True)
                if own == fold
            }
            asked = [(query, concept, 1.0) for query, concept in held.items()]
            yield from cases_of(Describer(searches, votes[kept]), asked)

    def state(self) -> State:
        network = self.network._asdict() if self.network else {}
        return {**self.learned.state(), **self.memory._asdict(), **network}

    def restore(self, state: State) -> None:
        self.learned.restore(state)
        self.memory = Memory(*(state[name] for name in Memory._fields))
        if "direct" in state:
            self.network = Network(*(state[name] for name in Network._fields))
        self._describer = None
