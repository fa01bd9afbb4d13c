"""Widening a mean-field posterior by the curvature of the collapsed model.

Mean field holds the unseen counts fixed while θ varies, and so misses nearly all of the doubt.
Linear response (Giordano, Broderick and Jordan 2015) restores it: along a direction in which a
share μ of the information comes from imputed counts, the variance grows by 1 / (1 − μ).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg

from synestimate._base.arrays import Floats
from synestimate.model import dirichlet
from synestimate.model.base import Model
from synestimate.model.curvature import Curvature
from synestimate.model.likelihood import Data
from synestimate.model.priors import Prior
from synestimate.model.table import Table
from synestimate.model.totals import Rates
from synestimate.variational.ascent import Solution

# No direction is let vary by more than this multiple of its variance under the prior.
_WIDEST = 1.5
_FLAT_SHARE_LIMIT = 0.2
_NEWTON_LIMIT = 1.0


class Doubt(NamedTuple):
    """Signs that the posterior is not Gaussian enough for its curvature to be trusted.

    Attributes:
        flat_share: of the total's variance, the share from directions whose width was capped.
        newton_shift: how far a Newton step to the mode moves the total, in standard errors.
    """

    flat_share: float
    newton_shift: float

    @property
    def is_small(self) -> bool:
        return self.flat_share <= _FLAT_SHARE_LIMIT and abs(self.newton_shift) <= _NEWTON_LIMIT


@dataclass(frozen=True, eq=False)
class Response:
    """
    Attributes:
        spread: (cells, K) its product with standard normals is added to q's draws of log θ.
        evidence_gap: what mean field takes from the log evidence, were the posterior Gaussian.
    """

    solution: Solution
    curvature: Curvature
    spread: Floats
    evidence_gap: float
    doubt: Doubt


def respond(
    table: Table, prior: Prior, solution: Solution, *, classes_held: bool = False
) -> Response:
    model = solution.model
    curved = model.curvature(table, solution.natural, prior.total, classes_held=classes_held)
    cross = model.ties @ dirichlet.log_covariance(model, solution.concentration, solution.point)
    covariance = (cross @ model.ties_transposed).toarray(order="C")
    # Weights that are constant, such as π of a single class, would make this singular.
    covariance[np.diag_indices_from(covariance)] *= 1 + 1e-9
    covariance[np.diag_indices_from(covariance)] += 1e-40
    imputed, directions = _missing_information(covariance, curved.hessian)
    del covariance
    spread = cross.T @ directions
    del directions

    level = dirichlet.simplex_totals(model, spread.T) / model.simplex_sizes
    lengths = np.einsum("cj,cj->j", spread, spread) - level**2 @ model.simplex_sizes
    widest = _WIDEST * dirichlet.trigamma(
        np.maximum(prior.concentrations(model).min(), solution.point)
    )
    cap = widest / np.maximum(lengths, widest * 1e-12)
    wanted = np.maximum(imputed, 0) / np.maximum(1 - imputed, 1e-15)
    growth = np.minimum(wanted, cap)
    spread *= np.sqrt(growth)
    return Response(
        solution=solution,
        curvature=curved,
        spread=spread,
        evidence_gap=float(np.log1p(growth).sum() / 2),
        doubt=_doubt(table, prior, solution, curved, spread, flat=wanted > cap),
    )


def _missing_information(covariance: Floats, hessian: Floats) -> tuple[Floats, Floats]:
    """Each μ, and its direction. These arrays are a fit's largest, so one is overwritten."""
    # Transposes of symmetric matrices are in the order that LAPACK can work in.
    imputed, directions = linalg.eigh(hessian.T, covariance.T, overwrite_b=True, type=2)
    return imputed, np.ascontiguousarray(directions)


def log_posterior(table: Data, model: Model, prior: Prior, logs: Floats) -> tuple[float, Floats]:
    """The collapsed log density of log ratios, and its gradient in unnormalised log weights."""
    expected = model.expect(table, model.natural(logs), prior.total)
    base = prior.concentrations(model)
    counts = base + model.ties_transposed @ expected.gradient.ravel()
    totals = dirichlet.simplex_totals(model, counts)[model.simplex_of]
    return float(expected.log_z + base @ logs), counts - np.exp(logs) * totals


def _doubt(
    table: Table,
    prior: Prior,
    solution: Solution,
    curved: Curvature,
    spread: Floats,
    flat: np.ndarray,
) -> Doubt:
    model, concentration = solution.model, solution.concentration
    pairs = model.term_weights
    pull = curved.hessian @ pairs
    slope = model.ties_transposed @ pull
    along = slope @ spread
    mean_field = dirichlet.log_covariance_times(model, concentration, slope, solution.point)
    variance = pairs @ pull + slope @ mean_field + along @ along + 1e-300

    centre = dirichlet.log_normalise(model, solution.log_weights)
    uphill = log_posterior(table, model, prior, centre)[1]
    shift = mean_field @ uphill + along @ (uphill @ spread)
    return Doubt(float(along[flat] @ along[flat] / variance), float(shift / np.sqrt(variance)))


def draw_weights(response: Response, draws: int, rng: np.random.Generator) -> Floats:
    """(draws, cells) log weights of the widened posterior, not yet normalised."""
    solution = response.solution
    model, concentration = solution.model, solution.concentration
    if solution.point:
        noise = rng.standard_normal((draws, model.cell_count)) / np.sqrt(concentration)
        means = np.exp(solution.log_weights)
        level = dirichlet.simplex_totals(model, noise * means)[:, model.simplex_of]
        weights = solution.log_weights + noise - level
    else:
        weights = dirichlet.draw_log(model, concentration, draws, rng)
    weights += rng.standard_normal((draws, response.spread.shape[1])) @ response.spread.T
    return weights


def tangent_rates(
    response: Response, weights: Floats, draws: int, rng: np.random.Generator
) -> Rates:
    """The rates behind the totals, linear in their logs; `weights` has one row, or one a draw.

    Evaluated exactly they would be biased, as a Gaussian strays from the curved ridges that the
    posterior keeps to.
    """
    solution, curved, rates = response.solution, response.curvature, response.curvature.rates
    slopes = np.vstack([curved.exposure_slope, curved.unseen_slope, curved.odds_slope])
    change = (weights - solution.log_weights) @ (solution.model.ties_transposed @ slopes.T)
    by_exposure, by_unseen, by_odds = np.hsplit(change, 3)
    variances, axes = np.linalg.eigh(curved.exposure_covariance)
    noise = rng.standard_normal((draws, len(axes))) @ (axes * np.sqrt(np.abs(variances))).T
    exposure = rates.exposure + by_exposure + noise
    exposure = np.maximum(exposure, 1e-12)
    unseen = rates.unseen * np.exp(by_unseen)
    return Rates(
        unseen=np.broadcast_to(unseen, exposure.shape),
        odds=rates.odds * np.exp(by_odds),
        exposure=exposure * rates.exposure.sum() / exposure.sum(axis=1, keepdims=True),
    )
