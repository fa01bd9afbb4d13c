"""The sampler's coordinates and moves, against the prior and likelihood written out plainly."""

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit
from tables import slopes

import synestimate as se
from synestimate.mcmc import logit_jumps
from synestimate.mcmc.logit_density import Posterior, potential, renumbered, unpack, with_logits
from synestimate.mcmc.whitening import BlockWhitening
from synestimate.model.priors import LogitPrior, draw_list_effects
from synestimate.model.table import Table

seeds = st.integers(0, 2**32)


def random_table(lists, rng, items=40):
    return Table.of(se.annotate(np.vstack([rng.random((items, lists)) < 0.3, np.ones(lists)])))


def logit_covariance(prior, classes, lists, sigma, tau):
    """Of the flattened logits, and of them with b."""
    of_list = np.tile(np.eye(lists), (classes, 1)) * prior.list_effect[1]
    of_class = np.eye(classes).repeat(lists, axis=0) * sigma
    covariance = of_list @ of_list.T + of_class @ of_class.T + tau**2 * np.eye(classes * lists)
    return covariance, of_list * prior.list_effect[1]


def plain_log_density(table, prior, logits, shares, spreads):
    covariance, _ = logit_covariance(prior, *logits.shape, *spreads)
    patterns, chances = table.design[:, None, 1:], expit(logits)
    *seen, missed = np.where(patterns, chances, 1 - chances).prod(axis=-1) @ shares
    shape, rate = prior.total
    return (
        table.counts @ np.log(seen)
        - (table.seen + shape) * np.log1p(-rate * missed)
        + stats.multivariate_normal(cov=covariance).logpdf(logits.ravel() - prior.list_effect[0])
        + stats.halfnorm(scale=[prior.class_spread, prior.interaction_spread]).logpdf(spreads).sum()
        + (prior.term_share - 1) * np.log(shares).sum()
    )


@settings(max_examples=20)
@given(
    st.integers(1, 4),
    st.sampled_from([2, 3, 6, 11]),
    st.sampled_from([(0, 1), (1, 1), (3, 0.9)]),
    seeds,
)
def test_the_potential_is_the_plain_density_times_the_jacobian(classes, lists, total, seed):
    rng, prior = np.random.default_rng(seed), LogitPrior((-0.5, 1.5), 1.2, 0.6, 1.7, total)
    table = random_table(lists, rng)
    posterior = Posterior.of(table, classes, prior, table.seen)

    def plain(point):
        at = unpack(posterior, point)
        return np.concatenate([at.logits.ravel(), np.exp(at.log_share[1:]), at.spreads])

    gaps = []
    for point in rng.normal(0, 0.7, (3, classes * (lists + 1) + 1)):
        at = unpack(posterior, point)
        expected = plain_log_density(table, prior, at.logits, np.exp(at.log_share), at.spreads)
        jacobian = np.linalg.slogdet(slopes(plain, point))[1]
        gaps.append(expected + jacobian + potential(posterior, point))
        np.testing.assert_allclose(with_logits(posterior, point, at.logits), point, atol=1e-9)
    assert np.ptp(gaps) < 1e-6


def test_list_effects_have_their_gaussian_conditional():
    rng, prior, count = np.random.default_rng(0), LogitPrior(), 40_000
    logits, sigma, tau = rng.normal(-2, 1, (3, 4)), 0.8, 1.1
    covariance, cross = logit_covariance(prior, 3, 4, sigma, tau)
    weights = np.linalg.solve(covariance, cross).T
    mean, left = -1 + weights @ (logits.ravel() + 1), 4 * np.eye(4) - weights @ cross
    spreads = np.full(count, sigma), np.full(count, tau)
    drawn = draw_list_effects(prior, np.tile(logits, (count, 1, 1)), *spreads, rng)
    standard = np.linalg.solve(np.linalg.cholesky(left), (drawn - mean).T)
    np.testing.assert_allclose(standard.mean(axis=1), 0, atol=4 / np.sqrt(count))
    np.testing.assert_allclose(np.cov(standard), np.eye(4), atol=4 * np.sqrt(2 / count))


def test_the_block_whitening_learns_a_gaussian_that_a_diagonal_cannot():
    rng, frame = np.random.default_rng(0), BlockWhitening.identity(3, 30)
    basis, size = frame.basis, len(frame.diagonal)
    root = np.eye(size) + basis.T @ rng.normal(0, 3, (len(basis), len(basis))) @ basis
    covariance = root @ root.T

    def matrix():
        return frame.point(np.eye(size)).T

    def condition():
        return np.linalg.cond(np.linalg.solve(matrix(), root))

    assert condition() > 10
    for _ in range(4):
        points = rng.standard_normal((400, size)) @ root.T
        frame = frame.rewhitened(points, np.linalg.solve(covariance, points.T).T @ matrix())
    assert condition() < 2
    np.testing.assert_allclose(frame.point(frame.position(points)), points, atol=1e-9)


@settings(max_examples=15)
@given(st.permutations(range(4)), seeds)
def test_anchors_get_their_numbers_back(order, seed):
    rng = np.random.default_rng(seed)
    table = random_table(5, rng)
    posterior = Posterior.of(table, 4, LogitPrior(), table.seen)
    run = np.tile([[2.0], [-4], [0], [0]], (30, 1, 5))
    run[:, 2:] = rng.normal(-1, 1, (30, 2, 5))
    blank = np.append(np.zeros(20), [1, 0.5, -0.5, 0, 0])
    points = np.array([with_logits(posterior, blank, one) for one in run])
    anchoring = logit_jumps.find_anchors(posterior, points)
    mixed = np.array([renumbered(point, np.array(order)) for point in points])
    point = logit_jumps.restored(posterior, anchoring, mixed)
    assert (point is None) == (order[:2] == [0, 1])
    point = mixed[-1] if point is None else point
    np.testing.assert_allclose(unpack(posterior, point).logits[:2], run[-1, :2])
    assert potential(posterior, point) == pytest.approx(potential(posterior, points[-1]))


@pytest.mark.usefixtures("float64")
def test_jumps_keep_the_distribution_that_they_are_given():
    """With no data the posterior is the prior, which can be drawn from exactly."""
    rng, count, classes, lists = np.random.default_rng(0), 6000, 3, 3
    prior = LogitPrior(list_effect=(-0.5, 0.4), class_spread=0.6, term_share=2)
    table = random_table(lists, rng, 300)
    weighed = Posterior.of(table, classes, prior, table.seen)
    posterior = Posterior.of(table, classes, prior, 0.0)

    spreads = abs(rng.normal(0, [0.6, 0.7], (count, 2)))
    logits = (
        rng.normal(-0.5, 0.4, (count, 1, lists))
        + spreads[:, :1, None] * rng.standard_normal((count, classes, 1))
        + spreads[:, 1:, None] * rng.standard_normal((count, classes, lists))
    )
    seen = np.log(rng.dirichlet([2] * classes, count) * (1 - expit(-logits).prod(axis=-1)))
    ratios = (seen - seen.mean(axis=1, keepdims=True))[:, :-1]
    raw = np.log(np.expm1(spreads / [0.6, 0.7]))
    blank = np.hstack([np.zeros((count, classes * lists)), ratios, raw])
    before = np.array([with_logits(posterior, *one) for one in zip(blank, logits, strict=True)])

    # A run in which the first two classes stand still and the third wanders.
    run = np.tile([[0.5, -1, 0], [-1.5, 0, -1], [0, 0, 0]], (50, 1, 1))
    run[:, 2] = rng.normal(size=(50, lists))
    still = np.zeros(before.shape[1])
    anchoring = logit_jumps.find_anchors(
        weighed, np.array([with_logits(weighed, still, one) for one in run])
    )
    assert anchoring.anchored.tolist() == [1, 1, 0]
    noise = logit_jumps.draw_noise(anchoring, count, rng)
    after = before + np.array(
        jax.jit(jax.lax.map, static_argnums=0)(
            lambda one: logit_jumps.jump(posterior, anchoring, *one), (before, noise)
        )
    )
    assert (after != before).any(axis=1).mean() > 0.25

    def features(points):
        at = unpack(posterior, points)
        flat = np.hstack([at.logits.reshape(count, -1), at.log_seen_share])
        return np.hstack([flat, flat**2])

    changes = features(after) - features(before)
    assert (changes.std(axis=0) > 0.05).all()
    assert abs(changes.mean(axis=0) / changes.std(axis=0) * np.sqrt(count)).max() < 4
