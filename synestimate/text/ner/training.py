"""Making a tagger by any of the methods."""

from collections.abc import Sequence

from synestimate._base.arguments import check_kind, each_of, names_of, whole
from synestimate._base.errors import InputError
from synestimate._base.progress import Report, reporter
from synestimate.text.corpora.classes import by_priority, classes_of
from synestimate.text.corpora.documents import Corpus, Document
from synestimate.text.ner.annotated import annotate
from synestimate.text.ner.crf.settings import Settings
from synestimate.text.ner.crf.tagger import train_crf
from synestimate.text.ner.lookup import DictionaryTagger, dictionary_classes, kinds_of
from synestimate.text.ner.paper.hybrid import train_hybrid, untrained_hybrid
from synestimate.text.ner.resources import Resources
from synestimate.text.ner.tagger import Tagger

UNTRAINED = ("dictionary", "rules")
METHODS = ("crf", "priority", "maxent", "svm", *UNTRAINED)

Documents = Corpus | Sequence[Document]


def documents_of(corpus: Documents) -> list[Document]:
    if isinstance(corpus, Corpus):
        return corpus.documents
    return list(each_of(corpus, Document, "a corpus from read_annotated, or a list of documents"))


def resources_of(resources: Resources | None) -> Resources:
    check_kind(resources, Resources | None, "Resources(dictionaries)")
    return resources or Resources()


def check_method(method: str, seed: int) -> None:
    if method not in METHODS:
        raise InputError(f"The method must be one of {', '.join(METHODS)}; got {method!r}.")
    whole("seed", seed, 0)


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

    `method` is crf; the paper's pipeline with the resolver priority, maxent or svm; or dictionary
    or rules, which learn nothing. `priority` names the classes that win conflicts, foremost first.
    """
    check_method(method, seed)
    documents, resources = documents_of(corpus), resources_of(resources)
    priority, report = names_of(priority, "classes"), reporter(progress)
    if method in UNTRAINED:
        own = dictionary_classes(resources)
        classes = by_priority(classes_of(documents) if documents else own, priority)
        if method == "rules":
            return untrained_hybrid(resources, classes)
        return DictionaryTagger(classes, resources.gazetteer, kinds_of(resources, classes))
    annotated = annotate(documents, by_priority(classes_of(documents), priority))
    if method == "crf":
        return train_crf(annotated, resources, Settings(), seed, report)
    return train_hybrid(annotated, resources, method, seed, report)
