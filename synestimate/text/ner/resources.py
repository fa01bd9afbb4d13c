"""What a tagger knows besides its training corpus: dictionaries, and unlabelled text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from synestimate._base.arguments import each_of
from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import (
    MAX_DICTIONARIES,
    MAX_TERM_TOKENS,
    MAX_TERMS,
    MAX_UNLABELLED_CHARACTERS,
    check_limit,
)
from synestimate._base.notices import Notice, counted, some
from synestimate._base.paths import Location, path_of
from synestimate.terminology.delimited import first_lines
from synestimate.terminology.formats.detect import detect_format
from synestimate.terminology.header import SEPARATORS, column_key, known_names, split_line
from synestimate.terminology.log import Log
from synestimate.terminology.options import reading_options
from synestimate.terminology.reading import read_terms
from synestimate.text.corpora.classes import MODIFIER, place_to_label, role_of
from synestimate.text.language.names import with_readings
from synestimate.text.language.variants import VariantIndex
from synestimate.text.ner.gazetteer import Gazetteer, build_gazetteer
from synestimate.text.ner.tokens import TOKEN_PATTERN, words_of
from synestimate.text.ner.vectors import WordVectors, learn_vectors

# A large dictionary must not drown the others.
_TERMS_FOR_VECTORS = 60_000
_TEXTS_AT_ONCE = 500
_DEFINITION = re.compile(r'def: *"((?:[^"\\]|\\.)*)"')
_TOKEN = re.compile(TOKEN_PATTERN)
_LIST_SUFFIXES = ("", ".txt", ".lst", ".list", ".dic", ".dict")


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Terms of one class.

    Attributes:
        name: tells it from the other dictionaries.
        type: the class of its terms, or "modifier" for words of quality.
        terms: without repeats, and with single spaces between their words.
        definitions: more text for the word vectors to learn from.
        notes: what reading did to the input.
    """

    name: str
    type: str
    terms: Sequence[str] = field(repr=False)
    definitions: Sequence[str] = field(default=(), repr=False)
    notes: Sequence[Notice] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.type, str) or not self.type.strip():
            raise InputError(f"The dictionary {self.name!r} needs the name of a class.")
        if isinstance(self.terms, str):
            raise InputError(f"The terms of the dictionary {self.name!r} must be a list of texts.")
        terms = list(each_of(self.terms, str, f"a list of texts as the terms of {self.name!r}"))
        check_limit(len(terms), MAX_TERMS, f"terms in the dictionary {self.name!r}")
        tidy = dict.fromkeys(" ".join(term.split()) for term in terms)
        object.__setattr__(self, "terms", list(filter(None, tidy)))
        if not self.terms:
            raise InputError(f"The dictionary {self.name!r} has no terms.")

    @cached_property
    def variants(self) -> VariantIndex:
        """The index in which the rule labeller looks for variants of the terms."""
        return VariantIndex(self.terms)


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
        """Those of the dictionaries, in order."""
        return [dictionary.name for dictionary in self.dictionaries]

    @cached_property
    def gazetteer(self) -> Gazetteer:
        """The terms of all the dictionaries, ready to be found in text."""
        return build_gazetteer([dictionary.terms for dictionary in self.dictionaries])

    @cached_property
    def vectors(self) -> WordVectors:
        """Word vectors, learnt from the texts and the dictionaries' terms and definitions."""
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


def dictionary_classes(resources: Resources) -> list[str]:
    """The classes that can be tagged without a corpus."""
    types = dict.fromkeys(each.type for each in resources.dictionaries)
    if classes := [name for name in types if role_of(name) != MODIFIER]:
        return classes
    raise InputError("Tagging without training needs a dictionary (--dictionary CLASS=FILE).")


def kinds_of(resources: Resources, classes: list[str]) -> np.ndarray:
    """Each dictionary's place among the classes, or −1."""
    return np.array(
        [place_to_label(each.type, classes) for each in resources.dictionaries], np.int64
    )


def read_dictionary(
    type: str, path: Location, *, name: str | None = None, encoding: str = "utf-8"
) -> Dictionary:
    """Read what `read_terminology` reads, or a text file with a term on each line.

    `type` is the class of its terms. The `name` is by default the file's.
    """
    file, log = File(path_of(path), encoding), Log()
    format = detect_format(file)
    if _is_list(file, format):
        with file.text() as lines:
            terms = [line for line in lines if line.strip()]
        terms = terms[1:] if terms and column_key(terms[0]) in ("term", "terms") else terms
        log.note("read_as_list", f"{file}: read {counted(len(terms), 'term')}, one from each line.")
    else:
        terms = _terminology_terms(file, format, log)
    if long := sum(len(term) > 2 * MAX_TERM_TOKENS and _is_too_long(term) for term in terms):
        amount = counted(long, "term")
        log.note(
            "terms_too_long", f"{file}: will not match {amount} of over {MAX_TERM_TOKENS} tokens."
        )
    definitions = _definitions(file) if format == "obo" else []
    return Dictionary(name or file.stem, type, terms, definitions, [*log.notes, *log.warnings])


def _terminology_terms(file: File, format: str | None, log: Log) -> list[str]:
    try:
        table = read_terms(file.path, reading_options({"encoding": file.encoding}), log)
    except InputError as error:
        if format != "table":
            raise
        # The table reader's remedies are options that a dictionary does not have.
        problem = str(error).partition(" Name the right one")[0]
        raise InputError(
            f"{problem} It was read as a table, which needs the columns concept and term. "
            "A plain list of terms is a .txt file without tabs."
        ) from None
    return table["term"].tolist()


def _is_list(file: File, format: str | None) -> bool:
    """Commas are no sign of columns here, as many terms have them."""
    if file.suffix not in _LIST_SUFFIXES or format not in (None, "table", "solr"):
        return False
    lines = [line.strip() for line in first_lines(file)]
    headed = any(known_names(split_line(line, mark)) > 1 for line in lines for mark in SEPARATORS)
    return not headed and not any("\t" in line for line in lines)


def _is_too_long(term: str) -> bool:
    return (
        sum(len(words_of(form)) for form in _TOKEN.findall(with_readings(term))) > MAX_TERM_TOKENS
    )


def _definitions(file: File) -> list[str]:
    with file.text() as lines:
        return [found[1] for line in lines if (found := _DEFINITION.match(line))]
