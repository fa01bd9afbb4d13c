"""The rule labeller: variants of disease and phenotype terms, genes, and modified entities."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from synestimate.text.bags import bag_of, stretches, totals
from synestimate.text.corpora.classes import MODIFIER, place_among, place_to_label, role_of
from synestimate.text.language.names import words
from synestimate.text.language.variants import root_of
from synestimate.text.language.words import is_content
from synestimate.text.ner.labels import covered, longest_first
from synestimate.text.ner.resources import Dictionary, Resources
from synestimate.text.ner.tagger import State
from synestimate.text.ner.tokens import Spans, Tokens, key_of, words_of

_VARIED_CLASSES, _LONGEST_PHRASE, _COMMON_MODIFIERS = 2, 8, 85
_JOINING = frozenset({"of", "the", "in", "to", "due", "-", "'", "'s"})
_SIGNS = (("positive",), ("negative",))
# With a modifier, one of these makes a phenotype: "enlarged liver".
_MODIFIABLE = ("anatomy", "gene", "chemical")


class Rules(NamedTuple):
    """What the rules need.

    Attributes:
        varied: the dictionaries of the two foremost classes, whose variants are looked for.
        roles: the role of each of the gazetteer's dictionaries.
        modifiers: the words with which phenotype terms most often begin.
    """

    varied: list[Dictionary]
    roles: list[str]
    modifiers: list[str]

    def label(self, tokens: Tokens, matches: Spans, classes: Sequence[str]) -> Spans:
        """`matches` are the gazetteer's."""
        found = Spans.of(list(self._variants(tokens, classes)))
        several = [found]
        if (gene := place_among("gene", classes)) >= 0:
            genes = self._of_roles(matches, "gene")
            several.append(genes._replace(kind=np.full_like(genes.kind, gene)))
        if (phenotype := place_among("phenotype", classes)) >= 0:
            heads = Spans.joined(
                [found.take(found.kind == phenotype), self._of_roles(matches, *_MODIFIABLE)]
            )
            phrases = _modified(tokens, heads, self._is_modifier(tokens, matches))
            several.append(Spans.of([(*ends, phenotype) for ends in phrases]))
        return longest_first(Spans.joined(several))

    def _of_roles(self, matches: Spans, *roles: str) -> Spans:
        wanted = [place for place, role in enumerate(self.roles) if role in roles]
        return matches.take(np.isin(matches.kind, wanted))

    def _is_modifier(self, tokens: Tokens, matches: Spans) -> np.ndarray:
        flags = np.isin(tokens.keys, self.modifiers)[tokens.form_of]
        flags[covered(self._of_roles(matches, *_MODIFIABLE))[0]] = False
        flags[covered(self._of_roles(matches, MODIFIER))[0]] = True
        return flags

    def _variants(self, tokens: Tokens, classes: Sequence[str]) -> Iterator[tuple[int, int, int]]:
        spelt = [
            " ".join(tokens.read[place]) if place in tokens.read else form
            for place, form in enumerate(tokens.forms)
        ]
        firsts, lasts, bags = _phrases(tokens)
        for each in self.varied:
            kind = place_to_label(each.type, classes)
            for row, terms in each.variants.terms_of(bags):
                first, last = int(firsts[row]), int(lasts[row])
                phrase = " ".join(spelt[form] for form in tokens.form_of[first : last + 1])
                if each.variants.matches(phrase, terms):
                    yield first, last, kind

    @classmethod
    def restore(cls, state: State) -> Self:
        varied = [Dictionary(*each) for each in state["varied"]]
        return cls(varied, state["roles"], state["modifiers"])

    def state(self) -> State:
        return self._asdict() | {"varied": [(d.name, d.type, d.terms) for d in self.varied]}


def make_rules(resources: Resources, classes: Sequence[str]) -> Rules:
    """`classes` are in order of priority."""
    dictionaries = resources.dictionaries
    varied = [d for d in dictionaries if 0 <= place_to_label(d.type, classes) < _VARIED_CLASSES]
    openers = Counter(
        term.partition(" ")[0].lower()
        for each in dictionaries
        if role_of(each.type) == "phenotype"
        for term in each.terms
        if " " in term
    )
    common = [
        key_of(word) for word, _ in openers.most_common(_COMMON_MODIFIERS) if is_content(word)
    ]
    return Rules(varied, [role_of(each.type) for each in dictionaries], common)


def _phrases(tokens: Tokens) -> tuple[np.ndarray, ...]:
    """The ends of each run of content words and the words that join them, and its bag of roots."""
    of_form = list(map(_roots, tokens.forms, tokens.keys, tokens.words))
    sums = totals(np.array([bag_of(own or ()) for own in of_form], np.uint64)[tokens.form_of])
    has_roots = np.array([bool(own) for own in of_form])[tokens.form_of]
    # Alone, a short word would pass for a symbol of the same letters.
    alone = np.array([bool(own and (len(own) > 1 or len(own[0]) > 4)) for own in of_form])
    goes_on = np.array([own is not None for own in of_form])[tokens.form_of]
    goes_on[tokens.bounds[:-1]] = False
    found = stretches(has_roots, goes_on, _LONGEST_PHRASE)
    first, end = map(np.concatenate, zip(*found, strict=True))
    kept = has_roots[end - 1] & ((end - first > 1) | alone[tokens.form_of[first]])
    return first[kept], end[kept] - 1, (sums[end] - sums[first])[kept]


def _roots(form: str, key: str, read: tuple[str, ...]) -> list[str] | None:
    """Nothing for a token that joins content words, and None for one that parts them."""
    if read in _SIGNS:
        return list(map(root_of, read))
    if is_content(form):
        return list(map(root_of, read if read != words_of(form) else words(form)))
    return [] if key in _JOINING or not read else None


def _modified(tokens: Tokens, heads: Spans, is_modifier: np.ndarray) -> Iterator[tuple[int, int]]:
    """Each head with the modifiers around it, if it has any: "atrophy of the left kidney"."""
    joins = np.isin(tokens.keys, ("of", "the"))[tokens.form_of]
    for first, last, _ in heads.rows():
        low, high = tokens.bounds[tokens.sentence_of[first] :][:2]
        start, end, place = first, last, first - 1
        while place >= low and (is_modifier[place] or joins[place]):
            start, place = place if is_modifier[place] else start, place - 1
        while end + 1 < high and is_modifier[end + 1]:
            end += 1
        if (start, end) != (first, last):
            yield start, end
