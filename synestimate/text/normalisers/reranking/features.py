"""The features of each candidate concept of a mention, from which the network scores it."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from synestimate.text.counts import unit_rows
from synestimate.text.normalisers.reranking.search import Candidates, Searches, as_one_token, bases

_LONGEST_NAME = 8


class Evidence(NamedTuple):
    """For each candidate: its features, its closest term, and how close that is, from 0 to 1."""

    features: np.ndarray
    terms: np.ndarray
    closeness: np.ndarray


class _Context(NamedTuple):
    """A document, with the columns of the words and of the whole names that it has."""

    text: str
    words: np.ndarray
    names: np.ndarray


class Describer:
    """Computes the features.

    `votes` gives, for each term, the training documents that had it as a mention. It is 0 for the
    terms that the terminology lists.
    """

    def __init__(self, searches: Searches, votes: np.ndarray) -> None:
        self.searches, self.votes, self.matcher = searches, votes, WordMatcher(searches)
        lexicon = searches.lexicon
        self.terms_of = lexicon.terms_by_concept()
        self.listed, self.mentioned = self.terms_of @ (votes == 0), self.terms_of @ votes
        self.profiles = unit_rows((self.terms_of @ searches.words.vectors).sqrt())
        self.name_of = searches.names.vectors.indices
        self._latest = self._read("")

    def describe(self, candidates: Candidates) -> Evidence:
        searches, concepts, query = self.searches, candidates.concepts, candidates.query
        context = self._latest if self._latest.text == query.context else self._read(query.context)
        self._latest = context
        members = self.terms_of[concepts]
        terms, starts, sizes = members.indices, members.indptr[:-1], np.diff(members.indptr)
        votes, preferred = self.votes[terms], searches.lexicon.preferred[terms]
        listed, remembered = votes == 0, votes > 0

        def best(values: np.ndarray) -> np.ndarray:
            return np.maximum.reduceat(values.astype(float), starts)

        characters = _products(searches.characters.vectors[terms], candidates.characters)
        matched, words = self.matcher.compare(candidates, terms, context.words)
        overlap = np.sqrt(words.mention * words.term)
        closeness = (characters + overlap) / 2
        closest = np.lexsort((~preferred, -closeness.round(12), np.repeat(starts, sizes)))[starts]
        same, same_written = self._is_named(query.text, terms), self._is_named(query.written, terms)
        learnt = np.full(len(terms), -1.0)
        learnt[listed] = _products(searches.learned.index.vectors[terms[listed]], candidates.learnt)
        profiles, exact = self.profiles[concepts], best(same & listed)

        # Each of these is given twice: as it is, and as its distance from the best candidate's.
        graded = [
            *(best(each * listed) for each in (characters, overlap)),
            *(best(each * remembered) for each in (characters, overlap)),
            *(best(each * preferred) for each in (closeness, overlap)),
            best(closeness),
            best(learnt),
            best(np.sqrt(words.mention * words.term_in_context)),
            best(np.sqrt(words.mention_needed * words.term_needed)),
            # In these two, the mention's words may be spread over several terms of the concept.
            candidates.weights**2 @ np.maximum.reduceat(matched, starts, axis=1),
            _products(profiles, candidates.expanded),
            *(np.log1p(best(each * votes)) for each in (same, same_written)),
        ]
        breadth = np.log(self.listed[concepts])
        of_names = [
            exact,
            best(same & preferred),
            best(same_written & listed),
            # These two choose among the concepts that share a name.
            exact * (breadth - breadth[exact > 0].min(initial=breadth.max())),
            exact * best(closeness * preferred),
        ]
        in_document = np.bincount(context.words, minlength=profiles.shape[1])
        of_context = [
            best(np.isin(self.name_of[terms], context.names) & ~same & ~same_written),
            best(words.term_in_context * preferred),
            profiles @ in_document / np.sqrt(1 + len(context.words)),
            profiles.power(2) @ in_document,
        ]
        of_concept = [
            np.add.reduceat(closeness, starts) / sizes,
            breadth,
            np.log1p(self.mentioned[concepts]),
            self.mentioned[concepts] > 0,
        ]
        of_mention = (np.log1p(len(candidates.words)), closeness.max())
        features = [
            *graded,
            *(each - each.max() for each in graded),
            *(each[closest] for each in words),
            *of_names,
            *of_context,
            *of_concept,
            *(np.full(len(concepts), each) for each in of_mention),
        ]
        return Evidence(np.column_stack(features), terms[closest], closeness[closest])

    def _is_named(self, text: str, terms: np.ndarray) -> np.ndarray:
        column = self.searches.names.vocabulary.get(as_one_token(text)[0], -1) if text else -1
        return self.name_of[terms] == column

    def _read(self, text: str) -> _Context:
        found = bases(text)
        words, names = self.searches.words.vocabulary, self.searches.names.vocabulary
        runs = {
            "".join(found[start : start + length])
            for start in range(len(found))
            for length in range(1, _LONGEST_NAME + 1)
        }
        return _Context(
            text,
            np.array([words[each] for each in set(found) if each in words], int),
            np.array([names[each] for each in runs if each in names], int),
        )


def _products(vectors: csr_array, query: csr_array) -> np.ndarray:
    return vectors @ query.toarray()[0]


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
    """How the words of a mention and of each term account for one another."""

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
            term_in_context=total(term_shares * np.maximum(found, np.isin(word, in_document))),
            mention_missed=np.log1p((1 - matched).sum(axis=0)),
            term_missed=np.log1p(total(1 - found)),
            mention_label_missed=np.minimum(_labels(candidates.words) @ (matched < 1), 1),
            term_label_missed=np.minimum(total(self.labels[word] * (found < 1)), 1),
        )


def _labels(words: list[str]) -> np.ndarray:
    """Numbers and single letters, which tell subtypes apart."""
    return np.array([word.isdigit() or len(word) == 1 for word in words], float)
