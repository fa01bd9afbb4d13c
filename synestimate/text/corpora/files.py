"""Finding the files of a corpus, and checking that they hold text."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from synestimate._base.arguments import each_of
from synestimate._base.paths import Location, path_of

Locations = Location | Sequence[Location]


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
