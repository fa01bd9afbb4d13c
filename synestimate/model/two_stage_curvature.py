"""The two-stage model's curvature. It has few parameters, so differences of gradients serve."""

import numpy as np

from synestimate.model import two_stage
from synestimate.model.curvature import Curvature
from synestimate.model.kernels import Classes
from synestimate.model.structure import Floats, Structure
from synestimate.model.table import Table
from synestimate.model.totals import Rates

_STEP = 1e-6


def two_stage_curvature(
    table: Table, structure: Structure, natural: Floats, total_prior: tuple[float, float]
) -> Curvature:
    """Two classes stand for the thousands: one for the unseen concepts, and one for the seen.

    The second gives the unseen terms of seen concepts their true mean and variance.
    """

    def measure(weights: Floats) -> Floats:
        expected = two_stage.expect(table.coverage, structure, weights, total_prior)
        unseen = expected.unseen_concepts.sum()
        synonyms = np.vdot(expected.unseen_concepts, expected.odds)
        of_seen = expected.unseen_terms.sum() - unseen - synonyms
        means = np.maximum([unseen, synonyms / unseen, of_seen], 1e-12)
        return np.append(expected.gradient, np.log(means))

    centre = measure(natural)
    # Downwards, as a step up could take u past one.
    slopes = np.array([centre - measure(natural - step) for step in _STEP * np.eye(natural.size)])
    hessian, (unseen_slope, *odds_slopes) = slopes[:, :-3] / _STEP, slopes[:, -3:].T / _STEP
    unseen, unseen_odds, of_seen = np.exp(centre[-3:])

    classes, size = Classes(table, structure, natural), table.coverage.exposure
    mean, square = classes.mean(classes.odds), classes.mean(classes.odds**2)
    excess = table.counts @ (size * square + size**2 * (square - mean**2))
    seen_odds = max(excess / of_seen, 1e-12)
    return Curvature(
        hessian=(hessian + hessian.T) / 2,
        rates=Rates(
            *np.array([[unseen, 0], [unseen_odds, seen_odds], [0, of_seen / seen_odds]]),
        ),
        unseen_slope=np.array([unseen_slope, 0 * unseen_slope]),
        odds_slope=np.array(odds_slopes),
        exposure_slope=np.zeros((2, natural.size)),
        exposure_covariance=np.zeros((2, 2)),
    )
