"""`synestimate normalize`."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from synestimate import text
from synestimate._base.errors import InputError
from synestimate._base.notices import tell
from synestimate._base.options import changed
from synestimate.cli import text_options as shared
from synestimate.cli.inputs import Input, Request
from synestimate.cli.outputs import (
    MODEL,
    TABLE,
    save_model,
)
from synestimate.terminology.options import ReadingOptions

if TYPE_CHECKING:
    import pandas as pd

    from synestimate.text.normalisers.base import Normaliser
    from synestimate.text.queries import Query


def normalize(
    request: Input,
    mentions: Annotated[
        Path | None, Option(help="One mention on each line, or a table with a mention column.")
    ] = None,
    corpus: Annotated[
        list[Path] | None,
        Option(help="Instead, score the answers on this PubTator file or BRAT folder."),
    ] = None,
    normaliser: Annotated[
        str | None,
        Option(
            "--normaliser",
            "--normalizer",
            help="reranker (the default), boolean, variants, cosine, learned or module:Class.",
            metavar="NAME",
        ),
    ] = None,
    train: shared.Training = None,
    dev: shared.Development = None,
    types: shared.Types = None,
    top: Annotated[int, Option(help="Concepts for each mention.")] = 1,
    min_score: Annotated[
        float | None,
        Option(
            help="Give no concept whose probability is less: by default 0.28, and with --corpus 0."
        ),
    ] = None,
    seed: int = 0,
    save: Annotated[
        Path | None, Option(help="Write the normaliser to this .npz file."), MODEL
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write to a .csv, .tsv or .parquet file."), TABLE
    ] = None,
    problems: shared.Problems = None,
) -> None:
    """Find the concepts of mentions. FILE is a terminology, or a normaliser from --save."""
    build = text.build_normaliser
    from synestimate._base.arguments import whole
    from synestimate._base.limits import MAX_TOP
    from synestimate.terminology.export import write_table
    from synestimate.terminology.log import Log
    from synestimate.text.corpora.documents import describe_problems
    from synestimate.text.examples import read_splits
    from synestimate.text.normalisers.asking import check_min_score
    from synestimate.text.normalisers.registry import normaliser_class, unused_training
    from synestimate.text.queries import read_mentions

    if (mentions and corpus) or not (mentions or corpus or save):
        raise InputError("Give either --mentions or --corpus, or just --save.")
    if whole("--top", top, 1, MAX_TOP) > 1 and not mentions:
        raise InputError("--top goes with --mentions; scores are of the first answer alone.")
    if (types or problems) and not (corpus or train or dev):
        raise InputError("--types and --problems go with --corpus, --train or --dev.")
    if output and not (mentions or corpus):
        raise InputError("--output goes with --mentions or --corpus.")
    check_min_score(min_score)
    kind = normaliser_class(normaliser or "reranker")

    encoding, log = request.encoding, Log()
    queries = read_mentions(mentions, encoding, log) if mentions else {}
    loaded = _saved(request, normaliser, learns=bool(train or dev))
    lexicon = loaded.lexicon if loaded else text.read_lexicon(request.data, **request.keywords)
    corpora = (shared.corpus_at(paths, types, encoding) for paths in (corpus, train, dev))
    splits = read_splits(lexicon, *corpora)
    unused = unused_training([kind]) if train or dev else []
    tell((*lexicon.notes, *splits.notes, *log.notes, *unused))
    faults = describe_problems(splits.problems)
    tell(warnings=(*lexicon.warnings, *faults, *splits.warnings, *log.warnings))
    if problems:
        shared.write_problems(splits.problems, problems)

    ready = loaded or build(kind, lexicon, splits.training, splits.development, seed=seed)
    if save:
        save_model(partial(text.save_normaliser, ready), save)
    if mentions:
        write_table(_looked_up(ready, queries, top, min_score), output)
    elif corpus:
        seen = [*splits.training, *splits.development]
        scores = text.evaluate(ready, splits.test, seen, min_score=min_score or 0)
        write_table(scores.round(4).reset_index(), output)


def _saved(request: Request, kind: str | None, *, learns: bool) -> "Normaliser | None":
    files = request.data if isinstance(request.data, list) else []
    if not any(path.suffix.lower() == ".npz" for path in files):
        return None
    if len(files) > 1 or learns or set(changed(ReadingOptions, request.keywords)) - {"encoding"}:
        raise InputError(
            "A saved normaliser holds its terminology and its training: give no other "
            "terminology, no option for reading one, and neither --train nor --dev."
        )
    return text.load_normaliser(files[0], kind)


def _looked_up(
    ready: "Normaliser", queries: dict[int, "Query"], top: int, min_score: float | None
) -> "pd.DataFrame":
    table = text.normalize(ready, queries.values(), top=top, min_score=min_score).round(
        {"score": 4}
    )
    missed = table.index[table["concept"].isna()].nunique()
    advice = " For the best guess at the rest, give --min-score 0." * (missed and min_score != 0)
    print(
        f"Matched {len(queries) - missed:,} of {len(queries):,} mentions.{advice}", file=sys.stderr
    )
    rows = list(queries)
    return table.rename(index=rows.__getitem__).reset_index(names="row")
