import numpy as np
import pytest
from scipy.optimize import check_grad

from synestimate.text.normalisers.network import (
    NONE,
    Case,
    Lists,
    fit_network,
    loss_and_gradient,
    probabilities,
)


def test_the_gradient_matches_finite_differences():
    random = np.random.default_rng(0)
    right = np.array([0, 0, 2, 0, 0, 0, 0, 0, 0.5])
    starts, weights = np.array([0, 4, 5]), np.array([2, 1, 0.5])
    data = Lists(random.normal(size=(9, 3)), random.normal(size=9), right, starts, weights)
    parts = (lambda weights, n=n: loss_and_gradient(weights, data, 3.0)[n] for n in (0, 1))
    assert check_grad(*parts, random.normal(size=14)) < 1e-4


def test_a_fit_finds_what_the_known_odds_leave_out():
    random, cases = np.random.default_rng(0), []
    for x, known in random.normal(size=(3000, 2, 3)):
        odds = np.exp(np.append(2 * x + known - 1, 0))
        right = random.choice([0, 1, 2, NONE], p=odds / odds.sum())
        cases.append(Case({"x": x}, right, known=known))
    network = fit_network(cases, ["x"], 0, hidden=0, members=1, penalty=0)
    # The standard errors are about 0.06.
    assert network.log_odds({"x": np.array([0, 1])}) == pytest.approx([-1, 1], abs=0.2)


def test_none_has_what_the_candidates_leave():
    assert probabilities(np.log([2.0, 1.0])) == pytest.approx([0.5, 0.25])
    assert probabilities(np.array([1e4])) == 1
