"""The default fit of a table without concepts."""

import json
import subprocess
import sys
from dataclasses import replace

import jax
import numpy as np
import pytest
from numpyro.infer.util import log_density
from scipy import stats
from scipy.special import expit, softmax

import synestimate as se
from synestimate.cli import main
from synestimate.mcmc import logit_target
from synestimate.mcmc.diagnostics import ess
from synestimate.model.mixture import OneLevel
from synestimate.model.table import Table
from synestimate.results.prior_influence import median_under

PATTERNS = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1], [1, 1, 1]])
COUNTS = np.array([9, 6, 7, 3, 2, 1, 3])


@pytest.fixture(scope="module")
def fit():
    return se.fit(PATTERNS, counts=COUNTS, draws=6000)


def chances_of_patterns(listing, shares, patterns=PATTERNS):
    """For a batch of parameters: the chance of each pattern, and of none."""
    logs = np.log(listing) @ patterns.T + np.log1p(-listing) @ (1 - patterns.T)
    missed = (shares * (1 - listing).prod(axis=-1)).sum(axis=-1)
    return (shares[..., None] * np.exp(logs)).sum(axis=-2), missed


def test_the_posterior_matches_importance_sampling_from_the_prior(fit):
    rng, count = np.random.default_rng(0), 400_000
    effect = rng.normal(-1, 2, (count, 1, 3))
    sigma, tau = abs(rng.normal(0, 1, count)), abs(rng.normal(0, 0.7, count))
    logits = effect + sigma[:, None, None] * rng.standard_normal((count, 6, 1))
    logits += tau[:, None, None] * rng.standard_normal((count, 6, 3))
    shares = rng.dirichlet(np.ones(6), count)
    seen, missed = chances_of_patterns(expit(logits), shares)
    weights = softmax(np.log(seen) @ COUNTS - COUNTS.sum() * np.log1p(-missed))
    items = COUNTS.sum() + rng.negative_binomial(COUNTS.sum(), 1 - missed)
    for exact, drawn in (
        (items, fit.totals["items"]),
        (sigma, fit.samples["class_spread"]),
        (tau, fit.samples["interaction_spread"]),
        (effect[:, 0, 1], fit.samples["list_effect"][..., 1]),
        (shares.max(axis=1), fit.samples["term_share"].max(axis=(2, 3))),
    ):
        for share in (0.05, 0.5, 0.95):
            limit = np.quantile(drawn, share)
            below, wanted = (drawn <= limit).astype(float), weights @ (exact <= limit)
            variance = weights**2 @ ((exact <= limit) - wanted) ** 2 + below.var() / ess(below)
            assert abs(below.mean() - wanted) < 4 * np.sqrt(variance)


@pytest.mark.usefixtures("float64")
def test_the_numpyro_model_has_the_stated_density(fit):
    rng = np.random.default_rng(1)
    b, a, e = rng.normal(size=3), rng.normal(size=6), rng.normal(size=(6, 3))
    shares = rng.dirichlet(np.ones(6))
    values = {"list_effect": b, "class_effect": a, "interaction": e, "term_share": shares[None]}
    values |= {"class_spread": 0.9, "interaction_spread": 0.4}

    @jax.jit
    def evaluate(values):
        density, trace = log_density(fit.numpyro_model(), (), {}, values)
        return density, trace["expected_items"]["value"]

    seen, missed = chances_of_patterns(expit(b + 0.9 * a[:, None] + 0.4 * e), shares)
    expected = (
        np.log(seen / (1 - missed)) @ COUNTS
        + stats.norm(-1, 2).logpdf(b).sum()
        + stats.norm.logpdf(np.append(a, e)).sum()
        + stats.halfnorm(scale=[1, 0.7]).logpdf([0.9, 0.4]).sum()
        + stats.dirichlet(np.ones(6)).logpdf(shares)
    )
    assert evaluate(values) == pytest.approx((expected, COUNTS.sum() / (1 - missed)))


def test_the_result_has_no_variational_stage(fit):
    assert (fit.method, fit.elbo, fit.variational, fit.prior) == (
        "nuts",
        None,
        None,
        se.LogitPrior(),
    )
    assert fit.converged
    assert fit.samples["listing"].shape == (4, 1500, 1, 6, 3)
    assert "hierarchical logit prior" in repr(fit)
    assert "r_hat" in fit._repr_html_()
    record = json.loads(json.dumps(fit.to_dict()))
    assert record["elbo"] is None
    assert se.LogitPrior(**record["prior"]) == fit.prior
    assert fit.profiles().term_share.sum() == pytest.approx(1)
    for ask in (fit.expectations, lambda: fit.summary(interval="mean_field")):
        with pytest.raises(se.InputError, match="logit prior has no"):
            ask()


def test_a_loaded_fit_is_the_same_and_samples_again(fit, tmp_path):
    fit.save(tmp_path / "fit.nc")
    loaded = se.load(tmp_path / "fit.nc")
    assert (repr(loaded), loaded.to_dict(), loaded.prior) == (repr(fit), fit.to_dict(), fit.prior)
    one, other, third = (
        each.nuts(chains=2, draws=50, warmup=100, workers=workers, seed=seed).totals["items"]
        for each, workers, seed in ((fit, 1, 3), (loaded, 2, 3), (fit, 1, 4))
    )
    np.testing.assert_array_equal(one, other)
    assert one.shape == (2, 50)
    assert (one != third).any()


def test_arviz_and_the_fit_checks_work(fit):
    tree = fit.to_arviz(predictive=False)
    assert tree["posterior"]["list_effect"].dims == ("chain", "draw", "source")
    assert tree["log_likelihood"]["listings"].sizes["item"] == COUNTS.sum()
    assert not se.check_fit(fit).outside.any()


def test_a_fit_loads_neither_jax_nor_arviz():
    code = (
        "import sys, synestimate as se; se.fit([[1, 0], [0, 1], [1, 1]], draws=200); "
        "print({'jax', 'arviz_stats'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_maximum_gives_the_posterior_of_the_draws_below_it(fit):
    free = fit.totals["items"]
    cut = se.fit(PATTERNS, counts=COUNTS, prior={"total_max": 45}, draws=2000).totals["items"]
    assert cut.shape == (4, 500)
    assert cut.max() == 45 < np.median(free)
    error = np.sqrt(cut.var() / ess(cut) + cut.var() / (ess(free) * (free <= 45).mean()))
    assert abs(cut.mean() - free[free <= 45].mean()) < 4 * error
    with pytest.raises(se.InputError, match="has 31 already"):
        se.fit(PATTERNS, counts=COUNTS, prior={"total_max": 31})


def codes(fit):
    return [warning.code for warning in fit.warnings]


def test_too_many_classes_for_the_lists_are_named_under_a_beta_prior(fit):
    one, two = (
        se.fit(PATTERNS, counts=COUNTS, method="variational", term_classes=n) for n in (1, 2)
    )
    assert ["classes_unidentified" in codes(each) for each in (fit, two, one)] == [0, 1, 0]


def test_the_prior_is_named_only_where_it_moves_the_total_as_a_refit_shows(fit):
    narrow = se.fit(
        PATTERNS, counts=COUNTS, prior={"class_spread": 0.5, "interaction_spread": 0.35}, draws=3000
    )
    firm = se.fit(PATTERNS, counts=[60, 50, 70, 45, 50, 55, 45], draws=2000)
    assert ["prior_moves_total" in codes(each) for each in (fit, firm)] == [True, False]
    refitted = np.median(narrow.totals["items"])
    assert median_under(fit, 0.5) == pytest.approx(refitted, abs=1)
    assert median_under(fit, 1) > refitted + 2


def test_a_limit_on_the_total_is_named_if_the_table_pulls_beyond_it():
    priors = [{"total_max": most} for most in (650, 2000)]
    priors += [{"total_median": 600, "total_upper": upper} for upper in (660, 2000)]
    fits = (
        se.fit(PATTERNS, counts=[150] * 3 + [30] * 3 + [6], prior=prior, term_classes=1, draws=200)
        for prior in priors
    )
    assert ["total_prior_conflict" in codes(each) for each in fits] == [1, 0, 1, 0]


def test_a_prior_far_from_the_lists_rates_is_named(fit):
    far = se.fit(PATTERNS, counts=COUNTS, prior={"list_effect": (5, 0.5)}, draws=400)
    assert [any("prior expects" in w for w in f.warnings) for f in (far, fit)] == [True, False]


def test_counts_beyond_32_bits_are_weighed_down_and_say_so():
    chances, missed = chances_of_patterns(np.array([[0.3, 0.5, 0.6]]), np.ones(1))
    huge = se.fit(PATTERNS, counts=(chances * 2**40).round().astype(int), draws=400)
    row = huge.summary().loc["items"]
    assert row.observed == pytest.approx((1 - missed) * 2**40)
    assert row.observed < row.lower < 2**40 < row.upper < 2**41
    assert any("as if 20,000 items" in warning for warning in huge.warnings)


def test_one_class_on_two_huge_lists_gives_the_petersen_estimate():
    counts = np.array([3, 2, 1]) * 2**32
    fit = se.fit(np.array([[1, 0], [0, 1], [1, 1]]), counts=counts, term_classes=1, draws=2000)
    # Seber's variance, n₁ n₂ (n₁ − m)(n₂ − m) / m³.
    standard = (fit.totals["items"] - 12 * 2**32) / np.sqrt(72 * 2**32)
    assert abs(standard.mean()) < 4 / np.sqrt(ess(standard))
    assert abs((standard**2).mean() - 1) < 4 * np.sqrt(2 / ess(standard**2))


def test_a_large_table_with_a_spare_class_is_sampled_with_jumps():
    listing = [[[0.7, 0.6, 0.5, 0.7, 0.6, 0.5], [0.1, 0.2, 0.15, 0.2, 0.1, 0.25]]]
    data = se.simulate(60_000, se.Parameters([1], [[0.4, 0.6]], listing, None)).data
    table, model = Table.of(data), OneLevel(1, 3, 6)
    target = logit_target.LogitTarget(table, model, se.LogitPrior())
    chains = target.warm_up_all(28, [np.random.default_rng(0)], 1)
    assert chains[0].swarm.jump.anchors == 2
    ((_, _, totals),) = target.extend_all(chains, 2000, 1)
    items = totals["items"]
    lower, upper = np.quantile(items, [0.005, 0.995])
    assert lower < 60_000 < upper
    assert np.median(items) == pytest.approx(60_000, rel=0.02)


def test_many_lists_are_sampled_without_a_dense_whitening():
    truth = se.Parameters([1], [[1]], np.full((1, 1, 256), 0.008), None)
    data, prior = se.simulate(150, truth).data, {"list_effect": (-5, 0.5)}
    fit = se.fit(data, term_classes=1, prior=prior, draws=400, workers=1)
    assert fit.diagnostics.r_hat["items"] < 1.05
    row = fit.summary(level=0.99).loc["items"]
    assert row.lower < 150 < row.upper < 200


def test_a_study_runs_capture_tables_with_the_default_method():
    truth = se.Parameters([1], [[1]], [[[0.4, 0.5, 0.3]]], None)
    scenario = se.Scenario(total=80, parameters=truth, choose_classes=True, effort=0.01)
    results = se.simulation_study(scenario, 2, workers=1)
    assert results[["interval", "total", "term_classes"]].to_numpy().tolist() == 2 * [
        ["default", "items", 6]
    ]
    assert results.covered.all()


def test_the_command_takes_the_prior(tmp_path, capsys):
    path = tmp_path / "lists.csv"
    np.savetxt(path, np.c_[PATTERNS, COUNTS], "%d", ",", header="a,b,c,count", comments="")
    arguments = ["fit", str(path), "--json", "--draws", "200", "--prior", "list-effect=-2,1"]
    with pytest.raises(SystemExit, match="0"):
        main(arguments)
    expected = se.fit(path, draws=200, prior=se.LogitPrior(list_effect=(-2, 1)))
    assert json.loads(capsys.readouterr().out) == expected.to_dict()
    with pytest.raises(SystemExit, match="2"):
        main([*arguments, "--interval", "mean_field"])
    assert "--method variational" in capsys.readouterr().err


@pytest.mark.parametrize("prior", [se.Prior(), {"listing": (1, 1)}])
def test_a_beta_prior_is_fitted_variationally_and_then_by_nuts(prior, monkeypatch):
    monkeypatch.setattr(se.Fit, "nuts", lambda fit, **_: replace(fit, sampled="by NUTS"))
    fit = se.fit(PATTERNS, counts=COUNTS, prior=prior, term_classes=1)
    assert (fit.method, fit.prior, len(fit.variational.pool) > 0) == ("nuts", se.Prior(), True)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"prior": {"gamma": (1, 1)}}, "must be a LogitPrior"),
        ({"prior": {"listing": (1, 1), "class_spread": 1}}, "must be a Prior"),
        ({"prior": {"class_spread": 0}}, "class_spread"),
        ({"prior": {"interaction_spread": float("nan")}}, "interaction_spread"),
        ({"prior": {"list_effect": -1}}, "two numbers"),
        ({"prior": {"total": (1, 2)}}, "total"),
        ({"prior": se.LogitPrior(), "method": "variational"}, "is for NUTS"),
        ({"prior": se.LogitPrior(), "concepts": np.arange(7) // 2}, "without concepts"),
        ({"size_prior": "per_class"}, "does not apply"),
        ({"concept_classes": 2}, "set term_classes"),
        ({"term_classes": 10**6}, "the limit is 4,000"),
    ],
)
def test_what_does_not_apply_is_refused(keywords, cause):
    with pytest.raises(se.InputError, match=cause):
        se.fit(PATTERNS, **keywords)
