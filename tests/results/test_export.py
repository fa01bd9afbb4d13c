import arviz_stats
import enumeration
import numpy as np
import pytest
import xarray as xr
from scipy import stats

import synestimate as se


@pytest.fixture(scope="module")
def tree(sampled):
    return sampled.to_arviz()


def test_the_tree_is_complete_and_its_dimensions_are_named(tree, sampled):
    assert set(tree.children) == {
        *("posterior", "sample_stats", "log_likelihood", "prior", "log_prior"),
        *("observed_data", "posterior_predictive", "prior_predictive"),
        *("observed_statistics", "predicted_statistics"),
    }
    assert tree["posterior"]["listing"].dims == (
        "chain",
        "draw",
        "concept_class",
        "term_class",
        "source",
    )
    assert tuple(tree["posterior"]["source"].values) == sampled.data.sources
    assert set(tree["observed_data"].data_vars) == set(tree["posterior_predictive"].data_vars)
    summary = arviz_stats.summary(tree, var_names=["pairs", "gamma"], round_to="none")
    assert summary.r_hat["pairs"] == pytest.approx(sampled.diagnostics.r_hat["pairs"])
    assert summary["mean"]["pairs"] == pytest.approx(sampled.totals["pairs"].mean())


def test_the_log_likelihood_is_each_concepts_chance_given_that_it_is_seen(
    tree, sampled, simulation
):
    named = {name: values[1, 0] for name, values in sampled.samples.items()}
    cells = sampled.likelihood.split(np.exp(sampled.likelihood.flat_logs(named)))
    seen = 1 - enumeration.weights_by_size(cells, []).sum()
    for concept in np.unique(simulation.concepts)[:5]:
        patterns = simulation.listed[simulation.concepts == concept]
        exact = np.log(enumeration.weights_by_size(cells, patterns).sum() / seen)
        found = tree["log_likelihood"]["listings"].sel(chain=1, draw=0, concept=concept)
        assert float(found) == pytest.approx(exact)


def test_loo_prefers_the_true_size_with_thinned_draws(sampled, simulation):
    single = se.fit(simulation.data, concept_classes=1, term_classes=1)
    trees = {
        "true": sampled.to_arviz(predictive=False, draws=400),
        "single": single.to_arviz(predictive=False, draws=400),
    }
    assert trees["true"]["log_likelihood"]["listings"].size < 1_300_000
    compared = arviz_stats.compare(trees)
    assert compared.index[0] == "true"
    # The effective number of parameters is near the real one.
    assert compared.p["true"] == pytest.approx(sampled.likelihood.free_parameters, rel=0.3)


def test_a_log_likelihood_too_large_to_hold_is_left_out():
    fit = se.fit(np.array([[1, 0], [0, 1], [1, 1]]), counts=[2**33] * 3, method="variational")
    with pytest.warns(UserWarning, match="left out"):
        assert "log_likelihood" not in fit.to_arviz().children


def test_a_default_fits_draws_are_joint(fitted, tree):
    posteriors = fitted.to_arviz(log_likelihood=False, predictive=False).posterior, tree.posterior
    assert np.allclose(posteriors[0].gamma, 1 / posteriors[0].size_mean)
    ours, nuts = (float(xr.corr(each.gamma, each.pairs)) for each in posteriors)
    assert ours == pytest.approx(nuts, abs=4 * (1 - nuts**2) / np.sqrt(300))
    assert nuts < -0.2
    assert "2 × 2" in posteriors[0].drawn_from


def test_loo_from_the_default_fit_is_that_of_nuts():
    fit = se.fit(se.simulate(2000, seed=1).data, concept_classes=2, term_classes=2)
    ours, nuts = fit.loo(), fit.nuts(chains=2, draws=1000, progress=False).loo()
    assert ours.elpd == pytest.approx(nuts.elpd, abs=2)
    assert ours.p == pytest.approx(nuts.p, rel=0.25)


def test_loo_over_distinct_rows_is_arvizs_over_all():
    small = se.simulate(150, sources=3)
    fit = se.fit(small.data, concept_classes=1, term_classes=1, draws=500)
    ours, whole = fit.loo(), arviz_stats.loo(fit.to_arviz(predictive=False), pointwise=True)
    assert (ours.elpd, ours.p, ours.se) == pytest.approx((whole.elpd, whole.p, whole.se))
    np.testing.assert_allclose(ours.elpd_i, whole.elpd_i)


def test_observations_are_one_for_each_concept_and_statistics_are_labelled(tree, simulation):
    listings = np.bincount(simulation.concepts, simulation.listed.sum(axis=1))
    observed = tree.observed_data.listings
    np.testing.assert_array_equal(observed, listings[observed.concept])
    means = tree.posterior_predictive.listings.mean("concept")
    assert abs(means.mean() - observed.mean()) < means.std()
    sizes = np.bincount(simulation.concepts)
    assert tree.observed_statistics.terms_per_concept.sel(terms="1") == (sizes == 1).sum()


def test_the_prior_has_totals_only_if_it_is_proper(tree):
    assert "concepts" not in tree.prior
    options = {"concept_classes": 1, "term_classes": 1, "prior": {"total": (20, 0.9)}}
    proper = se.fit(se.simulate(150, sources=3).data, **options).to_arviz(predictive=False)
    # The negative binomial's mean is 180, and its variance 1,800.
    assert proper.prior.concepts.mean() == pytest.approx(180, abs=4 * np.sqrt(1800 / 500))
    exact = stats.nbinom.logpmf(proper.posterior.concepts, 20, 0.1)
    np.testing.assert_allclose(proper.log_prior["total"], exact)
