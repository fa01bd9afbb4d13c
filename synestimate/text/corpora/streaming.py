"""Texts in and found mentions out, a passage at a time, so that neither need fit in memory."""

import codecs
import json
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from synestimate._base.arguments import each_of
from synestimate._base.errors import InputError
from synestimate._base.files import File, check_text
from synestimate._base.notices import Notice, counted, some
from synestimate._base.outputs import check_writable, guarded
from synestimate._base.paths import Location, path_of, told_apart
from synestimate._base.writing import new_folder, replacing
from synestimate.text.corpora.brat import write_brat
from synestimate.text.corpora.detect import check_format, format_of
from synestimate.text.corpora.files import Locations, is_empty, is_hidden, paths_of
from synestimate.text.corpora.passages import (
    LONGEST_PASSAGE_CHARACTERS,
    Passage,
    Tagged,
    passages_of,
)
from synestimate.text.corpora.pubtator import TextStream, pubtator_texts, write_pubtator
from synestimate.text.corpora.reading import INLINE_READERS, read_as

_SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".pubtator": "pubtator", "": "brat"}
_OF_BRAT = (".ann", ".conf")


def read_passages(
    locations: Locations,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    lines: bool = False,
    warn: Callable[[Notice], None] = warnings.warn,
) -> Iterator[Passage]:
    """The documents of any format, without their annotations; long ones come in parts.

    A folder stands for its .txt and .txt.gz files, and `warn` is told of any others. A plain file
    is one document, or with `lines` one a line.
    """
    check_format(format)
    files = [each for path in paths_of(locations) for each in _named_files(path, encoding, warn)]
    # Files in different folders may share a name, and their mentions must stay apart.
    paths = [path for _, path in files]
    names = told_apart(paths, [name for name, _ in files])
    return (
        passage
        for name, path in zip(names, paths, strict=True)
        for id, chunks in _texts(name, path, format, encoding, lines)
        for passage in passages_of(id, chunks)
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


def _texts(
    name: str, path: Path, given: str | None, encoding: str, lines: bool
) -> Iterator[tuple[str, Iterable[str]]]:
    """Each document of a file: its name, and its text in chunks."""
    format = format_of(path, encoding, given, prose=True)
    if is_empty(path):
        yield name, [""]
        return
    file = File(path, encoding)
    if format == "pubtator":
        yield from ((id, [text]) for id, text in pubtator_texts(file))
    elif format in INLINE_READERS:
        documents = read_as(path, format, encoding).documents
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


def write_tagged(tagged: Tagged, path: Location | None = None, format: str | None = None) -> None:
    """Write what `Tagger.stream` yields; without a path, to standard output.

    `format` is jsonl, pubtator or brat. By default the path's ending tells, and none means BRAT.
    """
    target = None if path is None else path_of(path)
    tagged = each_of(tagged, tuple, "the pairs that Tagger.stream yields")
    chosen = output_format(target, format)
    write = write_pubtator if chosen == "pubtator" else _write_json_lines
    if target is None:
        write(tagged, sys.stdout)
    elif chosen == "brat":
        with new_folder(target) as folder:
            write_brat(tagged, folder)
    else:
        # The texts are read only now, and the output may be one of them.
        with guarded([target]), replacing(target) as stream:
            write(tagged, codecs.getwriter("utf-8")(stream))


def output_format(path: Path | None, format: str | None) -> str:
    """The format asked for, or else the one that the name implies; and check the path."""
    chosen = (format or (_SUFFIXES.get(path.suffix.lower(), "") if path else "jsonl")).lower()
    if chosen not in _SUFFIXES.values():
        raise InputError(
            "Write to a .jsonl or .pubtator file or to a folder, or give --to as jsonl, pubtator "
            f"or brat; got {format or path}."
        )
    if chosen == "brat":
        if path is None or (path.exists() and (not path.is_dir() or any(path.iterdir()))):
            raise InputError("BRAT output needs a new or empty folder (--output).")
        check_writable(path.resolve() if not path.exists() else path / "new")
    elif path:
        check_writable(path)
    return chosen


def _write_json_lines(tagged: Tagged, stream: TextStream) -> None:
    for passage, entities in tagged:
        stream.writelines(
            json.dumps({"document": passage.id, **e._asdict()}) + "\n" for e in entities
        )
