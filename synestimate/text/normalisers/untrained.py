"""The three normalisers of Blair et al. (2014, §1.2) that need no training."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.sparse import csr_array

from synestimate.text.language.variants import (
    Phrase,
    VariantGenerator,
    evaluate_term,
    initials,
    parse_phrase,
)
from synestimate.text.language.words import content_words, stems
from synestimate.text.lexicon import Lexicon
from synestimate.text.normalisers.base import Match, as_matches, own_concepts_first
from synestimate.text.normalisers.index import TermIndex
from synestimate.text.normalisers.similarity import BySimilarity
from synestimate.text.queries import Query

_CANDIDATES, _CANDIDATES_PER_CONCEPT = 50, 10


class Boolean(BySimilarity):
    """The terms that have every stem of the mention, ordered by TF-IDF."""

    network_name = "boolean"

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__(lexicon)
        self.index = TermIndex(lexicon, stems)

    def rank(self, queries: Sequence[Query], top: int) -> list[list[Match]]:
        _, vectors = self.index.encode_all(query.text for query in queries)
        rows = map(slice, vectors.indptr, vectors.indptr[1:])
        ranked = [self._rank(vectors.indices[row], vectors.data[row], top) for row in rows]
        return own_concepts_first(self.lexicon, queries, ranked, top)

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


class Cosine(BySimilarity):
    """The cosine between TF-IDF vectors of stems."""

    network_name = "cosine"

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__(lexicon)
        self.index = TermIndex(lexicon, stems)

    def rank(self, queries: Sequence[Query], top: int) -> list[list[Match]]:
        vectors = self.index.encode(query.text for query in queries)
        ranked = [as_matches(self.lexicon, *each, top) for each in self.index.search(vectors, top)]
        return own_concepts_first(self.lexicon, queries, ranked, top)


class VariantGeneration(BySimilarity):
    """Retrieves the terms that share the most with a mention's variants, and evaluates those.

    It is in the manner of MetaMap, but is our own.
    """

    network_name = "variants"

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__(lexicon)
        self.index = TermIndex(lexicon, content_words)
        self.acronyms = TermIndex(lexicon, _acronym)
        self.generator = VariantGenerator(self.index.vocabulary)

    def rank(self, queries: Sequence[Query], top: int) -> list[list[Match]]:
        texts = list(dict.fromkeys(query.text for query in queries))
        phrases = [parse_phrase(text, self.generator) for text in texts]
        count = max(_CANDIDATES, _CANDIDATES_PER_CONCEPT * top)
        found = _retrieve(self.index, [phrase.variants for phrase in phrases], count)
        found += _retrieve(self.acronyms, [phrase.acronyms for phrase in phrases], count)
        ranked = {
            text: self._rank(phrase, found.indices[start:end], top)
            for text, phrase, start, end in zip(
                texts, phrases, found.indptr, found.indptr[1:], strict=False
            )
        }
        return own_concepts_first(self.lexicon, queries, [ranked[q.text] for q in queries], top)

    def _rank(self, phrase: Phrase, terms: np.ndarray, top: int) -> list[Match]:
        texts = (self.lexicon.terms[term] for term in terms.tolist())
        scores = np.array([evaluate_term(phrase, content_words(text)).score for text in texts])
        return as_matches(self.lexicon, terms, scores, top)


def _acronym(text: str) -> list[str]:
    return [initials(content_words(text))]


def _retrieve(index: TermIndex, bags: Sequence[Collection[str]], count: int) -> csr_array:
    known = index.vocabulary
    cells = [(row, known[word]) for row, bag in enumerate(bags) for word in bag if word in known]
    rows, columns = np.array(cells, int).reshape(-1, 2).T
    queries = csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(bags), len(known)))
    return index.nearest_terms(queries, count)
