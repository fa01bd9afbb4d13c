"""A tagger in one NumPy .npz file, which holds no code."""

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from synestimate._base.paths import Location
from synestimate.text.archives import open_archive, save_archive
from synestimate.text.ner.crf.tagger import CrfTagger
from synestimate.text.ner.lookup import DictionaryTagger
from synestimate.text.ner.paper.hybrid import HybridTagger
from synestimate.text.ner.tagger import Tagger, check_tagger

# Saved weights depend on tokens and features, so a change to those needs a new version.
_VERSION = 1
_KINDS: dict[str, type[Tagger]] = {
    "crf": CrfTagger,
    "hybrid": HybridTagger,
    "dictionary": DictionaryTagger,
}
_ARRAY = "array:"
_TRIAL = "A tagger (AT) whose parts do not fit together fails on this sentence."


def save_tagger(tagger: Tagger, path: Location) -> None:
    """The file holds the dictionaries' words, so their licences apply to it."""
    check_tagger(tagger)
    arrays: dict[str, Any] = {}
    header = {
        "kind": next(name for name, kind in _KINDS.items() if isinstance(tagger, kind)),
        "state": _without_arrays(tagger.state(), "state", arrays),
    }
    save_archive(path, "tagger", _VERSION, header, arrays)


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
    with open_archive(path, "tagger", _VERSION) as (header, arrays):
        tagger = _KINDS[header["kind"]].restore(_with_arrays(header["state"], arrays))
        tagger.tag(_TRIAL)
    return tagger
