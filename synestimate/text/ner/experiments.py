"""Running taggers on a test corpus or on the folds of a cross-validation, and side by side."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import pandas as pd

from synestimate._base.arguments import names_of, whole
from synestimate._base.errors import InputError
from synestimate._base.notices import counted, some
from synestimate._base.progress import Report, reporter
from synestimate.text.corpora.classes import by_priority, classes_of, place_among, place_to_label
from synestimate.text.corpora.documents import Document, extent
from synestimate.text.ner.registry import Documents, check_method, documents_of, resources_of, train
from synestimate.text.ner.resources import Resources
from synestimate.text.ner.scores import (
    Evaluation,
    TaggedDocument,
    check_shuffles,
    compare,
    evaluation_of,
    line_starts,
    names_in,
)
from synestimate.text.ner.tagger import Tagger, check_tagger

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
    if all(place_to_label(name, classes) < 0 for name in tagger.classes):
        raise InputError(
            f"The tagger's classes ({some(tagger.classes, 12)}) are none of the corpus's "
            f"({some(classes, 12)}), so every score would be 0. Name them alike, or choose the "
            "one class that an untyped tagger finds with --types."
        )
    tagged = _tag(tagger, documents, documents_of(training), classes)
    if only_annotated:
        tagged = [t._replace(found=[e for e in t.found if e.type in classes]) for t in tagged]
    return evaluation_of(tagged)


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
    """Train and test on contiguous folds, with the keywords of `train`, and score all together."""
    splits = list(contiguous_folds(documents_of(corpus), folds))
    return _run(splits, resources_of(resources), reporter(progress), "Fold", method, priority, seed)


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
        else [_apart(documents_of(training), documents)]
    )
    systems: list[tuple[str, str, str | None]] = [(m, m, None) for m in dict.fromkeys(methods)]
    if leave_out:
        systems += [(f"{methods[0]} without {name}", methods[0], name) for name in resources.names]
    report, evaluations = reporter(progress), {}
    for label, method, absent in systems:
        given = resources.without(absent) if absent else resources
        evaluations[label] = _run(splits, given, report, f"{label}, fold", method, priority, seed)
    return _side_by_side(evaluations, shuffles, seed)


def _side_by_side(evaluations: dict[str, Evaluation], shuffles: int, seed: int) -> pd.DataFrame:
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
    method: str,
    priority: Sequence[str],
    seed: int,
) -> Evaluation:
    classes = classes_of([document for _, test in splits for document in test])
    priority = names_of(priority, "classes")
    by_priority(sorted({*classes, *classes_of(splits[0][0])}), priority)
    tagged: list[TaggedDocument] = []
    for number, (training, test) in enumerate(splits, 1):
        report(f"{label} {number} of {len(splits)}")
        # A rare class may be missing from a fold.
        present = [name for name in priority if place_among(name, classes_of(training)) >= 0]
        tagger = train(
            training, resources, method=method, priority=present, seed=seed, progress=False
        )
        tagged += _tag(tagger, test, training, classes)
    return evaluation_of(tagged)


def _tag(
    tagger: Tagger, test: Sequence[Document], training: Iterable[Document], classes: list[str]
) -> list[TaggedDocument]:
    """A class that the corpus has under another name, such as gene for ggp, takes that name."""
    spelling = {name: [*classes, name][place_to_label(name, classes)] for name in tagger.classes}
    seen, found = names_in(training), tagger.tag_all(document.text for document in test)
    return [
        TaggedDocument(
            document, [each._replace(type=spelling[each.type]) for each in entities], seen
        )
        for document, entities in zip(test, found, strict=True)
    ]


def contiguous_folds(documents: Sequence[Document], count: int) -> Iterator[Split]:
    """(training, test) for each fold: of whole documents, or of lines if there are too few.

    Shuffling would put a document's names on both sides.
    """
    whole("folds", count, 2)
    by_line = len(documents) < count
    units = [
        (place, start)
        for place, document in enumerate(documents)
        for start in (line_starts(document) if by_line else [0])
    ]
    if len(units) < count:
        amount = counted(len(units), "line")
        raise InputError(f"{count} folds need as many documents or lines, but got {amount}.")
    edges = [*(units[fold * len(units) // count] for fold in range(count)), (len(documents), 0)]
    for start, end in pairwise(edges):
        before, after = _between(documents, edges[0], start), _between(documents, end, edges[-1])
        test = _between(documents, start, end)
        yield _apart(before + after, test)


def _apart(training: list[Document], test: list[Document]) -> Split:
    """To learn a copy of a test document would make the scores too high."""
    tested = {each.text for each in test if each.mentions}
    others = [each for each in training if each.text not in tested]
    if training and not others:
        raise InputError("Every training document is also a test document. Train on others.")
    return others, test


def _between(
    documents: Sequence[Document], start: tuple[int, int], end: tuple[int, int]
) -> list[Document]:
    """The text from one (document, offset) to another."""
    return [
        _part(
            documents[place],
            start[1] if place == start[0] else 0,
            end[1] if place == end[0] else len(documents[place].text),
        )
        for place in range(start[0], end[0] + (end[1] > 0))
    ]


def _part(document: Document, start: int, end: int) -> Document:
    if (start, end) == (0, len(document.text)):
        return document
    mentions = tuple(
        mention._replace(spans=tuple((a - start, b - start) for a, b in mention.spans))
        for mention in document.mentions
        if start <= extent(mention)[0] < end
    )
    return Document(f"{document.id}@{start}", document.text[start:end], mentions)
