"""The options, and their handling, that the commands built on linking share."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from synestimate import text
from synestimate._base.errors import InputError
from synestimate.cli import text_options as shared
from synestimate.cli.inputs import READING, Request
from synestimate.cli.outputs import TABLE, Reads

if TYPE_CHECKING:
    from synestimate.text.corpora.passages import Passage
    from synestimate.text.linking.building import LinkerSource

Terminology = Annotated[Request, READING._replace(without=("clean", "skip_rules"))]
Texts = Annotated[list[Path], Option(help="Files or folders of texts.", metavar="PATH...")]
Branch = Annotated[
    list[str] | None, Option(help="Use only this class and those under it.", metavar="ID")
]
Lines = Annotated[bool, Option("--lines", help="Each line of plain text is a document.")]
TextFormat = Annotated[
    str | None, Option(help="Of --text: text, pubtator, conll or opennlp.", metavar="NAME")
]
TextEncoding = Annotated[str, Option(help="Of texts and corpora.", metavar="NAME")]
Train = Annotated[
    list[Path] | None,
    Option(help="An annotated corpus for a tagger and a normaliser.", metavar="CORPUS"),
]
Tagger = Annotated[Path | None, Option(help="Use this model from `ner train`.")]
Normaliser = Annotated[
    str | None,
    Option(
        "--normaliser",
        "--normalizer",
        help="Its name, or a file from `normalize --save`.",
        metavar="NAME",
    ),
    Reads(lambda name: [Path(name)]),
]
Table = Annotated[
    Path | None, Option("--output", "-o", help="Write to a .csv, .tsv or .parquet file."), TABLE
]


def open_texts(
    paths: list[Path], format: str | None, encoding: str, lines: bool
) -> Iterator["Passage"]:
    """The first text is read at once, so that a mistake is told before any long work."""
    from synestimate.text.corpora.streaming import read_passages
    from synestimate.text.linking.texts import Skipped

    skipped = Skipped(shared.warn_of_text)
    with shared.encoding_option("--text-encoding", "--text-format"):
        passages = skipped.watch(
            read_passages(
                paths, format=format, encoding=encoding, lines=lines, warn=shared.warn, skip=skipped
            )
        )
        return chain(list(islice(passages, 1)), passages)


def normaliser_of(typed: str | None) -> "text.Normaliser | str | None":
    """The one that a file holds, or else the name."""
    return text.load_normaliser(typed) if typed and typed.lower().endswith(".npz") else typed


def terminology_of(request: Request) -> "LinkerSource":
    """The lexicon, or the path of an index from `link --save`."""
    from synestimate.text.linking.building import saved_index

    if (index := saved_index(request.data)) and request.keywords:
        raise InputError(f"{index} is a saved index, so it takes no options for reading.")
    return index or text.read_lexicon(request.data, **request.keywords)
