"""The options, and their handling, that the commands for text share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_DICTIONARIES, check_limit
from synestimate._base.notices import Notice, tell
from synestimate.cli.flags import assignments, names_in
from synestimate.cli.outputs import TABLE

if TYPE_CHECKING:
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
    TABLE,
]
To = Annotated[
    str | None,
    Option(help="csv, tsv, parquet, jsonl, pubtator, bioc, bioc-json or brat.", metavar="NAME"),
]
FOUND_FILE = "A table; a .jsonl, .pubtator or BioC .xml or .json file; or a new folder for BRAT."


def corpus_at(paths: list[Path] | None, types: list[str] | None, encoding: str) -> "Corpus | None":
    from synestimate.text.corpora.reading import read_corpus

    return read_corpus(paths, types=names_in(types), encoding=encoding) if paths else None


def warn(warning: Notice) -> None:
    tell(warnings=[warning])


def write_problems(problems: Sequence["Problem"], path: Path) -> None:
    import pandas as pd

    from synestimate.terminology.export import write_table
    from synestimate.text.corpora.documents import Problem

    write_table(pd.DataFrame(problems, columns=Problem._fields), path)


@contextmanager
def encoding_option(name: str, format: str = "--format") -> Iterator[None]:
    """The readers advise --encoding and --format, which are the wrong options for some files."""
    try:
        yield
    except InputError as error:
        raise InputError(_with_options(str(error), name, format)) from None


def warn_of_text(warning: Notice) -> None:
    warn(Notice(warning.code, _with_options(warning, "--text-encoding", "--text-format")))


def _with_options(said: str, encoding: str, format: str) -> str:
    return said.replace("--encoding", encoding).replace("--format text", f"{format} text")


def dictionary_files(options: list[str] | None) -> list[tuple[str, Path]]:
    """The class and path in each CLASS=FILE."""
    check_limit(len(options or []), MAX_DICTIONARIES, "dictionaries")
    pairs = assignments(options, "--dictionary CLASS=FILE")
    return [(type, Path(path).expanduser()) for type, path in pairs]
