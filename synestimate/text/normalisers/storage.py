"""A normaliser and its lexicon in one NumPy .npz file, which holds no code."""

import numpy as np

from synestimate._base.errors import InputError
from synestimate._base.paths import Location, path_of
from synestimate.text.archives import open_archive, save_archive
from synestimate.text.lexicon import Lexicon
from synestimate.text.normalisers.base import Normaliser
from synestimate.text.normalisers.registry import NORMALISERS, Kind, name_of, normaliser_class

# Saved weights depend on tokens and features, so a change to those needs a new version.
_VERSION = 1
_STATE = "state/"


def save_normaliser(normaliser: Normaliser, path: Location) -> None:
    """The file holds the whole lexicon, so the terminology's licence applies to it."""
    lexicon = normaliser.lexicon
    header = {
        "normaliser": name_of(type(normaliser)),
        "concepts": list(lexicon.concepts),
        "terms": list(lexicon.terms),
        "alternatives": dict(lexicon.alternatives),
    }
    arrays = {
        "concept_of": lexicon.concept_of,
        "preferred": lexicon.preferred,
        **{_STATE + name: np.asarray(array) for name, array in normaliser.state().items()},
    }
    save_archive(path, "normaliser", _VERSION, header, arrays)


def load_normaliser(path: Location, kind: Kind | None = None) -> Normaliser:
    """A plug-in's class must be given as `kind`: a file never chooses code to import."""
    with open_archive(path, "normaliser", _VERSION) as (header, arrays):
        chosen = _class_for(header["normaliser"], kind, path_of(path).name)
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
    return normaliser


def _class_for(saved: str, kind: Kind | None, file: str) -> type[Normaliser]:
    chosen = normaliser_class(kind) if kind else NORMALISERS.get(saved)
    if chosen is None or name_of(chosen) != saved:
        raise InputError(f"{file} holds the normaliser {saved!r}; name that one to load it.")
    return chosen
