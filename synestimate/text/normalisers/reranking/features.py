"""The features of each candidate concept of a mention, from which the network scores it."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from synestimate.text.counts import unit_rows
from synestimate.text.language.composites import is_coordination
from synestimate.text.language.words import is_content
from synestimate.text.lexicon import Lexicon
from synestimate.text.normalisers.reranking.context import read_context
from synestimate.text.normalisers.reranking.phrases import spans
from synestimate.text.normalisers.reranking.rewriting import LEAST_CHANCE
from synestimate.text.normalisers.reranking.search import (
    Candidates,
    Searches,
    as_one_token,
)
from synestimate.text.normalisers.reranking.word_match import WordMatcher

_LONGEST_SYMBOL = 5


class Evidence(NamedTuple):
    """For each candidate: its features by name, and the term that fits best."""

    features: dict[str, np.ndarray]
    terms: np.ndarray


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
        self.symbols = np.array([_is_symbol(term) for term in lexicon.terms])
        self.extensions = searches.phrases.extensions()
        self.concepts_with = np.bincount(self.profiles.indices, minlength=self.profiles.shape[1])
        self.parents = _parents(searches.learned.lexicon)
        self.children = np.bincount(self.parents.indices, minlength=len(lexicon.concepts))
        self._latest = read_context("", searches)

    def describe(self, candidates: Candidates) -> Evidence:
        searches, concepts, query = self.searches, candidates.concepts, candidates.query
        if (context := self._latest).text != query.context:
            context = self._latest = read_context(query.context, searches)
        ends = self.terms_of.indptr
        terms = self.terms_of.indices[spans(ends[concepts], ends[concepts + 1])]
        sizes = ends[concepts + 1] - ends[concepts]
        starts = np.cumsum(sizes) - sizes
        votes, preferred = self.votes[terms], searches.lexicon.preferred[terms]
        listed, remembered = votes == 0, votes > 0

        def best(values: np.ndarray) -> np.ndarray:
            return np.maximum.reduceat(values.astype(float), starts)

        def place_of_best(values: np.ndarray) -> np.ndarray:
            return np.lexsort((~preferred, -values.round(12), np.repeat(starts, sizes)))[starts]

        characters = _products(searches.characters.vectors[terms], candidates.characters)
        matched, words = self.matcher.compare(candidates, terms, context.words)
        overlap = np.sqrt(words.mention * words.term)
        closeness = (characters + overlap) / 2
        alike, broader = _rewritten(candidates, terms)
        # A mention may say more than its concept's term, but should not say less.
        fit = words.term_needed**2 * np.sqrt(words.mention_needed)
        # Words left over on both sides are the mark of a sibling.
        clash = np.minimum(words.mention_missed, words.term_missed)
        closest, fittest = place_of_best(closeness), place_of_best(fit + broader + closeness)
        same, same_written = self._is_named(query.text, terms), self._is_named(query.written, terms)
        learnt = np.full(len(terms), -1.0)
        learnt[listed] = _products(searches.learned.index.vectors[terms[listed]], candidates.learnt)
        profiles, exact = self.profiles[concepts], best(same & listed)
        in_document = np.bincount(context.words, minlength=profiles.shape[1])
        breadth, symbol = np.log(self.listed[concepts]), self.symbols[terms]
        own_terms = searches.learned.lexicon.closest_names(query.text)
        is_head = np.array([word == candidates.head for word in candidates.words], float)

        # Each of these is given twice: as it is, and as its distance from the best candidate's.
        graded = {
            "characters": best(characters),
            "overlap": best(overlap),
            "closeness": best(closeness),
            "name_closeness": best(closeness * preferred),
            "name_overlap": best(overlap * preferred),
            "name_fit": best(fit * preferred),
            "fit": best(fit),
            "alike": best(alike),
            "broader": best(broader),
            "overlap_in_context": best(np.sqrt(words.mention * words.term_in_context)),
            "overlap_needed": best(np.sqrt(words.mention_needed * words.term_needed)),
            # In these two, the mention's words may be spread over several terms of the concept.
            "spread": candidates.weights**2 @ np.maximum.reduceat(matched, starts, axis=1),
            "profile": _products(profiles, candidates.expanded),
            "same": best(same),
            "alike_chance": best(LEAST_CHANCE ** (1 - alike)),
            "broader_chance": best(LEAST_CHANCE ** (1 - broader)),
            "within": best(np.isclose(words.term, 1) * words.mention),
            "around": best(np.isclose(words.mention, 1) * words.term),
            "no_clash": best(np.exp(-4 * clash) * overlap),
            "listed_characters": best(characters * listed),
            "listed_overlap": best(overlap * listed),
            "taught_characters": best(characters * remembered),
            "taught_overlap": best(overlap * remembered),
            "taught_broader": best(broader * remembered),
            "taught_tokens": best(learnt),
            "taught_same": np.log1p(best(same * votes)),
            "taught_written": np.log1p(best(same_written * votes)),
        }
        of_names = {
            "own": best((terms[:, None] == own_terms).any(axis=1)),
            "same_name": best(same & preferred),
            "same_written": best(same_written),
            "listed_same": exact,
            "listed_written": best(same_written & listed),
            # These two choose among the concepts that share a name.
            "shared_breadth": exact * (breadth - breadth[exact > 0].min(initial=breadth.max())),
            "shared_closeness": exact * best(closeness * preferred),
            "symbol": symbol[fittest],
            "symbol_for_word": symbol[fittest] * query.text[1:].islower(),
            "head": (is_head @ matched)[fittest],
        }
        # Heart is not heart disease, nor pits the symbol PIT, but Marfan is Marfan syndrome.
        common, is_word = self._commonness(candidates.words), query.text.islower()
        short_of = (words.mention**2 * np.minimum(words.term_missed, 0.7))[fittest]
        of_words = {
            "short_of": short_of,
            "common_short_of": short_of * common,
            "word_short_of": short_of * (is_word and len(candidates.words) == 1),
            "common_for_symbol": of_names["symbol_for_word"] * common,
        }
        above = self.parents[concepts][:, concepts].toarray()
        of_hierarchy = {
            "hierarchy_parent": (above * graded["fit"]).max(axis=1),
            "hierarchy_children": np.log1p(graded["spread"] ** 2 @ above),
            "hierarchy_breadth": np.log1p(self.children[concepts]),
        }
        of_context = {
            "other_term_in_context": best(
                np.isin(self.name_of[terms], context.names, kind="table") & ~same & ~same_written
            ),
            "name_in_context": best(words.term_in_context * preferred),
            "profile_by_context": profiles @ in_document / np.sqrt(1 + len(context.words)),
            "profile_in_context": profiles.power(2) @ in_document,
        }
        of_concept = {
            "mean_closeness": np.add.reduceat(closeness, starts) / sizes,
            "breadth": breadth,
            # How general a concept is matters only when none lists the mention.
            "open_breadth": breadth * (not same.any()),
            "open_generality": np.log1p(best(self.extensions[terms])) * (not same.any()),
            "taught_mentions": np.log1p(self.mentioned[concepts]),
            "taught_at_all": self.mentioned[concepts] > 0,
        }
        of_mention = {
            "words": np.log1p(len(candidates.words)),
            "best_closeness": closeness.max(),
            "has_context": bool(query.context),
            "is_symbol": _is_symbol(query.text),
            "is_function_word": not any(map(is_content, query.text.split())),
            "commonness": common,
            "is_coordination": is_coordination(query.text),
        }
        features = {
            **graded,
            **{f"{name}_behind": each - each.max() for name, each in graded.items()},
            **{f"closest_{name}": each[closest] for name, each in words._asdict().items()},
            **{f"fittest_{name}": each[fittest] for name, each in words._asdict().items()},
            **of_names,
            **of_words,
            **of_hierarchy,
            **of_context,
            **of_concept,
            **{name: np.full(len(concepts), each) for name, each in of_mention.items()},
        }
        return Evidence(features, terms[fittest])

    def _commonness(self, words: list[str]) -> float:
        """The logarithm of the number of concepts that use the rarest of these words."""
        known = self.searches.words.vocabulary
        counts = (self.concepts_with[known[word]] if word in known else 0 for word in words)
        return np.log1p(min(counts, default=0))

    def _is_named(self, text: str, terms: np.ndarray) -> np.ndarray:
        column = self.searches.names.vocabulary.get(as_one_token(text)[0], -1) if text else -1
        return self.name_of[terms] == column


def _parents(lexicon: Lexicon) -> csr_array:
    """Concepts × concepts, true where the second is a parent of the first."""
    place = lexicon.place_of
    links = [
        (place[child], place[parent])
        for parent, children in lexicon.hierarchy.children.items()
        for child in children
        if child in place and parent in place
    ]
    cells = tuple(np.array(links, int).reshape(-1, 2).T)
    return csr_array((np.ones(len(links), bool), cells), shape=(len(place), len(place)))


def _products(vectors: csr_array, query: csr_array) -> np.ndarray:
    return vectors @ query.toarray()[0]


def _rewritten(candidates: Candidates, terms: np.ndarray) -> np.ndarray:
    """The logarithms of each term's two chances, scaled to run from 0 to 1."""
    reached, *chances = candidates.rewritten
    found = np.full((2, len(terms)), LEAST_CHANCE)
    among = np.isin(terms, reached, kind="table")
    found[:, among] = np.array(chances)[:, np.searchsorted(reached, terms[among])]
    return 1 - np.log(found.clip(min=LEAST_CHANCE)) / np.log(LEAST_CHANCE)


def _is_symbol(text: str) -> bool:
    return len(text) <= _LONGEST_SYMBOL and text.removesuffix("s").isupper()
