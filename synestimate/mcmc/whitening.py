"""Linear maps under which a posterior is about as wide in every direction."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from synestimate._base.arrays import Floats

# As many draws as this count for as much as the whitening in hand.
_WHITENING_WEIGHT = 5


class Frame(Protocol):
    """A linear map, held as arrays, from the sampler's position to the potential's point."""

    def point(self, position: Any) -> Any: ...


class Whitening(NamedTuple):
    """The sampler moves `position`, and the point is `centre + root @ position`.

    A `root` of one dimension is a diagonal.
    """

    centre: Floats
    root: Floats

    def point(self, position: Any) -> Any:
        return self.centre + (self.root @ position if self.root.ndim == 2 else self.root * position)

    def position(self, point: Floats) -> Any:
        away = point - self.centre
        return np.linalg.solve(self.root, away.T).T if self.root.ndim == 2 else away / self.root

    def rewhitened(self, points: Floats, gradients: Floats) -> "Whitening":
        return rewhiten(self, points, gradients)


def rewhiten(frame: Whitening, points: Floats, gradients: Floats) -> Whitening:
    """Whiten by the geometric mean of the draws' covariance and their gradients' inverse one.

    The gradients, which are whitened by `frame`, make this exact for a Gaussian from few draws.
    """
    both = (Whitening(0 * frame.centre, frame.root).position(points), gradients)
    if frame.root.ndim == 1:
        wide, steep = (len(x) * x.var(axis=0) + _WHITENING_WEIGHT for x in both)
        return frame._replace(root=frame.root * (wide / steep) ** 0.25)
    wide, steep = (
        (len(x) - 1) * np.atleast_2d(np.cov(x.T)) + _WHITENING_WEIGHT * np.eye(x.shape[1])
        for x in both
    )
    half = _power(steep, 0.5)
    return frame._replace(root=frame.root @ np.linalg.solve(half, _power(half @ wide @ half, 0.25)))


def _power(matrix: Floats, exponent: float) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * np.maximum(values, 1e-12) ** exponent) @ vectors.T


class BlockWhitening(NamedTuple):
    """Diagonal, but dense among the few directions on which the total depends.

    The point is `diagonal * (position + basis.T @ (root − I) @ basis @ position)`.
    """

    diagonal: Floats
    basis: Floats
    root: Floats

    def point(self, position: Any) -> Any:
        return self.diagonal * self._within_block(position, self.root.T)

    def position(self, point: Floats) -> Floats:
        return self._within_block(point / self.diagonal, np.linalg.inv(self.root).T)

    def _within_block(self, rows: Any, matrix: Any) -> Any:
        inside = rows @ self.basis.T
        return rows + (inside @ matrix - inside) @ self.basis

    def rewhitened(self, points: Floats, gradients: Floats) -> "BlockWhitening":
        """As `rewhiten`: the diagonal first, and then the block."""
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
