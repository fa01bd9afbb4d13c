"""A normaliser and its lexicon in one NumPy .npz file, which holds no code."""

import json
import zlib
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.writing import replacing
from synestimate.terminology.options import Location
from synestimate.text.lexicon import Lexicon
from synestimate.text.normalisers.base import Normaliser
from synestimate.text.normalisers.registry import NORMALISERS, Kind, name_of, normaliser_class

# Raise the version whenever tokens or features change, as saved weights depend on them.
_FORMAT, _VERSION = "synestimate normaliser", 1
_STATE = "state/"


def save_normaliser(normaliser: Normaliser, path: Location) -> None:
    """The file holds the whole lexicon, so the terminology's licence applies to it."""
    lexicon = normaliser.lexicon
    header = {
        "format": _FORMAT,
        "version": _VERSION,
        "normaliser": name_of(type(normaliser)),
        "concepts": list(lexicon.concepts),
        "terms": list(lexicon.terms),
        "alternatives": dict(lexicon.alternatives),
    }
    arrays = {
        "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
        "concept_of": lexicon.concept_of,
        "preferred": lexicon.preferred,
        **{_STATE + name: np.asarray(array) for name, array in normaliser.state().items()},
    }
    if any(array.dtype.hasobject for array in arrays.values()):
        raise InputError("A normaliser's state must be arrays of numbers or strings.")
    with replacing(Path(path).expanduser()) as temporary, temporary.open("wb") as stream:
        np.savez_compressed(stream, **arrays)  # type: ignore[arg-type]


def load_normaliser(path: Location, kind: Kind | None = None) -> Normaliser:
    """A plug-in's class must be given as `kind`: a file never chooses code to import."""
    file = File(Path(path).expanduser())
    try:
        with file.binary() as stream, np.load(stream, allow_pickle=False) as stored:
            arrays = dict(stored)
        header = json.loads(arrays["header"].tobytes())
        chosen = _class_for(header, kind, file)
        normaliser = chosen(
            Lexicon(
                header["concepts"],
                header["terms"],
                arrays["concept_of"],
                arrays["preferred"],
                header["alternatives"],
            )
        )
        normaliser.restore(
            {key.removeprefix(_STATE): arrays[key] for key in arrays if key.startswith(_STATE)}
        )
    except InputError:
        raise
    except (BadZipFile, LookupError, TypeError, ValueError, zlib.error):
        raise InputError(f"{file} is not a saved normaliser, or is damaged.") from None
    return normaliser


def _class_for(header: dict, kind: Kind | None, file: File) -> type[Normaliser]:
    if (header["format"], header["version"]) != (_FORMAT, _VERSION):
        raise InputError(
            f"{file} is a {header['format']} of version {header['version']}, and this release "
            f"reads version {_VERSION}. Train and save it again."
        )
    saved = header["normaliser"]
    chosen = normaliser_class(kind) if kind else NORMALISERS.get(saved)
    if chosen is None or name_of(chosen) != saved:
        raise InputError(f"{file} holds the normaliser {saved!r}; name that one to load it.")
    return chosen
