"""Checks on what callers pass, so that a slip gets a message and not a traceback."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from numbers import Integral, Real
from types import UnionType
from typing import Any, Literal

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_PARAMETERS, check_limit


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


def check_kind(value: object, kind: type | UnionType, wanted: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"Expected {wanted}, but got {type(value).__name__}.")


def each_of(values: Any, kind: type | UnionType, wanted: str) -> Iterator[Any]:
    """The items of a collection or stream, checked as they come."""
    check_kind(values, Iterable, wanted)
    for value in values:
        if not isinstance(value, kind):
            raise InputError(f"Expected {wanted}, but one item is of type {type(value).__name__}.")
        yield value


def names_of(names: str | Iterable[str], what: str) -> Sequence[str]:
    """One name is not a list of its letters."""
    return [names] if isinstance(names, str) else list(each_of(names, str, f"names of {what}"))


def check_choice(what: str, values: Collection[str], allowed: Collection[str]) -> None:
    for value in values:
        if value not in allowed:
            raise InputError(f"{what} must be one of {', '.join(allowed)}; got {value!r}.")


def as_names(names: object) -> list[str]:
    """One value, such as the number -9, is one name."""
    if isinstance(names, str) or not isinstance(names, Iterable):
        return [str(names)]
    return [str(name) for name in names]


def classes(name: str, value: Any) -> int | tuple[int, ...] | Literal["auto"]:
    """One number of classes, or several in ascending order."""
    if isinstance(value, str) and value == "auto":
        return "auto"
    if isinstance(value, str) or not isinstance(value, Collection) or not len(value):
        return whole(f'{name}, if not "auto" or a range,', value)
    check_limit(len(value), MAX_PARAMETERS, f"values of {name}")
    several = tuple(sorted({whole(f"Each of {name}", each) for each in value}))
    return several if len(several) > 1 else several[0]
