"""The `synestimate` command. Its modules import heavy libraries only when they run."""

import sys
from importlib import import_module

import typer

from synestimate._base.errors import InputError

COMMANDS: list[str] = [
    "fit",
    "strata",
    "check",
    "assess",
    "backtest",
    "report",
    "simulate",
    "calibrate",
    "inspect",
    "clean",
    "ablate",
    "normalize",
    "similarity",
    "ner",
    "harvest",
]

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
    _command = getattr(import_module(f"{__name__}.{_name}"), _name)
    if isinstance(_command, typer.Typer):
        app.add_typer(_command, name=_name)
    else:
        app.command(_name)(_command)


def main(arguments: list[str] | None = None) -> None:
    """Run a command; bad input ends in one message and status 2."""
    try:
        app(arguments, prog_name="synestimate")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
