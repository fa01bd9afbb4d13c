"""Checks on what Python callers pass, so that a slip gets a message and not a traceback."""

from collections.abc import Iterable, Iterator, Sequence
from types import UnionType
from typing import Any

from synestimate._base.errors import InputError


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
