"""The taggers by name: making one by any of the methods, and keeping it in a file."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from synestimate._base.arguments import check_kind, each_of, names_of, whole
from synestimate._base.errors import InputError
from synestimate._base.paths import Location
from synestimate._base.progress import Report, reporter
from synestimate.text.archives import open_archive, save_archive
from synestimate.text.corpora.classes import by_priority, classes_of
from synestimate.text.corpora.documents import Corpus, Document, check_offsets
from synestimate.text.ner.crf.network import Settings
from synestimate.text.ner.crf.tagger import CrfTagger, train_crf
from synestimate.text.ner.first_version import upgraded
from synestimate.text.ner.gazetteer import DictionaryTagger
from synestimate.text.ner.hybrid.tagger import HybridTagger, train_hybrid, untrained_hybrid
from synestimate.text.ner.labels import annotate
from synestimate.text.ner.resources import Resources, dictionary_classes, kinds_of
from synestimate.text.ner.tagger import Tagger, check_tagger

_UNTRAINED = ("dictionary", "rules")
METHODS = ("crf", "priority", "maxent", "svm", *_UNTRAINED)
"""The names that `train` takes as its `method`."""

Documents = Corpus | Sequence[Document]

# Saved weights depend on tokens and features, so a change to those needs a new version.
_VERSION = 2
_KINDS: dict[str, type[Tagger]] = {
    "crf": CrfTagger,
    "hybrid": HybridTagger,
    "dictionary": DictionaryTagger,
}
_ARRAY = "array:"
_TEST_SENTENCE = "A tagger (AT) whose parts do not fit together fails on this sentence."


def train(
    corpus: Documents = (),
    resources: Resources | None = None,
    *,
    method: str = "crf",
    priority: Sequence[str] = (),
    seed: int = 0,
    progress: bool | Report | None = None,
) -> Tagger:
    """A tagger for the corpus's classes, or without a corpus for the dictionaries'.

    Args:
        corpus: what `read_annotated` returns, or a list of documents.
        resources: dictionaries, and unlabelled text.
        method: crf; the hybrid of Collier et al. (2013) with the resolver priority, maxent or svm;
            or dictionary or rules, which learn nothing.
        priority: the classes that win conflicts, foremost first.
        seed: for what training draws at random.
        progress: True, False, or a function for each line. By default only long training reports.
    """
    check_method(method, seed)
    documents, resources = documents_of(corpus), resources_of(resources)
    priority, report = names_of(priority, "classes"), reporter(progress)
    if method in _UNTRAINED:
        own = dictionary_classes(resources)
        classes = by_priority(classes_of(documents) if documents else own, priority)
        if method == "rules":
            return untrained_hybrid(resources, classes)
        return DictionaryTagger(classes, resources.gazetteer, kinds_of(resources, classes))
    annotated = annotate(documents, by_priority(classes_of(documents), priority))
    if method == "crf":
        return train_crf(annotated, resources, Settings(), seed, report)
    return train_hybrid(annotated, resources, method, seed, report)


def documents_of(corpus: Documents) -> list[Document]:
    if isinstance(corpus, Corpus):
        check_offsets(corpus.documents)
        return corpus.documents
    return list(each_of(corpus, Document, "a corpus from read_annotated, or a list of documents"))


def resources_of(resources: Resources | None) -> Resources:
    check_kind(resources, Resources | None, "Resources(dictionaries)")
    return resources or Resources()


def check_method(method: str, seed: int) -> None:
    if method not in METHODS:
        raise InputError(f"The method must be one of {', '.join(METHODS)}; got {method!r}.")
    whole("seed", seed, 0)


def save_tagger(tagger: Tagger, path: Location) -> None:
    """Write a tagger to a NumPy .npz file, which holds no code.

    The file holds the dictionaries' words, so their licences apply to it.
    """
    check_tagger(tagger)
    arrays: dict[str, Any] = {}
    header = {
        "kind": next(name for name, kind in _KINDS.items() if isinstance(tagger, kind)),
        "state": _without_arrays(tagger.state(), "state", arrays),
    }
    save_archive(path, "tagger", _VERSION, header, arrays)


def load_tagger(path: Location) -> Tagger:
    """Read what `save_tagger` wrote."""
    with open_archive(path, "tagger", _VERSION) as (header, arrays):
        state = _with_arrays(header["state"], arrays)
        state = upgraded(state) if header["version"] == 1 else state
        tagger = _KINDS[header["kind"]].restore(state)
        tagger.tag(_TEST_SENTENCE)
    return tagger


def _without_arrays(value: Any, name: str, arrays: dict[str, Any]) -> Any:
    """What JSON can hold. Arrays move to `arrays`, and leave their names behind."""
    if isinstance(value, np.ndarray):
        arrays[name] = value
        return _ARRAY + name
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _without_arrays(each, f"{name}/{key}", arrays) for key, each in value.items()}
    return value


def _with_arrays(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(value, dict):
        return {key: _with_arrays(each, arrays) for key, each in value.items()}
    return arrays[value.removeprefix(_ARRAY)] if isinstance(value, str) else value
