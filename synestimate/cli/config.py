"""`--config`: a command's options from a TOML file. What is typed prevails."""

import inspect
import tomllib
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from synestimate._base.errors import InputError
from synestimate._base.notices import some
from synestimate._base.paths import path_of


def _load(context: typer.Context, given: Path | None) -> Path | None:
    if given is None:
        return None
    from synestimate._base.files import File

    path = path_of(given)
    with File(path).text() as stream:
        try:
            settings = tomllib.loads(stream.read())
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{path} is not TOML: {error}.") from None
    known = {
        flag.lstrip("-").replace("_", "-"): each
        for each in context.command.params
        for flag in each.opts
        if each.name != "config"
    }
    assert context.command.callback
    context.default_map, own = {}, inspect.signature(context.command.callback).parameters
    for key, value in settings.items():
        if (parameter := known.get(key.replace("_", "-"))) is None:
            listed = some(sorted(name for name in known if len(name) > 1), 99)
            raise InputError(f"{path}: there is no option {key!r}. The options are {listed}.")
        name, several = str(parameter.name), parameter.multiple or parameter.nargs != 1
        if isinstance(value, list | dict) and not several:
            raise InputError(f"{path}: {key} takes one value, and not a list.")
        typed = _as_typed(value)
        if _takes_paths(own[name].annotation):
            # They start from the file's folder, so that it works from any other.
            typed = [str(path.parent / Path(each).expanduser()) for each in typed]
        context.default_map[name] = typed if several else typed[0]
    return given


def _as_typed(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{name}={','.join(_as_typed(each))}" for name, each in value.items()]
    return [str(each) for each in (value if isinstance(value, list) else [value])]


def _takes_paths(hint: Any) -> bool:
    return hint is Path or any(map(_takes_paths, get_args(hint)))


Config = Annotated[
    Path | None,
    typer.Option(
        help="A TOML file of these options, and of `files`.",
        metavar="FILE",
        is_eager=True,
        callback=_load,
    ),
]
