"""Writing a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from synestimate._base.errors import InputError


def check_writable(path: Path) -> None:
    """For use before long work whose result would otherwise be lost."""
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: its folder is missing or read-only.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path, which takes the place of `path` if the block ends without an error."""
    check_writable(path)
    with TemporaryDirectory(dir=path.parent, prefix=".synestimate-") as folder:
        temporary = Path(folder) / path.name
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
