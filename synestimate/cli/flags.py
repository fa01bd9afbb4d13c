"""Turning declared options into a command's flags, and what was typed back into options."""

import functools
import inspect
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import typer

from synestimate._base.errors import InputError
from synestimate._base.options import Form, Option, choices, declared

Command = Callable[..., None]

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
TermsKept = Annotated[
    Literal["open", "all", "none"],
    typer.Option(help="The terms to write out; open ones are those not only in licensed sources."),
]
Progress = Annotated[bool, typer.Option(help="Show progress on standard error.")]


class Flags(NamedTuple):
    """Marks a parameter that stands for a flag for each option of `kind`, and gets those given.

    With `build`, that function's further parameters are flags too, and its result is passed.
    """

    kind: type
    only: Collection[str] | None = None
    without: Collection[str] = ()
    build: Callable[..., Any] | None = None

    @property
    def options(self) -> dict[str, Option]:
        return {
            name: option
            for name, option in declared(self.kind).items()
            if option.form and name in (self.only or [name]) and name not in self.without
        }

    @property
    def further(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.build).parameters.values())[1:] if self.build else []

    def parameters(self) -> list[inspect.Parameter]:
        return [*self.further, *(self._flag(*each) for each in self.options.items())]

    def _flag(self, name: str, option: Option) -> inspect.Parameter:
        """Its default is None, so that a saved fit can set what was not typed."""
        assert option.form
        typed, metavar, _ = _FORMS[option.form]
        flag = typer.Option(
            help=option.help + (f"  [default: {option.default}]" if option.default else ""),
            metavar="|".join(choices(self.kind, name)) or option.metavar or metavar,
            show_default=False,
        )
        hint = Annotated[typed | None, flag]  # type: ignore[valid-type]
        kind = inspect.Parameter.KEYWORD_ONLY
        return inspect.Parameter(option.flag or name, kind, default=None, annotation=hint)

    def take(self, arguments: dict[str, Any]) -> Any:
        given = {}
        for name, option in self.options.items():
            assert option.form
            if (typed := arguments.pop(option.flag or name)) is not None:
                value = _FORMS[option.form][2](typed)
                if value != []:
                    given[name] = value
        further = {each.name: arguments.pop(each.name) for each in self.further}
        return self.build(given, **further) if self.build else given


def with_flags(command: Command) -> Command:
    own = inspect.signature(command).parameters
    groups = {
        name: mark
        for name, parameter in own.items()
        for mark in getattr(parameter.annotation, "__metadata__", ())
        if isinstance(mark, Flags)
    }

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        taken = {name: group.take(arguments) for name, group in groups.items()}
        command(**taken, **arguments)

    # A command's own flags come first in its help, and those for reading last.
    shared = [each for group in reversed(groups.values()) for each in group.parameters()]
    plain = [parameter for name, parameter in own.items() if name not in groups]
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*plain, *shared)]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {each.name: each.annotation for each in parameters}
    return wrapper


def names_in(values: list[str] | None) -> list[str]:
    return [name.strip() for name in ",".join(values or []).split(",") if name.strip()]


def assignments(values: list[str] | None, usage: str) -> Iterator[tuple[str, str]]:
    for value in values or []:
        name, _, assigned = map(str.strip, value.partition("="))
        if not name or not assigned:
            raise InputError(f"Expected {usage}, but got {value!r}.")
        yield name, assigned


def _groups(values: list[str]) -> dict[str, list[str]]:
    merged: dict[str, list[str]] = {}
    for name, members in assignments(values, "--merge NEW=NAME,NAME"):
        merged.setdefault(name, []).extend(names_in([members]))
    return merged


def _classes(text: str) -> int | range | str:
    low, dash, high = text.partition("-")
    if dash and low.isdecimal() and high.isdecimal():
        return range(int(low), int(high) + 1)
    return int(text) if text.isdecimal() else text


def _prior(values: list[str]) -> dict[str, Any]:
    fields, usage = {}, "--prior NAME=NUMBER or NAME=NUMBER,NUMBER"
    for name, value in assignments(values, usage):
        try:
            numbers = tuple(float(part) for part in value.split(","))
        except ValueError:
            raise InputError(f"Expected {usage}, but got {f'{name}={value}'!r}.") from None
        fields[name.replace("-", "_")] = numbers[0] if len(numbers) == 1 else numbers
    return fields


# What Typer parses, how that is shown, and what is then made of it.
_FORMS: dict[Form, tuple[Any, str | None, Callable[[Any], Any]]] = {
    "text": (str, None, str),
    "word": (str, None, lambda text: text.replace("-", "_")),
    "whole": (int, "N", int),
    "number": (float, "X", float),
    "switch": (bool, None, bool),
    "classes": (str, "N[-M]", _classes),
    "names": (list[str], "NAME,...", names_in),
    "texts": (list[str], "NAME", list),
    "path": (Path, "FILE", Path),
    "paths": (list[Path], "FILE", list),
    "roles": (list[str], "ROLE=NAME", lambda each: dict(assignments(each, "--column ROLE=NAME"))),
    "groups": (list[str], "NEW=NAME,...", _groups),
    "prior": (list[str], "NAME=X[,Y]", _prior),
}
