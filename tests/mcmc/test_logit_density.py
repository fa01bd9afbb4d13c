"""The sampler's coordinates and moves, against the prior and likelihood written out plainly."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit, log_softmax
from tables import slopes

import synestimate as se
from synestimate.mcmc.logit_anchors import Anchors, Redrawing
from synestimate.mcmc.logit_charts import Anchored
from synestimate.mcmc.logit_density import Posterior, unpack, with_logits
from synestimate.mcmc.logit_gradient import Values
from synestimate.mcmc.logit_target import LogitTarget
from synestimate.mcmc.pattern_chances import Outer, Rows, cheaper_layout
from synestimate.mcmc.whitening import BlockWhitening
from synestimate.model.mixture import OneLevel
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


def density_of(table, classes, prior, items=None):
    return LogitTarget(table, OneLevel(1, classes, table.sources), prior).density(
        items or table.seen
    )


def random_values(classes, lists, count, rng):
    logits = rng.normal(-0.5, 0.7, (classes, lists, count))
    shares = log_softmax(rng.normal(0, 0.7, (classes, count)), axis=0)
    return Values(logits, shares, rng.normal(0, 0.7, (2, count)))


def plain_parameters(values, prior):
    """Logits, the classes' shares of all items, and σ and τ, of one walker."""
    logits, seen, raw = (each[..., 0] for each in values)
    shares = np.exp(seen) / (1 - expit(-logits).prod(axis=1))
    spreads = np.log1p(np.exp(raw)) * [prior.class_spread, prior.interaction_spread]
    return logits, shares / shares.sum(), spreads


PRIORS = st.sampled_from([(0, 1), (1, 1), (3, 0.9)]).map(
    lambda total: LogitPrior((-0.5, 1.5), 1.2, 0.6, 1.7, total)
)


@settings(max_examples=20)
@given(st.integers(1, 4), st.sampled_from([2, 3, 6, 11]), PRIORS, st.booleans(), seeds)
def test_the_density_is_the_plain_one_times_the_jacobian(classes, lists, prior, anchor, seed):
    rng = np.random.default_rng(seed)
    table, values = random_table(lists, rng), random_values(classes, lists, 3, rng)
    density, anchor = density_of(table, classes, prior), anchor and classes > 2
    if anchor:
        chart = Anchored.at(density.patterns, values.log_shares[:2, 0], values.logits[:2, :, 0])
        density = replace(density, chart=chart)

    def plain(point):
        logits, shares, spreads = plain_parameters(density.values(point[:, None]), prior)
        whole = []
        if anchor:
            spare = point[2 * (1 + lists)]
            whole = [np.exp(spare - density.values(point[:, None]).log_shares[2, 0])]
        return np.concatenate([logits.ravel(), shares[1:], spreads, whole])

    points, gaps = density.chart.points(values), []
    np.testing.assert_allclose(density.values(points).rows, values.rows, atol=1e-9)
    found, gradients = density(points, True)
    np.testing.assert_allclose(density.value(points), found)
    for point, value, gradient in zip(points.T, found, gradients.T, strict=True):
        at = plain_parameters(density.values(point[:, None]), prior)
        jacobian = np.linalg.slogdet(slopes(plain, point))[1]
        gaps.append(plain_log_density(table, prior, *at) + jacobian - value)
        differences = slopes(lambda one: density.value(one[:, None]), point).ravel()
        np.testing.assert_allclose(gradient, differences, rtol=1e-3, atol=1e-3)
    assert np.ptp(gaps) < 1e-4


@settings(max_examples=10)
@given(st.integers(1, 4), st.sampled_from([2, 3, 6]), seeds)
def test_the_prior_for_jax_is_the_plain_one_times_the_jacobian(classes, lists, seed):
    rng, prior = np.random.default_rng(seed), LogitPrior((-0.5, 1.5), 1.2, 0.6, 1.7)
    table = random_table(lists, rng)
    posterior = Posterior.of(table, classes, prior, table.seen)
    empty = replace(table, counts=0 * table.counts)

    def plain(point):
        at = unpack(posterior, point)
        return np.concatenate([at.logits.ravel(), np.exp(at.log_share[1:]), at.spreads])

    gaps = []
    for point in rng.normal(0, 0.7, (3, classes * (lists + 1) + 1)):
        at = unpack(posterior, point)
        expected = plain_log_density(empty, prior, at.logits, np.exp(at.log_share), at.spreads)
        gaps.append(expected + np.linalg.slogdet(slopes(plain, point))[1] - at.log_prior)
        np.testing.assert_allclose(with_logits(posterior, point, at.logits), point, atol=1e-9)
    assert np.ptp(gaps) < 1e-6


def test_both_layouts_give_the_same_likelihood_and_gradient():
    rng = np.random.default_rng(0)
    table, weights = random_table(7, rng, 400), rng.normal(size=(6, 8, 5))
    rows = Rows(table.design[:-1], table.counts)
    outer = cheaper_layout(*rows, 6)
    assert isinstance(outer, Outer)
    found = []
    for layout in (rows, outer):
        scaled, log_scale, back = layout.chances(weights)
        found.append(((np.log(scaled) + log_scale) @ layout.counts, back(layout.counts / scaled)))
    for one, other in zip(*found, strict=True):
        np.testing.assert_allclose(one, other)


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
    rng, size = np.random.default_rng(0), 94
    basis = np.eye(7, size)
    frame = BlockWhitening(np.ones(size), basis, np.eye(7))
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


@settings(max_examples=10)
@given(seeds)
def test_walkers_come_to_number_the_anchors_alike(seed):
    rng, walkers = np.random.default_rng(seed), 40
    logits = np.array([-3.0, 2, 0, 0])[:, None, None] + rng.normal(0, 0.03, (4, 5, walkers))
    logits[2:] += rng.normal(0, 1, (2, 5, walkers))
    shares = np.log([[0.6], [0.3], [0.02], [0.02]]) + np.zeros(walkers)
    order = rng.random((4, walkers)).argsort(axis=0)
    rows = np.take_along_axis(Values(logits, shares, None).rows, order[:, None], axis=0)
    shuffled = Values(rows[:, 1:], rows[:, 0], None)
    anchors = Anchors.among(shuffled, 0)
    np.testing.assert_array_equal(anchors.renumbered(shuffled).logits[:2], logits[:2])
    np.testing.assert_array_equal(anchors.come_first(shuffled), (order[:2].T == [0, 1]).all(axis=1))


def test_jumps_keep_the_distribution_that_they_are_given():
    """With next to no data the posterior is the prior, which can be drawn from exactly."""
    rng, count, classes, lists = np.random.default_rng(0), 6000, 3, 3
    prior = LogitPrior((-0.5, 0.4), 0.6, 0.7, 2)
    table = random_table(lists, rng, 300)
    usual = np.log([0.5, 0.4]), np.array([[0.5, -1, 0], [-1.5, 0, -1]])
    chart = Anchored.at(density_of(table, classes, prior).patterns, *usual)
    density = replace(density_of(table, classes, prior, 1e-9), chart=chart)

    standard = abs(rng.standard_normal((2, count)))
    logits = (
        rng.normal(-0.5, 0.4, (lists, count))
        + 0.6 * standard[0] * rng.standard_normal((classes, 1, count))
        + 0.7 * standard[1] * rng.standard_normal((classes, lists, count))
    )
    seen = rng.dirichlet([2] * classes, count).T * (1 - expit(-logits).prod(axis=1))
    shares = np.log(seen / seen.sum(axis=0) * rng.gamma(chart.items, 1 / chart.items, count))
    before = chart.points(Values(logits, shares, np.log(np.expm1(standard))))
    jump = Redrawing(density, lambda points: np.ones(points.shape[1], bool), 2, np.zeros(3), -1.5)
    with np.errstate(invalid="ignore"):
        after = jump(before, density.value(before), rng)
    assert (after != before).any(axis=0).mean() > 0.25

    def features(points):
        flat = density.values(points).rows.reshape(-1, count)
        return np.vstack([flat, flat**2])

    changes = features(after) - features(before)
    assert (changes.std(axis=1) > 0.05).all()
    assert abs(changes.mean(axis=1) / changes.std(axis=1) * np.sqrt(count)).max() < 4
