"""The texts of files and folders, a passage at a time."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.paths import told_apart
from synestimate.text.ner.formats.detect import (
    PUBTATOR_PASSAGE,
    check_format,
    check_text,
    format_of,
    is_empty,
)
from synestimate.text.ner.formats.reading import WORD_READERS, Locations, paths_of, read_words
from synestimate.text.ner.sentences import LONGEST_PASSAGE_CHARACTERS, passages_of
from synestimate.text.ner.tagger import Passage

_Text = tuple[str, Iterator[str] | list[str]]


def read_passages(
    locations: Locations, *, format: str | None = None, encoding: str = "utf-8", lines: bool = False
) -> Iterator[Passage]:
    """The documents of any format, without their annotations; long ones come in parts.

    A folder stands for its .txt files. A plain file is one document, or with `lines` one a line.
    """
    check_format(format)
    files = [each for path in paths_of(locations) for each in _named_files(path, encoding)]
    # Files in different folders may share a name, and their mentions must stay apart.
    paths = [path for _, path in files]
    names = told_apart(paths, [name for name, _ in files])
    return (
        Passage(id, text, offset)
        for name, path in zip(names, paths, strict=True)
        for id, chunks in _texts(name, path, format_of(path, encoding, format), encoding, lines)
        for offset, text in passages_of(chunks)
    )


def _named_files(path: Path, encoding: str) -> list[tuple[str, Path]]:
    if not path.is_dir():
        path = path.with_suffix(".txt") if path.suffix == ".ann" else path
        return [(path.stem if is_empty(path) else File(path, encoding).stem, path)]
    found = [
        (each.relative_to(path).with_suffix("").as_posix(), each)
        for each in sorted(path.rglob("*"))
        if each.suffix.lower() == ".txt" and each.is_file() and not each.name.startswith(".")
    ]
    if not found:
        raise InputError(f"{path} holds no .txt file. Name other files one by one.")
    return found


def _texts(name: str, path: Path, format: str, encoding: str, lines: bool) -> Iterator[_Text]:
    if is_empty(path):
        yield name, [""]
        return
    file = File(path, encoding)
    if format == "pubtator":
        yield from _pubtator(file)
    elif format in WORD_READERS:
        documents = read_words(file, format).documents
        yield from ((f"{name}-{n}", [each.text]) for n, each in enumerate(documents, 1))
    elif lines:
        with file.text(flowing=True) as stream:
            yield from ((f"{name}-{n}", [line.rstrip("\n")]) for n, line in enumerate(stream, 1))
    else:
        yield name, _chunks(file)


def _chunks(file: File) -> Iterator[str]:
    """Line ends stay as they are, so that offsets count both characters of a CRLF."""
    with file.text(flowing=True, newline="") as text:
        while chunk := text.read(LONGEST_PASSAGE_CHARACTERS):
            check_text(chunk, file)
            yield chunk


def _pubtator(file: File) -> Iterator[_Text]:
    """A line break takes the place of the space after the title, which keeps the offsets."""
    for (_, id), rows in groupby(_pubtator_rows(file), key=lambda row: row[:2]):
        yield id, ["\n".join(text for *_, text in rows)]


def _pubtator_rows(file: File) -> Iterator[tuple[int, str, str]]:
    titles = 0
    with file.text() as stream:
        for number, line in enumerate(stream, 1):
            if passage := PUBTATOR_PASSAGE.match(line.removeprefix("\ufeff")):
                titles += passage[2] in "tT"
                yield titles, passage[1].strip(), passage[3]
            elif line.strip() and line.count("\t") < 3:
                raise InputError(
                    f"{file}, line {number}: expected PubTator's ID|t|title, ID|a|abstract or "
                    f"tab-separated columns, but got {line.strip()[:40]!r}."
                )
