"""Which phrases stand for one another, judged by the names that differ in nothing else.

A name is a bag of words, and a phrase is none, one or two of them. Where two names of one concept
differ only in a phrase, that speaks for the exchange, and where names of two concepts do, against.
"""

from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

Phrase = tuple[int, ...]

# Longer names give only their single words, and a larger family of names is a list of subtypes.
_LONGEST_PAIRED, _LARGEST_FAMILY = 7, 60
_MOST_ALTERNATIVES = 12
# One sighting may be coincidence, the more so for a common phrase.
_DISCOUNT, _CAUTION = 0.6, 0.25


class Exchanges(NamedTuple):
    """The keys of the phrases that can take one's place, and the chance that the sense stays."""

    keys: np.ndarray
    chances: np.ndarray


class Phrases:
    """Every way to cut a phrase from a name. A bag's key is the sum of its words' random keys.

    Attributes:
        word_keys, term_keys: the key of each word and of each term.
    """

    def __init__(self, terms: csr_array, concept_of: np.ndarray) -> None:
        """`terms` is terms × words; only which cells are filled matters."""
        random = np.random.default_rng(0)
        self.word_keys = random.integers(1, 2**52, size=terms.shape[1])
        filled = csr_array((np.ones(terms.nnz, int), terms.indices, terms.indptr), terms.shape)
        self.term_keys = filled @ self.word_keys
        own_keys = self.term_keys + random.integers(2**52, size=concept_of.max() + 1)[concept_of]
        term, words = _cuts(terms, np.unique(own_keys, return_index=True)[1])
        phrase = np.append(self.word_keys, 0)[words].sum(axis=1)
        rest = self.term_keys[term] - phrase
        order = np.lexsort((rest, phrase))
        self._phrase, self._rest, self._words = phrase[order], rest[order], words[order]
        self._concept = concept_of[term[order]]
        # A family is the names of one concept that share a rest.
        keys, self._family = np.unique(own_keys[term[order]] - self._phrase, return_inverse=True)
        self._family_of_term = np.searchsorted(keys, own_keys)
        rows = np.arange(len(order))
        self._members = csr_array((np.ones(len(rows), bool), (self._family, rows)))
        self.exchanges = lru_cache(maxsize=2**16)(self._exchanges)

    def _rows(self, key: int) -> slice:
        return slice(*np.searchsorted(self._phrase, [key, key + 1]))

    def _exchanges(self, phrase: Phrase) -> Exchanges:
        """Leaving the phrase out is an exchange for the key 0."""
        own = self._rows(self.word_keys[list(phrase)].sum())
        if own.start == own.stop:
            return Exchanges(np.zeros(0, int), np.zeros(0))
        families, ends = self._family[own], self._members.indptr
        families = families[ends[families + 1] - ends[families] <= _LARGEST_FAMILY]
        rows = self._members.indices[spans(ends[families], ends[families + 1])]
        words = self._words[rows]
        usable = (words[..., None] != phrase).all(axis=(1, 2)) & (
            self._phrase[rows] != self._phrase[own][0]
        )
        rows = rows[usable & ((len(phrase) == 1) | (words[:, 1] < 0))]
        keys, other = np.unique(self._phrase[rows], return_inverse=True)
        alike = np.bincount(np.unique(other * 2**32 + self._concept[rows]) >> 32)
        best = np.argsort(-alike, kind="stable")[:_MOST_ALTERNATIVES]
        shared = np.array([self._shared(own, self._rows(key)) for key in keys[best]], int)
        unlike = (shared - np.bincount(other)[best]).clip(min=0)
        doubt = _CAUTION * np.sqrt(own.stop - own.start)
        return Exchanges(keys[best], (alike[best] - _DISCOUNT) / (alike[best] + unlike + doubt))

    def _shared(self, one: slice, other: slice) -> int:
        """How many rests go with both phrases."""
        few, many = sorted((self._rest[one], self._rest[other]), key=len)
        if not len(few):
            return 0
        return int((many[np.searchsorted(many, few).clip(max=len(many) - 1)] == few).sum())

    def contrasts(self, one: int, other: int) -> int:
        """How many pairs of names differ in just these words, and are of two concepts."""
        rows = [self._rows(self.word_keys[word]) for word in (one, other)]
        alike = len(
            np.intersect1d(self._family[rows[0]], self._family[rows[1]], assume_unique=True)
        )
        return max(self._shared(*rows) - alike, 0)

    def qualifies(self, word: int) -> tuple[int, int]:
        """Of the names with this word: how many are still some name without it, and all."""
        own = self._rows(self.word_keys[word])
        return self._shared(own, self._rows(0)), own.stop - own.start

    def extensions(self) -> np.ndarray:
        """For each term, the names of other concepts that only add a phrase to it."""
        rests, counts = np.unique(self._rest, return_counts=True)
        own = np.diff(self._members.indptr)[self._family_of_term]
        return counts[np.searchsorted(rests, self.term_keys)] - own


def spans(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The ranges from each start to its end, joined."""
    sizes = ends - starts
    return np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)


def _cuts(terms: csr_array, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A term and a phrase of it on each row. The phrase is two words, with −1 for none."""
    sizes = np.diff(terms.indptr)[chosen]
    owners, phrases = [], []
    for size in np.unique(sizes).tolist():
        own = chosen[sizes == size]
        words = terms.indices[terms.indptr[own, None] + np.arange(size)]
        words = np.pad(words, ((0, 0), (0, 1)), constant_values=-1)
        pairs = combinations(range(size), 2) if size <= _LONGEST_PAIRED else ()
        places = [*((place, size) for place in range(size + 1)), *pairs]
        owners.append(np.repeat(own, len(places)))
        phrases.append(words[:, places].reshape(-1, 2))
    return np.concatenate(owners), np.concatenate(phrases)
