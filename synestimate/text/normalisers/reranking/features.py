"""The evidence for each candidate concept of a mention."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from synestimate.text.counts import unit_rows
from synestimate.text.normalisers.reranking.search import Proposal, Searches
from synestimate.text.normalisers.reranking.tokens import bases, joined
from synestimate.text.normalisers.reranking.word_match import WordMatcher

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
    """`votes` gives, for each term of the dictionary, the documents that had it as a mention."""

    def __init__(self, searches: Searches, votes: np.ndarray) -> None:
        self.searches, self.votes, self.matcher = searches, votes, WordMatcher(searches)
        dictionary = searches.dictionary
        self.terms_of = dictionary.terms_by_concept()
        self.listed, self.mentioned = self.terms_of @ (votes == 0), self.terms_of @ votes
        self.profiles = unit_rows((self.terms_of @ searches.words.vectors).sqrt())
        self.name_of = searches.names.vectors.indices
        self._latest = self._read("")

    def describe(self, proposal: Proposal) -> Evidence:
        searches, concepts, query = self.searches, proposal.concepts, proposal.query
        context = self._latest if self._latest.text == query.context else self._read(query.context)
        self._latest = context
        members = self.terms_of[concepts]
        terms, starts, sizes = members.indices, members.indptr[:-1], np.diff(members.indptr)
        votes, preferred = self.votes[terms], searches.dictionary.preferred[terms]
        listed, remembered = votes == 0, votes > 0

        def best(values: np.ndarray) -> np.ndarray:
            return np.maximum.reduceat(values.astype(float), starts)

        characters = _products(searches.characters.vectors[terms], proposal.characters)
        matched, words = self.matcher.compare(proposal, terms, context.words)
        overlap = np.sqrt(words.mention * words.term)
        closeness = (characters + overlap) / 2
        closest = np.lexsort((~preferred, -closeness.round(12), np.repeat(starts, sizes)))[starts]
        same, same_written = self._is_named(query.text, terms), self._is_named(query.written, terms)
        learnt = np.full(len(terms), -1.0)
        learnt[listed] = _products(searches.learned.index.vectors[terms[listed]], proposal.learnt)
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
            proposal.weights**2 @ np.maximum.reduceat(matched, starts, axis=1),
            _products(profiles, proposal.expanded),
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
        of_mention = (np.log1p(len(proposal.words)), closeness.max())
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
        column = self.searches.names.vocabulary.get(joined(text)[0], -1) if text else -1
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
