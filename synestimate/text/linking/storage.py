"""A linker as plain data: for its file, and for the processes that share a run."""

import json
from dataclasses import fields, replace
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from synestimate._base.arguments import check_kind
from synestimate._base.errors import InputError
from synestimate._base.paths import Location
from synestimate.text.archives import Arrays, open_archive, save_archive
from synestimate.text.corpora.passages import Passage
from synestimate.text.lexicon import Lexicon
from synestimate.text.linking.ancestry import Ancestry
from synestimate.text.linking.index import Index
from synestimate.text.linking.linker import Linker
from synestimate.text.linking.trained import Models
from synestimate.text.linking.variants import Variants
from synestimate.text.linking.words import Shapes
from synestimate.text.ner.registry import load_tagger, save_tagger
from synestimate.text.normalisers.base import Normaliser

# An index holds the numbers of word families, so a change to those needs a new version.
_VERSION = 1
_TABLES: dict[str, Any] = {"names": Shapes, "variants": Variants, "ancestry": Ancestry}
_OF_LEXICON = (
    "concepts",
    "terms",
    "alternatives",
    "scopes",
    "own_identifiers",
    "sources",
    "parents",
)

# What this process last unpacked, by its fingerprint.
_unpacked: dict[str, Linker] = {}


def save_linker(linker: Linker, path: Location) -> None:
    """Write a linker, with any models, to a NumPy .npz file, which holds no code.

    The file holds the whole lexicon, so the terminology's licence applies to it.
    """
    check_kind(linker, Linker, "a linker from build_linker")
    parcel = Parcel(linker)
    if parcel.plug_in:
        raise InputError(
            "A file never chooses code to import, so it cannot hold your own normaliser. "
            "Save a linker without it, and give it to build_linker or link with that file."
        )
    save_archive(path, "linker", _VERSION, json.loads(parcel.header), parcel.arrays)


def load_linker(path: Location) -> Linker:
    """Read what `save_linker` wrote."""
    with open_archive(path, "linker", _VERSION) as (header, arrays):
        linker = _linker(header, arrays, None)
        linker.link_passages([Passage("", ". ".join(linker.lexicon.terms[-20:]))])
    return linker


class Parcel:
    """A worker unpacks a linker once, and keeps it for the later batches."""

    def __init__(self, linker: Linker) -> None:
        lexicon, models = linker.lexicon, linker.models
        header = {name: getattr(lexicon, name) for name in _OF_LEXICON}
        self.header = json.dumps(header | {"types": models and list(models.types)})
        self.arrays = {"concept_of": lexicon.concept_of, "preferred": lexicon.preferred}
        self.arrays["wanted"] = linker.wanted
        for name in (field.name for field in fields(Index)):
            part = getattr(linker.index, name)
            columns = part._asdict() if name in _TABLES else {"": part}
            self.arrays |= {f"index/{name}/{column}": each for column, each in columns.items()}
        self.plug_in: Normaliser | None = None
        if models:
            self._add(models)

    def _add(self, models: Models) -> None:
        from synestimate.text.normalisers.registry import NORMALISERS, save_normaliser

        with TemporaryDirectory() as folder:
            if type(models.normaliser) in NORMALISERS.values():
                save_normaliser(models.normaliser, Path(folder, "normaliser"))
            else:
                self.plug_in = models.normaliser
            if models.tagger:
                save_tagger(models.tagger, Path(folder, "tagger"))
            self.arrays |= {
                p.name: np.fromfile(p, np.uint8) for p in sorted(Path(folder).iterdir())
            }

    @cached_property
    def fingerprint(self) -> str:
        digest, arrays = blake2b(self.header.encode(), digest_size=16), dict(self.arrays)
        if self.plug_in:
            digest.update(repr(type(self.plug_in)).encode())
            arrays |= {f"state/{name}": each for name, each in self.plug_in.state().items()}
        for array in arrays.values():
            digest.update(np.ascontiguousarray(array).tobytes())
        return digest.hexdigest()

    def opened(self) -> Linker:
        linker = _unpacked.get(self.fingerprint)
        if linker is None:
            linker = _linker(json.loads(self.header), self.arrays, self.plug_in)
            _unpacked.clear()
            _unpacked[self.fingerprint] = linker
        if self.plug_in and linker.models:
            return replace(linker, models=linker.models._replace(normaliser=self.plug_in))
        return linker


def _linker(header: dict[str, Any], arrays: Arrays, plug_in: Normaliser | None) -> Linker:
    own = {name: header[name] for name in _OF_LEXICON}
    lexicon = Lexicon(concept_of=arrays["concept_of"], preferred=arrays["preferred"], **own)
    parts: dict[str, Any] = {
        name: _TABLES[name](*(arrays[f"index/{name}/{each}"] for each in _TABLES[name]._fields))
        if name in _TABLES
        else arrays[f"index/{name}/"]
        for name in (field.name for field in fields(Index))
    }
    models = None if header["types"] is None else _models(arrays, header["types"], plug_in)
    return Linker(lexicon, Index(**parts), arrays["wanted"], models)


def _models(arrays: Arrays, types: list[str], plug_in: Normaliser | None) -> Models:
    from synestimate.text import load_normaliser

    with TemporaryDirectory() as folder:
        for name in arrays.keys() & {"normaliser", "tagger"}:
            arrays[name].tofile(Path(folder, name))
        tagger = load_tagger(Path(folder, "tagger")) if "tagger" in arrays else None
        return Models(plug_in or load_normaliser(Path(folder, "normaliser")), tagger, types)
