"""A UMLS file that is shipped in parts, MRCONSO.RRF.aa.gz and so on, which are cut in mid-row."""

import io
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import product
from string import ascii_lowercase
from typing import IO, Any

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import MAX_LINE_BYTES
from synestimate._base.unpacked import check_size

_PART = re.compile(r"(.+\.(?i:rrf))\.(?!gz$)([a-f][a-z])(\.gz)?")


@dataclass(frozen=True)
class Parts(File):
    """Several files, read as one."""

    parts: tuple[File, ...] = ()

    @contextmanager
    def binary(self, longest_line: int | None = MAX_LINE_BYTES) -> Iterator[IO[bytes]]:
        with ExitStack() as stack:
            streams = [stack.enter_context(part.binary(longest_line)) for part in self.parts]
            yield io.BufferedReader(_Chain(streams, self))


class _Chain(io.RawIOBase):
    def __init__(self, streams: list[IO[bytes]], file: File) -> None:
        self.streams, self.file, self.size = streams, file, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while self.streams:
            if block := self.streams[0].read(len(buffer)):
                buffer[: len(block)] = block
                self.size += len(block)
                check_size(self.size, self.file.most_bytes, self.file)
                return len(block)
            del self.streams[0]
        return 0


def is_part(file: File) -> bool:
    return bool(_PART.fullmatch(file.path.name))


def whole_files(files: list[File]) -> list[File | None]:
    """For the first part of each release that is given, all its parts; None for the others."""
    seen, wholes = set(), list[File | None]()
    for file in files:
        part = _PART.fullmatch(file.path.name)
        release = (file.path.resolve().parent, part[1]) if part else file
        wholes.append(None if release in seen else _joined(file, part[1]) if part else file)
        seen.add(release)
    return wholes


def _joined(file: File, name: str) -> Parts:
    found = (_PART.fullmatch(path.name) for path in sorted(file.path.parent.iterdir()))
    # A part that was unpacked may lie beside its archive.
    names = {part[2]: part[0] for part in found if part and part[1] == name}
    for ending, letters in zip(sorted(names), product(ascii_lowercase, repeat=2), strict=False):
        if ending != (wanted := "".join(letters)):
            raise InputError(f"{file} is one part of {name}, and {name}.{wanted} is not beside it.")
    parts = [replace(file, path=file.path.with_name(names[e]), label=None) for e in sorted(names)]
    return Parts(parts[0].path, file.encoding, name, parts=tuple(parts))
