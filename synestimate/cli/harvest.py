"""`synestimate harvest`."""

import re
import sys
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from synestimate import text as text_tools
from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, tell
from synestimate.cli import text_options as shared
from synestimate.cli.flags import names_in
from synestimate.cli.inputs import READING, Request
from synestimate.cli.outputs import TABLE, Reads, Writes

if TYPE_CHECKING:
    from synestimate.text.corpora.documents import Corpus
    from synestimate.text.lexicon import Lexicon
    from synestimate.text.normalisers.base import Normaliser


def harvest(
    request: Annotated[Request, READING._replace(without=("clean", "skip_rules"))],
    text: Annotated[
        list[Path], Option(help="A file or folder of texts to search.", metavar="PATH")
    ],
    train: Annotated[
        list[Path] | None,
        Option(help="An annotated corpus for the tagger and the normaliser.", metavar="CORPUS"),
    ] = None,
    tagger: Annotated[Path | None, Option(help="Use this model from `ner train`.")] = None,
    normaliser: Annotated[
        str,
        Option(
            "--normaliser",
            "--normalizer",
            help="Its name, or a file from `normalize --save`.",
            metavar="NAME",
        ),
        Reads(lambda name: [Path(name)]),
    ] = "reranker",
    fit: Annotated[Path | None, Option(help="Rank with this file from `fit --save`.")] = None,
    types: shared.Types = None,
    min_score: Annotated[float, Option(help="Leave out mentions that score less.")] = 0.0,
    lines: Annotated[
        bool, Option("--lines", help="Each line of plain text is a document.")
    ] = False,
    text_format: Annotated[
        str | None, Option(help="Of --text: text, pubtator, conll or opennlp.", metavar="NAME")
    ] = None,
    text_encoding: Annotated[str, Option(help="Of texts and corpora.", metavar="NAME")] = "utf-8",
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write to a .csv, .tsv or .parquet file."), TABLE
    ] = None,
    robot: Annotated[
        Path | None, Option(help="Write a ROBOT template, .tsv or .csv."), Writes((".tsv", ".csv"))
    ] = None,
    as_source: Annotated[
        Path | None,
        Option(help="Write all found pairs as a source for `fit`, named as the file."),
        TABLE,
    ] = None,
    seed: int = 0,
) -> None:
    """Propose the terms in a text that the terminology FILE lacks."""
    from synestimate.terminology.export import write_table
    from synestimate.terminology.identifiers import prefix_of
    from synestimate.text import harvest as harvesting
    from synestimate.text import ner
    from synestimate.text.harvest.harvesting import (
        check_min_score,
        wanted_classes,
    )
    from synestimate.text.harvest.needs import expected_missing
    from synestimate.text.ner.labels import check_training_size

    saved = Path(normaliser) if normaliser.lower().endswith(".npz") else None
    check_min_score(min_score)
    names = names_in(types)
    if names and not (tagger or train):
        raise InputError("--types chooses among the classes of --tagger or --train; give one.")

    # Training takes minutes, so what can fail is tried before it.
    with shared.encoding_option("--text-encoding", "--text-format"):
        passages = ner.read_passages(
            text, format=text_format, encoding=text_encoding, lines=lines, warn=shared.warn
        )
        passages = chain(list(islice(passages, 1)), passages)
        corpus = ner.read_annotated(train, types=names, encoding=text_encoding) if train else None
    loaded = ner.load_tagger(tagger) if tagger else None
    if loaded:
        wanted_classes(loaded, names)
    elif corpus:
        check_training_size(corpus.documents)
    fitted = None
    if fit:
        from synestimate.api import one_fit

        fitted = one_fit(fit)
    lexicon = text_tools.read_lexicon(request.data, **request.keywords)
    if fitted and corpus:
        expected_missing(fitted, lexicon)
    tell([*lexicon.notes, *(corpus.notes if corpus else ())])
    tell(warnings=lexicon.warnings)
    if not fit:
        said = "Without --fit, proposals are ranked by their score alone."
        tell([Notice("ranked_without_fit", said)])
    if not (loaded or corpus):
        said = "Without --train or --tagger, only variants and abbreviations are found."
        tell([Notice("untrained_harvest", said)])
    if loaded and len(loaded.classes) > 1 and not names:
        said = f"Using all of {', '.join(loaded.classes)}; choose with --types."
        tell(warnings=[Notice("all_classes_used", said)])

    ready = _normaliser(saved or normaliser, lexicon, corpus, seed)
    with shared.encoding_option("--text-encoding", "--text-format"):
        found = harvesting.harvest(
            passages,
            loaded or harvesting.harvest_tagger(lexicon, corpus or (), seed=seed),
            ready,
            fit=fitted,
            lexicon=lexicon,
            types=names if loaded else (),
            min_score=min_score,
        )
    tell(found.notes)
    print(f"{found}.", file=sys.stderr)
    write_table(found.proposals.round(4).reset_index(), output)
    if robot:
        write_table(template := found.robot_template(), robot)
        if bare := [each for each in template["concept"][1:] if not prefix_of(each)]:
            said = f"ROBOT needs identifiers with a prefix, and {bare[0]} has none."
            tell(warnings=[Notice("identifiers_without_prefix", said)])
    if as_source:
        stem = Path(re.sub(r"(?i)\.gz$", "", as_source.name)).stem
        write_table(found.as_source(stem), as_source)


def _normaliser(
    kind: str | Path, lexicon: "Lexicon", corpus: "Corpus | None", seed: int
) -> "Normaliser":
    from synestimate.text.corpora.documents import describe_problems
    from synestimate.text.examples import read_splits

    if isinstance(kind, Path):
        loaded = text_tools.load_normaliser(kind)
        if not loaded.lexicon.place_of.keys() <= lexicon.place_of.keys():
            raise InputError(f"{kind} has concepts that this terminology lacks; train it again.")
        return loaded
    if corpus and not any(mention.identifiers for mention in corpus.mentions):
        tell(warnings=describe_problems(corpus.problems))
        said = "The corpus names no concepts, so the normaliser is not trained."
        tell([Notice("training_unused", said)])
        corpus = None
    splits = read_splits(lexicon, None, corpus, None)
    tell(warnings=[*describe_problems(splits.problems), *splits.warnings])
    return text_tools.build_normaliser(kind, lexicon, splits.training, seed=seed)
