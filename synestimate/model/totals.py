"""The totals, drawn exactly given the weights."""

from typing import NamedTuple

import numpy as np

from synestimate._base.arrays import Array, Floats, Integers
from synestimate.model.likelihood import Expectation
from synestimate.model.table import Table

Totals = dict[str, Floats]

# NumPy's Poisson sampler stops near 2^63; long before that, its noise is below a float's.
_LARGEST_RATE = 1e17


class Rates(NamedTuple):
    """All that the totals depend on, as (draws, H) arrays.

    Attributes:
        unseen: the expected unseen concepts, or items.
        odds: x_h / (1 − x_h).
        exposure: the seen concepts of the class, plus their seen terms.
    """

    unseen: Floats
    odds: Floats
    exposure: Floats


class Classes(NamedTuple):
    """The classes that each multiset's concepts may have, and their odds of missing a term.

    Attributes:
        odds: each class's x / (1 − x).
        unseen_chance: each class's part of u, the chance that a concept goes unseen.
        chance: the chances of each multiset's classes, one multiset after another.
        class_of: the class that each of those is for.
        starts: where each multiset's run begins.
    """

    odds: Floats
    unseen_chance: Floats
    chance: Floats
    class_of: Integers
    starts: Integers

    def mean(self, by_class: Floats) -> Floats:
        """For each multiset, the mean of a value that each class has."""
        return np.add.reduceat(self.chance * by_class[self.class_of], self.starts)

    def draw(self, multisets: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A class for each entry of an array of multisets."""
        # Each multiset's chances sum to one, so its run covers one unit of the running sum.
        place = np.searchsorted(self.chance.cumsum(), multisets + rng.random(multisets.shape))
        ends = np.append(self.starts[1:], len(self.chance)) - 1
        return self.class_of[np.clip(place, self.starts[multisets], ends[multisets])]


def expected_totals(table: Table, expected: Expectation) -> dict[str, Array]:
    unseen, terms = expected.unseen_concepts.sum(), expected.unseen_terms.sum()
    extra = {"items": unseen, "concepts": unseen, "pairs": terms, "synonyms": terms - unseen}
    return {name: seen + extra[name] for name, seen in table.observed.items()}


def extrapolate(concepts: int, mean: Floats, variance: Floats, rng: np.random.Generator) -> Floats:
    """The pairs that so many concepts have.

    With one γ this is eq. 13; with several, the negative binomial of the same two moments.
    """
    shape, scale = _synonyms_of(concepts, mean, variance)
    return concepts + poisson(rng.gamma(shape, scale), rng)


def pairs_chance(pairs: Integers, concepts: int, mean: Floats, variance: Floats) -> Floats:
    """The probability that `extrapolate` gives each of `pairs`, over all draws of the moments."""
    from scipy.stats import nbinom

    shape, scale = _synonyms_of(concepts, mean, variance)
    return np.array([nbinom.pmf(w - concepts, shape, 1 / (1 + scale)).mean() for w in pairs])


def _synonyms_of(concepts: int, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    synonyms = np.maximum(mean - 1, 1e-300)
    scale = np.maximum(variance / synonyms - 1, 1e-12)
    return concepts * synonyms / scale, scale


def poisson(rate: Floats, rng: np.random.Generator) -> Floats:
    return np.where(rate < _LARGEST_RATE, rng.poisson(np.minimum(rate, _LARGEST_RATE)), rate)


def draw_unseen(table: Table, rates: Rates, shape: float, rng: np.random.Generator) -> Floats:
    """(draws, H) the unseen concepts, or items, where the prior on N has this α."""
    size = table.seen + shape
    return poisson(rates.unseen * rng.gamma(size, 1 / size, (len(rates.unseen), 1)), rng)
