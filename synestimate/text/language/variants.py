"""Variants of English words, and how well a term matches a phrase by them, after MetaMap.

Each rule maps a word to a key, and words with one key are spelling, inflectional or derivational
variants of each other. The distances and the four measures of a match are MetaMap's (Aronson,
2001); the rules are our own, as its lexicon is not free to ship.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from synestimate.text.bags import Bags, bag_of
from synestimate.text.language.names import singular, words
from synestimate.text.language.words import content_words, stem

SPELLING, INFLECTION, ACRONYM, DERIVATION = 0, 1, 2, 3

_BRITISH = (
    (re.compile(r"[ao]e(?=[a-z]{2}|a$)"), "e"),
    (re.compile(r"(?<=[a-z]{3})our(?=s?$|al)"), "or"),
    (re.compile(r"(?<=[a-z]{3})([iy])s(?=e[ds]?$|ing$|ation)"), r"\1z"),
    (re.compile(r"(?<=[a-z][bt])re(?=s?$)"), "er"),
    (re.compile(r"(?<=sul)ph"), "f"),
    (re.compile(r"(?<=leu)c(?=[oe])"), "k"),
)
_DERIVED = re.compile(
    r"(?<=[a-z]{4})(?:ically|ical|iency|ient|ency|ent|ancy|ant|ation|ative|ated|ion|ive|otic|osis"
    r"|itic|itis|atous|atic|ity|ism|ous|ial|ian|eal|ary|ness|ing|ic|ia|al|ar|ed|um|us|a|e|y)$"
)
_BEFORE_COMPLEMENT = frozenset({"of", "in", "with", "due", "for", "from", "to", "type"})
_SHORTEST_ACRONYM, _LONGEST_ACRONYM = 3, 8
_ACRONYM = re.compile(rf"(?<![^\W\d_])[A-Z]{{{_SHORTEST_ACRONYM},{_LONGEST_ACRONYM}}}(?![^\W\d_])")
# With every word matched, this lets a phrase's words be inflected, or two in three derived.
_LEAST_SCORE = 0.95


def respell(word: str) -> str:
    """The American spelling of a word in lower case."""
    if len(word) < 5:
        return word
    for pattern, replacement in _BRITISH:
        word = pattern.sub(replacement, word)
    return word


@lru_cache(maxsize=2**17)
def variant_keys(word: str) -> tuple[tuple[int, str], ...]:
    """(distance, key) for each kind of variant, the nearest first."""
    spelt = respell(word)
    base = singular(spelt)
    roots = dict.fromkeys((_DERIVED.sub("", base), stem(base)))
    return ((SPELLING, spelt), (INFLECTION, base), *((DERIVATION, root) for root in roots))


def root_of(word: str) -> str:
    return next(key for distance, key in variant_keys(word) if distance == DERIVATION)


class VariantGenerator:
    """Generates those variants of any word that a vocabulary has."""

    def __init__(self, vocabulary: Iterable[str]) -> None:
        self._words: dict[tuple[int, str], list[str]] = defaultdict(list)
        for word in vocabulary:
            for key in variant_keys(word):
                self._words[key].append(word)

    def variants(self, word: str) -> dict[str, int]:
        """Each variant with its distance; the word itself is at 0."""
        found = {word: 0}
        for key in variant_keys(word):
            for variant in self._words.get(key, ()):
                found.setdefault(variant, key[0])
        return found


class _Link(NamedTuple):
    """A run of the phrase's words that stands for a run of the term's, at some distance."""

    phrase: range
    term: range
    distance: int


class Phrase(NamedTuple):
    """A mention, ready to be matched.

    Attributes:
        size: its number of words, stop words aside.
        head: the place of its head word.
        variants: for each word that a term might have, (the run it stands for, distance).
        acronyms: the place of each word that may be an acronym.
    """

    size: int
    head: int
    variants: Mapping[str, Sequence[tuple[range, int]]]
    acronyms: Mapping[str, int]


class Measures(NamedTuple):
    """Each measure is from 0 to 1."""

    centrality: float
    variation: float
    coverage: float
    cohesiveness: float

    @property
    def score(self) -> float:
        return (self.centrality + self.variation + 2 * (self.coverage + self.cohesiveness)) / 6


def initials(found: Sequence[str]) -> str:
    return "".join(word[0] for word in found)


def parse_phrase(text: str, generator: VariantGenerator) -> Phrase:
    found = content_words(text)
    variants: dict[str, list[tuple[range, int]]] = {}
    for place, word in enumerate(found):
        for variant, distance in generator.variants(word).items():
            variants.setdefault(variant, []).append((range(place, place + 1), distance))
    if _SHORTEST_ACRONYM <= len(found) <= _LONGEST_ACRONYM:
        variants.setdefault(initials(found), []).append((range(len(found)), ACRONYM))
    capitals = {word.lower() for word in _ACRONYM.findall(text)}
    acronyms = {word: place for place, word in enumerate(found) if word in capitals}
    return Phrase(len(found), _head(text, found), variants, acronyms)


def _head(text: str, found: list[str]) -> int:
    """The last word before any complement: "cancer" in "early cancer of the colon"."""
    every = words(text)
    ends = (place for place, word in enumerate(every) if place and word in _BEFORE_COMPLEMENT)
    nouns = [word for word in every[: next(ends, None)] if word in found and not word.isdigit()]
    return found.index(nouns[-1]) if nouns else len(found) - 1


def evaluate_term(phrase: Phrase, term: Sequence[str]) -> Measures:
    """Score the content words of a term. Their order is ignored, as terminologies invert names."""
    links = _links(phrase, term)
    if not links:
        return Measures(0, 0, 0, 0)
    in_phrase = sorted(place for link in links for place in link.phrase)
    in_term = sorted(place for link in links for place in link.term)
    return Measures(
        centrality=float(phrase.head in in_phrase),
        variation=sum(4 / (link.distance + 4) for link in links) / len(links),
        coverage=(len(in_phrase) / phrase.size + 2 * len(in_term) / len(term)) / 3,
        cohesiveness=(_cohesion(in_phrase, phrase.size) + 2 * _cohesion(in_term, len(term))) / 3,
    )


def _links(phrase: Phrase, term: Sequence[str]) -> list[_Link]:
    """Links that share no word, the nearest variants first."""
    possible = [
        _Link(run, range(place, place + 1), distance)
        for place, word in enumerate(term)
        for run, distance in phrase.variants.get(word, ())
    ]
    for acronym, place in phrase.acronyms.items():
        if (start := initials(term).find(acronym)) >= 0:
            run = range(start, start + len(acronym))
            possible.append(_Link(range(place, place + 1), run, ACRONYM))
    links: list[_Link] = []
    phrase_used: set[int] = set()
    term_used: set[int] = set()
    for link in sorted(possible, key=lambda each: each.distance):
        if phrase_used.isdisjoint(link.phrase) and term_used.isdisjoint(link.term):
            links.append(link)
            phrase_used.update(link.phrase)
            term_used.update(link.term)
    return links


def _cohesion(places: list[int], size: int) -> float:
    """The squared lengths of the unbroken runs, over the squared length of the whole."""
    total = run = 0
    for place, previous in zip(places, [-1, *places], strict=False):
        run = run + 1 if place == previous + 1 else 1
        total += 2 * run - 1
    return total / size**2


class VariantIndex:
    """Terms by the roots of their words, in any order: "renal cysts" finds "Cyst, Renal"."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = list(map(content_words, terms))
        roots = ((root_of(word) for word in term if word[-1].isalnum()) for term in self._terms)
        bags = np.fromiter(map(bag_of, roots), np.uint64)
        self._order = np.argsort(bags, kind="stable")
        self._bags = Bags(bags[self._order])
        self._generator = VariantGenerator(dict.fromkeys(chain.from_iterable(self._terms)))

    def terms_of(self, bags: np.ndarray) -> Iterator[tuple[int, list[int]]]:
        """The place of each bag that some terms have, and the places of those."""
        places, rows = self._bags.find(bags)
        pairs = zip(rows.tolist(), self._order[places].tolist(), strict=True)
        return ((row, [term for _, term in own]) for row, own in groupby(pairs, itemgetter(0)))

    def matches(self, text: str, terms: Iterable[int]) -> bool:
        """Whether one of these terms scores well enough against the text."""
        phrase = parse_phrase(text, self._generator)
        return any(evaluate_term(phrase, self._terms[n]).score >= _LEAST_SCORE for n in terms)
