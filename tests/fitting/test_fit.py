import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from tables import WELL_IDENTIFIED

import synestimate as se
from synestimate.variational import lineage, pooling


def test_the_search_finds_the_true_size_and_the_interval_holds_the_truth(fitted, simulation):
    assert (fitted.concept_classes, fitted.term_classes) == (2, 2)
    summary = fitted.summary(level=0.999)
    assert list(summary.index) == ["concepts", "pairs", "synonyms"]
    for name, row in summary.iterrows():
        assert row.observed < row.lower < simulation.truth[name] < row.upper
        assert row.undocumented == pytest.approx(1 - row.observed / row.estimate)
    assert abs(fitted.phi.estimate - simulation.truth["phi"]) < fitted.phi.upper - fitted.phi.lower
    assert fitted.converged
    assert fitted.warnings == []


def test_the_selection_table_has_the_neighbours_and_marks_the_best(fitted):
    table = fitted.selection.set_index(["concept_classes", "term_classes"])
    assert {(1, 1), (1, 2), (2, 1), (3, 2), (2, 3)} <= set(table.index)
    assert list(table.index[table.chosen]) == [table.elbo.idxmax()]
    assert table.elbo.max() == fitted.elbo


def test_there_is_no_ceiling_of_four_term_classes():
    drawn = se.simulate(
        1, sources=12, concept_classes=1, term_classes=7, rates="separated", unseen=(0.02, 0.02)
    )
    items = se.simulate(6000, replace(drawn.parameters, gamma=None))
    assert se.fit(items.listed, effort=0.3, method="variational").term_classes == 7


def test_a_seed_gives_one_result_whatever_the_workers(fitted, simulation):
    again = se.fit(simulation.data, workers=2, progress=False)
    pd.testing.assert_frame_equal(again.summary(), fitted.summary(), check_exact=True)
    assert again.elbo == fitted.elbo


def test_mean_field_intervals_are_narrower(fitted):
    default, paper = (
        fitted.summary(interval=kind).loc["pairs"] for kind in ("default", "mean_field")
    )
    assert paper.upper - paper.lower < 0.75 * (default.upper - default.lower)
    assert fitted.to_dict("mean_field")["phi"]["upper"] < fitted.phi.upper
    assert paper.estimate == pytest.approx(fitted.expectations().pairs, rel=0.002)


def test_a_gamma_per_class_is_recovered():
    truth = replace(WELL_IDENTIFIED, gamma=[0.2, 0.6])
    data = se.simulate(4000, truth).data
    fit = se.fit(data, concept_classes=2, term_classes=2, size_prior="per_class", effort=0.5)
    draws = fit.joint.parameters["gamma"][0]
    assert (np.abs(draws.mean(axis=0) - truth.gamma) < 4 * draws.std(axis=0)).all()


def test_profiles_recover_the_classes(fitted):
    profiles, draws = fitted.profiles(), fitted.joint.parameters["listing"][0]
    listing = profiles.filter(like="p: ").to_numpy().reshape(2, 2, 6)
    assert (np.abs(listing - WELL_IDENTIFIED.listing) < 4 * draws.std(axis=0)).all()
    assert (profiles.concept_share * profiles.term_share).sum() == pytest.approx(1)


def test_completeness_is_each_sources_share_of_the_total(fitted, simulation):
    pairs, concepts = fitted.completeness(), fitted.completeness("concepts")
    assert pairs.listed.tolist() == simulation.listed.sum(axis=0).tolist()
    assert concepts.listed.tolist() == [
        len(set(simulation.concepts[c])) for c in simulation.listed.T
    ]
    total = fitted.answer().loc["pairs"]
    shares = pairs.listed.to_numpy()[:, None] / total[["estimate", "upper", "lower"]].to_numpy(
        float
    )
    np.testing.assert_allclose(pairs[["estimate", "lower", "upper"]], shares)
    by_model = fitted.completeness(calibration=None).estimate
    np.testing.assert_allclose(by_model, pairs.listed / fitted.summary().estimate.pairs)


def test_missing_terms_add_up_to_those_of_seen_concepts(fitted):
    table, totals = fitted.missing(None), fitted.totals
    assert table.missing.is_monotonic_decreasing
    assert table.seen.sum() == fitted.data.pair_count
    of_seen = totals["pairs"] - totals["phi"] - fitted.data.pair_count
    assert abs(table.missing.sum() - of_seen.mean()) < 0.2 * of_seen.std()
    top = fitted.missing(5)
    assert top.concept.tolist() == table.concept[:5].tolist()
    assert ((top.lower < top.missing) & (top.missing < top.upper)).all()


def test_extrapolation_is_the_negative_binomial_of_eq_13(fitted):
    gamma = fitted.expectations().gamma
    table = fitted.extrapolate([10, 1e9])
    exact = 10 + stats.nbinom(10, gamma).ppf([0.5, 0.025, 0.975])
    np.testing.assert_allclose(table.loc[10], exact, atol=2)
    assert table.lower[10**9] < 1e9 / gamma < table.upper[10**9]


def test_a_large_table_of_two_lists_gives_the_petersen_estimate():
    counts = np.array([3, 2, 1]) * 2**32
    fit = se.fit(np.array([[1, 0], [0, 1], [1, 1]]), counts=counts, method="variational")
    row = fit.summary().loc["items"]
    assert row.observed == counts.sum()
    assert row.lower < 12 * 2**32 < row.upper
    # Seber's variance, n₁ n₂ (n₁ − m)(n₂ − m) / m³.
    assert row.upper - row.lower == pytest.approx(2 * 1.96 * np.sqrt(72 * 2**32), rel=0.1)


def test_two_lists_are_not_given_classes_that_they_cannot_identify():
    fit = se.fit(
        np.array([[1, 0], [0, 1], [1, 1]]), counts=[20_000, 20_000, 4000], method="variational"
    )
    assert set(fit.selection.term_classes) == {1}
    assert fit.summary().estimate["items"] == pytest.approx(24_000**2 / 4000, rel=0.003)


def test_256_sources():
    truth = se.Parameters([1], [[1]], np.full((1, 1, 256), 0.006), 0.4)
    simulation = se.simulate(500, truth)
    row = se.fit(simulation.data, effort=0.3, draws=500).summary(level=0.99).loc["pairs"]
    assert row.lower < simulation.truth["pairs"] < row.upper


@settings(max_examples=25)
@given(
    arrays(bool, st.tuples(st.integers(1, 12), st.integers(2, 4))),
    st.integers(0, 4),
    st.integers(1, 2),
)
def test_any_tiny_table_gives_sane_totals(listed, concepts, term_classes):
    listed = listed[listed.any(axis=1)]
    assume((listed.sum(axis=1) > 1).any())
    groups = np.arange(len(listed)) % concepts if concepts else None
    fit = se.fit(
        listed, concepts=groups, term_classes=term_classes, draws=400, method="variational"
    )
    for interval in ("default", "mean_field"):
        for row in fit.summary(interval=interval).itertuples():
            assert row.observed <= row.lower <= row.estimate <= row.upper < 1e4 * len(listed)
    assert any("rests largely on the prior" in warning for warning in fit.warnings)


def test_without_singletons_little_is_missing():
    fit = se.fit(
        np.array([[1, 1, 0], [0, 1, 1], [1, 1, 1]]), counts=[20, 20, 200], method="variational"
    )
    assert fit.summary().upper["items"] <= 245


def test_a_fit_that_did_not_converge_says_so(simulation, monkeypatch):
    monkeypatch.setattr(lineage, "_SWEEPS_PER_CLIMB", 2)
    fit = se.fit(simulation.data, concept_classes=2, term_classes=2, effort=0.001)
    assert not fit.converged
    assert any("did not converge" in warning for warning in fit.warnings)


def test_a_search_that_hit_its_limit_says_so(simulation):
    fit = se.fit(simulation.data, effort=1e-5)
    assert any("search stopped at its limit" in warning for warning in fit.warnings)


def test_the_relaxed_twin_is_close_to_maximum_likelihood():
    counts, patterns = np.array([60, 40, 6]), np.array([[1, 0], [0, 1], [1, 1]])
    fit = se.fit(patterns, counts=counts, term_classes=1, method="variational")
    plain, twin = fit.variational.pool[:2]
    relaxed = pooling.relaxed_prior(fit.prior)
    petersen = 66 * 46 / 6 - counts.sum()
    errors = [
        abs(solution.expectation(fit.table, prior).unseen_terms.sum() - petersen)
        for solution, prior in ((plain, fit.prior), (twin, relaxed))
    ]
    assert errors[1] < 0.05 * petersen < errors[0]
    row, (plain_row, twin_row) = fit.summary().loc["items"], fit.solutions.itertuples()
    assert (row.lower, row.estimate) == pytest.approx((plain_row.lower, plain_row.estimate), abs=1)
    assert row.upper == pytest.approx(twin_row.upper, rel=0.01)


def test_progress_is_reported_on_request(simulation, capsys):
    lines = []
    se.fit(simulation.data, concept_classes=1, term_classes=1, progress=lines.append)
    assert any("ELBO" in line for line in lines)
    assert capsys.readouterr() == ("", "")


def test_text_and_notebook_views_show_totals_and_escape_text(fitted):
    warned = replace(fitted, warnings=[se.Notice("any", "<script>source</script>")])
    for view in (repr(warned), warned._repr_html_()):
        assert f"{fitted.summary().estimate.pairs:,.0f}" in view
        assert "curvature" in view
    assert "<script>" not in warned._repr_html_()


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"concept_classes": 0}, "concept_classes"),
        ({"term_classes": 1.5}, "term_classes"),
        ({"concept_classes": 10**9}, "the limit is 4,000"),
        ({"level": 95}, "level"),
        ({"seed": -1}, "seed"),
        ({"method": "gibbs"}, "method"),
        ({"size_prior": "each"}, "size_prior"),
        ({"prior": {"listing": (0, 1)}}, "listing must be positive"),
        ({"prior": {"gamma": 1}}, "gamma must be two numbers"),
        ({"prior": {"total": (1, 2)}}, "total"),
        ({"prior": {"lisitng": (1, 1)}}, "keys among"),
    ],
)
def test_bad_keywords_are_named(simulation, keywords, cause):
    with pytest.raises(se.InputError, match=cause):
        se.fit(simulation.data, **keywords)


def test_the_package_changes_no_global_setting():
    script = """
import jax, numpy
before = jax.config.jax_enable_x64, numpy.geterr(), numpy.random.get_state()[1].tolist()
import synestimate as se
[getattr(se, name) for name in se.__all__]
se.fit(se.simulate(100).data, concept_classes=1, term_classes=1)
assert before == (jax.config.jax_enable_x64, numpy.geterr(), numpy.random.get_state()[1].tolist())
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
