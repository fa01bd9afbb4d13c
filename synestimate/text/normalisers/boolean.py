"""Boolean search: the terms that have every stem of the mention, ordered by TF-IDF."""

from collections.abc import Sequence

import numpy as np

from synestimate.text.language.words import stems
from synestimate.text.lexicon import Lexicon
from synestimate.text.normalisers.base import Match, Normaliser, as_matches
from synestimate.text.normalisers.index import TermIndex
from synestimate.text.queries import Query


class Boolean(Normaliser):
    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__(lexicon)
        self.index = TermIndex(lexicon, stems)

    def rank(self, queries: Sequence[Query], top: int) -> list[list[Match]]:
        _, vectors = self.index.encode_all(query.text for query in queries)
        rows = map(slice, vectors.indptr, vectors.indptr[1:])
        return [self._rank(vectors.indices[row], vectors.data[row], top) for row in rows]

    def _rank(self, tokens: np.ndarray, weights: np.ndarray, top: int) -> list[Match]:
        postings = self.index.postings
        if not len(tokens) or tokens.max() >= postings.shape[0]:
            return []
        rows = [slice(postings.indptr[token], postings.indptr[token + 1]) for token in tokens]
        terms = min((postings.indices[row] for row in rows), key=len)
        scores = np.zeros(len(terms))
        for row, weight in zip(rows, weights, strict=True):
            having = postings.indices[row]
            places = np.searchsorted(having, terms).clip(max=len(having) - 1)
            has = having[places] == terms
            terms, scores = terms[has], scores[has] + weight * postings.data[row][places[has]]
        return as_matches(self.lexicon, terms, scores, top)
