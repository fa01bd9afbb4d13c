"""What shows how easy a pair is to find, apart from the sources that list it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from synestimate._base.arrays import Floats
from synestimate.answer.pairs import Pairs
from synestimate.terminology.strings import encode, fold, to_mask

_SHORT = 4


def of_siblings(pairs: Pairs) -> Floats:
    """(rows, 3): the concept's other terms, the sources that list those, and having none."""
    others = pairs.sizes[pairs.concept] - 1
    return np.column_stack([np.log1p(others), np.log1p(_sibling_sources(pairs)), others == 0])


def _sibling_sources(pairs: Pairs) -> Floats:
    """A source counts unless this pair is all that it lists of the concept."""
    listings = pairs.listings
    own = sparse.csr_array(pairs.patterns)[pairs.pattern].tocoo()
    alone = listings[pairs.concept[own.row], own.col] == 1
    return np.diff(listings.indptr)[pairs.concept] - np.bincount(own.row, alone, len(pairs.count))


def of_text(terms: pa.Array) -> Floats:
    """(rows, 7): length, words, digits, punctuation, shortness, the rarest word, and homonyms."""
    spelling_of, spellings = encode(terms)
    term_of, text = encode(fold(spellings))
    term_of = term_of[spelling_of]
    uses = np.bincount(term_of)
    length = pc.utf8_length(text).to_numpy()
    words = pc.split_pattern(text, " ")
    word_of = encode(words.flatten())[0]
    word_counts = pc.list_value_length(words).to_numpy()
    word_uses = np.bincount(word_of, uses.repeat(word_counts))
    rarest = np.minimum.reduceat(word_uses[word_of], word_counts.cumsum() - word_counts)
    columns = [
        np.log1p(length),
        np.log(word_counts),
        to_mask(pc.match_substring_regex(text, r"\pN")),
        to_mask(pc.match_substring_regex(text, r"[^\pL\pM\pN ]")),
        length <= _SHORT,
        np.log(rarest),
        np.log(uses),
    ]
    return np.column_stack(columns)[term_of]
