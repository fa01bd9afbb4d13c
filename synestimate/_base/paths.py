"""Which files a path stands for, whether two are one, and what to call them in an output."""

import os
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from synestimate._base.errors import InputError

Location = str | os.PathLike[str]

_OF_A_CORPUS = (".txt", ".ann")


def path_of(location: object) -> Path:
    if not isinstance(location, str | os.PathLike):
        raise InputError(f"Expected a path, but got {type(location).__name__}.")
    return Path(os.path.expanduser(location))


def identity(path: Path) -> Hashable:
    """The same for every name of one file: through links, mounts and letter case."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def files_behind(path: Path) -> Iterator[Path]:
    """All that a reader may open for this input: a folder's texts, and both halves of BRAT."""
    yield path
    if os.path.isdir(path):
        endings = (*_OF_A_CORPUS, ".txt.gz")
        yield from (each for each in path.rglob("*") if each.name.lower().endswith(endings))
    elif path.suffix.lower() in _OF_A_CORPUS:
        halves = (path.with_suffix(s) for end in _OF_A_CORPUS for s in (end, end.upper()))
        yield from filter(os.path.exists, halves)


def told_apart(paths: Sequence[Path], names: Sequence[str]) -> list[str]:
    """The names of these files. Those that coincide get as few folders as tell them apart."""
    groups: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        groups.setdefault(name.casefold(), []).append(place)
    told, taken = list(names), Counter[str]()
    for places in (places for places in groups.values() if len(places) > 1):
        folders = _folders_told_apart([paths[place] for place in places])
        neighbours = Counter(folders)
        for place, folder in zip(places, folders, strict=True):
            bare = names[place].rpartition("/")[2]
            told[place] = folder + (paths[place].name if neighbours[folder] > 1 else bare)
    for place, name in enumerate(told):
        taken[name.casefold()] += 1
        if taken[name.casefold()] > 1:
            told[place] = f"{name} ({taken[name.casefold()]})"
    return told


def _folders_told_apart(paths: Sequence[Path]) -> list[str]:
    """For each file, the end of its folder's path that no other folder has, with a final slash."""
    folders = [Path(os.path.abspath(path)).parent.parts[1:] for path in paths]
    shared = len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*folders, strict=False))))
    rests = {folder[shared:] for folder in folders}
    endings = Counter(rest[start:] for rest in rests for start in range(len(rest)))

    def shortest(rest: tuple[str, ...]) -> tuple[str, ...]:
        own = (rest[start:] for start in reversed(range(len(rest))) if endings[rest[start:]] == 1)
        return next(own, rest)

    return ["".join(f"{part}/" for part in shortest(folder[shared:])) for folder in folders]


def paths_in(*arguments: object) -> list[Path]:
    """The paths among arguments that may also be tables, or lists of either."""
    items = (x for each in arguments for x in (each if isinstance(each, list | tuple) else [each]))
    return [path_of(item) for item in items if isinstance(item, str | os.PathLike)]
