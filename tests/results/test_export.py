import arviz_stats
import enumeration
import numpy as np
import pytest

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
