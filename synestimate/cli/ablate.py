"""`synestimate ablate`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from synestimate import text
from synestimate._base.notices import tell
from synestimate.cli import text_options as shared
from synestimate.cli.flags import Json, Progress, names_in
from synestimate.cli.inputs import Input
from synestimate.cli.outputs import PLOT, TABLE, save_plot


def ablate(
    request: Input,
    corpus: Annotated[
        list[Path], Option(help="The mentions to score: a PubTator file or a BRAT folder.")
    ],
    train: shared.Training = None,
    dev: shared.Development = None,
    types: shared.Types = None,
    normalisers: Annotated[
        list[str] | None,
        Option(
            "--normalisers",
            "--normalizers",
            help="Of boolean, variants, cosine, learned, reranker and your own module:Class. "
            "By default the first three, and with --train the fourth.",
            metavar="NAME,...",
        ),
    ] = None,
    levels: Annotated[int, Option(help="Shares of the synonyms to keep; 0 for no curve.")] = 10,
    repeats: Annotated[int, Option(help="Experiments at each level.")] = 5,
    seed: int = 0,
    plot: Annotated[
        Path | None, Option(help="Draw the curves to this PNG, SVG or PDF."), PLOT
    ] = None,
    curve: Annotated[
        Path | None, Option(help="Write each experiment to this table."), TABLE
    ] = None,
    problems: shared.Problems = None,
    as_json: Json = False,
    progress: Progress = True,
) -> None:
    """Measure what the synonyms of a terminology (FILE) are worth on an annotated corpus."""
    from synestimate.terminology.export import write_table

    run = text.ablate
    encoding = request.encoding
    test, training, development = (
        shared.corpus_at(p, types, encoding) for p in (corpus, train, dev)
    )
    assert test is not None
    result = run(
        text.read_lexicon(request.data, **request.keywords),
        test,
        training=training,
        development=development,
        normalisers=names_in(normalisers),
        levels=levels,
        repeats=repeats,
        seed=seed,
        progress=None if progress else False,
    )
    tell(result.notes)
    if plot:
        save_plot(text.plot_ablation(result), plot)
    if curve:
        write_table(result.curve, curve)
    if problems:
        shared.write_problems(result.problems, problems)
    # As bytes, since warnings quote the corpus, which the locale may be unable to spell.
    echo((json.dumps(result.to_dict()) if as_json else str(result)).encode(errors="replace"))
