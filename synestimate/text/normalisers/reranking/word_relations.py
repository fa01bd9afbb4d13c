"""Which words stand for each other, and which can be left out, as a lexicon's synonyms show."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

# Added to the chances of seeing a relation, and taken from its count: one may be coincidence.
_CAUTION, _DISCOUNT = 2.0, 0.8
_MOST_ALTERNATIVES = 20


class WordRelations(NamedTuple):
    """What the synonyms say about words.

    Attributes:
        swaps: words × words, from 0 to 1: how often two terms of a concept differ in just these.
        optional: for each word, how often a concept has the same term both with and without it.
    """

    swaps: csr_array
    optional: np.ndarray


def find_word_relations(terms: csr_array, concept_of: np.ndarray) -> WordRelations:
    """`terms` is terms × words; only which cells are filled matters."""
    size = terms.shape[1]
    rows, word = np.repeat(np.arange(terms.shape[0]), np.diff(terms.indptr)), terms.indices
    # Sums of random numbers identify a concept's bag of words, with or without one of them.
    random = np.random.default_rng(0)
    word_key = random.integers(2**50, size=size)
    whole = random.integers(2**50, size=concept_of.max() + 1)[concept_of]
    np.add.at(whole, rows, word_key[word])
    gaps = pd.DataFrame({"rest": whole[rows] - word_key[word], "word": word})
    gaps = gaps.assign(concept=concept_of[rows], alone=np.diff(terms.indptr)[rows] == 1)
    gaps = gaps.drop_duplicates(["rest", "word"])

    def concepts_with(part: pd.DataFrame) -> np.ndarray:
        return np.bincount(part.drop_duplicates(["concept", "word"])["word"], minlength=size)

    uses = concepts_with(gaps)
    optional = concepts_with(gaps[gaps["rest"].isin(whole)]) / (uses + _CAUTION)

    alternatives = gaps.groupby("rest")["word"].transform("size")
    gaps = gaps[alternatives.between(2, _MOST_ALTERNATIVES) & ~gaps["alone"]]
    pairs = gaps.merge(gaps[["rest", "word"]], on="rest")
    pairs = pairs[pairs["word_x"] != pairs["word_y"]]
    counts = pairs.drop_duplicates(["concept", "word_x", "word_y"]).value_counts(
        ["word_x", "word_y"]
    )
    left, right = (counts.index.get_level_values(level).to_numpy() for level in (0, 1))
    chances = np.minimum(uses[left], np.sqrt(uses[left] * uses[right]))
    shares = (counts.to_numpy() - _DISCOUNT) / (chances + _CAUTION)
    # Even true synonyms are swapped in few of their concepts; the root brings them nearer to 1.
    return WordRelations(csr_array((np.cbrt(shares), (left, right)), shape=(size, size)), optional)
