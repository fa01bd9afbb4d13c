"""How well a normaliser's first answers agree with the annotations."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from synestimate._base.errors import InputError
from synestimate.text.examples import Example, as_examples, first_of_each
from synestimate.text.language.names import plain
from synestimate.text.normalisers.asking import accepted, check_min_score, look_up
from synestimate.text.normalisers.base import Normaliser

Answer = frozenset[str]


def answers(
    normaliser: Normaliser, examples: Sequence[Example], min_score: float | None = 0
) -> list[Answer]:
    """The first concept of each part of each mention; by default, the best guess."""
    found = look_up(normaliser, [each.query for each in examples], 1, weighed=min_score != 0)
    return [
        frozenset(
            match.concept for part in parts for match in accepted(part, normaliser, min_score)
        )
        for parts in found
    ]


def score(examples: Sequence[Example], given: Sequence[Answer]) -> dict[str, float]:
    """Precision, recall and F1 count (mention, concept) pairs; the accuracies count mentions.

    `accuracy` wants exactly the annotated concepts. `lenient_accuracy` wants an answer with no
    wrong concept in it, so one of a mention's several concepts is enough.
    """
    pairs = [(example.concepts, answer) for example, answer in zip(examples, given, strict=True)]
    right = sum(len(truth & answer) for truth, answer in pairs)
    annotated, answered = sum(len(truth) for truth, _ in pairs), sum(map(len, given))
    return {
        "mentions": len(pairs),
        "accuracy": _share(sum(answer == truth for truth, answer in pairs), len(pairs)),
        "lenient_accuracy": _share(sum(bool(a) and a <= truth for truth, a in pairs), len(pairs)),
        "precision": _share(right, answered),
        "recall": _share(right, annotated),
        "f1": _share(2 * right, answered + annotated),
    }


def _share(part: int, whole: int) -> float:
    return part / whole if whole else np.nan


def evaluate(
    normaliser: Normaliser,
    examples: Sequence[Example],
    seen: Sequence[Example] = (),
    *,
    min_score: float | None = 0,
) -> pd.DataFrame:
    """Accuracy, lenient accuracy, precision, recall and F1, for all mentions and for unique ones.

    Given the examples `seen` in training, there are rows too for the mentions whose spelt-out text
    is not among them: unseen, and unique unseen. The best guess is scored, unless `min_score`
    is more than 0, or None for the default of `normalize`.
    """
    check_min_score(min_score)
    examples, seen = as_examples("examples", examples), as_examples("seen", seen)
    if not examples:
        raise InputError("There is no mention with an identifier to score.")
    return score_groups(examples, answers(normaliser, examples, min_score), seen)


def score_groups(
    examples: Sequence[Example], given: Sequence[Answer], seen: Sequence[Example] = ()
) -> pd.DataFrame:
    groups = {"all": list(range(len(examples))), "unique": first_of_each(examples)}
    if known := {plain(example.query.text) for example in seen}:
        for name, group in (("unseen", "all"), ("unique unseen", "unique")):
            groups[name] = [i for i in groups[group] if plain(examples[i].query.text) not in known]
    rows = {
        name: score([examples[place] for place in places], [given[place] for place in places])
        for name, places in groups.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("group")
