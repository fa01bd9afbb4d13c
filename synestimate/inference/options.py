"""Checks on the keywords of a fit, so that a slip gets a message and not a traceback."""

from collections.abc import Mapping
from dataclasses import fields
from numbers import Integral, Real
from typing import Any

from synestimate.errors import InputError
from synestimate.model.priors import Prior


def one_of(name: str, value: Any, *choices: str) -> Any:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")
    return value


def whole(name: str, value: Any, least: int = 1, most: float = float("inf")) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        limit = f"of at least {least:,}" if most == float("inf") else f"from {least:,} to {most:,}"
        raise InputError(f"{name} must be a whole number {limit}, not {value!r}.")
    return int(value)


def between(name: str, value: Any, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low < float(value) < high:
        raise InputError(f"{name} must be a number between {low} and {high}, not {value!r}.")
    return float(value)


def classes(name: str, value: Any) -> int | None:
    """A number of classes, or None for "auto"."""
    if isinstance(value, str) and value == "auto":
        return None
    return whole(f'{name}, if not "auto",', value)


def as_prior(value: Any) -> Prior:
    if value is None or isinstance(value, Prior):
        return value or Prior()
    known = [field.name for field in fields(Prior)]
    if not isinstance(value, Mapping) or not set(value) <= set(known):
        raise InputError(
            f"prior must be a Prior, or a dict with keys among {known}, not {value!r}."
        )
    return Prior(**value)
