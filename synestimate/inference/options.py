"""Checks on the keywords of a fit, so that a slip gets a message and not a traceback."""

from collections.abc import Mapping
from dataclasses import fields
from numbers import Integral, Real
from typing import Any, TypeVar

from synestimate._base.errors import InputError
from synestimate.model.logit import LogitPrior
from synestimate.model.priors import Prior

PriorT = TypeVar("PriorT", Prior, LogitPrior)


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
    if isinstance(value, LogitPrior):
        raise InputError("The logit prior is for NUTS on a table without concepts.")
    return _prior(Prior, value, "")


def model_prior(value: Any, has_concepts: bool, method: str) -> Prior | LogitPrior:
    """NUTS on a table without concepts has the logit prior, unless a Beta prior is asked for."""
    beta = isinstance(value, Prior) or (isinstance(value, Mapping) and "listing" in value)
    if beta or has_concepts or method == "variational":
        return as_prior(value)
    return _prior(LogitPrior, value, " For Beta priors on the chances of listing, set listing.")


def _prior(kind: type[PriorT], value: Any, advice: str) -> PriorT:
    if value is None or isinstance(value, kind):
        return value or kind()
    known = [field.name for field in fields(kind)]
    if not isinstance(value, Mapping) or not set(value) <= set(known):
        raise InputError(
            f"prior must be a {kind.__name__}, or a dict with keys among {known}, not {value!r}."
            + advice
        )
    return kind(**value)
