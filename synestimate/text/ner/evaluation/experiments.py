"""Scoring taggers on a test corpus or by cross-validation, and side by side."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from synestimate._base.arguments import names_of
from synestimate._base.errors import InputError
from synestimate._base.progress import Report, reporter
from synestimate.text.corpora.classes import as_spelt, by_priority, classes_of, place_among
from synestimate.text.corpora.documents import Document
from synestimate.text.ner.evaluation.folds import contiguous_folds
from synestimate.text.ner.evaluation.judging import Evaluation, Trial, judge, names_in
from synestimate.text.ner.evaluation.significance import check_shuffles, compare
from synestimate.text.ner.resources import Resources
from synestimate.text.ner.tagger import Tagger, check_tagger
from synestimate.text.ner.training import Documents, check_method, documents_of, resources_of, train

Split = tuple[list[Document], list[Document]]


def evaluate(
    tagger: Tagger, corpus: Documents, training: Documents = (), *, only_annotated: bool = False
) -> Evaluation:
    """Score a tagger. Given its `training` corpus, the scores have rows for unseen mentions too.

    With `only_annotated`, what it finds of classes that the corpus lacks is not counted as wrong.
    """
    check_tagger(tagger)
    documents = documents_of(corpus)
    classes = classes_of(documents)
    trials = _trials(tagger, documents, documents_of(training), classes)
    if only_annotated:
        trials = [t._replace(found=[e for e in t.found if e.type in classes]) for t in trials]
    return judge(trials)


def cross_validate(
    corpus: Documents,
    resources: Resources | None = None,
    *,
    folds: int = 10,
    method: str = "crf",
    priority: Sequence[str] = (),
    seed: int = 0,
    progress: bool | Report | None = None,
) -> Evaluation:
    """Train and test on contiguous folds, with the keywords of `train`, and pool the mentions."""
    splits = list(contiguous_folds(documents_of(corpus), folds))
    options = {"method": method, "priority": priority, "seed": seed}
    return _run(splits, resources_of(resources), reporter(progress), "Fold", options)


def compare_methods(
    corpus: Documents,
    resources: Resources | None = None,
    methods: Sequence[str] = ("crf",),
    *,
    training: Documents | None = None,
    folds: int = 10,
    leave_out: bool = False,
    priority: Sequence[str] = (),
    shuffles: int = 1000,
    seed: int = 0,
    progress: bool | Report | None = None,
) -> pd.DataFrame:
    """The scores of each method, with its difference in F1 from the first and a p-value.

    With a `training` corpus there are no folds. `leave_out` adds the first method without each
    dictionary in turn.
    """
    check_shuffles(shuffles)
    methods = names_of(methods, "methods")
    for method in methods:
        check_method(method, seed)
    documents, resources = documents_of(corpus), resources_of(resources)
    if not methods or (leave_out and not resources.dictionaries):
        raise InputError("A comparison needs a method, and leaving out needs dictionaries.")
    splits = (
        list(contiguous_folds(documents, folds))
        if training is None
        else [(documents_of(training), documents)]
    )
    systems: list[tuple[str, str, str | None]] = [(m, m, None) for m in dict.fromkeys(methods)]
    if leave_out:
        systems += [(f"{methods[0]} without {name}", methods[0], name) for name in resources.names]
    report, evaluations = reporter(progress), {}
    for label, method, absent in systems:
        given = resources.without(absent) if absent else resources
        options = {"method": method, "priority": priority, "seed": seed}
        evaluations[label] = _run(splits, given, report, f"{label}, fold", options)
    return side_by_side(evaluations, shuffles, seed)


def side_by_side(evaluations: dict[str, Evaluation], shuffles: int, seed: int) -> pd.DataFrame:
    first, tables = next(iter(evaluations.values())), {}
    for label, evaluation in evaluations.items():
        tables[label] = evaluation.scores()
        if evaluation is not first:
            tests = compare(evaluation, first, shuffles=shuffles, seed=seed)
            tests = pd.concat({"all": tests}, names=["mentions"])
            tables[label] = tables[label].join(tests.reindex(tables[label].index))
    return pd.concat(tables, names=["system"])


def _run(
    splits: Sequence[Split],
    resources: Resources,
    report: Report,
    label: str,
    options: dict[str, Any],
) -> Evaluation:
    classes = classes_of([document for _, test in splits for document in test])
    priority = names_of(options.get("priority", ()), "classes")
    by_priority(sorted({*classes, *classes_of(splits[0][0])}), priority)
    trials: list[Trial] = []
    for number, (training, test) in enumerate(splits, 1):
        report(f"{label} {number} of {len(splits)}")
        # A rare class may be missing from a fold.
        present = [name for name in priority if place_among(name, classes_of(training)) >= 0]
        own: dict[str, Any] = options | {"priority": present, "progress": False}
        tagger = train(training, resources, **own)
        trials += _trials(tagger, test, training, classes)
    return judge(trials)


def _trials(
    tagger: Tagger, test: Sequence[Document], training: Iterable[Document], classes: list[str]
) -> list[Trial]:
    """A class that the corpus has under another name, such as gene for ggp, takes that name."""
    spelling = {name: as_spelt(name, classes) for name in tagger.classes}
    seen, found = names_in(training), tagger.tag_all(document.text for document in test)
    return [
        Trial(document, [each._replace(type=spelling[each.type]) for each in entities], seen)
        for document, entities in zip(test, found, strict=True)
    ]
