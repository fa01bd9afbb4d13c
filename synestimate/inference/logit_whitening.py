"""A whitening for many lists, where a dense one would cost too much to learn and to apply."""

from typing import Any, NamedTuple

import numpy as np

from synestimate.inference.sampler import Whitening, rewhiten
from synestimate.model.structure import Floats


class BlockWhitening(NamedTuple):
    """Diagonal, but dense among the few directions on which the total depends.

    Those are each class's mean logit, the shares and the spreads. The point is
    `diagonal * (position + basis.T @ (root − I) @ basis @ position)`.
    """

    diagonal: Floats
    basis: Floats
    root: Floats

    @classmethod
    def identity(cls, classes: int, lists: int) -> "BlockWhitening":
        block_of = np.append(np.arange(classes).repeat(lists), classes + np.arange(classes + 1))
        members = block_of == np.arange(2 * classes + 1)[:, None]
        ones = np.ones(len(block_of))
        return cls(ones, _basis(members, ones), np.eye(len(members)))

    def point(self, position: Any) -> Any:
        return self.diagonal * self._within_block(position, self.root.T)

    def position(self, point: Floats) -> Floats:
        return self._within_block(point / self.diagonal, np.linalg.inv(self.root).T)

    def _within_block(self, rows: Any, matrix: Any) -> Any:
        inside = rows @ self.basis.T
        return rows + (inside @ matrix - inside) @ self.basis

    def rewhitened(self, points: Floats, gradients: Floats) -> "BlockWhitening":
        """As `sampler.rewhiten`: the diagonal first, and then the block."""
        gradients = self._within_block(gradients, np.linalg.inv(self.root))
        diagonal = rewhiten(Whitening(0 * self.diagonal, self.diagonal), points, gradients).root
        basis = _basis(self.basis != 0, diagonal)
        gradients = (gradients * diagonal / self.diagonal) @ basis.T @ self.root
        block = Whitening(np.zeros(len(basis)), self.root)
        root = rewhiten(block, (points / diagonal) @ basis.T, gradients).root
        return BlockWhitening(diagonal, basis, root)


def _basis(members: np.ndarray, diagonal: Floats) -> Floats:
    """Orthonormal rows, each of which moves its members' points alike."""
    rows = members / diagonal
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)
