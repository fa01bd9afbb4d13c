"""Telling a saved fit from a table, by how its file starts."""

from os import PathLike
from pathlib import Path
from typing import Any

_NETCDF_START = b"\x89HDF\r\n\x1a\n"


def saved_files(data: Any) -> list[Path]:
    """Those of the paths in `data` that are NetCDF files."""
    items = data if isinstance(data, list | tuple) else [data]
    paths = (Path(item).expanduser() for item in items if isinstance(item, str | PathLike))
    return list(filter(_is_netcdf, paths))


def _is_netcdf(path: Path) -> bool:
    # What is wrong with an unreadable file is for the reader of tables to say.
    try:
        if not path.is_file():
            return False
        with path.open("rb") as stream:
            return stream.read(len(_NETCDF_START)) == _NETCDF_START
    except OSError:
        return False
