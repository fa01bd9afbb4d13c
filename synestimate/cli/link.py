"""`synestimate link`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option
from typer.core import TyperCommand

from synestimate import text as text_tools
from synestimate._base.errors import InputError
from synestimate._base.notices import tell
from synestimate._base.outputs import is_device, postponing_failure
from synestimate.cli import linking_options as linking
from synestimate.cli import text_options as shared
from synestimate.cli.flags import names_in
from synestimate.cli.outputs import MODEL, Writes, save_model
from synestimate.cli.studies import Cluster, Workers


class Parser(TyperCommand):
    """Lets --text take several paths, as a shell's *.txt gives them."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        further, in_texts = [], False
        for place, word in enumerate(args):
            if word.startswith("-"):
                in_texts = word.partition("=")[0] == "--text"
            elif in_texts and args[place - 1] != "--text":
                further.append(place)

        def spelt_out() -> list[str]:
            return [f"--text={word}" if n in further else word for n, word in enumerate(args)]

        given, *_ = self.make_parser(ctx).parse_args(spelt_out())
        if not (given.get("files") or given.get("example")):
            further = further[:-1]
        return super().parse_args(ctx, spelt_out())


def link(
    request: linking.Terminology,
    text: Annotated[
        list[Path] | None,
        Option(help="Files or folders of texts.", metavar="PATH..."),
    ] = None,
    branch: linking.Branch = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help=shared.FOUND_FILE), Writes(may_be_folder=True)
    ] = None,
    to: shared.To = None,
    min_score: Annotated[float, Option(help="The least probability to report.")] = 0.4,
    nested: Annotated[bool, Option(help="Report mentions inside longer ones.")] = True,
    negated: Annotated[bool, Option(help="Report mentions that the text denies.")] = True,
    save: Annotated[
        Path | None, Option(help="Keep the index, to give as FILE later."), MODEL
    ] = None,
    train: linking.Train = None,
    tagger: linking.Tagger = None,
    normaliser: linking.Normaliser = None,
    types: shared.Types = None,
    lines: linking.Lines = False,
    text_format: linking.TextFormat = None,
    text_encoding: linking.TextEncoding = "utf-8",
    workers: Workers = None,
    cluster: Cluster = None,
    progress: Annotated[
        bool | None, Option("--progress/--no-progress", help="By default, only of long work.")
    ] = None,
    seed: int = 0,
) -> None:
    """Find the concepts of the terminology FILE, or of a saved index, in text."""
    from synestimate._base.progress import reporter
    from synestimate.cli.tagging import counting
    from synestimate.text import ner
    from synestimate.text.corpora.writing import output_format, printable
    from synestimate.text.linking.checkpoints import clear
    from synestimate.text.linking.running import check_run

    if not text and (output or not save):
        raise InputError("Give --text with a file or a folder, or only --save the index.")
    check_run(min_score, workers)
    chosen = output_format(output, to or (None if output else "csv"))

    # Indexing and training take time, so what can fail is tried before them.
    report, names, texts = reporter(progress), names_in(types), text or []
    passages = linking.open_texts(texts, text_format, text_encoding, lines)
    with shared.encoding_option("--text-encoding", "--text-format"):
        corpus = ner.read_annotated(train, encoding=text_encoding) if train else None
    linker = text_tools.build_linker(
        linking.terminology_of(request),
        branch=branch or (),
        training=corpus,
        tagger=ner.load_tagger(tagger) if tagger else None,
        normaliser=linking.normaliser_of(normaliser),
        types=names,
        seed=seed,
        progress=report,
    )
    tell(linker.notes, linker.warnings)
    if save and save_model(partial(text_tools.save_linker, linker), save):
        print(f"Saved: {linker}.", file=sys.stderr)
    if not texts:
        return

    # An interrupted run leaves this folder, and the same command then takes up its work.
    folder = Path(f"{output}.partial") if output and not is_device(output) else None
    stream = partial(
        text_tools.stream_links,
        linker,
        min_score=min_score,
        nested=nested,
        negated=negated,
        workers=workers,
        cluster=cluster,
        progress=report,
    )

    def print_instead() -> None:
        """Links are not held in memory, so they are found again."""
        read = partial(ner.read_passages, format=text_format, encoding=text_encoding, lines=lines)
        again = read(texts, warn=lambda _: None, skip=lambda *_: None)
        text_tools.write_links(stream(again), None, printable(chosen))

    with postponing_failure(print_instead):
        text_tools.write_links(counting(stream(passages, folder=folder)), output, chosen)
        if folder:
            clear(folder)
