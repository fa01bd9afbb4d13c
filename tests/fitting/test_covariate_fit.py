"""A fit with covariates, and every view of it."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, log_expit

import synestimate as se
from synestimate.annotations.formula import parse
from synestimate.checks import sensitivities
from synestimate.cli import main
from synestimate.fitting.design import design_of
from synestimate.results.covariate_cautions import cautions_of_covariates

LISTS, FORMULA = ["a", "b", "c", "d"], "~ sex + size"
QUICK = {"draws": 1200, "progress": False}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(1)
    sex, size = rng.choice(["f", "m"], 500), rng.integers(0, 2, 500) * 3 + 10
    chances = expit(-0.8 + 0.9 * (sex == "m") + 0.3 * (size - 11.5))[:, None]
    table = pd.DataFrame((rng.random((500, 4)) < chances).astype(int), columns=LISTS)
    return table.assign(sex=sex, size=size)[table.any(axis=1)]


@pytest.fixture(scope="module")
def fit(table):
    return se.fit(table, covariates=FORMULA, **QUICK)


def test_the_posterior_is_that_of_importance_sampling_on_another_likelihood(table, fit):
    tally, rng = table.value_counts().reset_index(), np.random.default_rng(0)
    x = np.column_stack([tally.sex == "m", tally["size"]])
    x, y, counts = x - tally["count"] @ x / len(table), tally[LISTS].to_numpy(), tally["count"]
    own = fit.samples
    lists = own["intercept"][..., None] + own["list_effect"]
    drawn = np.dstack([lists, own["effect"], own["item_spread"]]).reshape(-1, 7)
    proposal = stats.multivariate_t(drawn.mean(axis=0), 1.3 * np.cov(drawn.T), df=8, seed=rng)
    at = proposal.rvs(3000)
    at = at[at[:, 6] > 0]
    nodes, shares = np.polynomial.hermite_e.hermegauss(9)
    logits = (at[:, None, :4] + (at[:, 4:6] @ x.T)[..., None])[..., None]
    logits, shares = logits + at[:, 6, None, None, None] * nodes, shares / shares.sum()
    missed = log_expit(-logits).sum(axis=2)
    found = 1 - np.exp(missed) @ shares
    pattern = np.exp(missed + (y[..., None] * logits).sum(axis=2)) @ shares
    # The groups weigh alike, so the two columns have standard deviations 0.5 and 1.5.
    prior = stats.norm.logpdf(at[:, 4:6] * [0.5, 1.5], scale=1.5).sum(axis=1)
    prior += stats.t.logpdf(at[:, 6], 3, scale=0.3)
    of_lists = stats.multivariate_normal(np.full(4, -1), 4 * (np.eye(4) + 0.75)).logpdf(at[:, :4])
    logs = np.log(pattern / found) @ counts + prior + of_lists - proposal.logpdf(at)
    weights = np.exp(logs - logs.max())
    effective = weights.sum() ** 2 / (weights**2).sum()
    assert effective > 300
    males = (counts * (tally.sex == "m")).to_numpy()
    expected = np.column_stack([at, (1 / found) @ counts, (1 / found) @ males])
    totals = [fit.totals["items"].ravel(), fit.totals["items_by_group"][..., 2:].sum(-1).ravel()]
    drawn = np.column_stack([drawn, *totals])
    error = drawn.std(axis=0) * np.sqrt(1 / effective + 1 / fit.diagnostics.ess_bulk.min())
    assert (abs(np.average(expected, 0, weights) - drawn.mean(axis=0)) < 4 * error).all()


def test_totals_by_group_and_effects(table, fit):
    assert fit.warnings == []
    assert fit.summary().lower["items"] < 500 < fit.answer().upper["items"]
    np.testing.assert_array_equal(fit.totals["items_by_group"].sum(axis=-1), fit.totals["items"])
    assert fit.by_group().observed.to_dict() == table.groupby(["sex", "size"]).size().to_dict()
    kept, binned = fit.by_group("size"), fit.by_group({"Size": [10, 11, 20]})
    assert list(binned.index) == ["[10, 11]", "(11, 20]"]
    np.testing.assert_allclose(binned.estimate, kept.estimate, rtol=0.02)
    effects = fit.effects(0.99)
    assert (effects.lower[:2] < [0.9, 0.3]).all()
    assert (effects.upper[:2] > [0.9, 0.3]).all()
    for by, message in (("a", "Only the formula's"), ({"size": [11, 20]}, "span its values")):
        with pytest.raises(se.InputError, match=message):
            fit.by_group(by)


def test_a_saved_fit_opens_whole_without_reading_its_formula(fit, tmp_path, capsys):
    design = replace(fit.regression.design, formula="~ not a formula (")
    odd = replace(fit, regression=replace(fit.regression, design=design))
    odd.save(tmp_path / "fit.nc")
    again = se.load(tmp_path / "fit.nc")
    assert repr(again) == repr(odd)
    assert again.prior == fit.prior
    np.testing.assert_array_equal(design_of(again.data, parse(FORMULA)).counts, design.counts)
    bins = {"sex": None, "size": [0, 11, 20]}
    pd.testing.assert_frame_equal(again.by_group(bins), fit.by_group(bins))
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["fit", str(tmp_path / "fit.nc"), "--json"])
    printed = json.loads(capsys.readouterr().out)["covariates"]
    assert printed["groups"]["sex"]["m"]["estimate"] == fit.by_group("sex").estimate["m"]
    assert printed["effects"]["size"] == fit.effects().loc["size"].to_dict()


def test_the_export_keeps_each_item_with_its_covariates(table, fit):
    tree = fit.to_arviz(draws=100)
    assert list(tree.posterior["column"]) == ["sex[m]", "size"]
    assert tree.posterior["group"][0] == "sex=f, size=10"
    sex, expected = tree.constant_data["sex"], table[LISTS].sum(axis=1).groupby(table.sex).mean()
    np.testing.assert_allclose(tree.observed_data["listings"].groupby(sex).mean(), expected)
    predicted = tree.posterior_predictive["listings"].mean(["chain", "draw"])
    np.testing.assert_allclose(predicted.groupby(sex).mean(), expected, atol=0.05)
    each = tree.log_likelihood["listings"].mean(["chain", "draw"])
    np.testing.assert_allclose(fit.loo().elpd_i, each, atol=0.1)


def test_checks_and_the_outlook_allow_for_the_covariates(fit):
    assert se.check_fit(fit).z.abs().max() < 3
    unseen = fit.by_group().eval("estimate - observed")
    chances = expit(-0.8 + np.array([0, 0, 0.9, 0.9]) + 0.3 * np.array([-1.5, 1.5, -1.5, 1.5]))
    assert fit.next_source().estimate.mean() == pytest.approx(unseen @ chances, rel=0.25)


def test_a_refit_keeps_the_covariates(fit):
    case = sensitivities._cases(fit, [0.2])["20% of single listings are typos"]
    assert case.data.rows["count"].sum() == case.data.pair_count < fit.data.pair_count
    row, _ = sensitivities._refit(fit, case, {"draws": 200})
    assert case.data.pair_count < row[0] < fit.summary().estimate["items"]


def test_items_that_were_very_hard_to_find_are_named(fit):
    design = fit.regression.design
    rare = np.where(design.profile_of == 0, np.arange(len(design.counts)) == 0, design.counts)
    basis = design.basis - 8 * (np.arange(4) == 0)
    model = replace(fit.regression, design=replace(design, counts=rare, basis=basis))
    said = {each.code: each for each in cautions_of_covariates(replace(fit, regression=model))}
    assert "sex=f, size=10" in said["few_items_dominate"]


def test_a_covariate_that_the_lists_treat_differently_is_named(fit):
    design = fit.regression.design
    male = (design.profiles.sex == "m").to_numpy()[design.profile_of]
    counts = design.counts * (1 + 3 * (male == design.listed[:, 0]))
    model = replace(fit.regression, design=replace(design, counts=counts))
    (warning,) = cautions_of_covariates(replace(fit, regression=model))
    assert warning.code == "effects_differ_by_list"
    assert "Add sex:list to" in warning


def test_the_report_has_the_groups(fit, tmp_path, monkeypatch):
    monkeypatch.setattr("synestimate.report.drawing.picture", lambda *_: {"wide": "", "narrow": ""})
    page = se.write_report(fit, tmp_path / "page.html", unit="voles").read_text()
    assert "The voles by sex" in page
    assert f"{np.exp(fit.effects().estimate['size']):.3g}" in page
    assert "Class profiles" not in page


def test_what_needs_classes_is_refused_by_name(fit):
    views = (fit.profiles, fit.memberships, fit.unseen, fit.expectations, lambda: fit.parameters)
    for view in (*views, lambda: se.assess(fit), lambda: se.backtest(fit)):
        with pytest.raises(se.InputError, match="A fit with covariates has no"):
            view()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "variational"}, "leave out method"),
        ({"prior": {"listing": (1, 1)}}, "no Beta prior"),
        ({"prior": {"total": (1, 1)}}, "prior on N is 1/N"),
        ({"prior": {"item_spread": 0}}, "item_spread must be"),
        ({"term_classes": [1, 2]}, "one number"),
        ({"concept_classes": 2}, "no concepts"),
        ({"model": "two_stage"}, "needs concepts"),
        ({"strata": "sex"}, "Strata and covariates"),
    ],
)
def test_options_that_do_not_go_with_covariates(table, options, message):
    with pytest.raises(se.InputError, match=message):
        se.fit(table, covariates=FORMULA, **options)
