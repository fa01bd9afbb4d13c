"""What commands write. Each marks its outputs, and every other path that it takes is an input."""

import functools
import inspect
import io
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Any, NamedTuple

from synestimate._base.notices import Notice, tell
from synestimate._base.outputs import (
    PAGE_ENDINGS,
    TABLE_ENDINGS,
    check_ending,
    check_writable,
    guarded,
    postponing_failure,
)
from synestimate._base.paths import path_of
from synestimate._base.writing import model_path, write_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Writes(NamedTuple):
    """Marks a parameter as an output. One that may be a folder is checked by what fills it."""

    endings: tuple[str, ...] = ()
    may_be_folder: bool = False


class Reads(NamedTuple):
    """Marks a parameter of text in which `paths` finds inputs."""

    paths: Callable[[Any], Iterable[Path]]


TABLE, PAGE = Writes(TABLE_ENDINGS), Writes(PAGE_ENDINGS)
PLOT, MODEL, FIT = Writes((".png", ".svg", ".pdf")), Writes((".npz",)), Writes()


def marks_of(command: Callable[..., None]) -> dict[str, Writes | Reads]:
    return {
        name: mark
        for name, parameter in inspect.signature(command).parameters.items()
        for mark in getattr(parameter.annotation, "__metadata__", ())
        if isinstance(mark, Writes | Reads)
    }


def with_guard(command: Callable[..., None]) -> Callable[..., None]:
    """Check a command's outputs before it runs, and report its failed writes after."""
    marks = marks_of(command)

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        outputs, inputs = [], list[Path]()
        for name, value in arguments.items():
            mark = marks.get(name)
            if value is None:
                continue
            if isinstance(mark, Writes):
                arguments[name] = path_of(value)
                outputs.append((arguments[name], mark))
            else:
                inputs += map(path_of, mark.paths(value) if mark else _paths_in(value))
        paths = [path for path, _ in outputs]
        with guarded(paths, inputs, prints_json=arguments.get("as_json", False)):
            for path, mark in outputs:
                _check(path, mark)
            command(**arguments)

    return wrapper


def _paths_in(value: object) -> Iterator[Path]:
    return (
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, Path)
    )


def _check(path: Path, mark: Writes) -> None:
    if mark.endings:
        check_ending(path, mark.endings)
    if mark is FIT:
        model_path(path)
    if not mark.may_be_folder:
        check_writable(path)


def plot_bytes(figure: "Figure", ending: str, description: str | None = None) -> bytes:
    metadata = {"Description": description} if description else None
    figure.savefig(drawn := io.BytesIO(), format=ending[1:], dpi=130, metadata=metadata)
    return drawn.getvalue()


def save_plot(figure: "Figure", path: Path) -> None:
    with postponing_failure():
        write_bytes(path, plot_bytes(figure, "." + path.name.lower().rpartition(".")[2]))


def save_model(save: Callable[[Path], None], path: Path) -> bool:
    """A model cannot be printed, so after a failed write it is tried in the temporary folder."""

    def elsewhere() -> None:
        folder = None
        try:
            folder = Path(mkdtemp(prefix="synestimate-"))
            save(folder / path.name)
            tell([Notice("model_kept_elsewhere", f"The model is kept as {folder / path.name}.")])
        except OSError:
            if folder:
                shutil.rmtree(folder)

    with postponing_failure(elsewhere):
        save(path)
        return True
    return False
