"""NUTS in lockstep on densities that can be drawn from exactly, and its diagnostics."""

from dataclasses import replace

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import stats
from scipy.signal import lfilter

from synestimate.mcmc import diagnostics
from synestimate.mcmc.swarm import Swarm

SHAPES = np.array([[0.7], [3.0], [20.0]])


def log_gammas(points, _):
    return (SHAPES * points - np.exp(points)).sum(axis=0), SHAPES - np.exp(points)


@pytest.mark.parametrize("floor", [-np.inf, 0.5])
@pytest.mark.parametrize("stride", [1, 3])
def test_transitions_keep_a_skewed_distribution_even_with_a_coarse_step(stride, floor):
    rng = np.random.default_rng(0)
    start = np.log(rng.gamma(SHAPES, size=(3, 20_000)))
    start = start[:, start[1] > floor]
    swarm = Swarm(log_gammas, start, np.array([1, 0.6, 0.3]), rng, 0.9, 9, stride)
    swarm = replace(swarm, allowed=lambda points: points[1] > floor)
    moved, drawn = swarm.run(6)
    assert 0.4 < drawn["acceptance_rate"].mean() < 0.85
    assert np.corrcoef(start, moved.points).diagonal(3).max() < 0.5
    np.testing.assert_allclose(drawn["lp"][-1], log_gammas(moved.points, True)[0])
    levels = stats.gamma.sf(np.exp(moved.points), SHAPES)
    levels[1] /= stats.gamma.sf(np.exp(floor), 3)
    assert stats.kstest(levels, "uniform", axis=1).pvalue.min() > 1e-3


@pytest.mark.parametrize("memory", [-0.3, 0.0, 0.9])
def test_the_diagnostics_are_those_of_arviz(memory):
    rng = np.random.default_rng(0)
    draws = lfilter([1], [1, -memory], rng.standard_t(4, (4, 500))) + rng.normal(0, 0.1, (4, 1))
    for each in (draws, draws.round()):
        found = diagnostics.diagnostics_table({"x": each}, {"same": np.ones((4, 500))})
        tail = array_stats.ess(each, method="tail", prob=(0.05, 0.95))
        expected = array_stats.rhat(each), array_stats.ess(each), tail
        np.testing.assert_allclose(found, [expected, (1, 2000, 2000)], rtol=0.01)
        assert diagnostics.r_hat(each) == pytest.approx(expected[0])
    mean = array_stats.ess(draws, method="mean")
    assert diagnostics.ess(draws, "mean") == pytest.approx(mean, rel=0.01)


@pytest.mark.parametrize("length", [4, 32])
@pytest.mark.parametrize("memory", [0.5, 0.99])
def test_short_walkers_end_to_end_have_the_ess_of_their_means(memory, length):
    lags = abs(np.arange(length) - np.arange(length)[:, None])
    rng, correlations = np.random.default_rng(0), memory**lags
    walkers = rng.multivariate_normal(np.zeros(length), correlations, (10, 128))
    claimed = np.mean([diagnostics.ess(each.reshape(4, -1)) for each in walkers])
    assert claimed == pytest.approx(128 / correlations.mean(), rel=0.15)
