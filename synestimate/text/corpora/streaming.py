"""Texts of any format, a passage at a time, so that they need not fit in memory."""

import re
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from synestimate._base.errors import InputError
from synestimate._base.files import File, check_text
from synestimate._base.notices import Notice, counted, some
from synestimate._base.paths import told_apart
from synestimate.text.corpora.detect import check_format, format_of
from synestimate.text.corpora.files import (
    Locations,
    fault_of,
    is_empty,
    is_hidden,
    lenient_text,
    paths_of,
)
from synestimate.text.corpora.passages import LONGEST_PASSAGE_CHARACTERS, Passage, passages_of
from synestimate.text.corpora.pubtator import pubtator_texts
from synestimate.text.corpora.reading import INLINE_READERS, read_as

Skip = Callable[[str, InputError], None]

_OF_BRAT = (".ann", ".conf")


def read_passages(
    locations: Locations,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    lines: bool = False,
    warn: Callable[[Notice], None] = warnings.warn,
    skip: Skip | None = None,
) -> Iterator[Passage]:
    """The documents of any format, without their annotations; long ones come in parts.

    A folder stands for its .txt and .txt.gz files, and `warn` is told of any others. A plain file
    is one document, or with `lines` one a line. A document that cannot be read is an error, unless
    there is a function to `skip` it, which gets its name and that error.
    """
    check_format(format)
    files = [each for path in paths_of(locations) for each in _named_files(path, encoding, warn)]
    # Files in different folders may share a name, and their mentions must stay apart.
    paths = [path for _, path in files]
    names = told_apart(paths, [name for name, _ in files])
    return (
        passage
        for name, path in zip(names, paths, strict=True)
        for passage in _documents(name, path, format, encoding, lines, skip)
    )


def _named_files(
    path: Path, encoding: str, warn: Callable[[Notice], None]
) -> list[tuple[str, Path]]:
    if not path.is_dir():
        path = path.with_suffix(".txt") if path.suffix == ".ann" else path
        return [(path.stem if is_empty(path) else File(path, encoding).stem, path)]
    found, others = [], []
    for each in sorted(path.rglob("*")):
        own = each.relative_to(path)
        name = re.sub(r"(?i)\.txt(?:\.gz)?$", "", own.as_posix())
        if is_hidden(own) or (each.is_dir() and not each.is_symlink()):
            continue
        if name != own.as_posix() and each.is_file():
            found.append((name, each))
        elif each.suffix.lower() not in _OF_BRAT:
            others.append(own.as_posix())
    if not found:
        raise InputError(f"{path} holds no .txt file. Name other files one by one.")
    if others:
        said = f"left out {counted(len(others), 'file')} not named .txt or .txt.gz: {some(others)}"
        advice = "To read them, name them one by one."
        warn(Notice("files_left_out", f"{path.resolve().name}: {said}. {advice}"))
    return found


def _documents(
    name: str, path: Path, given: str | None, encoding: str, lines: bool, skip: Skip | None
) -> Iterator[Passage]:
    """The passages of one file."""
    try:
        for id, text in _texts(name, path, given, encoding, lines, tried_first=bool(skip)):
            if not isinstance(text, InputError):
                yield from passages_of(id, text)
            elif skip:
                skip(id, text)
            else:
                raise text
    except InputError as error:
        if not skip:
            raise
        skip(name, error)


def _texts(
    name: str, path: Path, given: str | None, encoding: str, lines: bool, tried_first: bool
) -> Iterator[tuple[str, Iterable[str] | InputError]]:
    """Each document of a file: its name, and its text in chunks or what is wrong with it."""
    format = format_of(path, encoding, given, prose=True)
    if is_empty(path):
        yield name, [""]
        return
    file = File(path, encoding)
    if format == "pubtator":
        for id, text in pubtator_texts(file):
            yield id, [text] if isinstance(text, str) else text
    elif format in INLINE_READERS:
        documents = read_as(path, format, encoding).documents
        yield from ((f"{name}-{n}", [each.text]) for n, each in enumerate(documents, 1))
    elif lines:
        with lenient_text(file) as stream:
            for number, line in enumerate(stream, 1):
                yield f"{name}-{number}", fault_of(line, file, number) or [line.rstrip("\n")]
    else:
        # A long text must not be found bad when half of it has been passed on.
        if tried_first:
            deque(_chunks(file), 0)
        yield name, _chunks(file)


def _chunks(file: File) -> Iterator[str]:
    """Line ends stay as they are, so that offsets count both characters of a CRLF."""
    with file.text(flowing=True, newline="") as text:
        while chunk := text.read(LONGEST_PASSAGE_CHARACTERS):
            check_text(chunk, file)
            yield chunk
