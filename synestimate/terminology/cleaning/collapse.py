"""The rule that gives one spelling to a concept's terms that differ only in order or inflection."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from Stemmer import Stemmer

from synestimate.terminology.cleaning.rules import STOP_WORDS
from synestimate.terminology.strings import best_terms, encode, fold, to_mask

# With two locants, order is meaning: 2-chloro-4-nitrophenol is not 4-chloro-2-nitrophenol.
_LOCANTS = r"(?:^| )\d[\d,']* \pL{4,}(?: .*)? \d[\d,']* \pL{4,}"
# Shorter words are mostly abbreviations, whose last letter is no plural: ALS is not AL.
_SHORTEST_STEMMED = 4
_PREFERENCE = 2**20


def signatures(terms: pa.Array) -> NDArray[np.uint64]:
    """A 64-bit hash of each term's bag of stems, without its stop words."""
    folded = fold(terms)
    words = pc.split_pattern(folded, " ")
    starts = words.offsets.to_numpy()[:-1]
    word_of, vocabulary = encode(words.flatten())
    spellings = vocabulary.to_pylist()
    stem = Stemmer("english", 0).stemWord
    stems = [stem(word) if len(word) >= _SHORTEST_STEMMED else word for word in spellings]
    hashes = pd.util.hash_array(np.array(stems, object), categorize=False)[word_of]

    term_of = pc.list_parent_indices(words).to_numpy()
    stop = to_mask(pc.is_in(vocabulary, pa.array(STOP_WORDS, vocabulary.type)))[word_of]
    hashes[stop & ~np.logical_and.reduceat(stop, starts)[term_of]] = 0
    ordered = np.flatnonzero(to_mask(pc.match_substring_regex(folded, _LOCANTS))[term_of])
    hashes[ordered] *= (2 * (ordered - starts[term_of[ordered]]) + 1).astype(np.uint64)
    return np.add.reduceat(hashes, starts)


def collapse(concept_of: NDArray, terms: pa.Array, preferred: NDArray[np.bool_]) -> pa.Array:
    """Spell each group as its preferred name is spelt, or else as its shortest term."""
    term_of, distinct = encode(terms)
    keys = pd.DataFrame({"concept": concept_of, "signature": signatures(distinct)[term_of]})
    group_of = keys.groupby(["concept", "signature"], sort=False).ngroup().to_numpy()
    merit = _PREFERENCE * preferred - pc.utf8_length(terms).to_numpy()
    return best_terms(group_of, terms, merit).take(group_of)
