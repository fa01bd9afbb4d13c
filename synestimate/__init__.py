"""Estimate how many concepts and synonyms no terminology lists."""

from importlib import import_module
from typing import Any

# Names are imported on first use, as JAX and pandas take seconds to load.
_EXPORTS = {
    "Annotations": "annotations.compressed",
    "InputError": "errors",
    "annotate": "annotations",
    "audit_cleaning": "terminology.cleaning.public",
    "clean_terms": "terminology.cleaning.public",
    "inspect": "annotations.inspection",
    "load_example": "datasets",
    "read_terminology": "terminology.reading",
}

__all__ = sorted(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return __all__
