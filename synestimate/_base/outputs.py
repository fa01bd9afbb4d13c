"""The outputs of a piece of work: checked before it starts, and no reason to lose its result."""

import os
import sys
import warnings
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from synestimate._base.errors import InputError, WriteError
from synestimate._base.notices import Notice
from synestimate._base.paths import files_behind, identity

TABLE_ENDINGS = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet")
PAGE_ENDINGS = (".html", ".htm")


class _Work(NamedTuple):
    outputs: dict[Hashable, Path]
    failures: list[WriteError]
    prints_json: bool


_current: ContextVar[_Work | None] = ContextVar("work", default=None)


@contextmanager
def guarded(
    outputs: Iterable[Path], inputs: Iterable[Path] = (), *, prints_json: bool = False
) -> Iterator[None]:
    """Work during which no output is read, and after which all failed writes make one error."""
    claimed: dict[Hashable, Path] = {}
    for path in outputs:
        if not is_device(path) and claimed.setdefault(identity(path), path) is not path:
            raise _clash(path)
    work = _Work(claimed, [], prints_json)
    token = _current.set(work)
    try:
        for named in inputs if claimed else ():
            for path in files_behind(named):
                check_not_output(path)
        yield
    finally:
        _current.reset(token)
    if work.failures:
        raise WriteError(" ".join(map(str, work.failures)))


def check_not_output(path: Path) -> None:
    work = _current.get()
    if work and (output := work.outputs.get(identity(path))):
        raise _clash(output)


def _clash(path: Path) -> InputError:
    return InputError(f"{path} is already an input or an output; choose another name.")


@contextmanager
def postponing_failure(instead: Callable[[], object] | None = None) -> Iterator[None]:
    """Go on after a failed write, with `instead` printing what the file would have held.

    The failure is raised when the guarded work ends. Other work returns its result, and warns.
    """
    try:
        yield
    except WriteError as error:
        work = _current.get()
        if instead:
            with redirect_stdout(sys.stderr if work and work.prints_json else sys.stdout):
                instead()
        if work:
            work.failures.append(error)
        else:
            warnings.warn(Notice("write_failed", str(error)), stacklevel=3)


def check_ending(path: Path, endings: Collection[str]) -> None:
    if not path.name.lower().endswith(tuple(endings)):
        listed = "one of " * (len(endings) > 1) + ", ".join(endings)
        raise InputError(f"Cannot write {path}: its name must end in {listed}.")


def check_writable(path: Path) -> None:
    """For use before long work whose result would otherwise be lost."""
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        raise WriteError(f"Cannot write {path}: {error.strerror}.") from None
    else:
        if path.is_dir():
            raise WriteError(f"Cannot write {path}: it is a folder.")
        if not os.access(path, os.W_OK):
            raise WriteError(f"Cannot write {path}: it is read-only.")
    folder = path.resolve().parent
    if not is_device(path) and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise WriteError(f"Cannot write {path}: its folder is missing or read-only.")


def is_device(path: Path) -> bool:
    """Such as a pipe or /dev/stdout, which is written to and never replaced."""
    if os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/")):
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)
