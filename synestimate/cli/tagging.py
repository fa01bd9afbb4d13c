"""From the options of `synestimate ner` to corpora and resources, with notes on standard error."""

import sys
from collections.abc import Sequence
from pathlib import Path

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import MAX_UNLABELLED_CHARACTERS, check_limit
from synestimate._base.notices import Notice, counted, some, tell
from synestimate._base.paths import told_apart
from synestimate._base.progress import Report
from synestimate.cli.flags import names_in
from synestimate.cli.text_options import encoding_option, warn
from synestimate.text.corpora.classes import MODIFIER, place_to_label, role_of, types_in
from synestimate.text.corpora.documents import Corpus, describe_problems, seen_in_training
from synestimate.text.corpora.passages import Tagged
from synestimate.text.corpora.reading import read_annotated
from synestimate.text.corpora.streaming import read_passages
from synestimate.text.ner.resources import Resources, read_dictionary

_REPORT_CHARACTERS = 2_000_000


def corpus_at(
    paths: list[Path], format: str | None, types: list[str] | None, encoding: str
) -> Corpus:
    corpus = read_annotated(paths, format=format, types=names_in(types), encoding=encoding)
    amounts = counted(len(corpus.mentions), "mention"), counted(len(corpus.documents), "document")
    print("Read {} in {}.".format(*amounts), file=sys.stderr)
    tell(corpus.notes)
    tell(warnings=describe_problems(corpus.problems))
    return corpus


@encoding_option("--resource-encoding")
def resources_at(
    files: Sequence[tuple[str, Path]], unlabelled: list[Path] | None, encoding: str
) -> Resources:
    dictionaries = []
    paths = [path for _, path in files]
    stems = [File(path, encoding).stem for path in paths]
    # Files in different folders may share a name, and one file may serve two classes.
    typed = told_apart(
        paths, [f"{type}/{stem}" for (type, _), stem in zip(files, stems, strict=True)]
    )
    for (type, path), stem, own in zip(files, stems, typed, strict=True):
        name = f"{type}={own.removeprefix(f'{type}/')}" if stems.count(stem) > 1 else None
        dictionaries.append(read_dictionary(type, path, name=name, encoding=encoding))
        tell(dictionaries[-1].notes)
    texts, size = [], 0
    for passage in read_passages(unlabelled or [], encoding=encoding, warn=warn):
        texts.append(passage.text)
        size += len(passage.text)
        check_limit(size, MAX_UNLABELLED_CHARACTERS, "characters of unlabelled text")
    return Resources(dictionaries, texts)


def note_strange_classes(resources: Resources, corpus: Corpus, methods: Sequence[str]) -> None:
    """The default tagger can use any dictionary, but the others label by its class."""
    classes = types_in(corpus.documents)
    types = [
        t for t in dict.fromkeys(d.type for d in resources.dictionaries) if role_of(t) != MODIFIER
    ]
    strange = [t for t in types if place_to_label(t, classes) < 0]
    if strange and strange == types and {"dictionary", "rules"} & set(methods):
        raise InputError(
            f"No dictionary ({some(strange)}) is of one of the corpus's classes, so nothing would "
            f"be found. Give --dictionary CLASS=FILE with one of {some(classes, 12)}."
        )
    if strange and set(methods) != {"crf"}:
        message = f"The dictionaries of {some(strange)} label nothing, as the corpus's classes are"
        tell(warnings=[Notice("dictionary_unused", f"{message} {some(classes, 12)}.")])


def held_out(test: Corpus, training: Corpus | None) -> Corpus:
    learnt = {each.text for each in training.documents if each.mentions} if training else set()
    rest = Corpus([each for each in test.documents if each.text not in learnt])
    if shared := len(test.documents) - len(rest.documents):
        tell(warnings=[seen_in_training(shared, leaves_none=not rest.mentions)])
    return rest


def counting(tagged: Tagged, report: Report | None = None) -> Tagged:
    """The same, and then a line with the totals."""
    documents = mentions = unreported = 0
    for passage, entities in tagged:
        yield passage, entities
        documents, mentions = documents + (passage.offset == 0), mentions + len(entities)
        unreported += len(passage.text)
        if report and unreported >= _REPORT_CHARACTERS:
            report(f"{counted(mentions, 'mention')} in {counted(documents, 'document')} so far")
            unreported = 0
    print(
        f"Found {counted(mentions, 'mention')} in {counted(documents, 'document')}.",
        file=sys.stderr,
    )
