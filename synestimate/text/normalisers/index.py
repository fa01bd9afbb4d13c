"""TF-IDF vectors of a lexicon's terms, and the search for the highest dot products."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from sparse_dot_topn import sp_matmul_topn

from synestimate.text.counts import Analyser, count_tokens, row_lengths
from synestimate.text.lexicon import Lexicon
from synestimate.text.normalisers.base import best_of_each_concept

Scored = tuple[np.ndarray, np.ndarray]

_SPARE_TERMS, _TERMS_PER_CONCEPT, _WIDENING = 24, 4, 8
_MOST_CELLS = 2**22


class TermIndex:
    """Unit vectors with weights tf × (1 + log((1 + terms) / (1 + terms with the token))).

    Attributes:
        vectors: terms × tokens.
        postings: its transpose.
    """

    def __init__(self, lexicon: Lexicon, analyse: Analyser) -> None:
        self.lexicon, self.analyse = lexicon, analyse
        self.vocabulary, counts = lexicon.counts(analyse)
        self.frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
        self.unknown_weight = 1 + np.log1p(counts.shape[0])
        self.weights = self.unknown_weight - np.log1p(self.frequencies)
        self.vectors = self._weigh(counts.copy())
        self.postings = self.vectors.T.tocsr()
        self._postings = _narrow(self.postings)

    def encode(self, texts: Iterable[str]) -> csr_array:
        """A token that no term has adds to a vector's length, and has no column."""
        vectors = self._weigh(count_tokens(texts, self.analyse, self.vocabulary).matrix)
        known = len(self.vocabulary)
        return vectors if vectors.shape[1] == known else vectors[:, :known]

    def encode_all(self, texts: Iterable[str]) -> tuple[list[str], csr_array]:
        """The tokens, and vectors in which those that no term has come after the others."""
        vocabulary, counts = count_tokens(texts, self.analyse, self.vocabulary)
        return list(vocabulary), self._weigh(counts)

    def _weigh(self, counts: csr_array) -> csr_array:
        """In place, as building sparse matrices is most of the cost of a single query."""
        unknown = np.full(counts.shape[1] - len(self.weights), self.unknown_weight)
        counts.data *= np.concatenate([self.weights, unknown])[counts.indices]
        counts.data /= row_lengths(counts.data, counts.indptr)
        return counts

    def nearest_terms(self, queries: csr_array, count: int) -> csr_array:
        """Queries × terms, with each row's `count` highest positive products, highest first."""
        return csr_array(self._nearest(queries, count))

    def _nearest(self, queries: csr_array, count: int) -> csr_matrix:
        if not queries.nnz or not self.postings.nnz:
            return csr_matrix((queries.shape[0], self.postings.shape[1]))
        return sp_matmul_topn(_narrow(queries), self._postings, count, threshold=0.0, sort=True)

    def search(self, queries: csr_array, top: int) -> list[Scored]:
        """For each query, the best term of each of the best `top` concepts, and its score."""
        found: dict[int, Scored] = {}
        rows, count = list(range(queries.shape[0])), _SPARE_TERMS + _TERMS_PER_CONCEPT * top
        while rows:
            step = max(1, _MOST_CELLS // count)
            for start in range(0, len(rows), step):
                found.update(self._settled(queries, rows[start : start + step], count, top))
            rows, count = [row for row in rows if row not in found], count * _WIDENING
        return [found[row] for row in range(queries.shape[0])]

    def _settled(
        self, queries: csr_array, rows: list[int], count: int, top: int
    ) -> dict[int, Scored]:
        """The rows whose answer no term beyond the first `count` could change or tie with."""
        asked = queries if len(rows) == queries.shape[0] else queries[rows]
        nearest, found = self._nearest(asked, count), {}
        for row, start, end in zip(rows, nearest.indptr, nearest.indptr[1:], strict=False):
            terms, scores = nearest.indices[start:end], nearest.data[start:end]
            best = best_of_each_concept(self.lexicon, terms, scores, top)
            if end - start < count or (len(best) == top and scores[best[-1]] > scores[-1] + 1e-11):
                found[row] = terms[best], scores[best]
        return found


def _narrow(matrix: csr_array) -> csr_matrix:
    """The product needs one index type on both sides."""
    indices, ends = (part.astype(np.int32, copy=False) for part in (matrix.indices, matrix.indptr))
    return csr_matrix((matrix.data, indices, ends), shape=matrix.shape)
