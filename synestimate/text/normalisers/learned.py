"""Pairwise learning to rank, after DNorm (Leaman, Doğan and Lu, 2013).

A mention m and a term t score m′Wt. W starts as the identity, which is the cosine, and learns
which tokens stand for which. Only its difference from the identity is kept, as a sparse matrix.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array, csr_array

from synestimate.text.counts import row_products
from synestimate.text.examples import Example, single_concept_examples
from synestimate.text.language.words import stems
from synestimate.text.lexicon import Lexicon
from synestimate.text.normalisers.base import (
    Match,
    State,
    as_matches,
    own_concepts_first,
)
from synestimate.text.normalisers.index import TermIndex
from synestimate.text.normalisers.similarity import BySimilarity
from synestimate.text.queries import Query

# Chosen on the development set of NCBI Disease.
_RATE, _MARGIN, _RIVALS, _BATCH = 0.3, 0.5, 10, 256
_MOST_EPOCHS, _PATIENCE, _EPOCHS_WITHOUT_DEVELOPMENT = 20, 3, 3


class LearnedRanking(BySimilarity):
    """The cosine, with a learned token matrix between its two vectors.

    Attributes:
        tokens: those of the training mentions, which name the rows of `learnt`.
        learnt: W − I, from those tokens to the lexicon's.
        history: the development score before training and after each epoch.
    """

    needs_training = True
    network_name = "learned"

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__(lexicon)
        self.index = TermIndex(lexicon, stems)
        self.tokens: dict[str, int] = {}
        self.learnt = csr_array((0, len(self.index.vocabulary)))
        self.history: list[float] = []

    def rank(self, queries: Sequence[Query], top: int) -> list[list[Match]]:
        found = self.index.search(self.project([query.text for query in queries]), top)
        ranked = [as_matches(self.lexicon, *each, top) for each in found]
        return own_concepts_first(self.lexicon, queries, ranked, top)

    def project(self, texts: Sequence[str]) -> csr_array:
        """m′W for each text."""
        same, own = self._encode(texts)
        return same + own @ self.learnt

    def _encode(self, texts: Sequence[str]) -> tuple[csr_array, csr_array]:
        """The same vectors over the lexicon's tokens, and over the training mentions'."""
        tokens, vectors = self.index.encode_all(texts)
        used = [c for c in np.unique(vectors.indices).tolist() if tokens[c] in self.tokens]
        places = np.array([used, [self.tokens[tokens[column]] for column in used]], int)
        renumber = coo_array((np.ones(len(used)), places), shape=(len(tokens), len(self.tokens)))
        return vectors[:, : len(self.index.vocabulary)], vectors @ renumber.tocsr()

    def train(self, training: Sequence[Example], development: Sequence[Example], seed: int) -> None:
        """Stochastic gradient descent on the margin loss, stopped early on `development`."""
        texts, concepts = single_concept_examples(training, self.lexicon)
        tokens = sorted({token for text in texts for token in stems(text)})
        self.tokens = {token: row for row, token in enumerate(tokens)}
        self.learnt = csr_array((len(tokens), len(self.index.vocabulary)))
        same, own = self._encode(texts)
        held_texts, held_concepts = single_concept_examples(development, self.lexicon)
        held_same, held_own = self._encode(held_texts)
        terms_of = self.lexicon.terms_by_concept()
        random = np.random.default_rng(seed)

        self.history, best = [self._score(held_same, held_concepts)], self.learnt
        for epoch in range(1, 1 + (_MOST_EPOCHS if held_texts else _EPOCHS_WITHOUT_DEVELOPMENT)):
            order = random.permutation(len(texts))
            for start in range(0, len(order), _BATCH):
                rows = order[start : start + _BATCH]
                projected = same[rows] + own[rows] @ self.learnt
                pull = self._pull(projected, concepts[rows], terms_of)
                self.learnt = self.learnt + _RATE * (own[rows].T @ pull).tocsr()
            self.history.append(self._score(held_same + held_own @ self.learnt, held_concepts))
            best_epoch = int(np.argmax(self.history))
            if best_epoch == epoch or not held_texts:
                best = self.learnt
            elif epoch - best_epoch >= _PATIENCE:
                break
        self.learnt = best

    def _pull(self, projected: csr_array, concepts: np.ndarray, terms_of: csr_array) -> csr_array:
        """For each mention: its concept's best term, less the mean of the rivals near it."""
        vectors, shape = self.index.vectors, (len(concepts), len(self.lexicon.terms))
        rows, terms = terms_of[concepts].nonzero()
        scores = row_products(projected[rows], vectors[terms])
        order = np.lexsort((-scores, rows))
        best = order[np.searchsorted(rows[order], np.arange(len(concepts)))]

        near = self.index.nearest_terms(projected, _RIVALS).tocoo()
        wrong = self.lexicon.concept_of[near.col] != concepts[near.row]
        close = wrong & (near.data > scores[best][near.row] - _MARGIN)
        mentions, rivals = near.row[close], near.col[close]
        shares = 1 / np.bincount(mentions)[mentions]
        # A mention that matches no term at all has no rival, and still needs to learn.
        losing = np.union1d(mentions, np.flatnonzero(scores[best] < _MARGIN))
        towards = csr_array((np.ones(len(losing)), (losing, terms[best][losing])), shape=shape)
        return (towards - csr_array((shares, (mentions, rivals)), shape=shape)) @ vectors

    def _score(self, projected: csr_array, concepts: np.ndarray) -> float:
        """The mean reciprocal rank of the right concept among the first five."""
        ranks = [
            1 / (1 + rank)
            for (terms, _), concept in zip(self.index.search(projected, 5), concepts, strict=True)
            for rank in np.flatnonzero(self.lexicon.concept_of[terms] == concept)
        ]
        return float(sum(ranks) / max(len(concepts), 1))

    def state(self) -> State:
        cells = self.learnt.tocoo()
        return {
            "mention_tokens": np.array(list(self.tokens), str),
            "term_tokens": np.array(list(self.index.vocabulary), str),
            "rows": cells.row,
            "columns": cells.col,
            "weights": cells.data,
        }

    def restore(self, state: State) -> None:
        self.tokens = {token: row for row, token in enumerate(state["mention_tokens"].tolist())}
        vocabulary = self.index.vocabulary
        columns = np.array([vocabulary[t] for t in state["term_tokens"][state["columns"]]], int)
        shape = (len(self.tokens), len(vocabulary))
        self.learnt = csr_array((state["weights"], (state["rows"], columns)), shape=shape)
