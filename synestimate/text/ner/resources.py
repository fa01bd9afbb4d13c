"""What a tagger knows besides its training corpus."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from synestimate._base.arguments import each_of
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_DICTIONARIES, MAX_UNLABELLED_CHARACTERS, check_limit
from synestimate._base.notices import some
from synestimate.text.ner.dictionaries import Dictionary
from synestimate.text.ner.gazetteer import Gazetteer, build_gazetteer
from synestimate.text.ner.vectors import WordVectors, learn_vectors

# A large dictionary must not drown the others.
_TERMS_FOR_VECTORS = 60_000
_TEXTS_AT_ONCE = 500


class Resources:
    """Dictionaries, and unlabelled texts. What is built from them serves every tagger and fold."""

    def __init__(
        self, dictionaries: Sequence[Dictionary] = (), unlabelled: Sequence[str] = ()
    ) -> None:
        self.dictionaries: list[Dictionary] = list(
            each_of(dictionaries, Dictionary, "a list of Dictionary objects")
        )
        texts = [unlabelled] if isinstance(unlabelled, str) else unlabelled
        self.unlabelled: list[str] = list(each_of(texts, str, "the unlabelled texts as strings"))
        check_limit(len(self.dictionaries), MAX_DICTIONARIES, "dictionaries")
        size = sum(map(len, self.unlabelled))
        check_limit(size, MAX_UNLABELLED_CHARACTERS, "characters of unlabelled text")
        if repeated := [name for name, uses in Counter(self.names).items() if uses > 1]:
            raise InputError(f"More than one dictionary is named {some(repeated)}.")

    @property
    def names(self) -> list[str]:
        return [dictionary.name for dictionary in self.dictionaries]

    @cached_property
    def gazetteer(self) -> Gazetteer:
        return build_gazetteer([dictionary.terms for dictionary in self.dictionaries])

    @cached_property
    def vectors(self) -> WordVectors:
        return learn_vectors(self._texts())

    def without(self, name: str) -> "Resources":
        """The same, less one dictionary and all that it taught the word vectors."""
        if name not in self.names:
            raise InputError(f"No dictionary is named {name!r}; there are {some(self.names, 12)}.")
        rest = Resources([each for each in self.dictionaries if each.name != name], self.unlabelled)
        rest.gazetteer = self.gazetteer.without(self.names.index(name))
        return rest

    def _texts(self) -> Iterator[str]:
        for start in range(0, len(self.unlabelled), _TEXTS_AT_ONCE):
            yield "\n".join(self.unlabelled[start : start + _TEXTS_AT_ONCE])
        for place, dictionary in enumerate(self.dictionaries):
            yield "\n".join(dictionary.definitions)
            sample = np.random.default_rng(0).permutation(len(dictionary.terms))
            # A private-use character around each term makes its dictionary a context of its words.
            border = f" {chr(0xE000 + place)} " * 2
            yield border.join(dictionary.terms[row] for row in sample[:_TERMS_FOR_VECTORS].tolist())
