"""Tagging by dictionaries alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from synestimate._base.errors import InputError
from synestimate.text.corpora.classes import place_among, role_of
from synestimate.text.ner.dictionaries import MODIFIER
from synestimate.text.ner.gazetteer import Gazetteer
from synestimate.text.ner.labels import longest_first
from synestimate.text.ner.resources import Resources
from synestimate.text.ner.tagger import State, Tagger
from synestimate.text.ner.tokens import Spans, Tokens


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


def dictionary_classes(resources: Resources) -> list[str]:
    types = dict.fromkeys(each.type for each in resources.dictionaries)
    if classes := [name for name in types if role_of(name) != MODIFIER]:
        return classes
    raise InputError("Tagging without training needs a dictionary (--dictionary CLASS=FILE).")


def kinds_of(resources: Resources, classes: list[str]) -> np.ndarray:
    """Each dictionary's place among the classes, or −1."""
    return np.array([place_among(each.type, classes) for each in resources.dictionaries], np.int64)
