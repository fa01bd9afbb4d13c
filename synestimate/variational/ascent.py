"""The paper's coordinate ascent, accelerated so that the ELBO never falls.

A sweep is a natural-gradient step, so it makes a good first guess for a quasi-Newton method: each
step here is the sweep plus an L-BFGS correction, in the logs of the concentrations. A step that
would lower the ELBO is shortened, and at last replaced by the plain sweep, which cannot.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.blas import dtrsv

from synestimate._base.arrays import Floats
from synestimate.model import dirichlet
from synestimate.model.base import Model
from synestimate.model.layout import Cells
from synestimate.model.likelihood import Data, Expectation
from synestimate.model.priors import Prior
from synestimate.model.table import Table

_PLAIN_SWEEPS = 3
_MEMORY = 10
WINDOW = 8
_LONGEST_STEP = 2.0
_LONGEST_SCALE = 20.0
# An ascent is given up when this many windows like the last would not reach its target.
_PATIENCE = 8
Size = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Solution:
    """A variational posterior.

    Attributes:
        concentration: the Dirichlets and Betas, as flat cells.
        history: the ELBO after each step; the last is this solution's.
        sweeps: how often log Z was evaluated.
        point: the means are a mode in log-ratio coordinates, and `history` holds its log density.
    """

    model: Model
    concentration: Floats
    history: Floats
    sweeps: int
    converged: bool
    point: bool = False

    @property
    def elbo(self) -> float:
        return float(self.history[-1])

    @property
    def size(self) -> tuple[int, int]:
        return self.model.size

    @property
    def cells(self) -> Cells[Floats]:
        return self.model.split(self.concentration)

    @property
    def log_weights(self) -> Floats:
        return dirichlet.log_weights(self.model, self.concentration, self.point)

    @property
    def natural(self) -> Floats:
        return self.model.natural(self.log_weights)

    def with_sources(self, places: NDArray[np.intp]) -> "Solution":
        """The solution whose source k is this one's `places[k]`."""
        cells = self.cells
        moved = cells._replace(
            listing=cells.listing[:, :, places], coverage=cells.coverage[:, places]
        )
        return replace(self, concentration=self.model.join(moved))

    def expectation(self, table: Data, prior: Prior) -> Expectation:
        return self.model.expect(table, self.natural, prior.total)


class _Point(NamedTuple):
    concentration: Floats
    elbo: float
    sweep: Floats
    gradient: Floats


def ascend(
    table: Data,
    model: Model,
    prior: Prior,
    start: Floats,
    *,
    tolerance: float = 1e-4,
    window: int = WINDOW,
    max_sweeps: int = 3000,
    target: float = -np.inf,
    free: NDArray[np.bool_] | None = None,
    to_mode: bool = False,
) -> Solution:
    """Climb until `window` steps together gain under `tolerance`, or `target` is out of reach.

    `free` marks the cells that may change, where not all may. With `to_mode` the sweeps are EM's,
    and climb the posterior density of the log ratios instead of the ELBO.
    """
    base = prior.concentrations(model)
    base_normaliser = dirichlet.log_normaliser(model, base).sum()
    sweeps = 0
    # Once glibc has freed so large an array, it reuses smaller ones' memory without page faults.
    np.empty(3_000_000)

    def evaluate(concentration: Floats) -> _Point:
        nonlocal sweeps
        sweeps += 1
        weights = dirichlet.log_weights(model, concentration, to_mode)
        expected = model.expect(table, model.natural(weights), prior.total)
        # Differences of counts can round to just under zero.
        swept = base + np.maximum(model.ties_transposed @ expected.gradient.ravel(), 0)
        if free is not None:
            swept = np.where(free, swept, concentration)
        elbo = expected.log_z + base @ weights - base_normaliser
        if not to_mode:
            elbo += dirichlet.log_normaliser(model, concentration).sum() - concentration @ weights
        slope = dirichlet.log_covariance_times(model, concentration, swept - concentration, to_mode)
        return _Point(concentration, elbo, np.log(swept / concentration), concentration * slope)

    with np.errstate(all="ignore"):
        point = evaluate(start)
        history = [point.elbo]
        secants = np.empty((0, 3, len(start)))
        converged = False
        while sweeps < max_sweeps and not converged:
            step = _direction(point, secants) if len(secants) else point.sweep
            for share in (1.0, 0.3, 0.1) if len(secants) else ():
                moved = evaluate(np.maximum(point.concentration * np.exp(share * step), base / 2))
                if moved.elbo >= point.elbo:
                    break
            else:
                secants = secants[:0]
                moved = evaluate(point.concentration * np.exp(point.sweep))
                if not moved.elbo > point.elbo:
                    # Only rounding is left to gain.
                    converged = bool(np.isfinite(moved.elbo))
                    break
            taken = np.log(moved.concentration / point.concentration)
            fall = point.gradient - moved.gradient
            if len(history) >= _PLAIN_SWEEPS and taken @ fall > 0:
                newest = [(taken, fall, point.sweep - moved.sweep)]
                secants = np.concatenate([secants[1 - _MEMORY :], newest])
            point = moved
            history.append(point.elbo)
            if len(history) > window + _PLAIN_SWEEPS:
                gain = history[-1] - history[-1 - window]
                converged = gain < tolerance
                if point.elbo + _PATIENCE * gain < target:
                    break
    concentration = point.concentration
    if to_mode:
        # The density fixes only the means; a sweep sets the counts behind them.
        concentration = concentration * np.exp(point.sweep)
    return Solution(model, concentration, np.array(history), sweeps, bool(converged), to_mode)


def _direction(point: _Point, secants: Floats) -> Floats:
    """L-BFGS, with differences of sweeps standing for the first inverse Hessian.

    Each secant is a step, and the falls in gradient and in sweep along it. The method's two loops
    are written as triangular systems.
    """
    steps, gradient_falls, sweep_falls = secants.transpose(1, 0, 2)
    curvatures = steps @ gradient_falls.T
    weights = dtrsv(curvatures, steps @ point.gradient)
    scale = curvatures[-1, -1] / (gradient_falls[-1] @ sweep_falls[-1])
    step = (point.sweep - weights @ sweep_falls) * min(max(float(scale), 1), _LONGEST_SCALE)
    shortfall = curvatures.diagonal() * weights - gradient_falls @ step
    step += dtrsv(curvatures, shortfall, trans=1) @ steps
    return step * min(1, _LONGEST_STEP / np.abs(step).max())


@dataclass(frozen=True)
class Problem:
    """`model` may have any size. The numbers of classes ascend; with none, any is admitted.

    `effort` scales the search's length, and `to_mode` is as in `ascend`.
    """

    table: Table
    prior: Prior
    model: Model
    concept_classes: tuple[int, ...] = ()
    term_classes: tuple[int, ...] = ()
    effort: float = 1.0
    to_mode: bool = False

    def sized(self, size: Size) -> Model:
        return self.model.resized(*size)

    def admits(self, size: Size) -> bool:
        asked = (self.concept_classes, self.term_classes)
        return all(not wanted or found in wanted for wanted, found in zip(asked, size, strict=True))

    @property
    def rough_tolerance(self) -> float:
        """A gain in ELBO too small to matter while models are compared."""
        return 0.02 + 5e-6 * min(self.table.seen_pairs, 200 * len(self.table.counts))
