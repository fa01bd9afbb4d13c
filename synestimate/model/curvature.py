"""The Hessian of log Z, which is the covariance of the counts that its gradient expects."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from synestimate._base.arrays import Floats, Integers
from synestimate.model.likelihood import Expectation, concept_scores
from synestimate.model.table import Table
from synestimate.model.totals import Classes, Rates

_CHUNK = 1024
_STEP = 1e-6


class Curvature(NamedTuple):
    """Second moments at one point, over the K natural weights laid flat.

    A class's *exposure* is its seen concepts plus their seen terms: the number of unseen terms
    that those concepts have is negative binomial with that size.

    Attributes:
        hessian: (K, K).
        rates: (H,) each, at this point.
        unseen_slope: (H, K) gradient of the log of each class's expected unseen concepts.
        odds_slope: (H, K) gradient of logit x_h.
        exposure_slope: (H, K) gradient of each class's expected exposure.
        exposure_covariance: (H, H) given the weights.
    """

    hessian: Floats
    rates: Rates
    unseen_slope: Floats
    odds_slope: Floats
    exposure_slope: Floats
    exposure_covariance: Floats


def by_differences(
    table: Table, expect: Callable[[Floats], Expectation], natural: Floats, classes: Classes
) -> Curvature:
    """For any model, from differences of its gradient.

    Two classes stand for all: one for the unseen concepts, and one for the seen. The second gives
    the unseen terms of seen concepts their true mean and variance.
    """
    assert table.multisets is not None

    def measure(weights: Floats) -> Floats:
        expected = expect(weights)
        unseen = expected.unseen_concepts.sum()
        synonyms = np.vdot(expected.unseen_concepts, expected.odds)
        of_seen = expected.unseen_terms.sum() - unseen - synonyms
        means = np.maximum([unseen, synonyms / unseen, of_seen], 1e-12)
        return np.append(expected.gradient, np.log(means))

    centre = measure(natural)
    # Downwards, as a step up could take u past one.
    steps = _STEP * np.eye(natural.size).reshape(-1, *natural.shape)
    slopes = np.array([centre - measure(natural - step) for step in steps])
    hessian, (unseen_slope, *odds_slopes) = slopes[:, :-3] / _STEP, slopes[:, -3:].T / _STEP
    unseen, unseen_odds, of_seen = np.exp(centre[-3:])

    size = table.multisets.sum(axis=1)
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


def of_mixture(
    table: Table,
    natural: Floats,
    expected: Expectation,
    shape: float,
    *,
    concept_slope: float = 1.0,
    classes_held: bool = False,
) -> Curvature:
    """In closed form. `expected` is log Z's at `natural`, and `shape` is the prior's α.

    `concept_slope` is 0 where a concept has no weight of its own. With `classes_held`, the seen
    concepts' classes are taken as known.
    """
    (classes, width), odds = natural.shape, expected.odds
    missed = _pattern_slopes(table, expected, np.array([-1]))[0]
    unseen = (1 + odds)[:, None] * missed
    unseen[:, 0] = concept_slope
    exposure = expected.seen.sum(axis=1) + expected.unseen_concepts
    blocks = _term_covariance(table, expected)
    blocks += _outer(expected.unseen_concepts, unseen) + _outer(
        exposure * odds * (1 + odds), missed
    )
    pull = (expected.unseen_concepts[:, None] * unseen).ravel()
    hessian = block_diag(*blocks) + np.outer(pull, pull / (table.seen + shape))

    between = np.zeros((classes, width + 1, classes, width + 1))
    if classes > 1 and not classes_held:
        between = _class_covariance(table, natural, expected, odds[:, None] * missed)
        hessian += between[:, :-1, :, :-1].reshape(hessian.shape)
    return Curvature(
        hessian=hessian,
        rates=Rates(expected.unseen_concepts, odds, expected.seen.sum(axis=1)),
        unseen_slope=block_diag(*unseen) + pull / (table.seen + shape),
        odds_slope=block_diag(*((1 + odds)[:, None] * missed)),
        exposure_slope=between[:, -1, :, :-1].reshape(classes, -1).copy(),
        exposure_covariance=between[:, -1, :, -1].copy(),
    )


def _outer(weights: Floats, vectors: Floats) -> Floats:
    return weights[:, None, None] * vectors[:, :, None] * vectors[:, None, :]


def _pattern_slopes(table: Table, expected: Expectation, patterns: Integers) -> Floats:
    """(patterns, H, width) the gradient of log f_h(a) in its own class's weights."""
    membership = expected.terms.membership[:, :, patterns].transpose(2, 0, 1)
    slopes = membership[..., None] * table.design[patterns, None, None]
    return np.pad(slopes.reshape(*slopes.shape[:2], -1), ((0, 0), (0, 0), (1, 0)))


def _term_covariance(table: Table, expected: Expectation) -> Floats:
    """(H, width, width) what not knowing each term's class adds."""
    classes, term_classes, patterns = expected.terms.membership.shape
    by_pattern = np.column_stack([expected.seen[:, :-1], expected.unseen_terms])
    columns = table.design.shape[1]
    blocks = np.zeros((classes, 1 + term_classes * columns, 1 + term_classes * columns))
    for start in range(0, patterns if term_classes > 1 else 0, _CHUNK):
        chunk = np.arange(start, min(start + _CHUNK, patterns))
        slopes = _pattern_slopes(table, expected, chunk).transpose(1, 2, 0)
        weighted = slopes * by_pattern[:, None, chunk]
        blocks -= weighted @ slopes.transpose(0, 2, 1)
        own = weighted @ table.design[chunk]
        for first in range(1, blocks.shape[1], columns):
            blocks[:, first : first + columns, first : first + columns] += own[
                :, first : first + columns
            ]
    return blocks


def _class_covariance(
    table: Table, natural: Floats, expected: Expectation, unseen_slope: Floats
) -> Floats:
    """(H, width + 1, H, width + 1) what not knowing each concept's class adds; exposure is last."""
    assert table.multisets is not None
    classes, width = natural.shape
    membership = table.memberships(concept_scores(natural, expected.terms))
    within = np.zeros((classes, width + 1, width + 1))
    covariance = np.zeros((classes * (width + 1), classes * (width + 1)))
    for start in range(0, len(table.counts), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        rows = table.multisets[chunk]
        used = np.unique(rows.indices)
        slopes = _pattern_slopes(table, expected, used)
        # The last column of a multiset stands for the concept itself.
        slopes[-1] = np.eye(width)[0]
        slopes = np.pad(slopes + unseen_slope, ((0, 0), (0, 0), (0, 1)), constant_values=1)
        scores = (rows[:, used] @ slopes.reshape(len(used), -1)).reshape(-1, classes, width + 1)
        root = np.sqrt(membership[chunk])[..., None]
        # Vanishing memberships would slow the products below with subnormal numbers.
        root[root < 1e-30] = 0
        scores *= root * np.sqrt(table.counts[chunk])[:, None, None]
        within += scores.transpose(1, 2, 0) @ scores.transpose(1, 0, 2)
        scores *= root
        flat = scores.reshape(len(scores), -1)
        covariance -= flat.T @ flat
    covariance += block_diag(*within)
    return covariance.reshape(classes, width + 1, classes, width + 1)
