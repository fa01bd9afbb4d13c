"""Options are declared once, as the annotated keys of a TypedDict.

Type checkers, `help()`, the defaults and the command line all read that declaration.
"""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any, Literal, NamedTuple, TypeVar, Unpack, cast, get_args, get_origin

from synestimate._base.arguments import check_choice

Names = str | Collection[str]
Declared = TypeVar("Declared", bound=Mapping[str, object])
Function = TypeVar("Function", bound=Callable[..., object])

# How an option is typed on the command line; `cli/flags.py` reads each form.
Form = Literal[
    "text",
    "word",
    "whole",
    "number",
    "switch",
    "classes",
    "names",
    "texts",
    "path",
    "paths",
    "roles",
    "groups",
    "prior",
]


class Option(NamedTuple):
    """One without a `form` is for Python alone. `flag` is its name on the command line."""

    default: Any
    help: str
    form: Form | None = None
    metavar: str | None = None
    flag: str | None = None


def declared(kind: type) -> dict[str, Option]:
    return {name: hint.__metadata__[0] for name, hint in kind.__annotations__.items()}


def choices(kind: type, name: str) -> tuple[str, ...]:
    """The words that an option takes, if it takes nothing else."""
    hint = get_args(kind.__annotations__[name])[0]
    parts = [hint] if get_origin(hint) is Literal else get_args(hint)
    kinds = {get_origin(part) for part in parts if part is not type(None)}
    return tuple(word for part in parts for word in get_args(part)) if kinds == {Literal} else ()


def check_names(kind: type, given: Collection[str]) -> None:
    if unknown := set(given).difference(kind.__annotations__):
        raise TypeError(f"There is no keyword {', '.join(sorted(unknown))}.")


def with_defaults(kind: type[Declared], given: Mapping[str, Any]) -> Declared:
    """Every option of this kind. None stands for the default."""
    check_names(kind, given)
    present = {name: value for name, value in given.items() if value is not None}
    for name, value in present.items():
        if allowed := choices(kind, name):
            check_choice(name, [value], allowed)
    return cast(Declared, {name: each.default for name, each in declared(kind).items()} | present)


def part(kind: type[Declared], given: Mapping[str, Any]) -> Declared:
    """Those of the given options that are of this kind."""
    return cast(Declared, {k: value for k, value in given.items() if k in kind.__annotations__})


def changed(kind: type, given: Mapping[str, Any]) -> list[str]:
    """The given options of this kind that are not at their defaults."""
    return [
        name
        for name, (default, *_) in declared(kind).items()
        if (value := given.get(name)) is not None and (default is None or value != default)
    ]


def spelt_out(function: Function) -> Function:
    """Show each key of `**options: Unpack[...]` in the signature and the docstring."""
    signature = inspect.signature(function)
    *own, rest = signature.parameters.values()
    assert get_origin(rest.annotation) is Unpack
    options = declared(get_args(rest.annotation)[0])
    keywords = [
        inspect.Parameter(name, rest.KEYWORD_ONLY, default=option.default)
        for name, option in options.items()
    ]
    described = "".join(f"\n    {name}: {option.help}" for name, option in options.items())
    function.__doc__ = f"{inspect.getdoc(function)}\n\nKeyword Args:{described}"
    cast(Any, function).__signature__ = signature.replace(parameters=[*own, *keywords])
    return function
