"""The formulas, against SciPy, direct sums and the simulator."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import synestimate as se
from synestimate.redundancy.experiments import as_experiments
from synestimate.redundancy.likelihoods import Counts, Mentions, reuse_factor
from synestimate.redundancy.spares import DISPERSIONS, Spares, probabilities, recall, with_gamma

POISSON = DISPERSIONS["poisson"]
CASES = [
    (Spares(1.5, 1.0), stats.geom(0.4, loc=-1)),
    (Spares(400.0, 1.0), stats.geom(1 / 401, loc=-1)),
    (Spares(2.0, POISSON), stats.poisson(2.0)),
    (Spares(2.0, 1e-13), stats.poisson(2.0)),
    (Spares(3.0, 4.0), stats.nbinom(0.25, 1 / 13)),
    (Spares(3.0, 0.1), stats.nbinom(10, 1 / 1.3)),
]
FAMILIES = [("geometric", None), ("poisson", None), ("negative_binomial", 3.0)]
KEPT = np.array([0.2, 0.2, 0.5, 0.7])
EVERY_OUTCOME = np.array(list(product([0, 1], repeat=len(KEPT)))).T


def per_mention(kept, outcomes):
    return Mentions.of(as_experiments(kept, None, None, outcomes))


def chances_of_every_outcome(spares):
    likelihood = per_mention(KEPT, EVERY_OUTCOME)
    return np.exp(likelihood.log_patterns(spares))[likelihood.pattern_of]


@pytest.mark.parametrize(("spares", "reference"), CASES)
def test_probabilities_and_their_tail_are_scipys(spares, reference):
    found = probabilities(spares, 40)
    np.testing.assert_allclose(found[:-1], reference.pmf(np.arange(40)), rtol=1e-9)
    np.testing.assert_allclose(found[-1], reference.sf(39), rtol=0.01)


@pytest.mark.parametrize(("spares", "reference"), CASES)
def test_both_likelihoods_equal_a_direct_sum_over_k(spares, reference):
    k = np.arange(20_000)
    hit = 1 - (1 - KEPT[:, None]) ** (k + 1)
    direct = [
        np.where(y[:, None], hit, 1 - hit).prod(0) @ reference.pmf(k) for y in EVERY_OUTCOME.T
    ]
    np.testing.assert_allclose(chances_of_every_outcome(spares), direct, rtol=1e-8)

    recalled, curve = np.array([3, 5, 8, 9]), hit @ reference.pmf(k)
    counts = Counts.of(as_experiments(KEPT, recalled, 10, None))
    expected = recalled @ np.log(curve) + (10 - recalled) @ np.log1p(-curve)
    assert counts.log_likelihood(spares) == pytest.approx(expected)


@settings(max_examples=60)
@given(st.floats(-25, 25), st.floats(-25, 25))
def test_any_parameters_give_a_distribution_and_a_concave_curve(log_mean, log_dispersion):
    spares = Spares(np.exp(log_mean), np.exp(log_dispersion))
    chances = chances_of_every_outcome(spares)
    assert chances.sum() == pytest.approx(1, abs=1e-7)
    np.testing.assert_allclose(EVERY_OUTCOME @ chances, recall(spares, KEPT), atol=1e-7)
    curve = recall(spares, np.linspace(0, 1, 11))
    assert (curve[0], curve[-1]) == (0, 1)
    assert (np.diff(curve, 2) < 1e-12).all()


@pytest.mark.parametrize("synonyms", [None, 500_000])
@pytest.mark.parametrize(("family", "dispersion"), FAMILIES)
def test_simulated_outcomes_are_as_frequent_as_the_likelihood_says(family, dispersion, synonyms):
    truth = se.simulate_redundancy(
        KEPT, 20_000, 0.4, family=family, dispersion=dispersion, synonyms=synonyms
    )
    seen = np.bincount([8, 4, 2, 1] @ truth.outcomes, minlength=16)
    chances = chances_of_every_outcome(with_gamma(0.4, dispersion or DISPERSIONS[family]))
    assert stats.chisquare(seen, 20_000 * chances).pvalue > 0.001
    assert stats.binomtest(int((truth.spare == 0).sum()), 20_000, 0.4).pvalue > 0.001


@pytest.mark.parametrize(("spares", "_"), CASES)
def test_reuse_factor_is_the_ratio_of_the_scores_variances(spares, _):
    def eq_3(mean):
        curve = recall(spares._replace(mean=mean), KEPT)[:, None]
        return np.log(np.where(EVERY_OUTCOME, curve, 1 - curve))

    scores = eq_3(spares.mean * 1.00001) - eq_3(spares.mean / 1.00001)
    chances = chances_of_every_outcome(spares)
    ratio = chances @ scores.sum(0) ** 2 / (chances @ (scores**2).sum(0))
    data = as_experiments(KEPT, [1, 1, 1, 1], 2, None)
    assert reuse_factor(data, spares) == pytest.approx(ratio, rel=1e-5)
