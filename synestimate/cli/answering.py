"""The flags of the commands that give an answer."""

from pathlib import Path
from typing import Annotated

from typer import Option

from synestimate.cli.outputs import Reads


def read_calibration(typed: str) -> str | None:
    return None if typed.casefold() == "none" else typed


def _files(typed: str) -> list[Path]:
    return [] if typed.casefold() in ("default", "none") else [Path(typed)]


AuditSheet = Annotated[
    Path | None, Option(help="A sheet from `synestimate audit`, filled in.", metavar="FILE")
]
CalibrationFile = Annotated[
    str,
    Option(
        help="A file from `synestimate cases`; or none, for data known to follow the model.",
        metavar="FILE",
    ),
    Reads(_files),
]
