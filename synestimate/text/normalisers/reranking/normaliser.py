"""Training the re-ranker, and ranking with it."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import softmax

from synestimate.text.examples import Example
from synestimate.text.lexicon import Lexicon
from synestimate.text.normalisers.base import Match, Normaliser, State
from synestimate.text.normalisers.learned import LearnedRanking
from synestimate.text.normalisers.reranking.features import Describer
from synestimate.text.normalisers.reranking.memory import (
    NO_MEMORY,
    Memory,
    count_votes,
    extend,
    remember,
)
from synestimate.text.normalisers.reranking.network import Network, fit_network
from synestimate.text.normalisers.reranking.search import Proposal, Searches
from synestimate.text.queries import Query

_FOLDS = 5
# With fewer lists to learn from, a network does worse than plain closeness.
_FEWEST_LISTS = 100


class Reranker(Normaliser):
    """Untrained, it orders candidates by closeness; trained, its scores are probabilities."""

    remembers_mentions = True

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__(lexicon)
        self.memory, self.learned = NO_MEMORY, LearnedRanking(lexicon)
        self.network: Network | None = None
        self._describer: Describer | None = None

    @property
    def describer(self) -> Describer:
        if self._describer is None:
            dictionary, votes = extend(self.lexicon, self.memory)
            self._describer = Describer(Searches(dictionary, self.learned), votes)
        return self._describer

    def has_term(self, text: str) -> bool:
        return self.describer.searches.dictionary.has_term(text)

    def rank(self, queries: Sequence[Query], top: int) -> list[list[Match]]:
        return [self._rank(each, top) for each in self.describer.searches.propose(queries, top)]

    def _rank(self, proposal: Proposal, top: int) -> list[Match]:
        if not len(proposal.concepts):
            return []
        dictionary = self.describer.searches.dictionary
        features, terms, closeness = self.describer.describe(proposal)
        scores = softmax(self.network.scores(features)) if self.network else closeness
        votes, preferred = self.describer.votes[terms], dictionary.preferred[terms]
        return [
            Match(
                dictionary.concepts[proposal.concepts[i]],
                float(scores[i]),
                dictionary.terms[terms[i]],
            )
            for i in np.lexsort((terms, ~preferred, -votes, -scores.round(12)))[:top]
        ]

    def train(self, training: Sequence[Example], development: Sequence[Example], seed: int) -> None:
        """Nothing here stops early, so the development mentions are learnt from too."""
        examples = [*training, *development]
        self.memory = remember(examples, self.lexicon) if self.remembers_mentions else NO_MEMORY
        self.learned = self._learn_tokens(examples, seed)
        dictionary, votes = extend(self.lexicon, self.memory)
        held = list(self._held_out_lists(examples, dictionary, seed))
        lists, right = [features for features, _ in held], [place for _, place in held]
        self.network = fit_network(lists, right, seed) if len(held) >= _FEWEST_LISTS else None
        self._describer = Describer(Searches(dictionary, self.learned), votes)

    def _learn_tokens(self, examples: Sequence[Example], seed: int) -> LearnedRanking:
        learned = LearnedRanking(self.lexicon)
        learned.train(examples, (), seed)
        return learned

    def _held_out_lists(
        self, examples: Sequence[Example], dictionary: Lexicon, seed: int
    ) -> Iterator[tuple[np.ndarray, int]]:
        """Candidates' features and the right one's place, with the mention's document unlearnt.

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
            searches = Searches(dictionary.keep(kept), self._learn_tokens(rest, seed))
            describer = Describer(searches, votes[kept])
            held = {
                query: self.lexicon.place_of.get(min(concepts), -1)
                for (query, concepts), own in zip(examples, folds, strict=True)
                if own == fold and len(concepts) == 1
            }
            for proposal in searches.propose(list(held)):
                for right in np.flatnonzero(proposal.concepts == held[proposal.query]):
                    yield describer.describe(proposal).features, int(right)

    def state(self) -> State:
        network = self.network._asdict() if self.network else {}
        return {**self.learned.state(), **self.memory._asdict(), **network}

    def restore(self, state: State) -> None:
        self.learned.restore(state)
        self.memory = Memory(*(state[name] for name in Memory._fields))
        if "direct" in state:
            self.network = Network(*(state[name] for name in Network._fields))
        self._describer = None
