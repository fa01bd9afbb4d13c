"""Annotated corpora in any of the four formats."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from synestimate._base.arguments import each_of, names_of
from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import MAX_CORPUS_BYTES
from synestimate._base.notices import Notice, counted, some
from synestimate._base.paths import Location, path_of
from synestimate.text.corpora.documents import Corpus
from synestimate.text.corpora.reading import of_types, read_corpus
from synestimate.text.ner.annotated import awkward_mentions
from synestimate.text.ner.formats.conll import read_conll
from synestimate.text.ner.formats.detect import format_of
from synestimate.text.ner.formats.opennlp import read_opennlp
from synestimate.text.ner.roles import place_among

Locations = Location | Sequence[Location]

WORD_READERS = {"conll": read_conll, "opennlp": read_opennlp}
_MOST_MISPLACED, _FEW = 0.2, 2


def paths_of(locations: Locations) -> list[Path]:
    several = [locations] if isinstance(locations, str | PathLike) else locations
    return [path_of(each) for each in each_of(several, str | PathLike, "one or more paths")]


def read_annotated(
    locations: Locations,
    *,
    format: str | None = None,
    types: Collection[str] = (),
    encoding: str = "utf-8",
) -> Corpus:
    """Read BRAT, PubTator, CoNLL or OpenNLP. `types` are the only classes to keep."""
    paths = paths_of(locations)
    parts = [_read(path, format_of(path, encoding, format), encoding) for path in paths]
    corpus = Corpus(
        [document for part in parts for document in part.documents],
        [problem for part in parts for problem in part.problems],
        [note for part in parts for note in part.notes],
    )
    if not corpus.mentions:
        raise InputError(f"There is no annotated mention in {some(paths) or 'an empty list'}.")
    _check_offsets(corpus)
    if types:
        corpus = of_types(corpus, _as_spelt(corpus, names_of(types, "classes")))
    corpus.notes.extend([*awkward_mentions(corpus.documents), *_twin_classes(corpus)])
    return corpus


def _as_spelt(corpus: Corpus, types: Collection[str]) -> list[str]:
    """The corpus's own name for each class, such as ggp for gene."""
    classes = sorted({mention.type for mention in corpus.mentions})
    return [[*classes, name][place_among(name, classes)] for name in types]


def _read(path: Path, format: str, encoding: str) -> Corpus:
    if format in ("brat", "pubtator"):
        return read_corpus(path, encoding=encoding)
    file = File(path, encoding)
    if format == "text":
        raise InputError(
            f"{file} looks like plain text, with no annotations. If it is PubTator, CoNLL or "
            "OpenNLP, name that with --format to see which line is at fault."
        )
    return read_words(file, format)


def read_words(file: File, format: str) -> Corpus:
    return WORD_READERS[format](replace(file, most_bytes=MAX_CORPUS_BYTES))


def _check_offsets(corpus: Corpus) -> None:
    """A tagger learns from offsets alone, so many bad ones would spoil it."""
    bad = [problem for problem in corpus.problems if problem.kind == "offsets"]
    if len(bad) > max(_FEW, _MOST_MISPLACED * len(corpus.mentions)):
        raise InputError(
            f"{bad[0].file}, line {bad[0].line}: the offsets do not match the text "
            f"({bad[0].detail}), in one of {counted(len(bad), 'such mention')}. Offsets must "
            "count characters, not bytes or UTF-16 units, and both characters of a CRLF."
        )


def _twin_classes(corpus: Corpus) -> list[Notice]:
    names = sorted({mention.type for mention in corpus.mentions})
    uses = Counter(map(str.casefold, names))
    twins = [name for name in names if uses[name.casefold()] > 1]
    return (
        [
            Notice(
                "class_twins", f"These classes differ only in case, and stay apart: {some(twins)}."
            )
        ]
        if twins
        else []
    )
