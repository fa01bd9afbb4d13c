"""The test, training and development corpora of one run, as examples for one lexicon."""

from collections.abc import Sequence
from typing import NamedTuple

from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, counted, some
from synestimate._base.paths import Location
from synestimate.text.corpora.documents import Corpus, Problem
from synestimate.text.corpora.reading import read_corpus
from synestimate.text.lexicon import Lexicon
from synestimate.text.mentions import Example, examples_of

CorpusSource = Corpus | Location | Sequence[Location]

_ROLES = ("test", "training", "development")
_MOST_UNKNOWN = 0.25


class Splits(NamedTuple):
    test: list[Example]
    training: list[Example]
    development: list[Example]
    problems: list[Problem]
    notes: list[Notice]
    warnings: list[Notice]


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
        amount = counted(len(shared), "test document")
        splits.warnings.append(
            Notice(
                "test_seen_in_training", f"The scores are too high, as training also has {amount}."
            )
        )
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
    types = some(sorted({mention.type for mention in corpus.mentions}), 12)
    return [
        Notice(
            "concepts_unknown",
            f"The terminology lacks the concepts of {len(unknown) / len(examples):.0%} of the "
            f"{role} mentions. If it does not cover all their types ({types}), choose with "
            "--types.",
        )
    ]
