"""Fits, against brute-force integration and known answers."""

import json

import numpy as np
import pytest
from arviz_stats import loo
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logsumexp, xlogy

import synestimate as se
from synestimate.redundancy.variational import BetaGuide, elbo, update

KEPT = np.repeat([0.1, 0.3, 0.5, 0.7, 0.9], 4)
TRUTH = se.simulate_redundancy(KEPT, 200, 0.4, seed=1)
INTERVAL = ["estimate", "lower", "upper"]
CHANCES = [0.5, 0.025, 0.975]


@pytest.fixture(scope="module")
def fit():
    return se.fit_redundancy(KEPT, outcomes=TRUTH.outcomes, synonyms=2000)


def weighted_quantiles(values, logs):
    order = np.argsort(values)
    weights = np.exp(logs - logsumexp(logs))[order]
    return np.interp(CHANCES, weights.cumsum() - weights / 2, values[order])


@pytest.mark.parametrize("recalled", [[12, 17], [0, 0], [20, 20]])
def test_eq_3_has_the_posterior_and_maximum_of_a_fine_grid(recalled):
    kept, gamma = np.array([0.3, 0.6]), (np.arange(100_000)[:, None] + 0.5) / 100_000
    curve = kept / (kept + gamma * (1 - kept))
    logs = np.log(curve) @ recalled + np.log1p(-curve) @ (20 - np.array(recalled))
    found = se.fit_redundancy(kept, recalled, 20, likelihood="independent")
    row = found.summary().loc["gamma"]
    np.testing.assert_allclose(row[INTERVAL], weighted_quantiles(gamma[:, 0], logs), atol=2e-4)
    assert row.maximum_likelihood == pytest.approx(gamma[logs.argmax(), 0], abs=2e-5)
    assert found.log_evidence == pytest.approx(logsumexp(logs) - np.log(len(logs)), abs=1e-3)


def test_negative_binomial_posterior_is_that_of_a_fine_grid():
    # One level identifies only a curved ridge in the two parameters.
    uniform = (np.arange(600) + 0.5) / 600
    mean, dispersion = (x.ravel() for x in np.meshgrid(1 / uniform - 1, 1 / uniform - 1))
    missed = 0.6 * (1 + 0.4 * mean * dispersion) ** (-1 / dispersion)
    logs = xlogy(60, missed) + 140 * np.log1p(-missed)
    found = se.fit_redundancy([0.4], [140], 200, family="negative_binomial", draws=40_000)
    expected = weighted_quantiles(
        stats.nbinom.pmf(0, 1 / dispersion, 1 / (1 + mean * dispersion)), logs
    )
    np.testing.assert_allclose(found.summary().loc["gamma", INTERVAL], expected, atol=0.004)
    assert found.log_evidence == pytest.approx(logsumexp(logs) - np.log(len(logs)), abs=0.005)


def test_a_cliff_in_the_posterior_is_resolved():
    # With nothing missed, the likelihood climbs from nothing to one within a few percent of μ.
    found = se.fit_redundancy([0.1], [10**7], 10**7, family="poisson")
    log_mean = np.linspace(0, 25, 200_000)
    logs = 1e7 * np.log1p(-0.9 * np.exp(-0.1 * np.exp(log_mean))) + stats.logistic.logpdf(log_mean)
    row = found.summary().loc["spare_per_mention"]
    np.testing.assert_allclose(np.log(row[INTERVAL]), weighted_quantiles(log_mean, logs), atol=0.01)
    assert row.maximum_likelihood == np.inf
    assert found.to_dict()["summary"]["spare_per_mention"]["maximum_likelihood"] is None


def test_more_mentions_at_one_level_do_not_identify_the_negative_binomial():
    few, many = (
        se.fit_redundancy([0.5], [7 * size], 10 * size, family="negative_binomial").summary()
        for size in (10**4, 10**6)
    )
    np.testing.assert_allclose(few.loc["gamma", INTERVAL], many.loc["gamma", INTERVAL], atol=0.005)
    assert many.maximum_likelihood.isna().all()


def test_intervals_cover_unless_the_reuse_of_mentions_is_ignored(monkeypatch):
    # The warnings take most of a fit's time.
    monkeypatch.setattr("synestimate.redundancy.fitting.cautions", lambda *_: [])
    held = dict.fromkeys(["per_mention", "pooled", "independent"], 0)
    kept = np.repeat([0.3, 0.6], 12)
    for seed, gamma in enumerate(np.random.default_rng(0).uniform(size=80)):
        outcomes = se.simulate_redundancy(kept, 60, gamma, seed=seed).outcomes
        for name in held:
            draws = se.fit_redundancy(kept, outcomes=outcomes, likelihood=name, draws=200).draws
            held[name] += 0.1 < (draws["gamma"] < gamma).mean() < 0.9
    low, high = stats.binom.interval(0.999, 80, 0.8)
    assert held["independent"] < low <= held["per_mention"] <= high
    assert low <= held["pooled"] <= high


def test_summary_and_curve_follow_from_gamma(fit):
    table = fit.summary()
    gamma, lower, upper = table.loc["gamma", INTERVAL]
    assert lower < 0.4 < upper
    assert table.lower.spare_synonyms < TRUTH.spare.sum() < table.upper.spare_synonyms
    np.testing.assert_allclose(
        table.loc["with_spare", INTERVAL], 1 - np.array([gamma, upper, lower])
    )
    np.testing.assert_allclose(table.loc["spare_share"], table.loc["spare_synonyms"] / 2000)
    mixture = stats.nbinom.cdf(
        table.loc["spare_synonyms", INTERVAL], 200, fit.draws["gamma"][:, None]
    )
    np.testing.assert_allclose(mixture.mean(axis=0), CHANCES, atol=0.025)
    half = [1 / (1 + value) for value in (gamma, upper, lower)]
    np.testing.assert_allclose(fit.curve([0, 0.5, 1]), [[0] * 4, [0.5, *half], [1] * 4], atol=1e-6)
    assert fit.warnings == []
    assert f"{gamma:.3f}" in repr(fit)
    assert json.loads(json.dumps(fit.to_dict()))["summary"]["gamma"]["lower"] == lower


@settings(max_examples=4)
@given(st.integers(0, 1000))
def test_order_and_the_ends_of_the_curve_change_nothing(fit, seed):
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(KEPT) + 2)
    outcomes = rng.permutation(np.vstack([TRUTH.outcomes, [0] * 200, [1] * 200]), axis=1)
    other = se.fit_redundancy(np.append(KEPT, [0, 1])[order], outcomes=outcomes[order])
    np.testing.assert_allclose(other.summary().loc["gamma"], fit.summary().loc["gamma"])


@pytest.mark.parametrize("likelihood", ["per_mention", "independent"])
def test_the_guide_is_where_sweeps_end_and_the_bound_is_highest(likelihood):
    found = se.fit_redundancy(
        KEPT, outcomes=TRUTH.outcomes, likelihood=likelihood, method="variational"
    )
    guide, bounds = BetaGuide(1.0, 1.0), []
    for _ in range(200):
        guide = update(found.evidence, guide)
        bounds.append(elbo(found.evidence, guide))
    assert (np.diff(bounds) > -1e-8).all()
    np.testing.assert_allclose(guide, found.guide, rtol=1e-6)
    # For a Gaussian, what the mean field loses in the bound is what it loses in width.
    exact = se.fit_redundancy(KEPT, outcomes=TRUTH.outcomes, likelihood=likelihood).draws["gamma"]
    ratio = found.draws["gamma"].var() / exact.var()
    gap = found.log_evidence - found.elbo
    assert gap == pytest.approx(-np.log(ratio) / 2, abs=0.005)
    assert np.median(found.draws["gamma"]) == pytest.approx(np.median(exact), abs=0.001)


@pytest.mark.parametrize(("family", "dispersion"), [("poisson", None), ("negative_binomial", 5.0)])
def test_another_family_is_noticed_and_chosen(family, dispersion):
    truth = se.simulate_redundancy(KEPT, 500, 0.4, family=family, dispersion=dispersion)
    found = se.fit_redundancy(KEPT, outcomes=truth.outcomes, draws=400)
    assert any("fits better" in warning for warning in found.warnings)
    table = found.compare()
    assert table.index[0] == family
    assert table.probability.geometric < 0.01
    assert table.log_likelihood.negative_binomial > table.log_likelihood.max() - 1e-6


def test_arviz_leaves_out_one_mention_at_a_time(fit):
    tree = fit.to_arviz()
    assert set(tree["posterior"].data_vars) == set(fit.summary().index)
    assert tree["log_likelihood"]["outcomes"].shape == (4, 1000, 200)
    # With one parameter, leaving out costs about one nat.
    assert loo(tree).elpd == pytest.approx(fit.compare().log_likelihood.geometric - 1, abs=0.4)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"kept": KEPT, "outcomes": np.tile(TRUTH.outcomes, 5)}, "lost together"),
        ({"kept": KEPT, "outcomes": TRUTH.outcomes, "synonyms": 100}, "outnumber"),
        ({"kept": [0.2, 0.8], "recalled": [10, 300], "mentions": 500}, "does not fit"),
        ({"kept": [0.5, 0.8], "recalled": [500, 500], "mentions": 500}, "extrapolated"),
    ],
)
def test_warnings(keywords, message):
    assert any(message in warning for warning in se.fit_redundancy(**keywords).warnings)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kept": [20, 50]}, "kept, row 1: 20 is not a fraction"),
        ({"kept": [0.2, np.nan]}, "kept, row 2"),
        ({"kept": ["a", "b"]}, "kept must be a list of fractions"),
        ({"kept": [0.2]}, "kept has 1 values, and recalled has 2"),
        ({"kept": [0.2, 1]}, "Row 2: 7 of 10 mentions"),
        ({"kept": [0, 1], "recalled": [0, 10]}, "between 0 and 1"),
        ({"recalled": [0.4, 0.7]}, "recalled, row 1: 0.4 is not a whole number"),
        ({"recalled": [4, 11]}, "recalled, row 2"),
        ({"recalled": None}, "Give either"),
        ({"mentions": 0}, "mentions must be"),
        ({"recalled": None, "outcomes": [[0, 1], [1, 2]]}, "outcomes, row 2, column 2"),
        ({"recalled": None, "outcomes": [[0, 1], [1, 1]]}, "has 2 columns"),
        ({"likelihood": "per_mention"}, "needs outcomes"),
        ({"kept": [1e-4, 0.5], "recalled": None, "outcomes": np.eye(2, 10)}, "at least 0.001"),
        ({"family": "poisson", "method": "variational"}, "Only the geometric"),
        ({"family": "zipf"}, "family must be"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    with pytest.raises(se.InputError, match=message):
        se.fit_redundancy(**{"kept": [0.2, 0.5], "recalled": [4, 7], "mentions": 10} | change)
