"""The searches that find a mention's candidate concepts, and the tokens by which each compares."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from synestimate.text.counts import count_tokens, unit_rows
from synestimate.text.language.names import singular
from synestimate.text.language.variants import VariantGenerator, parse_phrase, respell
from synestimate.text.language.words import content_words
from synestimate.text.lexicon import Lexicon
from synestimate.text.normalisers.index import TermIndex
from synestimate.text.normalisers.learned import LearnedRanking
from synestimate.text.normalisers.reranking.phrases import Phrases
from synestimate.text.normalisers.reranking.rewriting import Rewriter, Rewritten
from synestimate.text.normalisers.reranking.word_relations import find_word_relations
from synestimate.text.queries import Query

_PER_SEARCH, _BATCH, _MOST_FORMS = 12, 512, 5
_DERIVED, _LEAST_LIKENESS, _OTHER_START = 0.85, 0.55, 0.75
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_NUMBERS = {word: str(number) for number, word in enumerate(_ORDINALS.split(), 1)}


def bases(text: str) -> list[str]:
    """The content words, singular and American."""
    return list(map(_base, content_words(text)))


@lru_cache(maxsize=2**17)
def _base(word: str) -> str:
    return _NUMBERS.get(word) or singular(respell(word))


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
        head: the word that the others qualify.
        rewritten: the terms into which the query can be rewritten.
    """

    query: Query
    concepts: np.ndarray
    words: list[str]
    weights: np.ndarray
    likeness: csr_array
    characters: csr_array
    learnt: csr_array
    expanded: csr_array
    head: str
    rewritten: Rewritten


class Searches:
    """By character trigrams, by words and those like them, by rewriting, and by learned tokens.

    Here `lexicon` has the training mentions among its terms.
    """

    def __init__(self, lexicon: Lexicon, learned: LearnedRanking) -> None:
        self.lexicon, self.learned = lexicon, learned
        self.characters = TermIndex(lexicon, trigrams)
        self.words = TermIndex(lexicon, bases)
        self.names = TermIndex(lexicon, as_one_token)
        self.relations = find_word_relations(self.words.vectors, lexicon.concept_of)
        self.phrases = Phrases(self.words.vectors, lexicon.concept_of)
        self._rewriter = Rewriter(self.phrases, self.words.vocabulary)
        self._generator = VariantGenerator(self.words.vocabulary)
        self._trigrams, spellings = count_tokens(self.words.vocabulary, word_trigrams)
        self._spellings = unit_rows(spellings).T.tocsr()
        self._starts = np.array(list(self.words.vocabulary), "U2")

    def candidates(self, queries: Sequence[Query], top: int = 1) -> Iterator[Candidates]:
        """Queries that differ only in their context are searched for once."""
        for start in range(0, len(queries), _BATCH):
            batch = queries[start : start + _BATCH]
            bare = [query._replace(context="") for query in batch]
            distinct = list(dict.fromkeys(bare))
            found = dict(
                zip(distinct, self._candidates(distinct, max(top, _PER_SEARCH)), strict=True)
            )
            for query, key in zip(batch, bare, strict=True):
                yield found[key]._replace(query=query)

    def _candidates(self, queries: Sequence[Query], top: int) -> Iterator[Candidates]:
        texts = [query.text for query in queries]
        characters, learnt = self.characters.encode(texts), self.learned.project(texts)
        vocabulary, vectors = self.words.encode_all(texts)
        used = np.unique(vectors.indices)
        words, vectors = [vocabulary[column] for column in used], vectors[:, used]
        forms, likeness = self._likeness(words)
        variants = self._variants(words, forms)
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
            ordered = bases(query.text)
            head = ordered[parse_phrase(query.text, self._generator).head] if ordered else ""
            rewritten = self._rewriter.rewrite(ordered, head, variants)
            reached = rewritten.terms[np.argsort(-rewritten.broader, kind="stable")]
            by_rewriting = pd.unique(self.lexicon.concept_of[reached])[:top]
            own_concepts = self.lexicon.concept_of[self.learned.lexicon.closest_names(query.text)]
            yield Candidates(
                query,
                np.unique(np.concatenate([own_concepts, by_rewriting, *(f[row] for f in found)])),
                [words[column] for column in vectors.indices[own]],
                vectors.data[own],
                likeness[vectors.indices[own]],
                characters[row : row + 1],
                learnt[row : row + 1],
                expanded[row : row + 1],
                head,
                rewritten,
            )

    def _likeness(self, words: list[str]) -> tuple[csr_array, csr_array]:
        """What spelling or derivation says for each pair, and that or the lexicon's own swaps."""
        known = self.words.vocabulary
        spellings = unit_rows(count_tokens(words, word_trigrams, self._trigrams).matrix)
        alike = spellings[:, : len(self._trigrams)] @ self._spellings
        # Letters at the start make another word: table and stable, syndromic and nonsyndromic.
        starts = np.repeat(np.array(words, "U2"), np.diff(alike.indptr))
        alike.data[starts != self._starts[alike.indices]] *= _OTHER_START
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
        forms = variants.maximum(_DERIVED * alike)
        return forms, forms.maximum(variants.floor() @ self.relations.swaps)

    def _variants(self, words: list[str], forms: csr_array) -> dict[str, dict[int, float]]:
        """Each word's nearest forms, discounted where the two tell names apart: hypo and hyper."""
        found = {}
        for word, start, end in zip(words, forms.indptr, forms.indptr[1:], strict=False):
            own = self.words.vocabulary.get(word)
            others = [
                (alike, other)
                for alike, other in zip(
                    forms.data[start:end].tolist(), forms.indices[start:end].tolist(), strict=True
                )
                if other != own and self.words.frequencies[other]
            ]
            found[word] = {
                other: alike**3 / (1 + (0 if own is None else self.phrases.contrasts(own, other)))
                for alike, other in sorted(others, reverse=True)[:_MOST_FORMS]
            }
        return found
