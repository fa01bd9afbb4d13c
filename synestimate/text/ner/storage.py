"""A tagger in one NumPy .npz file, which holds no code."""

import json
import zlib
from dataclasses import fields, is_dataclass
from typing import Any
from zipfile import BadZipFile

import numpy as np

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.writing import replacing
from synestimate.terminology.options import Location
from synestimate.text.ner.arguments import path_of
from synestimate.text.ner.crf.tagger import CrfTagger
from synestimate.text.ner.lookup import DictionaryTagger
from synestimate.text.ner.paper.hybrid import HybridTagger
from synestimate.text.ner.tagger import Tagger, check_tagger

# Raise the version whenever tokens or features change, as saved weights depend on them.
_FORMAT, _VERSION = "synestimate tagger", 1
_KINDS: dict[str, type[Tagger]] = {
    "crf": CrfTagger,
    "hybrid": HybridTagger,
    "dictionary": DictionaryTagger,
}
_ARRAY = "array:"
_TRIAL = "A tagger (AT) whose parts do not fit together fails on this sentence."
_DAMAGE = (BadZipFile, zlib.error, AttributeError, LookupError, RuntimeError, TypeError, ValueError)


def save_tagger(tagger: Tagger, path: Location) -> None:
    """The file holds the dictionaries' words, so their licences apply to it."""
    check_tagger(tagger)
    arrays: dict[str, Any] = {}
    header = {
        "format": _FORMAT,
        "version": _VERSION,
        "kind": next(name for name, kind in _KINDS.items() if isinstance(tagger, kind)),
        "state": _without_arrays(tagger.state(), "state", arrays),
    }
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with replacing(path_of(path)) as temporary, temporary.open("wb") as stream:
        np.savez_compressed(stream, **arrays)


def _without_arrays(value: Any, name: str, arrays: dict[str, Any]) -> Any:
    """What JSON can hold. Arrays move to `arrays`, and leave their names behind."""
    if isinstance(value, np.ndarray):
        arrays[name] = value
        return _ARRAY + name
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _without_arrays(each, f"{name}/{key}", arrays) for key, each in value.items()}
    return value


def _with_arrays(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(value, dict):
        return {key: _with_arrays(each, arrays) for key, each in value.items()}
    return arrays[value.removeprefix(_ARRAY)] if isinstance(value, str) else value


def load_tagger(path: Location) -> Tagger:
    file = File(path_of(path))
    try:
        with file.binary() as stream, np.load(stream, allow_pickle=False) as stored:
            arrays = dict(stored)
        header = json.loads(arrays["header"].tobytes())
        if (header["format"], header["version"]) != (_FORMAT, _VERSION):
            raise InputError(
                f"{file} is a {header['format']} of version {header['version']}, and this needs "
                f"a {_FORMAT} of version {_VERSION}. Make one with `synestimate ner train`."
            )
        tagger = _KINDS[header["kind"]].restore(_with_arrays(header["state"], arrays))
        tagger.tag(_TRIAL)
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(f"{file} is not a saved tagger, or is damaged.") from None
    return tagger
