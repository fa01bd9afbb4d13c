"""Opening a user's file, plain or gzipped."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from synestimate._base.errors import InputError
from synestimate._base.limits import (
    MAX_FILE_BYTES,
    MAX_FLOWING_LINE_BYTES,
    MAX_LINE_BYTES,
)
from synestimate._base.outputs import check_not_output
from synestimate._base.unpacked import Extent, check_extent


@dataclass(frozen=True)
class File:
    """`label` is its name among files of one name, and `folder` numbers its folder."""

    path: Path
    encoding: str = "utf-8"
    label: str | None = None
    most_bytes: int = MAX_FILE_BYTES
    folder: int = 0
    if_undecodable: str = (
        "Name its encoding with --encoding, such as cp1252 or utf-16, or save it as UTF-8."
    )

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except (LookupError, ValueError):
            raise InputError(f"{self.encoding!r} is not a known text encoding.") from None
        if not self.path.is_file():
            problem = "is not a file" if self.path.exists() else "does not exist"
            raise InputError(f"{self.path} {problem}.")
        if self.path.stat().st_size == 0:
            raise InputError(f"{self.path} is empty.")
        check_not_output(self.path)

    def __str__(self) -> str:
        return self.label or self.path.name

    @property
    def gzipped(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    @property
    def suffix(self) -> str:
        """The ending that tells the format, in lower case."""
        return self._unzipped.suffix.lower()

    @property
    def stem(self) -> str:
        """The name without its endings: the source of a file that names none."""
        return self.label or self._unzipped.stem

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")

    @property
    def codec(self) -> str:
        return "utf-8-sig" if self.is_utf8 else self.encoding

    @property
    def _unzipped(self) -> Path:
        return self.path.with_suffix("") if self.gzipped else self.path

    @contextmanager
    def binary(self, longest_line: int | None = MAX_LINE_BYTES) -> Iterator[IO[bytes]]:
        """`longest_line` is None for a file that is not text."""
        try:
            check_extent(self.path, str(self), self.gzipped, Extent(self.most_bytes, longest_line))
            with gzip.open(self.path) if self.gzipped else self.path.open("rb") as stream:
                yield cast(IO[bytes], stream)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(
                f"{self} cannot be read: {getattr(error, 'strerror', None) or error}."
            ) from None
        except UnicodeError:
            raise InputError(f"{self} is not {self.encoding} text. {self.if_undecodable}") from None

    @contextmanager
    def text(self, *, flowing: bool = False, newline: str | None = None) -> Iterator[IO[str]]:
        """`flowing` text, such as prose or XML, need not be broken into lines."""
        with self.binary(MAX_FLOWING_LINE_BYTES if flowing else MAX_LINE_BYTES) as stream:
            yield io.TextIOWrapper(stream, self.codec, newline=newline)


def check_text(text: str, file: File) -> None:
    if "\0" in text:
        raise InputError(
            f"{file} holds NUL characters, so it is not plain {file.encoding} text. "
            "If it is UTF-16, give --encoding utf-16."
        )
