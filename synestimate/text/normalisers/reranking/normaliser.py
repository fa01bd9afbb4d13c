"""Training the re-ranker, which also remembers its training mentions, and ranking with it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from synestimate.text.examples import Example
from synestimate.text.language.names import plain
from synestimate.text.lexicon import Lexicon
from synestimate.text.normalisers.base import Match, Normaliser, State, own_concepts_first
from synestimate.text.normalisers.learned import LearnedRanking
from synestimate.text.normalisers.reranking.features import Describer
from synestimate.text.normalisers.reranking.network import Network, fit_network
from synestimate.text.normalisers.reranking.search import Candidates, Searches
from synestimate.text.queries import Query

_FOLDS, _FEWEST_RANKED = 5, 12
# With fewer lists to learn from, a network does worse than plain closeness.
_FEWEST_LISTS = 100


class Memory(NamedTuple):
    """The training mentions that have one concept each.

    Attributes:
        texts: each mention, spelt out or as written.
        concepts: the place of its concept in the lexicon.
        votes: the number of documents that gave it that concept.
    """

    texts: np.ndarray
    concepts: np.ndarray
    votes: np.ndarray


NO_MEMORY = Memory(np.array([], str), np.array([], int), np.array([], int))


def count_votes(examples: Sequence[Example], lexicon: Lexicon) -> Counter[tuple[str, int]]:
    """A text that was more often given several concepts is left out, so that it will be split."""
    uses = dict.fromkeys(
        (plain(text), concepts, query.context)
        for query, concepts in examples
        for text in (query.text, query.written)
        if plain(text)
    )
    balance: Counter[str] = Counter()
    for text, concepts, _ in uses:
        balance[text] += 1 if len(concepts) == 1 else -1
    return Counter(
        (text, lexicon.place_of[min(concepts)])
        for text, concepts, _ in uses
        if len(concepts) == 1 and min(concepts) in lexicon.place_of and balance[text] >= 0
    )


def remember(examples: Sequence[Example], lexicon: Lexicon) -> Memory:
    votes = count_votes(examples, lexicon)
    return Memory(
        np.array([text for text, _ in votes], str),
        np.array([concept for _, concept in votes], int),
        np.array(list(votes.values()), int),
    )


def extend(lexicon: Lexicon, memory: Memory) -> tuple[Lexicon, np.ndarray]:
    """The lexicon with the mentions after its own terms, and each term's votes (0 for its own)."""
    if not len(memory.texts):
        return lexicon, np.zeros(len(lexicon.terms), int)
    extended = Lexicon(
        lexicon.concepts,
        [*lexicon.terms, *memory.texts.tolist()],
        np.concatenate([lexicon.concept_of, memory.concepts]),
        np.pad(lexicon.preferred, (0, len(memory.texts))),
    )
    return extended, np.pad(memory.votes, (len(lexicon.terms), 0))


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
            extended, votes = extend(self.lexicon, self.memory)
            self._describer = Describer(Searches(extended, self.learned), votes)
        return self._describer

    def has_term(self, text: str) -> bool:
        return self.describer.searches.lexicon.has_term(text)

    def rank(self, queries: Sequence[Query], top: int) -> list[list[Match]]:
        # With several, the network can choose among the concepts that share a name.
        found = self.describer.searches.candidates(queries, top)
        ranked = [self._rank(each, max(top, _FEWEST_RANKED)) for each in found]
        led = own_concepts_first(self.lexicon, queries, ranked, top)
        return [
            matches[:top] if matches and self._was_taught(query, matches[0]) else own_first
            for query, matches, own_first in zip(queries, ranked, led, strict=True)
        ]

    def _was_taught(self, query: Query, match: Match) -> bool:
        """Within a document, what annotators meant by a name may outrank the terminology."""
        if not query.context:
            return False
        extended = self.describer.searches.lexicon
        places = extended.same_names(query.text)
        remembered = places[self.describer.votes[places] > 0]
        return self.lexicon.place_of[match.concept] in extended.concept_of[remembered]

    def _rank(self, candidates: Candidates, top: int) -> list[Match]:
        if not len(candidates.concepts):
            return []
        extended = self.describer.searches.lexicon
        features, terms, closeness = self.describer.describe(candidates)
        scores = softmax(self.network.scores(features)) if self.network else closeness
        votes, preferred = self.describer.votes[terms], extended.preferred[terms]
        return [
            Match(
                extended.concepts[candidates.concepts[i]],
                float(scores[i]),
                extended.terms[terms[i]],
            )
            for i in np.lexsort((terms, ~preferred, -votes, -scores.round(12)))[:top]
        ]

    def train(self, training: Sequence[Example], development: Sequence[Example], seed: int) -> None:
        """Nothing here stops early, so the development mentions are learnt from too."""
        examples = [*training, *development]
        self.memory = remember(examples, self.lexicon) if self.remembers_mentions else NO_MEMORY
        self.learned = self._learn_tokens(examples, seed)
        extended, votes = extend(self.lexicon, self.memory)
        held = list(self._held_out_lists(examples, extended, seed))
        lists, right = [features for features, _ in held], [place for _, place in held]
        self.network = fit_network(lists, right, seed) if len(held) >= _FEWEST_LISTS else None
        self._describer = Describer(Searches(extended, self.learned), votes)

    def _learn_tokens(self, examples: Sequence[Example], seed: int) -> LearnedRanking:
        learned = LearnedRanking(self.lexicon)
        learned.train(examples, (), seed)
        return learned

    def _held_out_lists(
        self, examples: Sequence[Example], extended: Lexicon, seed: int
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
            searches = Searches(extended.keep(kept), self._learn_tokens(rest, seed))
            describer = Describer(searches, votes[kept])
            held = {
                query: self.lexicon.place_of.get(min(concepts), -1)
                for (query, concepts), own in zip(examples, folds, strict=True)
                if own == fold and len(concepts) == 1
            }
            for candidates in searches.candidates(list(held)):
                for right in np.flatnonzero(candidates.concepts == held[candidates.query]):
                    yield describer.describe(candidates).features, int(right)

    def state(self) -> State:
        network = self.network._asdict() if self.network else {}
        return {**self.learned.state(), **self.memory._asdict(), **network}

    def restore(self, state: State) -> None:
        self.learned.restore(state)
        self.memory = Memory(*(state[name] for name in Memory._fields))
        if "direct" in state:
            self.network = Network(*(state[name] for name in Network._fields))
        self._describer = None
