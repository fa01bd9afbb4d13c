"""How the words of a mention and of a term account for one another."""

from typing import NamedTuple

import numpy as np

from synestimate.text.normalisers.reranking.search import Candidates, Searches


class WordMatch(NamedTuple):
    """One value for each term. Shares are of squared TF-IDF weight, and like words count in part.

    Attributes:
        mention, term: the share of each that the other has.
        mention_literally, term_literally: the same, of identical words only.
        mention_needed, term_needed: the same, with little weight on words often left out.
        term_in_context: the share of the term that the mention or its document has.
        mention_missed, term_missed: the logarithm of one more than the words left over.
        mention_label_missed, term_label_missed: whether a number or a letter is left over.
    """

    mention: np.ndarray
    term: np.ndarray
    mention_literally: np.ndarray
    term_literally: np.ndarray
    mention_needed: np.ndarray
    term_needed: np.ndarray
    term_in_context: np.ndarray
    mention_missed: np.ndarray
    term_missed: np.ndarray
    mention_label_missed: np.ndarray
    term_label_missed: np.ndarray


class WordMatcher:
    def __init__(self, searches: Searches) -> None:
        self.index = searches.words
        # The last place stands for a word that the lexicon lacks.
        self.need = np.append((1 - searches.relations.optional) ** 2, 1)
        self.labels = _labels(list(self.index.vocabulary))

    def compare(
        self, candidates: Candidates, terms: np.ndarray, in_document: np.ndarray
    ) -> tuple[np.ndarray, WordMatch]:
        """How well each term has each word of the mention (words × terms), and the measures."""
        vectors = self.index.vectors[terms]
        word, sizes = vectors.indices, np.diff(vectors.indptr)
        rows, filled = np.repeat(np.arange(len(terms)), sizes), np.flatnonzero(sizes)
        likeness = candidates.likeness[:, word].toarray()
        matched = np.zeros((len(likeness), len(terms)))
        matched[:, filled] = np.maximum.reduceat(likeness, vectors.indptr[filled], axis=1)
        found = likeness.max(axis=0, initial=0)

        def total(values: np.ndarray) -> np.ndarray:
            return np.bincount(rows, values, len(terms))

        shares, term_shares = candidates.weights**2, vectors.data**2
        needed = shares * self.need[[self.index.vocabulary.get(w, -1) for w in candidates.words]]
        term_needed = term_shares * self.need[word]
        return matched, WordMatch(
            mention=shares @ matched,
            term=total(term_shares * found),
            mention_literally=shares @ (matched == 1),
            term_literally=total(term_shares * (found == 1)),
            mention_needed=needed @ matched / (needed.sum() + 1e-9),
            term_needed=total(term_needed * found) / (total(term_needed) + 1e-9),
            term_in_context=total(
                term_shares * np.maximum(found, np.isin(word, in_document, kind="table"))
            ),
            mention_missed=np.log1p((1 - matched).sum(axis=0)),
            term_missed=np.log1p(total(1 - found)),
            mention_label_missed=np.minimum(_labels(candidates.words) @ (matched < 1), 1),
            term_label_missed=np.minimum(total(self.labels[word] * (found < 1)), 1),
        )


def _labels(words: list[str]) -> np.ndarray:
    """Numbers and single letters, which tell subtypes apart."""
    return np.array([word.isdigit() or len(word) == 1 for word in words], float)
