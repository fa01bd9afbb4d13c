"""The `synestimate` command. Its modules import heavy libraries only when they run."""

import os
import sys
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import typer

from synestimate._base.errors import InputError
from synestimate._base.signals import pass_on, unwinding_on_termination
from synestimate.cli.flags import with_flags
from synestimate.cli.outputs import with_guard

COMMANDS: list[str] = [
    "fit",
    "gaps",
    "audit",
    "strata",
    "check",
    "assess",
    "backtest",
    "log_linear",
    "interaction_curve",
    "cases",
    "report",
    "simulate",
    "calibrate",
    "inspect",
    "clean",
    "ablate",
    "normalize",
    "similarity",
    "ner",
    "link",
    "harvest",
    "gain",
]

_NO_MEMORY = "Out of memory. Use a smaller input, fewer --workers, or a machine with more."
# XLA, threads and the loader of libraries have no exception of their own for this.
_OUT_OF_MEMORY = (
    "RESOURCE_EXHAUSTED",
    "Out of memory",
    "bad_alloc",
    "Cannot allocate memory",
    "can't start new thread",
    "failed to map segment",
)

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _describe() -> None:
    """Estimate how many concepts and synonyms no terminology lists."""


for _name in COMMANDS:
    _module = import_module(f"{__name__}.{_name}")
    _command = getattr(_module, _name)
    if isinstance(_command, typer.Typer):
        app.add_typer(_command, name=_name)
    else:
        app.command(_name.replace("_", "-"), cls=getattr(_module, "Parser", None))(_command)


def registered(group: typer.Typer = app, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each command's full name, and Typer's record of it."""
    for command in group.registered_commands:
        assert command.callback
        yield prefix + (command.name or command.callback.__name__), command
    for inner in group.registered_groups:
        assert inner.typer_instance
        yield from registered(inner.typer_instance, f"{prefix}{inner.name} ")


for _, _record in registered():
    _record.callback = with_guard(with_flags(_record.callback))


def main(arguments: list[str] | None = None) -> None:
    """Run a command; whatever the user can mend ends in one message and status 2."""
    try:
        with unwinding_on_termination():
            try:
                app(arguments, prog_name="synestimate")
            finally:
                sys.stdout.flush()
    except SystemExit as stop:
        if arguments is not None:
            pass_on(stop)
        raise
    except Exception as error:
        if (message := _message(error)) is None:
            raise
        if not isinstance(error, BrokenPipeError):
            print(f"Error: {message}", file=sys.stderr)
        _discard_unwritten()
        if message == _NO_MEMORY and arguments is None:
            # Libraries' threads may be stranded, and would abort an orderly exit.
            os._exit(2)
        sys.exit(2)


def _message(error: Exception) -> str | None:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError) or any(sign in str(error) for sign in _OUT_OF_MEMORY):
        return _NO_MEMORY
    return str(error) if isinstance(error, OSError) else None


def _discard_unwritten() -> None:
    """Python would try standard output again as it exits, and report that failure too."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
