"""Writing found mentions as JSON Lines, PubTator or BRAT, as they come."""

import codecs
import json
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import TextIO

from synestimate._base.arguments import each_of
from synestimate._base.errors import InputError
from synestimate._base.outputs import check_writable, guarded
from synestimate._base.paths import Location, path_of
from synestimate._base.writing import new_folder, replacing
from synestimate.text.ner.tagger import Entity, Passage

_Text = TextIO | codecs.StreamWriter
Tagged = Iterable[tuple[Passage, list[Entity]]]

_SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".pubtator": "pubtator", "": "brat"}
# Each becomes one space, so no offset moves.
_BREAKS = str.maketrans(dict.fromkeys("\t\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029", " "))
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_NOT_IN_NAME = re.compile(r"[^\w.@-]|^\.")
_LONGEST_NAME = 60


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


def write_tagged(tagged: Tagged, path: Location | None = None, format: str | None = None) -> None:
    """Write what `Tagger.stream` yields; without a path, to standard output."""
    target = None if path is None else path_of(path)
    tagged = each_of(tagged, tuple, "the pairs that Tagger.stream yields")
    chosen = output_format(target, format)
    write = _write_pubtator if chosen == "pubtator" else _write_json_lines
    if target is None:
        write(tagged, sys.stdout)
    elif chosen == "brat":
        with new_folder(target) as folder:
            _write_brat(tagged, folder)
    else:
        # The texts are read only now, and the output may be one of them.
        with guarded([target]), replacing(target) as stream:
            write(tagged, codecs.getwriter("utf-8")(stream))


def _opened(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", newline="")


def _by_document(tagged: Tagged) -> Iterator[tuple[str, Tagged]]:
    count = 0

    def document(each: tuple[Passage, list[Entity]]) -> tuple[int, str]:
        nonlocal count
        count += each[0].offset == 0
        return count, each[0].id

    return ((id, parts) for (_, id), parts in groupby(tagged, document))


def _write_json_lines(tagged: Tagged, stream: _Text) -> None:
    for passage, entities in tagged:
        stream.writelines(
            json.dumps({"document": passage.id, **e._asdict()}) + "\n" for e in entities
        )


def _write_pubtator(tagged: Tagged, stream: _Text) -> None:
    """The first line is the title, and the rest the abstract."""
    for id, parts in _by_document(tagged):
        name, rows, in_title = id.translate(_BREAKS).replace("|", "_") or "_", [], True
        stream.write(f"{name}|t|")
        for passage, entities in parts:
            text = passage.text
            if in_title and "\n" in text:
                title, _, text = text.partition("\n")
                stream.write(f"{title.translate(_BREAKS)}\n{name}|a|")
                in_title = False
            stream.write(text.translate(_BREAKS))
            rows += [
                f"{name}\t{e.start}\t{e.end}\t{e.text.translate(_BREAKS)}\t{e.type}\n"
                for e in entities
            ]
        stream.writelines([f"\n{name}|a|\n" if in_title else "\n", *rows, "\n"])


def _write_brat(tagged: Tagged, folder: Path) -> None:
    uses: dict[str, int] = {}
    for id, parts in _by_document(tagged):
        name = _NOT_IN_NAME.sub("_", id)[-_LONGEST_NAME:] or "_"
        uses[name.casefold()] = count = uses.get(name.casefold(), 0) + 1
        name += f"~{count}" if count > 1 else ""
        with _opened(folder / f"{name}.txt") as text, _opened(folder / f"{name}.ann") as notes:
            written = 0
            for passage, entities in parts:
                text.write(passage.text)
                notes.writelines(_brat_line(n, e) for n, e in enumerate(entities, written + 1))
                written += len(entities)


def _brat_line(number: int, entity: Entity) -> str:
    """BRAT allows no line break in a span, so a wrapped mention has one for each line."""
    lines = list(_LINE.finditer(entity.text))
    spans = ";".join(f"{entity.start + line.start()} {entity.start + line.end()}" for line in lines)
    type = "_".join(entity.type.split())
    return f"T{number}\t{type} {spans}\t{' '.join(line[0] for line in lines)}\n"
