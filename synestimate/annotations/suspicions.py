"""Patterns of listing that no real lists give, and that tell of a table with another meaning.

Each test errs towards belief. `benchmarks/refusals.py` measures how often each is wrong.
"""

from math import exp, lgamma, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from synestimate._base.notices import Notice, counted
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.overlap import shared_counts
from synestimate.terminology.table_options import TableOptions, doubts

_UNLIKELY = 1e-3
# Rows that nothing lists are themselves a sign of reversed coding, so less else is needed.
_UNLIKELY_WITH_ZEROS, _UNLIKELY_WITHOUT = 1e-2, 1e-4
_COPY_SIZE, _COPY_SLIPS, _COPY_MISSES = 20, 0.02, 15
_DERIVED_SIZE = 15


class Form(NamedTuple):
    """How the input was given.

    Attributes:
        columns: whether its sources are 0/1 columns, which might be something else.
        unlisted: the items in its rows of zeros, unless those come of leaving columns out.
        files: whether its terms come from several files.
    """

    columns: bool = False
    unlisted: int = 0
    files: bool = False


def suspicion(data: Annotations, form: Form, options: TableOptions) -> Notice | None:
    """The first reason to think that the table does not mean what it was read as."""
    if len(data.sources) < 2:
        return None
    checks = (("reversed", _reversed), ("filtered", _filtered), ("copies", _copy), ("flags", _flag))
    found = (check(data, form) for doubt, check in checks if doubts(options, doubt))
    return next(filter(None, found), None)


def chance_of_gap(patterns: NDArray[np.bool_], counts: NDArray[np.int64]) -> float:
    """How likely it is that no item is on one list fewer than the fewest that any is on.

    Where items differ only in how easily they are found, the numbers on m - 1, m and m + 1 lists
    obey Chao's inequality, f(m - 1) f(m + 1) >= a², with a² from the patterns on m lists. This is
    Fisher's exact chance of the empty cell in the 2 × 2 table [[0, a], [a, f(m + 1)]].
    """
    lists = patterns.sum(axis=1)
    fewest = int(lists.min())
    lowest = lists == fewest
    items, above = float(counts[lowest].sum()), float(counts[lists == fewest + 1].sum())
    # Lists that hold all these items, or none of them, say nothing of what they miss.
    shares = np.einsum("p,ps->s", counts[lowest], patterns[lowest]) / items
    a = items * sqrt(max(float(shares @ (1 - shares)), 0) / (fewest + 1))
    if above > 1e9:
        return exp(-a * a / (above + a))
    return exp(2 * lgamma(a + above + 1) - lgamma(above + 1) - lgamma(2 * a + above + 1))


def _reversed(data: Annotations, form: Form) -> Notice | None:
    """Were 0 to mean listed, the row of ones would be the unseen, and so absent."""
    lists, counts, width = data.patterns.sum(axis=1), data.pattern_counts, len(data.sources)
    if not form.columns or lists.max() != width - 1 or (width == 2 and not form.unlisted):
        return None
    flipped = np.vstack([~data.patterns, np.ones(width, bool)])
    chance = chance_of_gap(flipped, np.append(counts, form.unlisted))
    if chance > (_UNLIKELY_WITH_ZEROS if form.unlisted else _UNLIKELY_WITHOUT):
        return None
    # Two lists that exclude each other explain why nothing is on all.
    if not form.unlisted and not shared_counts(data.patterns, counts).all():
        return None
    zeros = f", while {form.unlisted:,} have 0 in every column" if form.unlisted else ""
    return Notice(
        "seems_reversed",
        f"The coding seems reversed: {counts[lists == width - 1].sum():,} entries have 1 in every "
        f"column but one, and none in all{zeros}. If 0 means listed, give --reverse. If 1 does, "
        "give --as-is reversed.",
    )


def _filtered(data: Annotations, form: Form) -> Notice | None:
    lists, counts = data.patterns.sum(axis=1), data.pattern_counts
    if (fewest := int(lists.min())) < 2 or chance_of_gap(data.patterns, counts) > _UNLIKELY:
        return None
    if form.columns and fewest == 2 and data.patterns.all(axis=0).any():
        return None  # A column of ones has the same effect, and is named as a flag.
    shared, flags = shared_counts(data.patterns, counts), ""
    opposite = (shared == 0) & (shared.diagonal()[:, None] + shared.diagonal() == data.pair_count)
    if form.columns and opposite.any():
        names = ",".join(data.sources[place] for place in np.argwhere(opposite)[0])
        flags = f" Or two opposite columns are no lists: then give --exclude {names!r}."
    return Notice(
        "seems_filtered",
        f"The table seems filtered: nothing is on fewer than {fewest} lists, yet "
        f"{counts[lists == fewest].sum():,} entries are on exactly {fewest}. What is unseen is "
        "estimated from what was seldom seen, so use the table from before singletons were "
        f"removed. If none were, give --as-is filtered.{flags}",
    )


def _copy(data: Annotations, form: Form) -> Notice | None:
    """Complete lists agree too, so two are copies only if they also miss the same entries."""
    shared = shared_counts(data.patterns, data.pattern_counts).astype(float)
    sizes = shared.diagonal()
    either = sizes[:, None] + sizes - shared
    slips, missed = either - shared, data.pair_count - either
    # Independent lists would differ in at least 2 sqrt(shared × missed) entries.
    unlikely = (missed >= 5) & (np.sqrt(shared * missed) >= _COPY_MISSES + 10 * slips)
    alike = (slips <= _COPY_SLIPS * shared) & (unlikely | (form.files & (slips == 0)))
    pairs = np.argwhere(np.triu(alike & (shared >= _COPY_SIZE), 1))
    if not len(pairs):
        return None
    first, second = pairs[0]
    one, other = data.sources[first], data.sources[second]
    return Notice(
        "seems_copied",
        f"{one} and {other} seem to be one source given twice: they share "
        f"{shared[first, second]:,.0f} entries and differ in {slips[first, second]:,.0f}. A copy "
        f"makes the lists look complete. Leave one out with --exclude {other!r}, or give --as-is "
        "copies if they were made independently.",
    )


def _flag(data: Annotations, form: Form) -> Notice | None:
    """A column that describes the items is 1 only where some list has found one."""
    patterns, counts = data.patterns, data.pattern_counts
    if not form.columns:
        return None
    finds_alone = _finds_alone(patterns)
    # If no column is ever alone, the table is filtered, unless one of them is always 1.
    for place in np.flatnonzero(~finds_alone if finds_alone.any() else patterns.all(axis=0)):
        if is_flag(patterns, counts, int(place)):
            name, size = data.sources[place], int(counts[patterns[:, place]].sum())
            return Notice(
                "seems_flag",
                f"The column {name!r} seems to be no list: it is 1 for "
                f"{counted(size, 'entry', 'entries')}, but never alone, and so large a list would "
                "find some that no other does. If it describes them, name it in --covariates; or "
                f"leave it out with --exclude {name!r}, as you should if it is made from other "
                "lists. If it is a list, give --as-is flags.",
            )
    return None


def _finds_alone(patterns: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return patterns[patterns.sum(axis=1) == 1].any(axis=0)


def is_flag(patterns: NDArray[np.bool_], counts: NDArray, place: int) -> bool:
    """Whether a column that is never alone is too large for that to be a list's bad luck."""
    own, everyone = patterns[:, place], np.arange(patterns.shape[1]) != place
    # A second flag would hide the first, so the columns that are surely lists are tried too.
    tables = (patterns[own][:, others] for others in (everyone, _finds_alone(patterns)))
    return _is_derived(patterns, counts, place) or any(
        t.sum(axis=1).min() == 1 and chance_of_gap(t, counts[own]) < _UNLIKELY for t in tables
    )


def _is_derived(patterns: NDArray[np.bool_], counts: NDArray[np.int64], place: int) -> bool:
    """Whether a column says just that an entry is on several lists, or on all of certain ones."""
    own, others = patterns[:, place], np.delete(patterns, place, axis=1)
    if min(counts[own].sum(), counts[~own].sum()) < _DERIVED_SIZE:
        return False
    lists, always = others.sum(axis=1), others[own].all(axis=0)
    on_all = always.sum() > 1 and not others[~own][:, always].all(axis=1).any()
    return bool(on_all or lists[own].min() > lists[~own].max())
