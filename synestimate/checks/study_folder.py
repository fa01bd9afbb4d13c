"""A study's folder: a JSON file for each finished replicate, named for what it is a result of."""

import hashlib
import json
from pathlib import Path
from typing import Any

from synestimate._base.errors import InputError
from synestimate._base.paths import Location, path_of
from synestimate._base.unpacked import parse_json

Rows = list[dict[str, Any]]

FORMAT_VERSION = 1
# The last release to change what a seed gives. Its replicates serve every release since.
_RESULTS_AS_OF = "0.1.0"


def open_folder(location: Location) -> Path:
    path = path_of(location)
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use {path} as a folder: {error.strerror}.") from error
    return path


def key_of(kind: str, settings: dict[str, Any], seed: int) -> str:
    """Saved folders depend on `kind`, and on the names and order of the settings."""
    return _digest([kind, settings, seed, _RESULTS_AS_OF])[:16]


def replicate_bytes(rows: Rows, about: dict[str, Any]) -> bytes:
    record = {"format": FORMAT_VERSION, **about, "rows": rows, "sha256": _digest(rows)}
    return json.dumps(record).encode()


def read_replicate(path: Path) -> Rows:
    try:
        record = parse_json(path.read_bytes(), path)
        version, rows = int(record["format"]), record["rows"]
        if version <= FORMAT_VERSION and record.get("sha256", _digest(rows)) != _digest(rows):
            raise ValueError("the rows do not match their checksum")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged; delete it to run that replicate again.") from error
    if version > FORMAT_VERSION:
        raise InputError(f"{path} was written by a later release. Upgrade synestimate.")
    return rows


def as_plain(value: Any) -> Any:
    """The same in JSON's types, so that a result is the same whether or not it was saved."""
    return json.loads(json.dumps(value, default=_plain))


def _plain(value: Any) -> Any:
    """A model of the user's own is known by its name."""
    if isinstance(value, type):
        return f"{value.__module__}.{value.__qualname__}"
    return value.tolist() if hasattr(value, "tolist") else sorted(value)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
