"""Scoring a table of candidate pairs: how alike two terms are, and how unusual that is."""

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from synestimate._base.arguments import whole
from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.paths import Location
from synestimate._base.progress import Report, reporter
from synestimate.terminology.log import Log
from synestimate.terminology.tables import Table, as_table, read_table
from synestimate.text.similarity.index import CorpusIndex
from synestimate.text.similarity.lin import Profiles, similarities, standard_scores
from synestimate.text.similarity.tokens import spelling

PairsSource: TypeAlias = Location | pd.DataFrame | Iterable[Iterable[str]]

# With fewer occurrences, words share few contexts by chance or otherwise.
_RELIABLE_COUNT = 50
_NAMES = (("headword", "concept", "word1", "word_1"), ("synonym", "term", "word2", "word_2"))
_REMEDY = "The pairs need a header row, such as headword,synonym."


class Pairs(NamedTuple):
    """The pairs to score."""

    cells: pd.DataFrame
    """Every column of the input."""
    headwords: pd.Series
    synonyms: pd.Series


def score_pairs(
    index: CorpusIndex,
    pairs: PairsSource,
    *,
    background: int = 10_000,
    encoding: str = "utf-8",
    progress: bool | Report | None = None,
) -> pd.DataFrame:
    """The pairs, with `similarity` (eq. 4), `score` (eq. 5), each term's count, and a `note`.

    `pairs` is a list of (headword, synonym), or a DataFrame or file with those columns. The score
    is in standard deviations of the headword's similarity to the `background` commonest words,
    less those that `pairs` gives it. A pair with a term that the corpus lacks has missing values,
    and the note says why. Notes on reading a file are in `attrs["notes"]`.
    """
    if not isinstance(index, CorpusIndex):
        raise InputError(f"index must come from index_corpus, but is a {type(index).__name__}.")
    log = Log()
    table = score_table(index, read_pairs(pairs, log, encoding), background, log, progress)
    for warning in log.warnings:
        warnings.warn(warning, stacklevel=2)
    table.attrs["notes"] = log.notes
    return table


def read_pairs(pairs: PairsSource, log: Log, encoding: str = "utf-8") -> Pairs:
    table = _table(pairs, log, encoding)
    columns = []
    for names in _NAMES:
        if (name := next(filter(table.find, names), None)) is None:
            raise table.missing(*names[:3], remedy=_REMEDY)
        columns.append(table.required(name))
    return Pairs(table.cells, *columns)


def _table(pairs: PairsSource, log: Log, encoding: str) -> Table:
    if isinstance(pairs, str | os.PathLike):
        return read_table(File(Path(pairs).expanduser(), encoding), log)
    if isinstance(pairs, pd.DataFrame):
        return as_table(pairs, log)
    if not isinstance(pairs, Iterable) or isinstance(pairs, Mapping):
        raise InputError(
            f"pairs must be a file, a DataFrame or a list, not {type(pairs).__name__}."
        )
    rows = []
    for number, pair in enumerate(pairs, 1):
        row = list(pair) if isinstance(pair, Iterable) and not isinstance(pair, str) else []
        if len(row) != 2 or not all(isinstance(term, str) and term.strip() for term in row):
            raise InputError(
                f"pairs, row {number}: expected a headword and a synonym, not {pair!r}."
            )
        rows.append(row)
    return as_table(pd.DataFrame(rows, columns=["headword", "synonym"]), log, "The list of pairs")


def score_table(
    index: CorpusIndex,
    pairs: Pairs,
    background: int,
    log: Log,
    progress: bool | Report | None,
) -> pd.DataFrame:
    others = index.commonest(whole("background", background, 2))
    rows, counts = zip(
        _look_up(index, pairs.headwords), _look_up(index, pairs.synonyms), strict=True
    )
    known = (counts[0] > 0) & (counts[1] > 0)
    similarity, score = np.full((2, len(known)), np.nan)
    if known.any():
        profiles, (first, second) = (
            Profiles.of(index.contexts, index.information),
            np.array(rows)[:, known],
        )
        similarity[known] = values = similarities(profiles, first, second)
        score[known] = standard_scores(profiles, first, second, values, others, reporter(progress))
    if (unindexed := np.isnan(counts).any(axis=0)).any():
        log.warn(
            "pairs_unscored",
            f"{unindexed.sum():,} of the pairs have no score, as they hold a bare punctuation "
            "mark, or a phrase that was not among the `phrases` of index_corpus.",
        )
    reasons = {
        "not indexed": unindexed,
        "neither in corpus": (counts[0] == 0) & (counts[1] == 0),
        "headword not in corpus": counts[0] == 0,
        "synonym not in corpus": counts[1] == 0,
        "background does not vary": np.isnan(score),
        "rare": np.minimum(*counts) < _RELIABLE_COUNT,
    }
    added = {
        "similarity": similarity,
        "score": score,
        "headword_count": pd.array(counts[0], "Int64"),
        "synonym_count": pd.array(counts[1], "Int64"),
        "note": np.select(list(reasons.values()), list(reasons), ""),
    }
    return _making_room(pairs.cells, list(added), log).assign(**added)


def _look_up(index: CorpusIndex, terms: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each term's row and count. One that was never looked for has an unknown count."""
    codes, distinct = pd.factorize(terms)
    rows = np.array([index.rows.get(spelling(term), -1) for term in distinct])
    return rows[codes], np.array([index.count(term) for term in distinct], float)[codes]


def _making_room(cells: pd.DataFrame, names: list[str], log: Log) -> pd.DataFrame:
    """Rename the input's columns that the results would replace."""
    for name in [column for column in cells.columns if column.casefold() in names]:
        renamed = name
        while renamed in cells.columns:
            renamed = f"input_{renamed}"
        log.note("column_renamed", f"The input's column {name!r} is kept as {renamed!r}.")
        cells = cells.rename(columns={name: renamed})
    return cells
