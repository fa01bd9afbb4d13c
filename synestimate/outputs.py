"""Checking a command's output paths before its work, and saving its plot."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from synestimate._base.errors import InputError
from synestimate._base.writing import check_writable, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PICTURES = (".png", ".svg", ".pdf")


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[object]) -> None:
    """Each output can be written, and replaces no input. `inputs` may hold lists of paths."""
    flat = [path for each in inputs for path in (each if isinstance(each, list) else [each])]
    taken = {path.resolve() for path in flat if isinstance(path, Path)}
    for path in filter(None, outputs):
        check_writable(path)
        if path.resolve() in taken:
            raise InputError(f"{path} is already an input or an output; choose another name.")
        taken.add(path.resolve())


def check_plot(path: Path | None) -> None:
    if path and path.suffix.lower() not in _PICTURES:
        raise InputError(f"The plot's name must end in one of {', '.join(_PICTURES)}.")


def save_plot(figure: "Figure", path: Path) -> None:
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=130)
