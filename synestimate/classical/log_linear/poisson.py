"""Many Poisson regressions on the columns of one design at once, by Newton's method.

With empty cells the maximum may lie at infinity. The means still converge, some of them to zero
(Fienberg and Rinaldo 2012), and an effect has an estimate if the other cells determine it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import pdtr, pdtrc

from synestimate._base.arrays import Floats
from synestimate.classical.log_linear.design import Design

Mask = NDArray[np.bool_]

_MOST_STEPS, _MOST_HALVINGS, _LONGEST_STEP = 300, 60, 4.0
# Added to a matrix with a unit diagonal, so that it can be singular.
_RIDGE = 1e-13
_UNDETERMINED = 1e-4


class Regressions(NamedTuple):
    """Each array has a row for each regression.

    Attributes:
        effects: zero for a column that is not used, or that only empty cells have.
        log_means: minus infinity in the cells of such a column.
        vanishing: the empty cells whose means are all but zero.
    """

    effects: Floats
    log_means: Floats
    vanishing: Mask
    converged: Mask


def regress(
    design: Design, offset: Floats, counts: Floats, used: Mask, start: Floats
) -> Regressions:
    """The maximum-likelihood fit of each row of `used`.

    Args:
        design: no column has both signs.
        used: (regressions, columns).
        start: (columns,) effects to set out from. The first column is the intercept.
    """
    # Lists that never meet have an effect of minus infinity, and their cells are left out.
    values = design.values
    empty = counts @ values == 0
    ruled_out = (used & empty) @ (values != 0).T if empty.any() else False
    used = used & ~empty
    effects = start * used
    log_means = np.where(ruled_out, -np.inf, effects @ values.T + offset)
    highest = log_means.max(axis=1, keepdims=True)
    shift = np.log(counts.sum() / np.exp(log_means - highest).sum(axis=1, keepdims=True)) - highest
    effects[:, :1] += shift
    log_means += shift

    negligible = max(1e-6, 1e-11 * counts.sum())
    active = np.arange(len(used))
    for _ in range(_MOST_STEPS):
        means = np.exp(log_means[active])
        slope = (counts - means) @ values * used[active]
        matrix, scale = _normalised(design, means, used[active])
        step = scale * np.linalg.solve(matrix, (scale * slope)[..., None])[..., 0]
        change = step @ values.T
        length = _step_lengths(counts, log_means[active], means, change)[:, None]
        effects[active] += length * step
        log_means[active] += length * change
        if not len(active := active[(step * slope).sum(axis=1) > negligible / 100]):
            break
    vanishing = (counts == 0) & (log_means < np.log(negligible))
    return Regressions(effects, log_means, vanishing, ~np.isin(np.arange(len(used)), active))


def covariances(design: Design, means: Floats, used: Mask) -> Floats:
    """(regressions, columns, columns). They mean something for the effects that are determined."""
    matrix, scale = _normalised(design, means, used)
    return np.linalg.inv(matrix) * scale[:, :, None] * scale[:, None, :]


def determined(design: Design, cells: Mask, used: Mask) -> tuple[Mask, NDArray[np.int64]]:
    """Which effects the means of these cells determine, and the rank of each design on them."""
    matrix, scale = _normalised(design, cells.astype(float), used)
    # The diagonal of the projection on the null space.
    loose = _RIDGE * np.linalg.inv(matrix).diagonal(axis1=1, axis2=2)
    present = scale > 0
    rank = present.sum(axis=1) - loose.sum(axis=1).round().astype(np.int64)
    return present & (loose < _UNDETERMINED), rank


def smaller_tails(counts: Floats, means: Floats) -> Floats:
    """The chance of so few or of so many, whichever is less."""
    at_least = np.where(counts > 0, pdtrc(np.maximum(counts - 1, 0), means), 1)
    return np.minimum(pdtr(counts, means), at_least)


def _normalised(design: Design, weights: Floats, used: Mask) -> tuple[Floats, Floats]:
    """The weighted cross-products with a unit diagonal, and the scale that gave it."""
    products = design.products(weights)
    diagonal = products.diagonal(axis1=1, axis2=2)
    scale = (used & (diagonal > 1e-250)) / np.sqrt(np.maximum(diagonal, 1e-250))
    products *= scale[:, :, None]
    products *= scale[:, None, :]
    np.einsum("bii->bi", products)[:] = 1 + _RIDGE
    return products, scale


def _step_lengths(counts: Floats, log_means: Floats, means: Floats, change: Floats) -> Floats:
    """The share of each step that is taken: as much as raises the likelihood."""
    length = _LONGEST_STEP / np.maximum(np.abs(change[:, counts > 0]).max(axis=1), _LONGEST_STEP)
    rise, before = change @ counts, means.sum(axis=1)
    for _ in range(_MOST_HALVINGS):
        after = np.exp(np.minimum(log_means + length[:, None] * change, 600)).sum(axis=1)
        if not (worse := length * rise - after + before < -1e-13 * before).any():
            break
        length[worse] /= 2
    return length
