"""What a log-linear model is made of, and which models there are."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from synestimate._base.arrays import Floats, Integers

# A set of lists, with a bit for each. The empty set is the intercept.
Term = int
_STEEPEST = 1e12


class Curve(NamedTuple):
    """A function of how many lists have an item (Rivest and Baillargeon 2007).

    `shape` is θ, or the number of lists from which one of Chao's terms starts to rise.
    """

    kind: str
    shape: float = 0

    def at(self, times: Integers) -> Floats:
        match self.kind:
            case "alike":
                return times.astype(float)
            case "darroch":
                return times**2 / 2
            case "poisson":
                return np.expm1(times * np.log(self.shape))
            case "gamma":
                return -np.log1p(times / self.shape)
        return np.maximum(times - self.shape + 1.0, 0)

    def too_steep(self, lists: int) -> bool:
        """Whether it spans more than double precision can fit."""
        return self.kind == "poisson" and lists * np.log(self.shape) > np.log(_STEEPEST)

    def __str__(self) -> str:
        return f"{self.kind}{self.shape:g}" if self.shape else self.kind


Column = Term | Curve
ALIKE, CHAO, DARROCH = Curve("alike"), Curve("chao"), Curve("darroch")


class Structure(NamedTuple):
    """A hierarchical model.

    Attributes:
        interactions: terms of two lists or more, with every such term that they contain.
        alike: whether all lists share one effect, which leaves no room for interactions.
    """

    interactions: frozenset[Term] = frozenset()
    heterogeneity: Curve | None = None
    alike: bool = False

    def columns(self, lists: int, most_times: int) -> list[Column]:
        """Chao's terms end with the first that no item reaches, as no later one could be kept."""
        effects: list[Column] = [ALIKE] if self.alike else [1 << k for k in range(lists)]
        curves = [self.heterogeneity] if self.heterogeneity else []
        if self.heterogeneity == CHAO:
            curves = [Curve("chao", start) for start in range(3, min(lists, most_times + 1) + 1)]
        return [0, *effects, *sorted(self.interactions), *curves]

    @property
    def maximal(self) -> list[Term]:
        """The interactions that no other contains, in the order in which they are written."""
        inner = {part for term in self.interactions for part in _one_less(term)}
        return sorted(self.interactions - inner, key=lambda t: (-t.bit_count(), members(t)))

    def toggled(self, term: Term) -> "Structure":
        return self._replace(interactions=self.interactions ^ {term})

    def additions(self, lists: int, order: int) -> list[Term]:
        """The terms that could enter with the model staying hierarchical."""
        grown = {term | 1 << k for term in self.interactions for k in range(lists)}
        return sorted(
            term
            for term in grown.union(terms_of_order(lists, 2)) - self.interactions
            if term.bit_count() <= order and _one_less(term) <= self.interactions
        )


def members(term: Term) -> list[int]:
    return [k for k in range(term.bit_length()) if term >> k & 1]


def terms_of_order(lists: int, order: int) -> list[Term]:
    return [sum(1 << k for k in each) for each in combinations(range(lists), order)]


def hierarchy(terms: Iterable[Term]) -> frozenset[Term]:
    """The interactions among these terms, and all that they contain."""
    found: set[Term] = set()
    layer = {term for term in terms if term.bit_count() > 1}
    while layer:
        found |= layer
        layer = {part for term in layer for part in _one_less(term)} - found
    return frozenset(found)


def hierarchies(lists: int, order: int) -> Iterator[frozenset[Term]]:
    """Every hierarchical set of interactions of at most so many lists."""

    def extended(chosen: frozenset[Term], size: int) -> Iterator[frozenset[Term]]:
        candidates = terms_of_order(lists, size) if size <= order else []
        allowed = [term for term in candidates if _one_less(term) <= chosen]
        yield chosen
        for count in range(1, len(allowed) + 1):
            for added in combinations(allowed, count):
                yield from extended(chosen.union(added), size + 1)

    return extended(frozenset(), 2)


@cache
def _one_less(term: Term) -> frozenset[Term]:
    """The interactions that lack one list of this one."""
    return frozenset(term ^ 1 << k for k in members(term) if term.bit_count() > 2)
