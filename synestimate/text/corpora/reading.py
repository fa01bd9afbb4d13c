"""From the user's files and folders to one corpus."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import MAX_CORPUS_BYTES
from synestimate._base.notices import Notice, counted, some
from synestimate._base.paths import Location
from synestimate.text.corpora.brat import beside, read_brat
from synestimate.text.corpora.documents import Corpus, Problem
from synestimate.text.corpora.pubtator import read_pubtator


def read_corpus(
    path: Location | Sequence[Location], *, types: Collection[str] = (), encoding: str = "utf-8"
) -> Corpus:
    """Read PubTator files, BRAT .ann files, or folders of the latter.

    `types` are the only classes of mention to keep, in any letter case.
    """
    paths = list(path) if isinstance(path, Iterable) and not isinstance(path, str) else [path]
    if not all(isinstance(each, str | PathLike) for each in paths):
        raise InputError(f"Expected the paths of a corpus, but got {type(path).__name__}.")
    parts = [_read(Path(each).expanduser(), encoding) for each in paths]
    corpus = Corpus(
        [document for part in parts for document in part.documents],
        [*(problem for part in parts for problem in part.problems), *_repeats(parts)],
        [note for part in parts for note in part.notes],
    )
    if not corpus.documents:
        raise InputError(f"There is no document in {some(paths) or 'an empty list of files'}.")
    return of_types(corpus, [types] if isinstance(types, str) else types) if types else corpus


def _read(path: Path, encoding: str) -> Corpus:
    if path.is_dir():
        return _read_folder(path, encoding)
    if path.suffix.lower() == ".ann":
        return read_brat([path], path.parent, encoding)
    if path.suffix.lower() == ".txt" and beside(path, ".ann").is_file():
        return read_brat([beside(path, ".ann")], path.parent, encoding)
    return read_pubtator(File(path, encoding, most_bytes=MAX_CORPUS_BYTES))


def _read_folder(folder: Path, encoding: str) -> Corpus:
    # Hidden folders hold editors' backups, such as .ipynb_checkpoints.
    visible = [
        each
        for each in sorted(folder.rglob("*"))
        if not any(part.startswith(".") for part in each.relative_to(folder).parts)
    ]
    annotations, texts = (
        [each for each in visible if each.suffix.lower() == suffix] for suffix in (".ann", ".txt")
    )
    if not annotations:
        raise InputError(f"{folder} holds no .ann file. Name PubTator files one by one.")
    corpus = read_brat(annotations, folder, encoding)
    if bare := [t.relative_to(folder) for t in texts if not beside(t, ".ann").exists()]:
        amount = counted(len(bare), "text")
        corpus.notes.append(
            Notice(
                "texts_without_annotations",
                f"{folder.resolve().name}: left out {amount} with no .ann file: {some(bare)}.",
            )
        )
    return corpus


def _repeats(parts: list[Corpus]) -> Iterator[Problem]:
    """Documents that an earlier path had. Names alone may recur, as in train/1 and test/1."""
    earlier: set[tuple[str, str]] = set()
    for part in parts:
        for name, text, mentions in part.documents:
            if mentions and (name, text) in earlier:
                yield Problem(mentions[0].file, mentions[0].line, "repeated document", name)
        earlier.update((name, text) for name, text, _ in part.documents)


def of_types(corpus: Corpus, types: Collection[str]) -> Corpus:
    wanted = {name.casefold() for name in types}
    present = Counter(mention.type for mention in corpus.mentions)
    others = {name: count for name, count in present.items() if name.casefold() not in wanted}
    if len(others) == len(present):
        raise InputError(
            f"No mention is of type {some(types)}. The types are {some(sorted(present), 12)}."
        )
    documents = [
        document._replace(mentions=tuple(m for m in document.mentions if m.type not in others))
        for document in corpus.documents
    ]
    notes = list(corpus.notes)
    if others:
        amount = counted(sum(others.values()), "mention")
        notes.append(
            Notice(
                "other_types_left_out",
                f"Left out {amount} of other types: {some(sorted(others), 12)}.",
            )
        )
    if absent := wanted - {name.casefold() for name in present}:
        notes.append(Notice("type_absent", f"No mention is of type {some(sorted(absent))}."))
    return Corpus(documents, corpus.problems, notes)
