from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from tables import slopes

import synestimate as se
from synestimate.classical.estimators import chao, independence, jackknife
from synestimate.classical.log_linear.cells import Counts
from synestimate.classical.log_linear.search import Plan
from synestimate.classical.log_linear.structure import Structure
from synestimate.results.floor import chao_limit, floors

PATTERNS = np.array(list(product([False, True], repeat=4)))


def log_linear(patterns, counts):
    table = Counts(patterns, counts * 1.0)
    return Plan((Structure(),), order=2).choose(table).best.linearised(table)


ESTIMATORS = [chao, jackknife, independence, log_linear]


def expected_counts(shares, listing, total=1e9):
    """Each pattern's expected count in a mixture; the first is the unseen one."""
    chances = np.where(PATTERNS[:, None], listing, 1 - np.array(listing)).prod(axis=-1)
    return total * chances @ shares


@pytest.mark.parametrize("estimator", [chao, independence, log_linear])
def test_independent_sources_of_unequal_size_give_the_truth(estimator):
    counts = expected_counts([1], [[0.5, 0.3, 0.1, 0.02]])
    assert estimator(PATTERNS[1:], counts[1:]).estimate == pytest.approx(counts[0], rel=1e-5)


@given(st.integers(0, 1000))
def test_chao_is_a_lower_bound_however_items_differ_in_ease(seed):
    rng = np.random.default_rng(seed)
    listing = expit(rng.normal(-1, 2, (5, 1)) + rng.normal(0, 1, 4))
    counts = expected_counts(rng.dirichlet(np.ones(5)), listing)
    assert 0 < chao(PATTERNS[1:], counts[1:]).estimate <= counts[0]


def test_the_jackknife_is_the_extrapolation_of_leaving_sources_out():
    counts = np.arange(15.0, 0, -1) ** 2
    left = PATTERNS.sum(axis=1)
    found = [counts @ (PATTERNS[1:] @ PATTERNS[left == k].T).mean(axis=1) for k in (4, 3, 2)]
    intercept = np.polyfit(1 / np.array([4, 3, 2]), found, 2)[-1]
    assert counts.sum() + jackknife(PATTERNS[1:], counts).estimate == pytest.approx(intercept)


def test_the_log_linear_model_finds_dependent_pairs():
    x = PATTERNS.astype(float)
    counts = np.exp(12 + x @ [-1, -2, -1.5, -2.5] + 1.2 * x[:, 0] * x[:, 1] - x[:, 2] * x[:, 3])
    assert log_linear(PATTERNS[1:], counts[1:]).estimate == pytest.approx(counts[0], rel=1e-3)
    assert independence(PATTERNS[1:], counts[1:]).estimate < 0.8 * counts[0]


def test_two_sources_give_petersen():
    patterns = np.array([[1, 0], [0, 1], [1, 1]], bool)
    for scale in (1, 10**12):
        unseen = independence(patterns, scale * np.array([60, 30, 20])).estimate
        assert unseen == pytest.approx(90 * scale)
    assert independence(patterns[1:], np.array([30, 20])).estimate == 0


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_slopes_are_the_derivatives(estimator):
    counts = expected_counts([0.7, 0.3], [[0.2, 0.1, 0.1, 0.05], [0.6, 0.5, 0.3, 0.4]], 1e4)[1:]
    numerical = slopes(lambda x: estimator(PATTERNS[1:], x).estimate, counts, step=1e-2)
    np.testing.assert_allclose(estimator(PATTERNS[1:], counts).slope, numerical, 1e-3, 1e-4)


@pytest.mark.parametrize("estimator", [chao, independence, log_linear])
def test_intervals_cover_where_the_assumptions_hold(estimator):
    parameters, tables = se.Parameters([1], [[1]], [[[0.3, 0.2, 0.1, 0.15]]], 0.3), 100
    covered = 0
    for seed in range(tables):
        simulation = se.simulate(500, parameters, seed=seed)
        data = simulation.data
        lower, upper = estimator(data.patterns, data.pattern_counts).limits(data, 0.9)
        covered += lower <= simulation.truth["pairs"] - data.pair_count <= upper
    assert abs(covered / tables - 0.9) < 3 * np.sqrt(0.09 / tables)


def test_grouping_by_concept_sharpens_the_bound_and_keeps_it_a_bound():
    parameters = se.Parameters([0.5, 0.5], [[1], [1]], [[[0.05] * 4], [[0.5] * 4]], 0.15)
    simulation = se.simulate(8000, parameters, seed=0)
    data = simulation.data
    pooled = chao(data.patterns, data.pattern_counts).estimate
    assert 1.3 * pooled < chao_limit(data) < simulation.truth["pairs"] - data.pair_count


def test_the_floor_yields_to_the_fit_where_specialised_sources_break_the_bound():
    simulation = se.simulate(sources=9, rates="separated", unseen=0.5, seed=0)
    data, truth = simulation.data, simulation.truth
    assert data.pair_count + chao_limit(data) > truth["pairs"]
    fit = se.fit(data, concept_classes=2, term_classes=2, effort=0.3)
    assert fit.answer(calibration=None).at_least["pairs"] == fit.summary().lower["pairs"]


def test_the_floor_yields_to_the_bound_where_the_fit_is_far_too_high(simulation):
    inflated = {name: np.full(100, 50.0 * truth) for name, truth in simulation.truth.items()}
    assert floors(simulation.data, inflated, {}, None)["pairs"] < 1.2 * simulation.truth["pairs"]


def test_every_summary_has_a_floor_between_the_observed_and_the_interval(fitted):
    summary = fitted.summary()
    assert (summary.observed < fitted.answer(calibration=None).at_least).all()
    # Real tables that look this complete may have every concept.
    assert (summary.observed <= summary.at_least).all()
    assert summary.observed.pairs < summary.at_least.pairs
    assert (summary.at_least <= summary.lower).all()
    assert summary.at_least.equals(fitted.summary(0.5, "mean_field").at_least)
