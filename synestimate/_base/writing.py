"""The one way to write a file: whole or not at all."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from synestimate._base.errors import InputError, WriteError
from synestimate._base.outputs import check_writable, is_device
from synestimate._base.paths import Location, path_of
from synestimate._base.signals import unwinding_on_termination

_ENDINGS_OF_INPUTS = (
    *(".csv", ".tsv", ".txt", ".parquet", ".xlsx", ".xls", ".ods", ".rrf", ".dat", ".ann"),
    *(".obo", ".owl", ".rdf", ".ttl", ".nt", ".xml", ".json", ".pubtator", ".conll"),
    *(".pq", ".xlsm", ".obojson", ".skos", ".jsonl", ".lst", ".list", ".dic", ".dict"),
    *(".ofn", ".gene_info", ".inp"),
)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream, whose content takes the place of the file's if the block ends without an error."""
    check_writable(path)
    if is_device(path):
        with _failing_by_name(path), path.open("ab") as stream:
            yield stream
        return
    target = path.resolve()
    with _failing_by_name(path), _staging(target) as staged:
        with staged.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if not target.exists() or _passes_for(staged, target):
            staged.replace(target)
        else:
            _overwrite(staged, target)


def write_bytes(path: Path, content: bytes | memoryview) -> None:
    with replacing(path) as stream:
        stream.write(content)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A folder to fill, which then takes the place of one that is missing or empty."""
    target = path.resolve()
    with _failing_by_name(path), _staging(target) as staged:
        staged.mkdir()
        yield staged
        if target.exists():
            _copy_access(target, staged)
        staged.replace(target)


def free_names(folder: Path, contents: Mapping[str, bytes]) -> dict[Path, bytes]:
    """Where to write files that the user did not name, so that nothing is lost.

    If one name is taken by other content, all get the same number, as in report-2.html.
    """
    numbered = (
        {folder / _numbered(Path(name), number): each for name, each in contents.items()}
        for number in count(1)
    )
    return next(files for files in numbered if all(map(_is_free, files, files.values())))


def _numbered(name: Path, number: int) -> Path:
    return name if number == 1 else name.with_stem(f"{name.stem}-{number}")


def _is_free(path: Path, content: bytes) -> bool:
    if not os.path.lexists(path):
        return True
    usable = os.path.isfile(path) and os.access(path, os.R_OK | os.W_OK)
    return usable and path.stat().st_size == len(content) and path.read_bytes() == content


def model_path(location: Location) -> Path:
    """Where to save a fit or a model. It cannot be meant to replace a table or a text."""
    path = path_of(location)
    if os.path.isfile(path) and path.name.lower().removesuffix(".gz").endswith(_ENDINGS_OF_INPUTS):
        raise InputError(f"{path} has the name of an input, which saving would destroy.")
    return path


@contextmanager
def _failing_by_name(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, BrokenPipeError):
        raise
    except OSError as error:
        raise WriteError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def _staging(target: Path) -> Iterator[Path]:
    """A path on the target's disk, in a folder that only its owner can read."""
    with (
        unwinding_on_termination(),
        TemporaryDirectory(dir=target.parent, prefix=".synestimate-") as folder,
    ):
        yield Path(folder) / "new"


def _passes_for(staged: Path, target: Path) -> bool:
    """Whether renaming can keep the old file's other names, its owner and its permissions."""
    if target.stat().st_nlink > 1:
        return False
    try:
        _copy_access(target, staged)
    except PermissionError:
        return False
    return True


def _copy_access(old: Path, new: Path) -> None:
    status, own = old.stat(), new.stat()
    if (status.st_uid, status.st_gid) != (own.st_uid, own.st_gid):
        os.chown(new, status.st_uid, status.st_gid)
    shutil.copystat(old, new)
    os.utime(new)


def _overwrite(staged: Path, target: Path) -> None:
    """The old content is put back on any error, into blocks that the file still has."""
    backup = shutil.copyfile(target, staged.with_name("old"))
    try:
        _copy_into(staged, target)
    except BaseException:
        _copy_into(backup, target)
        raise


def _copy_into(source: Path, target: Path) -> None:
    with source.open("rb") as old, target.open("r+b") as new:
        shutil.copyfileobj(old, new)
        new.truncate()
        os.fsync(new.fileno())
