"""`synestimate ner train`, `tag` and `evaluate`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from synestimate._base.errors import InputError
from synestimate._base.outputs import postponing_failure
from synestimate._base.progress import reporter
from synestimate.cli import text_options as shared
from synestimate.cli.flags import names_in
from synestimate.cli.outputs import (
    MODEL,
    TABLE,
    Reads,
    Writes,
    save_model,
)

ner = Typer(help="Find mentions in text.", no_args_is_help=True, rich_markup_mode=None)

_METHODS = "crf (the default); the paper's priority, maxent or svm; or dictionary or rules"

Dictionaries = Annotated[
    list[str] | None,
    Option("--dictionary", "-d", help="A terminology or list of terms.", metavar="CLASS=FILE"),
    Reads(lambda options: [path for _, path in shared.dictionary_files(options)]),
]
Unlabelled = Annotated[
    list[Path] | None, Option(help="Text to learn word vectors from.", metavar="PATH")
]
Priority = Annotated[
    list[str] | None, Option(help="The classes that win conflicts.", metavar="NAME,...")
]
Format = Annotated[
    str | None,
    Option(help="text, brat, pubtator, conll or opennlp, if not detected.", metavar="NAME"),
]
Encoding = Annotated[str, Option(help="Of the corpora and texts.", metavar="NAME")]
ResourceEncoding = Annotated[str, Option(help="Of dictionaries and --unlabelled.", metavar="NAME")]
Model = Annotated[Path | None, Option("--model", "-m", help="A file from `ner train`.")]


@ner.command()
def train(
    output: Annotated[
        Path, Option("--output", "-o", help="Write the model to this .npz file."), MODEL
    ],
    corpus: Annotated[
        list[Path] | None, Argument(metavar="CORPUS", help="Annotated files, or BRAT folders.")
    ] = None,
    dictionary: Dictionaries = None,
    unlabelled: Unlabelled = None,
    method: Annotated[str | None, Option(help=f"{_METHODS}.", metavar="NAME")] = None,
    priority: Priority = None,
    types: shared.Types = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    resource_encoding: ResourceEncoding = "utf-8",
    seed: int = 0,
) -> None:
    """Learn a tagger from a corpus, or make one from dictionaries alone."""
    from synestimate.cli import tagging
    from synestimate.text import ner as tools
    from synestimate.text.ner.registry import check_method

    files = shared.dictionary_files(dictionary)
    if not corpus and not files:
        raise InputError("Give an annotated corpus, or --dictionary CLASS=FILE, or both.")
    method = (method or ("crf" if corpus else "dictionary")).lower()
    check_method(method, seed)
    if types and not corpus:
        raise InputError("--types chooses among the classes of a corpus; give one.")
    _check_unlabelled(unlabelled, [method])
    read = tagging.corpus_at(corpus, format, types, encoding) if corpus else None
    resources = tagging.resources_at(files, unlabelled, resource_encoding)
    if read:
        tagging.note_strange_classes(resources, read, [method])
    order = names_in(priority)
    tagger = tools.train(read or (), resources, method=method, priority=order, seed=seed)
    saved = save_model(partial(tools.save_tagger, tagger), output)
    what = f"{output if saved else 'a model'}, which tags {', '.join(tagger.classes)}."
    print("Saved:" if saved else "Trained:", what, file=sys.stderr)


@ner.command()
def tag(
    texts: Annotated[list[Path], Argument(metavar="TEXT", help="Files, or folders of .txt files.")],
    model: Model = None,
    dictionary: Dictionaries = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help=shared.FOUND_FILE),
        Writes(may_be_folder=True),
    ] = None,
    to: shared.To = None,
    lines: Annotated[
        bool, Option("--lines", help="Each line of plain text is a document.")
    ] = False,
    priority: Priority = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    resource_encoding: ResourceEncoding = "utf-8",
) -> None:
    """Tag texts with a model, or with dictionaries alone."""
    from synestimate.cli import tagging
    from synestimate.text import ner as tools
    from synestimate.text.corpora.writing import output_format, printable

    files = shared.dictionary_files(dictionary)
    if bool(model) == bool(files) or (model and priority):
        raise InputError("Give either --model, or --dictionary CLASS=FILE and any --priority.")
    chosen = output_format(output, to)
    read = partial(tools.read_passages, texts, format=format, encoding=encoding, lines=lines)
    passages = read(warn=shared.warn)
    if model:
        tagger = tools.load_tagger(model)
    else:
        resources = tagging.resources_at(files, None, resource_encoding)
        tagger = tools.train((), resources, method="dictionary", priority=names_in(priority))

    def print_instead() -> None:
        """Mentions are not held in memory, so they are found again."""
        again = read(warn=lambda _: None)
        tools.write_tagged(tagger.stream(again), None, printable(chosen))

    with postponing_failure(print_instead):
        tools.write_tagged(tagging.counting(tagger.stream(passages), reporter(None)), output, to)


@ner.command()
def evaluate(
    corpus: Annotated[list[Path], Argument(metavar="CORPUS", help="The annotations to score on.")],
    model: Model = None,
    train: Annotated[
        list[Path] | None,
        Option(help="Learn from this, without folds; or what --model learnt.", metavar="CORPUS"),
    ] = None,
    dictionary: Dictionaries = None,
    unlabelled: Unlabelled = None,
    method: Annotated[list[str] | None, Option(help=f"{_METHODS}.", metavar="NAME,...")] = None,
    folds: Annotated[int, Option(help="Contiguous folds.")] = 10,
    leave_out: Annotated[
        bool, Option("--leave-out", help="Also do without each dictionary in turn.")
    ] = False,
    shuffles: Annotated[int, Option(help="For the test against the first method.")] = 1000,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write to a .csv, .tsv or .parquet file."), TABLE
    ] = None,
    priority: Priority = None,
    types: shared.Types = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    resource_encoding: ResourceEncoding = "utf-8",
    seed: int = 0,
) -> None:
    """Score a model, or compare methods by cross-validation or on a test corpus."""
    from synestimate.cli import tagging
    from synestimate.terminology.export import write_table
    from synestimate.text import ner as tools

    files = shared.dictionary_files(dictionary)
    if model and (files or unlabelled or method or leave_out or priority):
        raise InputError("A model holds its method and dictionaries; give no options for them.")
    test = tagging.corpus_at(corpus, format, types, encoding)
    training = tagging.corpus_at(train, format, types, encoding) if train else None
    test = tagging.held_out(test, training)
    if model:
        tagger = tools.load_tagger(model)
        table = tools.evaluate(tagger, test, training or (), only_annotated=bool(types)).scores()
    else:
        methods = [name.lower() for name in names_in(method)] or ["crf"]
        _check_unlabelled(unlabelled, methods)
        resources = tagging.resources_at(files, unlabelled, resource_encoding)
        tagging.note_strange_classes(resources, test, methods)
        table = tools.compare_methods(
            test,
            resources,
            methods,
            training=training,
            folds=folds,
            leave_out=leave_out,
            priority=names_in(priority),
            shuffles=shuffles,
            seed=seed,
        )
    write_table(table.round(4).reset_index(), output)


def _check_unlabelled(unlabelled: list[Path] | None, methods: list[str]) -> None:
    if unlabelled and "crf" not in methods:
        raise InputError("Only the method crf learns from --unlabelled.")
