"""The stretches of a text whose words are the bag of a name or of a variant, gaps allowed."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from synestimate._base.limits import MAX_TERM_TOKENS
from synestimate.text.bags import spread, stretches, totals
from synestimate.text.linking.index import Index
from synestimate.text.linking.words import (
    CLOSES,
    COMMA,
    CONJUNCTION,
    FUNCTION,
    HYPHEN,
    MARK,
    NUMBER,
    OPENS,
    STOP,
    VERB,
    Words,
)

# What a gap is: none; "plantar and" between the shared end and its other conjunct, as in "palmar
# and plantar pits"; "lip and" after the shared start of "cleft lip and palate"; or any one word.
WHOLE, SHARED_END, SHARED_START, INSERTED = range(4)

_LONGEST_SIDE, _LONGEST_CONJUNCT, _LONGEST_LIST = 4, 3, 8
_LEAST_NARROWING = 3


class Stretches(NamedTuple):
    """The words from `start` up to `cut`, and from `resume` up to `end`."""

    start: np.ndarray
    cut: np.ndarray
    resume: np.ndarray
    end: np.ndarray
    gap: np.ndarray

    def take(self, rows: np.ndarray) -> "Stretches":
        return Stretches(*(column[rows] for column in self))

    @property
    def size(self) -> np.ndarray:
        return self.cut - self.start + self.end - self.resume

    def places(self) -> np.ndarray:
        """The words of each in turn."""
        places, owner = spread(self.start, self.size)
        return places + (places >= self.cut[owner]) * (self.resume - self.cut)[owner]

    def bags(self, found: Words) -> np.ndarray:
        sums = found.bags
        return sums[self.cut] - sums[self.start] + sums[self.end] - sums[self.resume]


def find_stretches(found: Words, index: Index) -> Stretches:
    known = index.known.has(found.family)
    goes_on = known & (found.joint & STOP == 0)
    several = [Stretches(*np.zeros((5, 0), np.int64))]
    for start, end in stretches(known & found.are(OPENS), goes_on, MAX_TERM_TOKENS):
        hits = np.flatnonzero(_is_name(found.bags[end] - found.bags[start], index))
        start, end = start[hits], end[hits]
        several.append(Stretches(start, end, end, end, np.full(len(hits), WHOLE)))
    several += _with_gaps(found, index, known)
    every = Stretches(*map(np.concatenate, zip(*several, strict=True)))
    return every.take(found.are(OPENS)[every.start] & found.are(CLOSES)[every.end - 1])


def _is_name(bags: np.ndarray, index: Index) -> np.ndarray:
    return index.listed.has(bags) | index.unlisted.has(bags)


def _with_gaps(found: Words, index: Index, known: np.ndarray) -> Iterator[Stretches]:
    usable = known & ~found.are(FUNCTION)
    cut, resume, gap = map(np.concatenate, zip(*_gaps(found, index, usable), strict=True))
    # How far each word's run of usable words reaches, either way.
    joined = usable & np.roll(usable, 1) & (found.joint & (STOP | MARK | COMMA) == 0)
    edges = np.flatnonzero(np.append(~joined, True))
    run = totals(~joined)[1:] - 1
    room_before, room_after = cut - edges[run[cut - 1]], edges[run[resume] + 1] - resume
    sums = found.bags
    for before in range(1, _LONGEST_SIDE + 1):
        rows = np.flatnonzero(room_before >= before)
        for after in range(1, _LONGEST_SIDE + 1):
            rows = rows[room_after[rows] >= after]
            low, high = cut[rows], resume[rows]
            bags = sums[low] - sums[low - before] + sums[high + after] - sums[high]
            hits = rows[_is_name(bags, index)]
            yield Stretches(
                cut[hits] - before, cut[hits], resume[hits], resume[hits] + after, gap[hits]
            )


def _gaps(found: Words, index: Index, usable: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    """The first word of each gap, the word after it, and its kind."""
    joint, conjunction = found.joint, found.are(CONJUNCTION)
    breaks = totals((joint & (STOP | MARK | VERB) > 0) | (found.are(FUNCTION) & ~conjunction))
    comma = joint & COMMA > 0
    parting, opens = conjunction | comma, found.are(OPENS)
    parts, conjunctions = totals(parting), totals(conjunction)

    def gaps(cut: np.ndarray, resume: np.ndarray, kind: int) -> tuple[np.ndarray, ...]:
        inside = (cut > 0) & (resume < len(found))
        cut, resume = cut[inside], resume[inside]
        fits = usable[cut - 1] & usable[resume] & (breaks[resume + 1] == breaks[cut])
        if kind == SHARED_END:
            fits &= parting[cut] & ~comma[resume] & (conjunctions[resume] == conjunctions[cut] + 1)
        else:
            fits &= ~parting[cut] & opens[cut]
        return cut[fits], resume[fits], np.full(fits.sum(), kind)

    ands = np.flatnonzero(conjunction)
    for size in range(1, _LONGEST_CONJUNCT + 1):
        last = ands[ands + size < len(found)]
        last = last[parts[last + size + 1] == parts[last + 1]]
        for listed in range(_LONGEST_LIST):
            yield gaps(last - listed, last + 1 + size, SHARED_END)
    # A later conjunct follows the conjunction, or a comma on the way to it.
    commas = np.flatnonzero(comma & ~conjunction)
    coming = np.append(ands, len(found) + _LONGEST_LIST)[ands.searchsorted(commas)]
    in_list = coming - commas <= _LONGEST_LIST
    commas, coming = commas[in_list], coming[in_list]
    commas = commas[breaks[coming + 1] == breaks[commas]]
    for (later, least), size in product(((ands + 1, 2), (commas, 1)), range(_LONGEST_LIST)):
        cut, resume, kind = gaps(later - least - size, later, SHARED_START)
        # The first conjunct is short, and only the last has a conjunction before it.
        first = np.minimum(cut + _LONGEST_CONJUNCT + 1, resume + 1)
        fits = parts[first] > parts[cut]
        fits &= conjunctions[resume - 1] == conjunctions[cut]
        yield cut[fits], resume[fits], kind[fits]
    words = np.flatnonzero(usable & ~found.are(NUMBER) & found.are(CLOSES) & (joint != HYPHEN))
    words = words[index.narrows[index.places(found.family[words])] >= _LEAST_NARROWING]
    cut, resume, kind = gaps(words, words + 1, INSERTED)
    yield cut[~comma[resume]], resume[~comma[resume]], kind[~comma[resume]]
