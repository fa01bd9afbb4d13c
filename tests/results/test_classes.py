from dataclasses import replace

import enumeration
import numpy as np
import pytest
from tables import WELL_IDENTIFIED

import synestimate as se


@pytest.fixture(params=["fitted", "sampled"])
def fit(request):
    return request.getfixturevalue(request.param)


def test_memberships_follow_bayes_rule(fitted, simulation):
    cells = fitted.likelihood.split(np.exp(fitted.variational.best.log_weights))
    concepts, terms = fitted.memberships("concepts"), fitted.memberships()
    for concept in np.unique(simulation.concepts)[:4]:
        patterns = simulation.listed[simulation.concepts == concept]
        only = (cells._replace(concept_share=cells.concept_share * one) for one in np.eye(2))
        exact = np.array([enumeration.weights_by_size(each, patterns).sum() for each in only])
        np.testing.assert_allclose(concepts.loc[concept], exact / exact.sum())
        for (sources, _), row in terms.loc[concept].iterrows():
            listed = np.isin(fitted.data.sources, sources.split("|"))
            said = np.where(listed, cells.listing[..., 0], cells.listing[..., 1]).prod(axis=-1)
            given = cells.term_share * said / (cells.term_share * said).sum(axis=1, keepdims=True)
            np.testing.assert_allclose(row, (given * exact[:, None] / exact.sum()).ravel())


def test_named_terms_show_which_a_source_favours():
    parameters = se.Parameters(
        [1.0], [[0.6, 0.4]], [[[0.7] * 3 + [0.02] * 3, [0.02] * 3 + [0.7] * 3]], 0.4
    )
    table = se.simulate(300, parameters).table
    chances = se.fit(table, concept_classes=1, term_classes=2, effort=0.2).memberships()
    first = chances[0, 0].droplevel("sources")[list(zip(table.concept, table.term, strict=True))]
    assert np.corrcoef(first, table.iloc[:, 2:5].any(axis=1))[0, 1] > 0.9


def test_the_unseen_of_the_classes_add_up(fit):
    summary = fit.summary()
    for kind, total in {"terms": "pairs", "concepts": "concepts"}.items():
        lacking, spread = summary.estimate[total] - summary.observed[total], fit.totals[total].std()
        assert fit.unseen(kind).estimate.sum() == pytest.approx(lacking, abs=spread / 2)


def test_a_concepts_terms_are_its_seen_and_its_missing(fit):
    lacking = fit.missing(3).set_index("concept")
    drawn = fit.term_counts(list(lacking.index), 4000)
    assert (drawn.min() >= lacking.seen).all()
    errors = (drawn.mean() - lacking.seen - lacking.missing) / drawn.sem()
    assert errors.abs().max() < 4
    with pytest.raises(se.InputError, match="no concept 'absent'"):
        fit.term_counts("absent")


def test_the_profiles_intervals_are_as_wide_as_those_of_nuts(fitted, sampled):
    def widths(profiles):
        upper, lower = (profiles.filter(like=side).to_numpy() for side in ("p_upper", "p_lower"))
        return upper - lower

    ratios = widths(fitted.profiles()) / widths(sampled.profiles())
    assert 0.75 < ratios.min() < ratios.max() < 1.33


def test_empty_classes_are_left_out():
    one = replace(WELL_IDENTIFIED, concept_share=[1.0], term_share=[[1.0]], listing=[[[0.4] * 4]])
    fit = se.fit(se.simulate(3000, one).data, concept_classes=2, term_classes=1, effort=0.2)
    assert fit.profiles().index.tolist() == [(0, 0)]


@pytest.mark.parametrize(
    "view",
    ["summary", "answer", "completeness", "missing", "unseen", "next_source", "accumulation"],
)
def test_a_lower_level_narrows_every_view(fitted, view):
    widths = (
        getattr(fitted, view)(level=level).eval("upper - lower").sum() for level in (0.5, None)
    )
    assert next(widths) < 0.6 * next(widths)
    assert fitted.level == 0.95


def test_the_chances_of_pairs_on_a_grid_are_those_of_the_draws(fitted):
    limits, grid = fitted.extrapolate(1e3).loc[1000], np.arange(2500, 4500)
    chances = fitted.extrapolate([1e3], pairs=grid).loc[1000]
    assert chances.sum() == pytest.approx(1, abs=1e-3)
    error = np.sqrt(0.95 * 0.05 / fitted.totals["pairs"].size)
    assert chances.loc[limits.lower : limits.upper].sum() == pytest.approx(0.95, abs=4 * error)
