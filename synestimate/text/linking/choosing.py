"""Of matches that share words, those that are reported, and which of them lie in another."""

from typing import NamedTuple

import numpy as np

from synestimate.text.bags import spread
from synestimate.text.linking.ancestry import Ancestry
from synestimate.text.linking.candidates import SHARED_END, SHARED_START, WHOLE, Stretches
from synestimate.text.linking.naming import REWRITTEN, Matches
from synestimate.text.linking.weights import PHRASE_IN_NAME, WORD_IN_NAME

# The default least score. Only a match that reaches it makes others nested, whatever is asked for.
LIKELY = 0.4


class Chosen(NamedTuple):
    """Rows of the matches, in the order of the text."""

    rows: np.ndarray
    score: np.ndarray
    nested: np.ndarray


def choose(matches: Matches, concept: np.ndarray, score: np.ndarray, ancestry: Ancestry) -> Chosen:
    stretches = matches.stretches
    rows = np.lexsort((stretches.gap, -stretches.end, stretches.start))
    whole = stretches.gap == WHOLE
    in_list = (stretches.gap == SHARED_END) | (stretches.gap == SHARED_START)
    as_listed = matches.as_listed

    # A concept is reported once at a place, by its longest likely name.
    one, other, inside, _ = _overlaps(stretches, rows)
    same = concept[one] == concept[other]
    one, other, inside = one[same], other[same], inside[same]
    is_name = whole & (matches.change < REWRITTEN)
    wins = (inside & is_name[one] & (score[one] >= LIKELY)) | (score[one] >= score[other])
    score = score.copy()
    np.maximum.at(score, one[wins], score[other[wins]])
    rows = rows[~np.isin(rows, np.where(wins, other, one))]

    one, other, inside, crossing = _overlaps(stretches, rows)
    crossing &= ~(in_list[one] | in_list[other]) & ~(as_listed[one] & as_listed[other])
    weaker = np.where(score[one] >= score[other], other, one)
    rows = rows[~np.isin(rows, weaker[crossing])]

    inside &= (score[one] >= LIKELY) & np.isin(one, rows)
    outer, inner = one[inside], other[inside]
    # Part of a name may be another name by chance, unless the hierarchy has it as the broader one.
    broader = ancestry.is_under(concept[outer], concept[inner]) & whole[inner]
    confirmed = np.isin(inner, inner[broader])
    rows = rows[~np.isin(rows, inner[~confirmed & ~as_listed[inner]])]
    doubted = np.unique(inner[~confirmed & is_name[outer]])
    score[doubted] *= np.where(stretches.size[doubted] > 1, PHRASE_IN_NAME, WORD_IN_NAME)
    return Chosen(rows, score[rows], np.isin(rows, inner))


def _overlaps(stretches: Stretches, rows: np.ndarray) -> tuple[np.ndarray, ...]:
    """Pairs of rows that overlap; whether the second's words are all the first's; or else any."""
    start, cut, resume, end, _ = stretches.take(rows)
    places = np.arange(len(rows))
    later, earlier = spread(places + 1, start.searchsorted(end) - places - 1)
    own = (1 << (cut - start)) - 1 | (1 << (end - start)) - (1 << (resume - start))
    first, second = own[earlier], own[later] << (start[later] - start[earlier])
    shared = first & second
    # The longer of two with one start and one end may have the gap.
    turned = (shared == first) & (shared != second)
    inside = (shared == second) | turned
    one, other = np.where(turned, later, earlier), np.where(turned, earlier, later)
    return rows[one], rows[other], inside, (shared != 0) & ~inside
