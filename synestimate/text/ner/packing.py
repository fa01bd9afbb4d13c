"""Sentences laid out step by step, so that a loop over steps advances all of them at once."""

from typing import NamedTuple

import numpy as np


class Packing(NamedTuple):
    """All first tokens, then all second ones and so on, with the longest sentence first.

    Attributes:
        tokens: the token at each place.
        steps: the places of each step. Its sentences are the first ones of the step before.
        previous: for each place after the first step, the place of the token before.
        mirror: the place of the token that is as far from the sentence's other end.
    """

    tokens: np.ndarray
    steps: list[slice]
    previous: np.ndarray
    mirror: np.ndarray

    @property
    def firsts(self) -> slice:
        return self.steps[0]

    @property
    def later(self) -> slice:
        return slice(self.steps[0].stop, None)

    @property
    def lasts(self) -> np.ndarray:
        return self.mirror[self.firsts]

    def unpacked(self, values: np.ndarray) -> np.ndarray:
        """Values in the order of their tokens, for a packing that has every token."""
        ordered = np.empty_like(values)
        ordered[self.tokens] = values
        return ordered


def pack(bounds: np.ndarray, sentences: np.ndarray | None = None) -> Packing:
    """Pack one or more sentences of `Tokens.bounds`, by default all."""
    chosen = np.arange(len(bounds) - 1) if sentences is None else sentences
    chosen = chosen[np.argsort(bounds[chosen] - bounds[chosen + 1], kind="stable")]
    starts, lengths = bounds[chosen], bounds[chosen + 1] - bounds[chosen]
    widths = len(chosen) - np.bincount(lengths).cumsum()[:-1]
    edges = np.concatenate([[0], widths.cumsum()])
    step = np.repeat(np.arange(len(widths)), widths)
    row = np.arange(edges[-1]) - edges[step]
    return Packing(
        tokens=starts[row] + step,
        steps=list(map(slice, edges[:-1].tolist(), edges[1:].tolist())),
        previous=(edges[step - 1] + row)[len(chosen) :],
        mirror=edges[lengths[row] - 1 - step] + row,
    )
