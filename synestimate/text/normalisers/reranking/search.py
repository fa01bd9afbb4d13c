"""The searches that find a mention's candidate concepts, and the tokens by which each compares."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from synestimate.text.counts import count_tokens, unit_rows
from synestimate.text.language.names import singular
from synestimate.text.language.variants import VariantGenerator, respell
from synestimate.text.language.words import content_words
from synestimate.text.lexicon import Lexicon
from synestimate.text.normalisers.index import TermIndex
from synestimate.text.normalisers.learned import LearnedRanking
from synestimate.text.normalisers.reranking.word_relations import find_word_relations
from synestimate.text.queries import Query

_PER_SEARCH, _BATCH = 12, 512
_DERIVED, _LEAST_LIKENESS = 0.85, 0.55


def bases(text: str) -> list[str]:
    """The content words, singular and American."""
    return list(map(_base, content_words(text)))


@lru_cache(maxsize=2**17)
def _base(word: str) -> str:
    return singular(respell(word))


def trigrams(text: str) -> list[str]:
    return [trigram for base in bases(text) for trigram in word_trigrams(base)]


@lru_cache(maxsize=2**17)
def word_trigrams(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[start : start + 3] for start in range(len(word))]


def as_one_token(text: str) -> list[str]:
    """The whole name as one token, so that spaces and hyphens make no difference."""
    return ["".join(bases(text))]


class Candidates(NamedTuple):
    """A query's candidate concepts, with the vectors that found them.

    Attributes:
        concepts: places in the lexicon, ascending.
        words, weights: the query's distinct base words, and their TF-IDF weights.
        likeness: those words × the lexicon's words, from 0 to 1.
        characters, learnt, expanded: the query's vector for the search by trigrams, for the
            learned ranking, and for the search by like words.
    """

    query: Query
    concepts: np.ndarray
    words: list[str]
    weights: np.ndarray
    likeness: csr_array
    characters: csr_array
    learnt: csr_array
    expanded: csr_array


class Searches:
    """By character trigrams, by words and those like them, and by the learned token matrix.

    Here `lexicon` has the training mentions among its terms.
    """

    def __init__(self, lexicon: Lexicon, learned: LearnedRanking) -> None:
        self.lexicon, self.learned = lexicon, learned
        self.characters = TermIndex(lexicon, trigrams)
        self.words = TermIndex(lexicon, bases)
        self.names = TermIndex(lexicon, as_one_token)
        self.relations = find_word_relations(self.words.vectors, lexicon.concept_of)
        self._generator = VariantGenerator(self.words.vocabulary)
        self._trigrams, spellings = count_tokens(self.words.vocabulary, word_trigrams)
        self._spellings = unit_rows(spellings).T.tocsr()

    def candidates(self, queries: Sequence[Query], top: int = 1) -> Iterator[Candidates]:
        for start in range(0, len(queries), _BATCH):
            yield from self._candidates(queries[start : start + _BATCH], max(top, _PER_SEARCH))

    def _candidates(self, queries: Sequence[Query], top: int) -> Iterator[Candidates]:
        texts = [query.text for query in queries]
        characters, learnt = self.characters.encode(texts), self.learned.project(texts)
        vocabulary, vectors = self.words.encode_all(texts)
        used = np.unique(vectors.indices)
        words, vectors = [vocabulary[column] for column in used], vectors[:, used]
        likeness = self._likeness(words)
        expanded = vectors @ likeness.power(2)
        found = [
            [index.lexicon.concept_of[terms] for terms, _ in index.search(encoded, top)]
            for index, encoded in (
                (self.characters, characters),
                (self.words, expanded),
                (self.learned.index, learnt),
                (self.names, self.names.encode(query.written or query.text for query in queries)),
            )
        ]
        for row, query in enumerate(queries):
            own = slice(vectors.indptr[row], vectors.indptr[row + 1])
            yield Candidates(
                query,
                np.unique(np.concatenate([each[row] for each in found])),
                [words[column] for column in vectors.indices[own]],
                vectors.data[own],
                likeness[vectors.indices[own]],
                characters[row : row + 1],
                learnt[row : row + 1],
                expanded[row : row + 1],
            )

    def _likeness(self, words: list[str]) -> csr_array:
        """The most that spelling, derivation or the lexicon's own swaps say for each pair."""
        known = self.words.vocabulary
        spellings = unit_rows(count_tokens(words, word_trigrams, self._trigrams).matrix)
        alike = spellings[:, : len(self._trigrams)] @ self._spellings
        alike.data[alike.data < _LEAST_LIKENESS] = 0
        alike.eliminate_zeros()
        cells = [
            (row, known[variant], 1.0 if variant == word else _DERIVED)
            for row, word in enumerate(words)
            for variant in self._generator.variants(word)
            if variant in known
        ]
        rows, columns, values = np.array(cells).reshape(-1, 3).T
        variants = csr_array((values, (rows.astype(int), columns.astype(int))), shape=alike.shape)
        swaps = variants.floor() @ self.relations.swaps
        return variants.maximum(swaps).maximum(_DERIVED * alike)
