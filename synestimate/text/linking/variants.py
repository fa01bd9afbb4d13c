"""The names that a terminology does not list, but that its rules make of those that it does."""

from typing import NamedTuple

import numpy as np

from synestimate.text.bags import Bags, number_of, spread, stretches, totals
from synestimate.text.language.families import family_of
from synestimate.text.linking.ancestry import Ancestry
from synestimate.text.linking.rewrites import Names, Parts, Rules, rewritten

_MOST_PER_TERM, _MOST_IN_ALL = 24, 2_000_000
# Terms of up to so many words may be changed in two places, by their few best edits.
_LONGEST_TWICE, _BEST_FEW = 4, 16
_WEAKEST = 0.06
_LONGEST_WITHIN = 6
# A name for another concept competes if it is at least this share as strong.
_RIVAL = 0.5


class Variants(NamedTuple):
    """Bags in ascending order, each with the term that most likely gave it.

    Attributes:
        usual, safe: the products of its rules'.
        shortened: whether words were left out.
        unlike: whether none of the term's words stayed. "Abnormal" stays in any of its guises.
        within: how many concepts have it inside a name, as many have "corpus callosum".
        rivals: how many other concepts have nearly as good a claim, its own descendants aside.
    """

    bag: np.ndarray
    term: np.ndarray
    usual: np.ndarray
    safe: np.ndarray
    shortened: np.ndarray
    unlike: np.ndarray
    within: np.ndarray
    rivals: np.ndarray


class _Edits(NamedTuple):
    """`taken` has a bit for each word of the term that goes."""

    term: np.ndarray
    bag: np.ndarray
    usual: np.ndarray
    safe: np.ndarray
    shortened: np.ndarray
    taken: np.ndarray

    @property
    def strength(self) -> np.ndarray:
        return np.sqrt(self.usual) * self.safe

    def take(self, rows: np.ndarray) -> "_Edits":
        return _Edits(*(column[rows] for column in self))

    def best(self, most: int) -> "_Edits":
        """Those of each term, by term."""
        order = np.lexsort((-self.strength, self.term))
        term = self.term[order]
        return self.take(order[np.arange(len(term)) - term.searchsorted(term) < most])


def _joined(several: list[_Edits]) -> _Edits:
    return _Edits(*map(np.concatenate, zip(*several, strict=True)))


def find_variants(
    names: Names, parts: Parts, rules: Rules, needless: np.ndarray, ancestry: Ancestry
) -> Variants:
    """`needless` marks the parts that may be left out with no rule for it."""
    most = int(np.clip(_MOST_IN_ALL // max(len(np.unique(parts.term)), 1), 2, _MOST_PER_TERM))
    several = []
    for part, rule, bag in rewritten(names.bag[parts.term], parts.bag, rules):
        edits = _edits(parts, part, bag, rules.usual[rule], rules.safe[rule], rules.new[rule] == 0)
        stays = names.size[edits.term] - parts.size[part] * edits.shortened > edits.shortened
        several.append(edits.take(stays & (edits.strength >= _WEAKEST)).best(most))
    part, sure = np.flatnonzero(needless), np.ones(needless.sum())
    bag = names.bag[parts.term[part]] - parts.bag[part]
    once = _joined([*several, _edits(parts, part, bag, sure / 2, sure, sure > 0)]).best(most)
    every = _joined([once, _twice(once, names).best(2 * most)])
    every = every.take(~Bags(np.unique(names.bag)).has(every.bag))
    return _strongest(every, names, ancestry)


def _edits(parts: Parts, part: np.ndarray, bag: np.ndarray, *rest: np.ndarray) -> _Edits:
    usual, safe, shortened = rest
    return _Edits(parts.term[part], bag, usual, safe, shortened, parts.taken[part])


def _twice(once: _Edits, names: Names) -> _Edits:
    few = once.take(names.size[once.term] <= _LONGEST_TWICE)
    # The pairs of a term are half the square of its edits.
    affordable = np.sqrt(2 * _MOST_IN_ALL / max(len(np.unique(few.term)), 1))
    few = few.best(int(np.clip(affordable, 2, _BEST_FEW)))
    rows = np.arange(len(few.term))
    later, earlier = spread(rows + 1, few.term.searchsorted(few.term, "right") - rows - 1)
    one, other = few.take(earlier), few.take(later)
    both = one._replace(
        bag=one.bag + other.bag - names.bag[one.term],
        usual=one.usual * other.usual,
        safe=one.safe * other.safe,
        shortened=one.shortened | other.shortened,
        taken=one.taken | other.taken,
    )
    apart = one.taken & other.taken == 0
    return both.take(apart & ~(one.shortened & other.shortened) & (both.strength >= _WEAKEST))


def _strongest(edits: _Edits, names: Names, ancestry: Ancestry) -> Variants:
    edits = edits.take(np.lexsort((edits.term, -edits.strength, edits.bag)))
    strength = edits.strength
    edits = edits.take(strength >= _RIVAL * strength[edits.bag.searchsorted(edits.bag)])
    chosen, rivals = ancestry.settle(edits.bag, names.concept[edits.term])
    best = edits.take(chosen)
    abnormal = totals(names.families == number_of(family_of("abnormal")))
    is_plain = np.diff(abnormal[totals(names.size)]) == 0
    return Variants(
        best.bag,
        best.term.astype(np.int32),
        best.usual.astype(np.float32),
        best.safe.astype(np.float32),
        best.shortened,
        (best.taken == (1 << names.size[best.term]) - 1) & is_plain[best.term],
        _within(best.bag, names).clip(max=255).astype(np.uint8),
        rivals.clip(max=255).astype(np.uint8),
    )


def _within(bags: np.ndarray, names: Names) -> np.ndarray:
    term = np.repeat(np.arange(len(names.size)), names.size)
    sums, sought, found = totals(names.families), Bags(bags), []
    for start, end in stretches(term >= 0, np.diff(term, prepend=-1) == 0, _LONGEST_WITHIN):
        places, rows = sought.find(sums[end] - sums[start])
        found.append(places << 32 | names.concept[term[start[rows]]])
    return np.bincount(np.unique(np.concatenate(found)) >> 32, minlength=len(bags))
