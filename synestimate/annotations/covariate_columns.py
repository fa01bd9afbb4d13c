"""Telling the lists of a table that has covariates from its other columns."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from synestimate._base.arguments import as_names
from synestimate._base.errors import InputError
from synestimate._base.notices import some
from synestimate.annotations.formula import LIST, SEEN_BEFORE, Formula
from synestimate.annotations.suspicions import is_flag
from synestimate.terminology.formats.wide import is_row_sum, is_wide, read_flags, source_columns
from synestimate.terminology.header import column_key
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions
from synestimate.terminology.sources import SourceChoice
from synestimate.terminology.table_options import doubts
from synestimate.terminology.tables import COUNT_COLUMNS, Table
from synestimate.terminology.values import looks_like_flags

_COUNT_LIKE = re.compile(r"n|num|number|total|tally|cases|n_\w+|\w+_(count|freq)s?")
_PATTERNS_OF_A_TALLY = 8


def with_lists_named(table: Table, formula: Formula, options: ReadingOptions, log: Log) -> Table:
    """The table with its `lists`, so that no other column is read as one."""
    if missing := [name for name in formula.columns if not table.find(column_key(name))]:
        raise table.missing(
            *missing, remedy="In a formula, `backticks` go round a name with spaces."
        )
    for word in {LIST, SEEN_BEFORE}.intersection(formula.trees):
        if own := table.find(word):
            raise InputError(f"In a formula, {word} has a meaning of its own; rename {own!r}.")
    if not is_wide(table):
        return table
    named = [str(table.find(column_key(name))) for name in formula.columns]
    if doubts(options, "flags"):
        _refuse_lists(table, named)
    if table.lists:
        return table
    choice = SourceChoice.of(options)
    free = [name for name in source_columns(table) if name not in named]
    if options["sources"] is not None:
        _refuse_counts(table, free, [name for name in free if not choice.rules_out(name)])
        return table
    merged = {column_key(name) for group in options["merge"].values() for name in as_names(group)}
    left = [name for name in free if not choice.rules_out(name)]
    lists = [name for name in left if _may_be_list(table, name)]
    if not lists:
        return table
    others = _numbers_among(table, lists)
    flags = [name for name in lists if name not in others]
    others += _describing(table, flags, merged, doubts(options, "flags"))
    lists = [name for name in lists if name not in others]
    _refuse_counts(table, left, lists)
    others = [name for name in left if name not in lists]
    if unused := [name for name in others if name != table.find("item")]:
        said = f"these columns are not lists, and not in the formula: {some(unused, 10)}."
        log.note("not_lists", f"{table.origin}: {said}")
    return replace(table, lists=tuple(name for name in free if name not in others))


def _may_be_list(table: Table, name: str) -> bool:
    """Alone among other words, f is female and not false, and y is young and not yes."""
    if not looks_like_flags(table.cells[name]):
        return False
    words = pd.Series(table.text(column_key(name)).unique()).str.lower().drop_duplicates()
    known = [word for word in words if looks_like_flags(pd.Series([word]))]
    return not (len(known) == 1 and known[0].isalpha() and (words != "").sum() > 1)


def _numbers(table: Table, name: str) -> pd.Series:
    return pd.to_numeric(table.cells[name], errors="coerce").astype(float)


def _numbered(names: list[str]) -> np.ndarray:
    """Which belong to the largest family of names, such as y01, y02 or A, B or list_a, list_b."""
    stems = [re.sub(r"\d+|(?<![^\W_])[^\W\d_]$", "#", column_key(name)) for name in names]
    stem, uses = max(Counter(stems).items(), key=lambda each: each[1], default=("", 0))
    return (np.array(stems, str) == stem) & (uses > 1)


def _runs(table: Table, names: list[str]) -> np.ndarray:
    """A number for each run of neighbouring columns."""
    return np.cumsum(np.diff(table.cells.columns.get_indexer(names), prepend=-1) > 1)


def _numbers_among(table: Table, names: list[str]) -> list[str]:
    """A row's sum, or a number of children, is mostly 0 or 1 too. But so is a list with a typo."""
    large = [name for name in names if _numbers(table, name).max() > 1]
    plain = [name for name in names if name not in large]
    runs = dict(zip(names, _runs(table, names), strict=True))
    of_lists = {runs[name] for name in plain}
    return [n for n in large if plain and (runs[n] not in of_lists or is_row_sum(table, n, plain))]


def _describing(table: Table, names: list[str], merged: set[str], doubting: bool) -> list[str]:
    """The 0/1 columns that describe the items. Such a one is never an item's only 1."""
    cells, counts = read_flags(table, names).toarray() > 0, np.ones(len(table.cells))
    if count := table.find(*COUNT_COLUMNS):
        counts = _numbers(table, count).fillna(0).to_numpy()
    numbered, runs = _numbered(names), _runs(table, names)
    seen = cells.any(axis=1) & (counts > 0)
    cells, counts = cells[seen], counts[seen]
    sure = cells[cells.sum(axis=1) == 1].any(axis=0) | [column_key(n) in merged for n in names]
    only_numbered = numbered.sum() > 2 and not sure[~numbered].any()
    sure |= numbered & (np.char.str_len(names) > 1)
    found, places = [], np.flatnonzero(sure | numbered)
    for place in np.flatnonzero(~sure & cells.any(axis=0)):
        apart = len(places) and runs[place] not in runs[places]
        odd = only_numbered and not numbered[place]
        if apart or odd or (doubting and is_flag(cells, counts, int(place))):
            found.append(names[place])
        elif doubting and not (len(places) and places[0] <= place <= places[-1]):
            raise InputError(
                f"{table.origin}: the column {names[place]!r} is never a row's only 1, so it may "
                "describe the items and be no list. If so, put it in the formula, or leave it out "
                f"with --exclude {names[place]!r}. If it is a list, name all the lists with "
                "--sources."
            )
    return found


def _refuse_lists(table: Table, named: list[str]) -> None:
    flags = [name for name in source_columns(table) if looks_like_flags(table.cells[name])]
    family = {name for name, alike in zip(flags, _numbered(flags), strict=True) if alike}
    others = [name for name in flags if name not in named]
    if len(family.intersection(others)) <= max(1, len(others) / 2):
        return
    if alike := [name for name in named if name in family and name[-1].isdigit()]:
        raise InputError(
            f"{table.origin}: the column {alike[0]!r} is named like the lists, and a list cannot "
            f"be a covariate. For an effect of earlier listings, use {SEEN_BEFORE}. If it is no "
            "list, give --as-is flags."
        )


def _refuse_counts(table: Table, names: list[str], lists: list[str]) -> None:
    """To pass over a column of counts would count each pattern once."""
    for name in () if table.find(*COUNT_COLUMNS) else [n for n in names if n not in lists]:
        numbers, rest = _numbers(table, name), table.cells.drop(columns=name)
        whole = (numbers % 1 == 0).all() and numbers.min() >= 0 and numbers.max() > 1
        if not whole or (numbers.diff()[1:] == 1).all() or is_row_sum(table, name, lists):
            continue
        # A tally has many patterns for each group and none twice, unlike a table of items.
        groups = (
            max(len(rest.drop(columns=lists).value_counts()), 1)
            if rest.shape[1] > len(lists)
            else 1
        )
        full = len(rest) >= groups * min(2 ** len(lists) / 2, _PATTERNS_OF_A_TALLY)
        if _COUNT_LIKE.fullmatch(column_key(name)) or (full and not rest.duplicated().any()):
            raise InputError(
                f"{table.origin}: the column {name!r} may say how many items each row stands for. "
                f"If so, give --column count={name!r}, and if not, --exclude {name!r}."
            )
