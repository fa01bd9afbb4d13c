"""Priors on N in plain numbers, against sums over every N."""

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpyro.infer.util import log_density
from scipy import stats
from scipy.special import logsumexp

import synestimate as se
from synestimate.model.total_prior import TotalPrior

PATTERNS, COUNTS = np.array([[1, 0], [0, 1], [1, 1]]), np.array([20, 15, 5])


@settings(max_examples=15)
@given(st.floats(1.5, 9), st.floats(0.2, 3), st.sampled_from([se.Prior, se.LogitPrior]))
def test_a_stated_prior_has_its_median_and_upper_limit(digits, more, kind):
    median, upper = round(10**digits), round(10 ** (digits + more))
    prior = kind(total_median=median, total_upper=upper)
    shape, rate = prior.total
    found = stats.nbinom.ppf([0.5, 0.975], shape, 1 - rate)
    np.testing.assert_allclose(found, [median, upper], rtol=1e-3, atol=1)
    assert kind(**prior.record()) == prior


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"total_median": 500}, "together"),
        ({"total_median": 500, "total_upper": 400}, "at least 546"),
        ({"total_median": 500, "total_upper": 510}, "at least 546"),
        ({"total_median": 2, "total_upper": 1e15}, "vastly"),
        ({"total_median": 500, "total_upper": 900, "total": (3, 0.9)}, "total, or its"),
        ({"total_median": 500, "total_upper": 900, "total_max": 400}, "below its total_max"),
        ({"total_max": float("nan")}, "one number"),
        ({"total_max": (1, 2)}, "one number"),
        ({"total": (500, 900)}, "plain numbers"),
    ],
)
def test_what_is_no_prior_is_refused(fields, cause):
    with pytest.raises(se.InputError, match=cause):
        se.LogitPrior(**fields)


@pytest.mark.parametrize("total", [(0, 1), (4, 0.99)])
@pytest.mark.parametrize("maximum", [420, 700, np.inf])
def test_the_factor_and_the_draws_kept_give_the_joint_posterior(total, maximum):
    """Each chance of being seen has the weight that a sum over N gives it, and the same mean N."""
    seen, chances, count = 300, np.array([0.4, 0.66, 0.7, 0.75, 0.8]), 20_000
    prior, rng = TotalPrior(*total, maximum), np.random.default_rng(0)
    every = np.arange(seen, min(maximum, 5000) + 1)
    log_prior = -np.log(every) if total == (0, 1) else stats.nbinom.logpmf(every, 4, 0.01)
    joint = log_prior + stats.binom.logpmf(seen, every, chances[:, None])
    drawn = prior.draw(seen, np.log(chances).repeat(count), rng).reshape(-1, count)
    kept = drawn <= maximum
    ratios = np.exp(logsumexp(joint, axis=1) - prior.log_factor(seen, np.log(chances)))
    np.testing.assert_allclose(kept.mean(axis=1), ratios / ratios[-1] * kept[-1].mean(), atol=0.015)
    for row, allowed, logs in zip(drawn[1:], kept[1:], joint[1:], strict=True):
        error = row[allowed].std() / np.sqrt(allowed.sum())
        assert abs(row[allowed].mean() - every @ np.exp(logs - logsumexp(logs))) < 4 * error
    up, down = (prior.log_factor(seen, np.log(chances) + step) for step in (1e-6, -1e-6))
    np.testing.assert_allclose(prior.slope(seen, np.log(chances)), (up - down) / 2e-6, atol=1e-4)


@pytest.mark.usefixtures("float64")
def test_the_numpyro_model_sums_only_up_to_the_maximum():
    free, cut = (
        se.numpyro_model(PATTERNS, counts=COUNTS, term_classes=1, prior=se.Prior(total_max=most))
        for most in (None, 70)
    )
    values = {"listing": np.array([[[0.3, 0.2]]])}
    gap = jax.jit(
        lambda: log_density(cut, (), {}, values)[0] - log_density(free, (), {}, values)[0]
    )
    chances = stats.binom.pmf(40, np.arange(40, 2000), 1 - 0.7 * 0.8)
    assert gap() == pytest.approx(np.log(chances[:31].sum() / chances.sum()))
    natural = cut.model.natural(cut.model.flat_logs(values))
    rng = np.random.default_rng(0)
    drawn = np.ravel([cut._posterior_totals(natural, rng)["items"] for _ in range(400)])
    assert drawn.max() == 70
    mean = np.average(np.arange(40, 71), weights=chances[:31])
    assert abs(drawn.mean() - mean) < 4 * drawn.std() / 20


def test_with_concepts_a_warning_says_that_the_calibrated_answer_ignores_it(simulation, fitted):
    cut = se.fit(simulation.data, concept_classes=1, term_classes=1, prior={"total_max": 9000})
    assert cut.answer().upper["concepts"] > 9000 >= cut.answer(calibration=None).upper["concepts"]
    assert ["total_max" in str(each) for each in cut.warnings if each.code == "prior_unused"] == [1]
    assert "prior_unused" not in [each.code for each in fitted.warnings]
