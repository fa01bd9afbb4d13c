"""Annotated mentions with their concepts in one lexicon, to train and to score normalisers on."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, some
from synestimate.text.corpora.classes import types_in
from synestimate.text.corpora.documents import Corpus, Problem, seen_in_training
from synestimate.text.corpora.files import Locations
from synestimate.text.corpora.reading import read_corpus
from synestimate.text.language.names import plain
from synestimate.text.lexicon import Lexicon
from synestimate.text.queries import Query, queries_of

CorpusSource = Corpus | Locations

_ROLES = ("test", "training", "development")
_MOST_UNKNOWN = 0.25


class Example(NamedTuple):
    """A query with its right concepts; one that the lexicon lacks keeps the corpus's spelling."""

    query: Query
    concepts: frozenset[str]


class Splits(NamedTuple):
    """The examples of one run's three corpora, and what reading them brought to light."""

    test: list[Example]
    training: list[Example]
    development: list[Example]
    problems: list[Problem]
    notes: list[Notice]
    warnings: list[Notice]


def examples_of(corpus: Corpus, lexicon: Lexicon) -> tuple[list[Example], list[Problem]]:
    """The mentions that have identifiers, and every problem of the corpus with this lexicon."""
    if not (isinstance(corpus, Corpus) and isinstance(lexicon, Lexicon)):
        raise InputError("examples_of takes what read_corpus returns, and what read_lexicon does.")
    examples, problems = [], list(corpus.problems)
    for document in corpus.documents:
        # A line with several types gives a mention of each, and they are one example.
        distinct = {
            mention._replace(type=""): query
            for mention, query in zip(document.mentions, queries_of(document), strict=True)
        }
        for mention, query in distinct.items():
            place = (mention.file, mention.line)
            resolved = {each: lexicon.resolve(each) for each in mention.identifiers}
            lacking = [each for each, concept in resolved.items() if concept is None]
            problems.extend(Problem(*place, "unknown identifier", each) for each in lacking)
            if resolved:
                concepts = frozenset(concept or each for each, concept in resolved.items())
                examples.append(Example(query, concepts))
            else:
                problems.append(Problem(*place, "no identifier", repr(mention.text)))
    return examples, problems


def read_splits(
    lexicon: Lexicon,
    test: CorpusSource | None,
    training: CorpusSource | None,
    development: CorpusSource | None,
) -> Splits:
    splits = Splits([], [], [], [], [], [])
    for role, source in zip(_ROLES, (test, training, development), strict=True):
        if source:
            corpus = source if isinstance(source, Corpus) else read_corpus(source)
            examples, problems = examples_of(corpus, lexicon)
            getattr(splits, role).extend(examples)
            splits.problems.extend(problems)
            splits.notes.extend(corpus.notes)
            splits.warnings.extend(_check_identifiers(examples, corpus, lexicon, role))
    learnt_from = {each.query.context for each in (*splits.training, *splits.development)}
    if shared := learnt_from & {each.query.context for each in splits.test}:
        splits.test[:] = [each for each in splits.test if each.query.context not in shared]
        splits.warnings.append(seen_in_training(len(shared), leaves_none=not splits.test))
    return splits


def _check_identifiers(
    examples: list[Example], corpus: Corpus, lexicon: Lexicon, role: str
) -> list[Notice]:
    if not examples:
        raise InputError(
            f"The {role} corpus has no mention with an identifier. PubTator gives it in the "
            "sixth column, and BRAT on an N line."
        )
    unknown = [each for each in examples if lexicon.place_of.keys().isdisjoint(each.concepts)]
    if len(unknown) == len(examples):
        raise InputError(
            f"No identifier of the {role} corpus is in the terminology: it has "
            f"{min(unknown[0].concepts)}, and the terminology has {some(lexicon.concepts, 2)}."
        )
    if len(unknown) <= _MOST_UNKNOWN * len(examples):
        return []
    types = some(types_in(corpus.documents), 12)
    return [
        Notice(
            "concepts_unknown",
            f"The terminology lacks the concepts of {len(unknown) / len(examples):.0%} of the "
            f"{role} mentions. If it does not cover all their types ({types}), choose with "
            "--types.",
        )
    ]


def as_examples(name: str, values: Any) -> list[Example]:
    listed = list(values) if isinstance(values, Iterable) else [values]
    if not all(isinstance(each, Example) for each in listed):
        raise InputError(
            f"{name} must be a list of Example, as from: "
            "examples, problems = examples_of(corpus, lexicon)."
        )
    return listed


def first_of_each(examples: Sequence[Example]) -> list[int]:
    """The places of the unique mentions: the first with each spelt-out text and concepts."""
    places: dict[tuple[str, frozenset[str]], int] = {}
    for place, (query, concepts) in enumerate(examples):
        places.setdefault((plain(query.text), concepts), place)
    return list(places.values())


def single_concept_examples(
    examples: Sequence[Example], lexicon: Lexicon
) -> tuple[list[str], np.ndarray]:
    """The distinct mentions that name one concept of the lexicon, and its place there."""
    places = lexicon.place_of
    pairs = {
        (plain(query.text), places[min(concepts)]): None
        for query, concepts in examples
        if len(concepts) == 1 and min(concepts) in places
    }
    return [text for text, _ in pairs], np.array([concept for _, concept in pairs], int)
