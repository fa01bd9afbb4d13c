"""`synestimate similarity`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from synestimate._base.notices import lines_of
from synestimate._base.progress import reporter
from synestimate.cli.flags import Progress
from synestimate.cli.outputs import TABLE
from synestimate.cli.text_options import encoding_option


def similarity(
    pairs: Annotated[Path, Argument(help="A table with the columns headword and synonym.")],
    corpus: Annotated[list[Path], Argument(help="Files of plain text, which may be gzipped.")],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Write a .csv, .tsv or .parquet file, not standard output."),
        TABLE,
    ] = None,
    background: Annotated[
        int, Option(help="How many of the commonest words a headword is compared with.")
    ] = 10_000,
    encoding: Annotated[str, Option(help="Of the table of pairs.")] = "utf-8",
    corpus_encoding: Annotated[str, Option(help="Of the corpus.")] = "utf-8",
    progress: Progress = True,
) -> None:
    """Score candidate synonyms by the contexts that they share with their headwords in a corpus."""
    from synestimate._base.arguments import whole
    from synestimate._base.notices import counted
    from synestimate.terminology.export import write_table
    from synestimate.terminology.log import Log
    from synestimate.text.similarity import index_corpus
    from synestimate.text.similarity.scoring import read_pairs, score_table

    whole("--background", background, 2)
    log, report = Log(), reporter(None if progress else False)
    candidates = read_pairs(pairs, log, encoding)
    terms = [*candidates.headwords.unique(), *candidates.synonyms.unique()]
    with encoding_option("--corpus-encoding"):
        index = index_corpus(corpus, phrases=terms, encoding=corpus_encoding, progress=report)
    table = score_table(index, candidates, background, log, report)
    write_table(table, output)

    notes = table.note[table.note != ""].value_counts()
    messages = lines_of(log.notes, log.warnings)
    messages.append(
        f"Scored {table.score.count():,} of {counted(len(table), 'pair')} on "
        f"{counted(index.words, 'word')}."
    )
    messages += [f"  {note}: {number:,}" for note, number in notes.items()]
    print(*messages, sep="\n", file=sys.stderr)
