"""Finding the files of a corpus, and checking that they hold text."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import TextIOWrapper
from os import PathLike
from pathlib import Path
from typing import cast

from synestimate._base.arguments import each_of
from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.paths import Location, path_of

Locations = Location | Sequence[Location]

_NO_TEXT = re.compile("[\0\udc80-\udcff]")


def paths_of(locations: Locations) -> list[Path]:
    several = [locations] if isinstance(locations, str | PathLike) else locations
    return [path_of(each) for each in each_of(several, str | PathLike, "one or more paths")]


def files_in(folder: Path, suffix: str) -> list[Path]:
    """Those at any depth with this ending, in any case, unless they are hidden."""
    return sorted(
        each
        for each in folder.rglob("*")
        if each.suffix.lower() == suffix and not is_hidden(each.relative_to(folder))
    )


def is_hidden(path: Path) -> bool:
    """Hidden folders hold editors' backups, such as .ipynb_checkpoints."""
    return any(part.startswith(".") for part in path.parts)


def is_empty(path: Path) -> bool:
    """An empty text is a document, although `File` would refuse it."""
    return path.is_file() and path.stat().st_size == 0


@contextmanager
def lenient_text(file: File) -> Iterator[TextIOWrapper]:
    """Lines in which bytes that cannot be decoded are left for `fault_of` to find."""
    with file.text(flowing=True) as stream:
        lines = cast(TextIOWrapper, stream)
        lines.reconfigure(errors="surrogateescape")
        yield lines


def fault_of(line: str, file: File, number: int) -> InputError | None:
    if (line.isascii() and "\0" not in line) or not (found := _NO_TEXT.search(line)):
        return None
    what = "holds a NUL character, so it is" if found[0] == "\0" else "is"
    return InputError(
        f"{file}, line {number} {what} not {file.encoding} text. {file.if_undecodable}"
    )
