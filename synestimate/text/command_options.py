"""The options and checks that `synestimate ablate` and `synestimate normalize` share."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from synestimate.errors import InputError
from synestimate.files import check_writable, replacing

if TYPE_CHECKING:
    import pandas as pd

    from synestimate.text.corpora.documents import Corpus, Problem

Training = Annotated[
    list[Path] | None, Option(help="A corpus to learn from.", metavar="CORPUS", show_default=False)
]
Development = Annotated[
    list[Path] | None,
    Option(help="A corpus by which to stop learning.", metavar="CORPUS", show_default=False),
]
Types = Annotated[
    list[str] | None,
    Option(help="Use only mentions of these types.", metavar="NAME,...", show_default=False),
]
Problems = Annotated[
    Path | None,
    Option(help="List every bad offset and identifier in this table.", show_default=False),
]


def names_in(values: list[str] | None) -> list[str]:
    return [name.strip() for name in ",".join(values or []).split(",") if name.strip()]


def corpus_at(paths: list[Path] | None, types: list[str] | None, encoding: str) -> "Corpus | None":
    from synestimate.text.corpora.reading import read_corpus

    return read_corpus(paths, types=names_in(types), encoding=encoding) if paths else None


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[object]) -> None:
    """Before long work: each output can be written, and replaces no input. `inputs` may nest."""
    flat = [path for each in inputs for path in (each if isinstance(each, list) else [each])]
    taken = {path.resolve() for path in flat if isinstance(path, Path)}
    for path in filter(None, outputs):
        check_writable(path)
        if path.resolve() in taken:
            raise InputError(f"{path} is already an input or an output; choose another name.")
        taken.add(path.resolve())


def write_whole(table: "pd.DataFrame", path: Path | None) -> None:
    from synestimate.terminology.export import write_table

    if path is None:
        write_table(table)
        return
    with replacing(path) as temporary:
        write_table(table, temporary)


def write_problems(problems: Sequence["Problem"], path: Path) -> None:
    import pandas as pd

    from synestimate.text.corpora.documents import Problem

    write_whole(pd.DataFrame(problems, columns=Problem._fields), path)
