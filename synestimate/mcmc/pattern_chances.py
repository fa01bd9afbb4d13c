"""The chances of a capture table's patterns, and the way back for gradients, for many walkers.

Weights are (L, 1 + T, walkers): a seen item has class l and pattern a with log chance
weights[l] · (1, a).
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from synestimate._base.arrays import Floats

# With more lists, the factors of a pattern's chance could leave a float's range.
_MOST_GRID_LISTS = 16


class Chances(NamedTuple):
    """
    Attributes:
        scaled: (walkers, patterns), summed over the classes.
        log_scale: the log of what those were divided by.
        back: from slopes in `scaled` to those in the weights. It can be called once.
    """

    scaled: Floats
    log_scale: Any
    back: Callable[[Floats], Floats]


class Rows(NamedTuple):
    """The seen patterns, one by one."""

    design: Floats
    counts: Floats

    def cost(self, classes: int) -> float:
        return len(self.counts) * classes * (9 + self.design.shape[1] / 6)

    def chances(self, weights: Floats) -> Chances:
        each = self.design @ weights
        top = each.max(axis=0)
        np.exp(np.subtract(each, top, out=each), out=each)

        def back(slopes: Floats) -> Floats:
            return self.design.T @ np.multiply(each, slopes.T, out=each)

        return Chances(each.sum(axis=0).T, top.T, back)


class Outer(NamedTuple):
    """The patterns as those of half the lists by those of the other half, seen or not.

    A class's chances are then an outer product, which saves nearly all the exponentials.

    Attributes:
        halves: the design of each of the `rows` first halves, and then of each second half.
    """

    design: Floats
    counts: Floats
    halves: Floats
    rows: int

    def cost(self, classes: int) -> float:
        return 700 + classes * 7 * len(self.halves) + len(self.counts) * (2 + classes / 2)

    def chances(self, weights: Floats) -> Chances:
        classes, width, walkers = weights.shape
        factors = weights.transpose(2, 0, 1).reshape(-1, width) @ self.halves.T
        factors = np.exp(factors, out=factors).reshape(walkers, classes, -1)
        rows, columns = factors[..., : self.rows], factors[..., self.rows :]

        def back(slopes: Floats) -> Floats:
            slopes = slopes.reshape(walkers, self.rows, -1)
            both = factors * np.concatenate([columns @ slopes.mT, rows @ slopes], axis=2)
            listings = both.reshape(walkers * classes, -1) @ self.halves
            return listings.reshape(walkers, classes, width).transpose(1, 2, 0)

        return Chances((rows.mT @ columns).reshape(walkers, -1), 0.0, back)


def cheaper_layout(design: Floats, counts: Floats, classes: int) -> Rows | Outer:
    """Costs are in about a nanosecond for each walker."""
    rows, lists = Rows(design, counts), design.shape[1] - 1
    if lists > _MOST_GRID_LISTS:
        return rows
    first = np.arange(1 + lists) <= lists // 2
    (left, row), (right, column) = (
        np.unique(design * half, axis=0, return_inverse=True) for half in (first, ~first)
    )
    every = (left[:, None] + right).reshape(-1, 1 + lists)
    cells = np.bincount((row * len(right) + column).ravel(), counts, len(every))
    outer = Outer(every, cells.astype(float), np.vstack([left, right]), len(left))
    return outer if outer.cost(classes) < rows.cost(classes) else rows
