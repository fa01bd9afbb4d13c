"""Finding the terms of many dictionaries at once, however the same name is written.

Every tagger starts from these matches, and the dictionary tagger uses nothing else.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from synestimate._base.limits import MAX_TERM_TOKENS
from synestimate.text.language.names import with_readings
from synestimate.text.language.words import is_content
from synestimate.text.ner.labels import longest_first
from synestimate.text.ner.tagger import State, Tagger
from synestimate.text.ner.tokens import (
    TOKEN_OR_LINE_END,
    Spans,
    Tokens,
    key_of,
    numbered,
    places_of,
    words_of,
)
from synestimate.text.trie import Trie, build_trie

_LONGEST_SYMBOL = 6


@dataclass(frozen=True, eq=False)
class Gazetteer:
    """The terms of several dictionaries in one trie. In a mask, each dictionary has a bit.

    Attributes:
        words: those that terms have, and the keys of their tokens.
        edges: those of the `Trie`, whose words are places in `words`.
        listed: for each node, the mask of the dictionaries with a term that ends there.
        symbols: for each word, the mask of those that list it as a symbol, like SET.
        counts: words × dictionaries × (anywhere, as a term's last word), as log2(1 + uses).
        has_readings: whether its terms kept their minus signs, which those of version 1 did not.
    """

    words: list[str]
    edges: np.ndarray
    listed: np.ndarray
    symbols: np.ndarray
    counts: np.ndarray
    has_readings: bool = True

    @property
    def size(self) -> int:
        """The number of dictionaries."""
        return self.counts.shape[1]

    @cached_property
    def _trie(self) -> Trie:
        return Trie(self.edges, len(self.words))

    @cached_property
    def _place_of(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}

    def places(self, tokens: Tokens) -> np.ndarray:
        """Each form's place in `words`; 0, the empty word, if it has none."""
        return places_of(tokens.keys, self._place_of)

    def without(self, place: int) -> "Gazetteer":
        """The same, less one dictionary."""

        def dropped(masks: np.ndarray) -> np.ndarray:
            wide = masks.astype(np.int64)
            return (wide & (1 << place) - 1 | wide >> place + 1 << place).astype(np.uint32)

        counts = np.delete(self.counts, place, axis=1)
        return replace(
            self, listed=dropped(self.listed), symbols=dropped(self.symbols), counts=counts
        )

    def find(self, tokens: Tokens, places: np.ndarray | None = None) -> Spans:
        """The matches that lie in no longer one of the same dictionary, which is their `kind`."""
        places = self.places(tokens) if places is None else places
        first, last, masks = self._all_matches(tokens, places)
        order = np.lexsort((-last, first))
        first, last, masks = first[order], last[order], masks[order]
        rows, kinds = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        for kind in range(self.size):
            own = np.flatnonzero(masks >> kind & 1)
            reach = np.maximum.accumulate(np.concatenate([[-1], last[own]]))[:-1]
            rows.append(own[last[own] > reach])
            kinds.append(np.full(len(rows[-1]), kind))
        chosen = np.concatenate(rows)
        return Spans(first[chosen], last[chosen], np.concatenate(kinds), np.ones(len(chosen)))

    def _all_matches(self, tokens: Tokens, places: np.ndarray) -> list[np.ndarray]:
        """Those of one token by its key, and those of several words that cut no token."""
        every = np.arange(len(tokens))
        found = [(every, every, self._alone(tokens.forms, places)[tokens.form_of])]
        by_form = tokens.words if self.has_readings else list(map(words_of, tokens.forms))
        stream, token_of = _spelt_out(by_form, tokens.form_of, self._place_of)
        opens = np.diff(token_of, prepend=-1, append=-1) != 0
        # The gene AT1 is not in "at 1 h".
        telling = np.array([is_content(form) and not form.isdigit() for form in tokens.forms])
        told = np.concatenate([[0], telling[tokens.form_of].cumsum()])
        prefixes = self._trie.walk(stream, np.flatnonzero(opens[:-1]), MAX_TERM_TOKENS)
        for length, starts, nodes in prefixes:
            if length > 1:
                first, last = token_of[starts], token_of[starts + length - 1]
                fits = opens[starts + length] & (told[last + 1] > told[first])
                fits &= tokens.sentence_of[first] == tokens.sentence_of[last]
                found.append((first, last, self.listed[nodes] * fits))
        first, last, masks = map(np.concatenate, zip(*found, strict=True))
        return [column[masks > 0] for column in (first, last, masks)]

    def _alone(self, forms: list[str], places: np.ndarray) -> np.ndarray:
        """The masks of forms as whole terms. "Set" is not SET, and "2" and "as" are nothing."""
        nodes = self._trie.first_nodes[places]
        masks = self.listed[nodes] | self.symbols[places]
        for place in np.flatnonzero(masks).tolist():
            form = forms[place]
            if len(form) == 1 or form.isdigit() or not is_content(form):
                masks[place] = 0
            elif form.isalpha() and form[1:].islower():
                masks[place] = self.listed[nodes[place]]
        return masks


def _spelt_out(
    by_form: Sequence[tuple[str, ...]], form_of: np.ndarray, place_of: Mapping[str, int]
) -> tuple[np.ndarray, np.ndarray]:
    """The places of the tokens' words in order, and the token of each."""
    sizes = np.fromiter(map(len, by_form), np.int64, len(by_form))
    places, own = places_of(chain.from_iterable(by_form), place_of), sizes[form_of]
    token_of = np.repeat(np.arange(len(form_of)), own)
    shifts = (sizes.cumsum() - sizes)[form_of] - (own.cumsum() - own)
    return places[np.arange(len(token_of)) + shifts[token_of]], token_of


def build_gazetteer(dictionaries: Sequence[Sequence[str]]) -> Gazetteer:
    """Each dictionary is a list of terms without line breaks."""
    lines = "".join(f"{with_readings(term)}\n" for terms in dictionaries for term in terms)
    forms, form_of = numbered(["\n", *TOKEN_OR_LINE_END.findall(lines)])
    keys, by_form = ["", *map(key_of, forms[1:])], [("",), *map(words_of, forms[1:])]
    place_of = {word: n for n, word in enumerate(dict.fromkeys(chain(keys, *by_form)))}
    form_of = form_of[np.fromiter(map(bool, by_form), bool, len(forms))[form_of]]
    owners = np.repeat(np.arange(len(dictionaries)), list(map(len, dictionaries)))
    bits = (1 << owners).astype(np.uint32)

    stream, token_of = _spelt_out(by_form, form_of, place_of)
    ends = np.flatnonzero(stream == 0)
    starts, lengths = ends[:-1] + 1, np.diff(ends) - 1
    looks_like_symbol = np.array([len(f) <= _LONGEST_SYMBOL and not f[1:].islower() for f in forms])
    is_symbol = (lengths == 1) & looks_like_symbol[form_of[token_of[starts]]]
    symbols = np.zeros(len(place_of), np.uint32)
    np.bitwise_or.at(symbols, stream[starts[is_symbol]], bits[is_symbol])

    fitting = (lengths > 0) & (lengths <= MAX_TERM_TOKENS)
    trie, nodes = build_trie(stream, starts, lengths * fitting, len(place_of))
    listed = np.zeros(len(trie), np.uint32)
    np.bitwise_or.at(listed, nodes[fitting & ~is_symbol], bits[fitting & ~is_symbol])
    counts = _counts(places_of(keys, place_of)[form_of], owners, len(place_of), len(dictionaries))
    return Gazetteer(list(place_of), trie.edges, listed, symbols, counts)


def _counts(keys: np.ndarray, owners: np.ndarray, words: int, dictionaries: int) -> np.ndarray:
    """`keys` are those of the terms' tokens, with a 0 around each term."""
    counts, ends = np.zeros((words, dictionaries, 2), np.uint8), np.flatnonzero(keys == 0)
    owner_of_token = np.repeat(owners, np.diff(ends))
    for owner in range(dictionaries):
        anywhere, last = keys[1:][owner_of_token == owner], keys[ends[1:][owners == owner] - 1]
        for column, uses in enumerate((anywhere, last)):
            counts[1:, owner, column] = np.log2(1 + np.bincount(uses, minlength=words)[1:])
    return counts


@dataclass(frozen=True, eq=False, repr=False)
class DictionaryTagger(Tagger):
    """The longest match wins, and of equals the first class. `kinds` is each dictionary's class."""

    classes: list[str]
    gazetteer: Gazetteer
    kinds: np.ndarray

    def find(self, tokens: Tokens) -> Spans:
        matches = self.gazetteer.find(tokens)
        matches = matches._replace(kind=self.kinds[matches.kind])
        matches = longest_first(matches.take(matches.kind >= 0))
        # A short form that its text defines is what the end of its long form is.
        ending = np.full(len(tokens), -1)
        ending[matches.last] = matches.kind
        short, _, long_end = tokens.long_forms.T
        defined = Spans(short, short, ending[long_end], np.ones(len(short)))
        replaced = (matches.first == matches.last) & np.isin(
            matches.first, short[defined.kind >= 0]
        )
        return longest_first(
            Spans.joined([matches.take(~replaced), defined.take(defined.kind >= 0)])
        )

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(state["classes"], Gazetteer(**state["gazetteer"]), state["kinds"])
