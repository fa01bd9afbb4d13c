"""The names that a terminology does not list, but that its rules make of those that it does."""

from typing import NamedTuple

import numpy as np

from synestimate.text.linking.ancestry import Ancestry
from synestimate.text.linking.rewrites import Names, Parts, Rules, rewritten
from synestimate.text.ner.bags import Bags, spread

_MOST_PER_TERM, _MOST_IN_ALL = 24, 8_000_000
# Terms of up to so many words may be changed in two places, by their few best edits.
_LONGEST_TWICE, _BEST_FEW = 4, 8
_WEAKEST = 0.02
# A name for another concept competes if it is at least this share as strong.
_RIVAL = 0.5


class Variants(NamedTuple):
    """Bags in ascending order, each with the term that most likely gave it.

    Attributes:
        usual, safe: the products of its rules'.
        shortened: whether words were left out.
        rivals: how many other concepts have nearly as good a claim, its own descendants aside.
    """

    bag: np.ndarray
    term: np.ndarray
    usual: np.ndarray
    safe: np.ndarray
    shortened: np.ndarray
    rivals: np.ndarray


class _Edits(NamedTuple):
    """`start` and `end` are the places of the words that go."""

    term: np.ndarray
    bag: np.ndarray
    usual: np.ndarray
    safe: np.ndarray
    shortened: np.ndarray
    start: np.ndarray
    end: np.ndarray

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
    names: Names, parts: Parts, rules: Rules, alternatives: np.ndarray, ancestry: Ancestry
) -> Variants:
    """`alternatives` marks the parts that may go by themselves, as "Aplasia/" before Hypoplasia."""
    most = int(np.clip(_MOST_IN_ALL // len(names.bag), 2, _MOST_PER_TERM))
    several = []
    for part, rule, bag in rewritten(names.bag[parts.term], parts.bag, rules):
        edits = _edits(parts, part, bag, rules.usual[rule], rules.safe[rule], rules.new[rule] == 0)
        stays = names.size[edits.term] - parts.size[part] * edits.shortened > edits.shortened
        several.append(edits.take(stays & (edits.strength >= _WEAKEST)).best(most))
    part, sure = np.flatnonzero(alternatives), np.ones(alternatives.sum())
    bag = names.bag[parts.term[part]] - parts.bag[part]
    once = _joined([*several, _edits(parts, part, bag, sure / 2, sure, sure > 0)]).best(most)
    every = _joined([once, _twice(once, names).best(most)])
    every = every.take(~Bags(np.unique(names.bag)).has(every.bag))
    return _strongest(every, names.concept, ancestry)


def _edits(parts: Parts, part: np.ndarray, bag: np.ndarray, *rest: np.ndarray) -> _Edits:
    usual, safe, shortened = rest
    start = parts.place[part]
    return _Edits(parts.term[part], bag, usual, safe, shortened, start, start + parts.size[part])


def _twice(once: _Edits, names: Names) -> _Edits:
    few = once.take(names.size[once.term] <= _LONGEST_TWICE).best(_BEST_FEW)
    rows = np.arange(len(few.term))
    later, earlier = spread(rows + 1, few.term.searchsorted(few.term, "right") - rows - 1)
    one, other = few.take(earlier), few.take(later)
    both = one._replace(
        bag=one.bag + other.bag - names.bag[one.term],
        usual=one.usual * other.usual,
        safe=one.safe * other.safe,
        shortened=one.shortened | other.shortened,
    )
    apart = (one.end <= other.start) | (other.end <= one.start)
    return both.take(apart & ~(one.shortened & other.shortened) & (both.strength >= _WEAKEST))


def _strongest(edits: _Edits, concept_of: np.ndarray, ancestry: Ancestry) -> Variants:
    edits = edits.take(np.lexsort((edits.term, -edits.strength, edits.bag)))
    lead = edits.bag.searchsorted(edits.bag)
    concept, strength = concept_of[edits.term], edits.strength
    rival = np.flatnonzero((concept != concept[lead]) & (strength >= _RIVAL * strength[lead]))
    # Of a concept and its ancestor, the ancestor is right either way.
    broader = rival[ancestry.is_under(concept[lead[rival]], concept[rival])][::-1]
    chosen = np.arange(len(lead))
    chosen[lead[broader]] = broader
    rival = rival[~ancestry.is_under(concept[rival], concept[chosen[lead[rival]]])]
    others = np.unique(lead[rival] << 32 | concept[rival]) >> 32
    leads = np.flatnonzero(lead == np.arange(len(lead)))
    best = edits.take(chosen[leads])
    return Variants(
        best.bag,
        best.term.astype(np.int32),
        best.usual.astype(np.float32),
        best.safe.astype(np.float32),
        best.shortened,
        np.bincount(others, minlength=len(lead))[leads].astype(np.int32),
    )
