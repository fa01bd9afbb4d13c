"""Rewriting a mention into a lexicon's names, by a few edits that the lexicon itself suggests."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from synestimate.text.normalisers.reranking.phrases import Phrases, spans

_MOST_EDITS, _BEAM, _MOST_WORDS, _WEAKEST_EDIT = 4, 32, 12, 0.02
_RESPACED, _SHORTEST_PART = 0.9, 3
# A word that no synonym leaves out may still only narrow the name, unless it is the head.
_NARROWS, _HEAD_NARROWS = 0.3, 0.04
LEAST_CHANCE = 1e-4


class Rewritten(NamedTuple):
    """The terms that were reached, ascending, each with the chance of its best rewriting.

    Attributes:
        alike: by edits that keep the sense.
        broader: also by leaving out any word.
    """

    terms: np.ndarray
    alike: np.ndarray
    broader: np.ndarray


class _Edit(NamedTuple):
    """`taken` has a bit for each word of the mention that gives way to the phrase `put`."""

    taken: int
    put: int
    chance: float


class Rewriter:
    def __init__(self, phrases: Phrases, vocabulary: Mapping[str, int]) -> None:
        self.phrases, self.vocabulary = phrases, vocabulary
        self._order = np.argsort(phrases.term_keys, kind="stable")
        self._keys = phrases.term_keys[self._order]
        # Nearly every bag that a search tries is no name, and this says so at a glance.
        self._may_have = np.zeros(16 * len(self._keys) + 1, bool)
        self._may_have[self._keys % len(self._may_have)] = True

    def rewrite(
        self, words: Sequence[str], head: str, variants: Mapping[str, Mapping[int, float]]
    ) -> Rewritten:
        """`variants` gives the lexicon's words that are forms of each word, and how surely."""
        words = list(dict.fromkeys(words))
        if not 0 < len(words) <= _MOST_WORDS:
            return Rewritten(np.zeros(0, int), np.zeros(0), np.zeros(0))
        edits = [*self._exchanges(words, variants), *self._respacings(words)]
        drops = [
            _Edit(1 << place, 0, self._qualifies(w) * (_HEAD_NARROWS if w == head else _NARROWS))
            for place, w in enumerate(words)
        ]
        return self._terms(*self._search(words, edits + drops, len(edits)))

    def _key(self, word: str) -> int:
        """No name has the key of an unknown word, so some edit must take that away."""
        place = self.vocabulary.get(word)
        return -1 if place is None else int(self.phrases.word_keys[place])

    def _exchanges(
        self, words: list[str], variants: Mapping[str, Mapping[int, float]]
    ) -> Iterator[_Edit]:
        known = [(1 << n, self.vocabulary[w]) for n, w in enumerate(words) if w in self.vocabulary]
        sources: list[tuple[int, tuple[int, ...], float]] = [(0, (), 1.0)]
        sources += [(bit, (word,), 1.0) for bit, word in known]
        sources += [(a | b, (one, other), 1.0) for (a, one), (b, other) in combinations(known, 2)]
        for place, word in enumerate(words):
            for variant, chance in variants[word].items():
                yield _Edit(1 << place, int(self.phrases.word_keys[variant]), chance)
                sources.append((1 << place, (variant,), chance / 2))
        for taken, phrase, sure in sources:
            keys, chances = self.phrases.exchanges(phrase)
            for key, chance in zip(keys.tolist(), chances.tolist(), strict=True):
                if sure * chance > _WEAKEST_EDIT:
                    yield _Edit(taken, key, sure * chance)

    def _respacings(self, words: list[str]) -> Iterator[_Edit]:
        """Club foot is clubfoot, either way."""
        for place, (one, other) in enumerate(pairwise(words)):
            if one + other in self.vocabulary and not (one + other).isdigit():
                yield _Edit(0b11 << place, self._key(one + other), _RESPACED)
        for place, word in enumerate(words):
            for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
                if word[:cut] in self.vocabulary and word[cut:] in self.vocabulary:
                    yield _Edit(
                        1 << place, self._key(word[:cut]) + self._key(word[cut:]), _RESPACED
                    )

    def _qualifies(self, word: str) -> float:
        place = self.vocabulary.get(word)
        qualifying, uses = (0, 0) if place is None else self.phrases.qualifies(place)
        return (qualifying + 1) / (uses + 2)

    def _search(self, words: list[str], edits: list[_Edit], alike: int) -> list[np.ndarray]:
        """A beam search over sets of edits, no two of which take the same word.

        It gives the bags' keys, their chances, and whether only the first `alike` edits were used.
        """
        own = np.array([self._key(word) for word in words])
        bits, changes = np.array([edit[:2] for edit in edits], int).T
        removes = changes == 0
        changes -= (bits[:, None] >> np.arange(len(words)) & 1) @ own
        # One addition is allowed, so additions share a bit.
        bits[bits == 0] = 1 << len(words)
        odds, drops = np.array([edit.chance for edit in edits]), np.arange(len(edits)) >= alike
        unknown = (own < 0) @ (1 << np.arange(len(words)))
        taken, keys, chances = np.zeros(1, int), own.sum(keepdims=True), np.ones(1)
        exact, left = np.ones(1, bool), np.full(1, (1 << len(words)) - 1)
        reached = [(keys, chances, exact)]
        for _ in range(_MOST_EDITS):
            fits = (taken[:, None] & bits == 0) & (chances[:, None] * odds > LEAST_CHANCE)
            # Some word must stay, if in another form.
            state, edit = np.nonzero(fits & (left[:, None] != bits * removes))
            left = left[state] & ~(bits * removes)[edit]
            taken, keys = taken[state] | bits[edit], keys[state] + changes[edit]
            chances, exact = chances[state] * odds[edit], exact[state] & ~drops[edit]
            reached.append((keys, chances, exact))
            order = np.argsort(-chances - (taken & unknown == unknown))[: _MOST_EDITS * _BEAM]
            kept = order[np.sort(np.unique(keys[order], return_index=True)[1])[:_BEAM]]
            taken, keys, chances = taken[kept], keys[kept], chances[kept]
            exact, left = exact[kept], left[kept]
        return list(map(np.concatenate, zip(*reached, strict=True)))

    def _terms(self, keys: np.ndarray, chances: np.ndarray, exact: np.ndarray) -> Rewritten:
        hits = np.flatnonzero(self._may_have[keys % len(self._may_have)] & (keys > 0))
        starts, ends = np.searchsorted(self._keys, [keys[hits], keys[hits] + 1])
        terms, places = np.unique(self._order[spans(starts, ends)], return_inverse=True)
        hits, best = np.repeat(hits, ends - starts), np.zeros((2, len(terms)))
        np.maximum.at(best[0], places, chances[hits] * exact[hits])
        np.maximum.at(best[1], places, chances[hits])
        return Rewritten(terms, *best)
