"""The file of a normaliser or a tagger: arrays and a JSON header in a NumPy .npz, and no code."""

import json
import math
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.paths import Location, path_of
from synestimate._base.unpacked import check_size, parse_json
from synestimate._base.writing import model_path, replacing

Arrays = dict[str, np.ndarray]

_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, OSError, SyntaxError, TokenError),
    *(AttributeError, LookupError, RuntimeError, TypeError, ValueError),
)


def save_archive(
    path: Location, kind: str, version: int, header: Mapping[str, Any], arrays: Arrays
) -> None:
    if any(array.dtype.hasobject for array in arrays.values()):
        raise InputError(f"A {kind}'s state must be arrays of numbers or strings.")
    # Zip has a checksum for each array, but none for the list of them.
    about = {"format": f"synestimate {kind}", "version": version, **header, "arrays": list(arrays)}
    stored: Any = {"header": np.frombuffer(json.dumps(about).encode(), np.uint8), **arrays}
    with replacing(model_path(path)) as stream:
        np.savez_compressed(stream, **stored)


@contextmanager
def open_archive(path: Location, kind: str, version: int) -> Iterator[tuple[Any, Arrays]]:
    """The header and the arrays. Whatever then fails to fit together means a damaged file."""
    file = File(path_of(path))
    try:
        with file.binary(None) as stream, ZipFile(stream) as archive:
            members = archive.infolist()
            check_size(sum(member.file_size for member in members), file.most_bytes, file)
            arrays = {m.filename.removesuffix(".npy"): _array(archive, m) for m in members}
        header = parse_json(arrays.pop("header").tobytes(), file)
        if header["format"] != f"synestimate {kind}":
            raise InputError(f"{file} is a {header['format']}, and this needs a {kind}.")
        if header["version"] > version:
            raise InputError(
                f"{file} has version {header['version']}, and this release reads up to {version}. "
                "Upgrade synestimate."
            )
        if set(header.get("arrays", ())) - set(arrays):
            raise ValueError("an array is missing")
        yield header, arrays
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(f"{file} is not a saved {kind}, or is damaged.") from None


def _array(archive: ZipFile, member: ZipInfo) -> np.ndarray:
    """NumPy would make room for whatever shape the file claims."""
    with archive.open(member) as stream:
        first = npy.read_magic(stream) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(
            stream
        )
        if stream.tell() + math.prod(shape) * max(dtype.itemsize, 1) != member.file_size:
            raise ValueError("an array is not of the size that it claims")
        stream.seek(0)
        return npy.read_array(stream, allow_pickle=False)
