"""The columns of a model at each cell, and their weighted cross-products."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from synestimate._base.arrays import Floats, Integers
from synestimate.classical.log_linear.structure import Column, Curve

# With fewer lists, the plain product is the quicker.
_MANY_LISTS = 8


@dataclass(frozen=True, eq=False)
class Design:
    """Some columns, terms before curves, at some cells.

    Attributes:
        terms: (cells,) each cell's lists as bits; zero where the lists are alike.
        times: (cells,) how many lists that is.
    """

    terms: Integers
    times: Integers
    columns: Sequence[Column]

    @cached_property
    def values(self) -> Floats:
        """(cells, columns)."""
        values = np.empty((len(self.columns), len(self.terms)))
        for row, each in zip(values, self.columns, strict=True):
            row[:] = each.at(self.times) if isinstance(each, Curve) else self.terms & each == each
        return values.T

    def products(self, weights: Floats) -> Floats:
        """(rows, columns, columns), for each row of weights on the cells.

        That of two terms is the weight of the patterns that contain both. With the patterns on a
        grid, of half the lists by the other half, two small products give all such sums.
        """
        if self._lists < _MANY_LISTS:
            return (self.values.T * weights[:, None, :]) @ self.values
        (down, rows), (across, columns) = self._halves
        grid = np.zeros((len(weights), 1 << self._lists))
        grid[:, self.terms] = weights
        sums = down @ grid.reshape(len(weights), down.shape[1], across.shape[1]) @ across.T
        plain, width = len(rows), len(self.columns)
        products = np.empty((len(weights), width, width))
        products[:, :plain, :plain] = sums[:, rows, columns]
        products[:, plain:] = (self.values.T[plain:] * weights[:, None, :]) @ self.values
        products[:, :, plain:] = products[:, plain:].transpose(0, 2, 1)
        return products

    @cached_property
    def _lists(self) -> int:
        return int(self.terms.max()).bit_length()

    @cached_property
    def _halves(self) -> list[tuple[Floats, Integers]]:
        """Which half-patterns contain each set of lists, and the set of each two terms."""
        plain = np.array([each for each in self.columns if not isinstance(each, Curve)])
        halves, low = [], self._lists // 2
        for part, lists in ((plain >> low, self._lists - low), (plain % (1 << low), low)):
            sets, places = np.unique(part[:, None] | part, return_inverse=True)
            contain = np.arange(1 << lists) & sets[:, None] == sets[:, None]
            halves.append((contain.astype(float), places))
        return halves
