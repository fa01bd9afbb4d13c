"""Holding a file to the limits before any reader keeps a byte of it."""

import gzip
import json
import re
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from synestimate._base import limits
from synestimate._base.errors import InputError

_BLOCK_BYTES = 2**20
_LINE_ENDS = b"\n\r"
# In UTF-8 the last begins the spaces and stops of Chinese and Japanese.
_WORD_ENDS = b' \n\r\t"<\xe3'
_NOT_OF_JSON_NESTING = bytes(set(range(256)).difference(b'"[]{}'))
_ESCAPE = re.compile(rb'\\[\\"]')


class Extent(NamedTuple):
    """The most bytes in all, and in a line; None for a file that is not text."""

    total: int
    line: int | None


def check_extent(path: Path, name: str, gzipped: bool, extent: Extent) -> None:
    """Pass over the file once, which is far quicker than any reader and needs no memory."""
    status = path.stat()
    check_size(status.st_size, extent.total, name)
    if gzipped or (extent.line and status.st_size > min(extent.line, limits.MAX_WORD_BYTES)):
        _scan(path, name, gzipped, extent, (status.st_ino, status.st_size, status.st_mtime_ns))


def check_size(size: int, limit: int, name: object) -> None:
    if size > limit:
        raise InputError(f"Too many bytes in {name}: unpacked, it passes the limit of {limit:,}.")


@lru_cache(maxsize=16)
def _scan(path: Path, name: str, gzipped: bool, extent: Extent, _state: object) -> None:
    size = line = word = 0
    with gzip.open(path) if gzipped else path.open("rb") as stream:
        for block in iter(partial(stream.read, _BLOCK_BYTES), b""):
            size += len(block)
            check_size(size, extent.total, name)
            if extent.line:
                line = _run_on(line, block, _LINE_ENDS, extent.line, f"{name} has a line")
                word = _run_on(word, block, _WORD_ENDS, limits.MAX_WORD_BYTES, f"{name} has a word")


def _run_on(length: int, block: bytes, ends: bytes, limit: int, what: str) -> int:
    """The length of the run that is open after this block. One inside a block is short."""
    firsts = [place for place in map(block.find, ends) if place >= 0]
    length += min(firsts, default=len(block))
    if length > limit:
        raise InputError(f"{what} that is too long: the limit is {limit:,} bytes.")
    return len(block) - 1 - max(map(block.rfind, ends)) if firsts else length


def check_depth(depth: int, name: object) -> None:
    if depth > limits.MAX_DEPTH:
        raise InputError(f"{name} is nested too deeply: the limit is {limits.MAX_DEPTH} levels.")


def depth_after(depth: int, steps: list[int] | np.ndarray, name: object) -> int:
    """The depth after these steps in and out, none of which may pass the limit."""
    depths = np.cumsum(np.append(depth, steps), dtype=np.int32)
    check_depth(int(depths.max()), name)
    return int(depths[-1])


def parse_json(content: str | bytes, name: object) -> Any:
    """Python's own limit on nesting differs between its versions."""
    raw = content.encode() if isinstance(content, str) else content
    marks = np.frombuffer(_ESCAPE.sub(b"", raw).translate(None, _NOT_OF_JSON_NESTING), np.uint8)
    del raw
    quotes = marks == ord('"')
    brackets = marks[~quotes & ~np.logical_xor.accumulate(quotes)]
    depth = 0
    for block in np.split(brackets, range(_BLOCK_BYTES, len(brackets), _BLOCK_BYTES)):
        depth = depth_after(depth, np.where(np.isin(block, list(b"[{")), 1, -1), name)
    return json.loads(content)
