"""From the user's files and folders to one annotated corpus, whatever their formats."""

from collections.abc import Collection, Iterable, Iterator
from os import PathLike
from pathlib import Path

from synestimate._base.arguments import names_of
from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import MAX_CORPUS_BYTES
from synestimate._base.notices import some
from synestimate.text.corpora.brat import beside, read_brat, read_brat_folder
from synestimate.text.corpora.classes import as_spelt, of_types, twins_joined, types_in
from synestimate.text.corpora.detect import format_of
from synestimate.text.corpora.documents import (
    Corpus,
    Problem,
    awkward_mentions,
    check_offsets,
    without_repeats,
)
from synestimate.text.corpora.files import Locations, paths_of
from synestimate.text.corpora.inline import read_conll, read_opennlp
from synestimate.text.corpora.pubtator import read_pubtator

INLINE_READERS = {"conll": read_conll, "opennlp": read_opennlp}


def read_corpus(path: Locations, *, types: Collection[str] = (), encoding: str = "utf-8") -> Corpus:
    """Read a corpus for a normaliser: PubTator files, BRAT .ann files, or folders of the latter.

    `types` are the only classes of mention to keep, in any letter case.
    """
    paths = list(path) if isinstance(path, Iterable) and not isinstance(path, str) else [path]
    if not all(isinstance(each, str | PathLike) for each in paths):
        raise InputError(f"Expected the paths of a corpus, but got {type(path).__name__}.")
    parts = [_read_with_offsets(Path(each).expanduser(), encoding) for each in paths]
    corpus = Corpus.joined(parts)
    corpus.problems.extend(_repeats(parts))
    if not corpus.documents:
        raise InputError(f"There is no document in {some(paths) or 'an empty list of files'}.")
    return of_types(corpus, [types] if isinstance(types, str) else types) if types else corpus


def _read_with_offsets(path: Path, encoding: str) -> Corpus:
    if path.is_dir():
        return read_brat_folder(path, encoding)
    if path.suffix.lower() == ".ann":
        return read_brat([path], path.parent, encoding)
    if path.suffix.lower() == ".txt" and beside(path, ".ann").is_file():
        return read_brat([beside(path, ".ann")], path.parent, encoding)
    return read_pubtator(File(path, encoding, most_bytes=MAX_CORPUS_BYTES))


def _repeats(parts: list[Corpus]) -> Iterator[Problem]:
    """Documents that an earlier path had. Names alone may recur, as in train/1 and test/1."""
    earlier: set[tuple[str, str]] = set()
    for part in parts:
        for name, text, mentions in part.documents:
            if mentions and (name, text) in earlier:
                yield Problem(mentions[0].file, mentions[0].line, "repeated document", name)
        earlier.update((name, text) for name, text, _ in part.documents)


def read_annotated(
    locations: Locations,
    *,
    format: str | None = None,
    types: Collection[str] = (),
    encoding: str = "utf-8",
) -> Corpus:
    """Read a corpus for a tagger: BRAT, PubTator, CoNLL or OpenNLP, told from the content.

    `types` are the only classes to keep. A corpus with wrong offsets is refused.
    """
    paths = paths_of(locations)
    parts = [read_as(path, format_of(path, encoding, format), encoding) for path in paths]
    corpus = twins_joined(Corpus.joined(parts))
    corpus.problems.extend(_repeats(parts))
    if not corpus.mentions:
        raise InputError(f"There is no annotated mention in {some(paths) or 'an empty list'}.")
    if types:
        classes = types_in(corpus.documents)
        corpus = of_types(corpus, [as_spelt(name, classes) for name in names_of(types, "classes")])
    check_offsets(corpus.documents)
    corpus = without_repeats(corpus)
    corpus.notes.extend(awkward_mentions(corpus.documents))
    return corpus


def read_as(path: Path, format: str, encoding: str) -> Corpus:
    if format in ("brat", "pubtator"):
        return read_corpus(path, encoding=encoding)
    file = File(path, encoding, most_bytes=MAX_CORPUS_BYTES)
    if format == "text":
        raise InputError(
            f"{file} looks like plain text, with no annotations. If it is PubTator, CoNLL or "
            "OpenNLP, name that with --format to see which line is at fault."
        )
    return INLINE_READERS[format](file)
