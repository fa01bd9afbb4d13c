"""NetCDF files that notice damage, made in memory and read as plain arrays."""

import io
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np
import xarray as xr

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_FILE_BYTES
from synestimate._base.unpacked import check_size

_CHECKSUM, _FLETCHER_BYTES = "crc32", 4
_DAMAGE = (OSError, LookupError, ValueError, TypeError, RuntimeError, AttributeError)


def netcdf_bytes(groups: Mapping[str, xr.Dataset], version_key: str, version: int) -> memoryview:
    """HDF5 crashes the process if a write fails under it, so it never sees the disk.

    Its Fletcher-32 serves any reader, but passes a block of zeros, which our own sum does not.
    """
    checked = {name: group.copy() for name, group in groups.items()}
    for group in checked.values():
        for array in group.data_vars.values():
            array.encoding["fletcher32"] = True
            array.attrs[_CHECKSUM] = _checksum(array.to_numpy())
    tree, stream = xr.DataTree.from_dict(checked), io.BytesIO()
    tree.attrs[version_key] = version
    tree.to_netcdf(stream, engine="h5netcdf")
    return stream.getbuffer()


def _checksum(array: np.ndarray) -> int:
    return zlib.crc32(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)


class Saved:
    """An open file. Only its own numbers are read: no text, link or outside storage."""

    def __init__(self, root: h5py.File, name: str) -> None:
        self._root, self.name, self._size = root, name, 0

    def has(self, version_key: str) -> bool:
        return version_key in self._root.attrs

    def check_version(self, version_key: str, latest: int) -> None:
        if (version := int(np.ravel(self._root.attrs[version_key])[0])) > latest:
            raise InputError(
                f"{self.name} has format {version}, and this release reads up to {latest}. "
                "Upgrade synestimate."
            )

    def arrays(self, group: str) -> dict[str, np.ndarray]:
        """The variables of a group, without its coordinates."""
        parent = _member(self._root, group)
        members = {name: _member(parent, name) for name in parent}
        stored = {name: each for name, each in members.items() if "CLASS" not in each.attrs}
        self._size += sum(each.nbytes for each in stored.values())
        check_size(self._size, MAX_FILE_BYTES, self.name)
        return {name: _values(each) for name, each in stored.items()}


def _member(parent: h5py.Group, name: str) -> h5py.Group | h5py.Dataset:
    if not isinstance(parent.get(name, getlink=True), h5py.HardLink):
        raise ValueError(f"it has no {name}")
    return parent[name]


def _values(stored: h5py.Dataset) -> np.ndarray:
    if stored.external or stored.is_virtual or stored.dtype.kind not in "iuf":
        raise ValueError(f"{stored.name} is not an array of its own numbers")
    # The index of chunks has no checksum, and HDF5 crashes on a chunk too short to hold one.
    chunks = range(stored.id.get_num_chunks() if stored.fletcher32 else 0)
    if any(stored.id.get_chunk_info(number).size <= _FLETCHER_BYTES for number in chunks):
        raise ValueError(f"{stored.name} has an empty chunk")
    values = stored[()]
    if _CHECKSUM in stored.attrs and np.ravel(stored.attrs[_CHECKSUM])[0] != _checksum(values):
        raise ValueError(f"{stored.name} does not match its checksum")
    # NetCDF has no truth values, so xarray marks the bytes that stand for them.
    return values.astype(bool) if "dtype" in stored.attrs else values


@contextmanager
def open_saved(source: Path | bytes, name: str) -> Iterator[Saved]:
    """Whatever then fails to fit together means a damaged file."""
    if isinstance(source, Path) and not source.is_file():
        raise InputError(f"There is no file {name}.")
    try:
        with h5py.File(source if isinstance(source, Path) else io.BytesIO(source)) as root:
            yield Saved(root, name)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{name} is not a saved fit, or is damaged ({error}).") from error
