"""The arguments that name and shape the input, shared by every command that reads one."""

import functools
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Argument, Option

from synestimate.errors import InputError

if TYPE_CHECKING:
    from synestimate.annotations import Annotations

Command = Callable[..., None]


class Request(NamedTuple):
    """The arguments for `annotate`."""

    data: Any
    keywords: dict[str, Any]


def _names(help: str, metavar: str = "NAME,...") -> Any:
    return Option(help=help, metavar=metavar, show_default=False)


def _request(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE...", help="Tables or terminology files.", show_default=False),
    ] = None,
    example: Annotated[str | None, _names("Use a bundled table: diseases.", "NAME")] = None,
    encoding: Annotated[str, Option(help="The text encoding of the files.")] = "utf-8",
    clean: Annotated[str, Option(help="How terms are compared: fold or none.")] = "fold",
    sources: Annotated[list[str] | None, _names("Use only these sources.")] = None,
    exclude: Annotated[list[str] | None, _names("Leave out these sources.")] = None,
    merge: Annotated[list[str] | None, _names("Count sources as one.", "NEW=NAME,...")] = None,
) -> Request:
    if bool(files) == bool(example):
        raise InputError("Give one or more files, or --example diseases, but not both.")
    data: Any = files
    if example:
        from synestimate.datasets import load_example

        data = load_example(example)
    keywords = {
        "encoding": encoding,
        "clean": clean,
        "sources": _split(sources),
        "exclude": _split(exclude),
        "merge": _groups(merge, "--merge NEW=NAME,NAME"),
    }
    return Request(data, {key: value for key, value in keywords.items() if value})


def _split(values: list[str] | None) -> list[str]:
    return [part.strip() for value in values or [] for part in value.split(",") if part.strip()]


def _groups(values: list[str] | None, usage: str) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for value in values or []:
        name, _, members = value.partition("=")
        if not name.strip() or not _split([members]):
            raise InputError(f"Expected {usage}, but got {value!r}.")
        groups.setdefault(name.strip(), []).extend(_split([members]))
    return groups


def with_request(command: Command, *, without: tuple[str, ...] = ()) -> Command:
    """Replace a command's first parameter by the input options, which it gets as a `Request`."""
    shared = [p for p in inspect.signature(_request).parameters.values() if p.name not in without]
    own = list(inspect.signature(command, eval_str=False).parameters.values())[1:]

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        request = _request(**{p.name: arguments.pop(p.name) for p in shared})
        command(request, **arguments)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (shared[0], *own, *shared[1:])]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {p.name: p.annotation for p in parameters}
    return wrapper


def with_input(command: Command) -> Command:
    """Add the input options to a command, whose first parameter then gets the `Annotations`."""

    @functools.wraps(command)
    def reading_first(request: Request, **arguments: Any) -> None:
        from synestimate.annotations import annotate

        data = annotate(request.data, **request.keywords)
        print(describe_reading(data), file=sys.stderr)
        command(data, **arguments)

    return with_request(reading_first)


def describe_reading(data: "Annotations") -> str:
    table = data.reading.reset_index().to_string(index=False, formatters=_with_commas(data))
    return "\n".join([table, *(f"Note: {note}" for note in data.notes)])


def _with_commas(data: "Annotations") -> dict[str, Callable[[int], str]]:
    return dict.fromkeys(data.reading.columns, " {:,}".format)
