"""`log_linear`, its curve and residuals, as users call them."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import synestimate as se
from synestimate.checks import residuals as by_pattern
from synestimate.classical.log_linear.notation import Lists
from synestimate.cli import main
from synestimate.model.design import Design
from synestimate.model.regression import Regression
from synestimate.model.regression_replicates import draw_table

LIMITS = ["estimate", "lower", "upper"]


def capture_table(names, counts):
    """The first list is the lowest bit of a count's place, counting from 1."""
    bits = np.arange(1, len(counts) + 1)[:, None] >> np.arange(len(names)) & 1
    return pd.DataFrame(bits, columns=list(names)).assign(count=counts)


# Ball, Betts, Scheuren, Dudukovich and Asher (2002), Killings and Refugee Flow in Kosovo.
KOSOVO = capture_table(
    ["EXH", "ABA", "OSCE", "HRW"],
    [1131, 845, 177, 936, 228, 217, 181, 306, 106, 31, 18, 123, 42, 32, 27],
)
SPARSE = capture_table("ABC", [40, 30, 6, 20, 0, 0, 0])
THREE = capture_table("ABC", [200, 150, 90, 120, 35, 25, 20])


@pytest.fixture(scope="module")
def kosovo():
    return se.log_linear(KOSOVO)


def codes(fit):
    return [each.code for each in fit.warnings]


def test_kosovo_has_rcaptures_figures(kosovo):
    assert (kosovo.model, len(kosovo.models), codes(kosovo)) == ("[123,14,34]", 113, [])
    assert kosovo.summary(interval="profile").loc["items", LIMITS].round().tolist() == [
        10357,
        8994,
        12110,
    ]
    assert kosovo.top(2).loc["[123,134]", LIMITS].round().tolist() == [12741, 10184, 16703]
    assert se.log_linear(KOSOVO, select="aic").model == "[123,134]"
    bound = se.log_linear(KOSOVO, "Mth Chao").summary()
    assert bound.loc["items", LIMITS].round().tolist() == [8591, 8189, 9027]
    assert round(se.log_linear(KOSOVO, select="stepwise").estimate) == 14342


def test_the_default_interval_allows_for_the_models_that_fit_as_well(kosovo):
    row, rivals = kosovo.summary().loc["items"], kosovo.models.estimate[kosovo.models.weight > 0.2]
    assert rivals.max() > kosovo.summary(interval="profile").upper["items"]
    assert rivals.between(row.lower, row.upper).all()
    mean = se.log_linear(KOSOVO, average=True)
    weights = np.exp((kosovo.models.bic.min() - kosovo.models.bic) / 2)
    assert mean.estimate == pytest.approx(np.average(kosovo.models.estimate, weights=weights))


@pytest.mark.parametrize(
    "model",
    [
        "[12,13,4]",
        "[21, 31]",
        "[12][13][4]",
        "~ c1*c2 + c1*c3 + c4",
        "exh*aba + EXH:OSCE",
        "~ . + c1:c2 + (EXH + OSCE)^2",
        "~ EXH * ABA + 1*3",
        [("EXH", "ABA"), ("OSCE", 1)],
        ["[12,13]", "[13,12]"],
    ],
)
def test_every_way_to_name_a_model(model):
    assert se.log_linear(KOSOVO, model).models.index.tolist() == ["[12,13,4]"]


@pytest.mark.parametrize(
    ("lists", "model", "written"),
    [
        (4, "~ .^2", "[12,13,14,23,24,34]"),
        (4, "(1+2+4)^2 + (c3+c4)^9", "[12,14,24,34]"),
        (4, "Mt Hope*c2", "[12,3,4]"),
        (4, "Mh Chao (LB)", "Mh chao"),
        (10, "[12,134,10]", "[1*3*4,1*2]"),
        (12, "[34,1*12,11]", "[1*12,3*4]"),
    ],
)
def test_what_a_user_of_r_would_type(lists, model, written):
    named = Lists(("Mt Hope", *"BCDEFGHIJKL"[: lists - 1]), tuple(range(1, lists + 1)))
    assert [named.write(each) for each in named.read(model, (None,))] == [written]


def test_kinds_of_heterogeneity_in_any_case():
    fit = se.log_linear(THREE, "Mt", heterogeneity="Chao, Darroch")
    assert sorted(fit.models.index) == ["Mth chao", "Mth darroch"]


def test_an_empty_list_keeps_its_number():
    gapped = KOSOVO.copy()
    gapped.insert(1, "none", 0)
    fit = se.log_linear(gapped, "[13,45]")
    assert fit.coefficients.index[-2:].tolist() == ["EXH*ABA", "OSCE*HRW"]
    assert fit.model == "[13,45]"


@pytest.mark.parametrize(
    ("table", "model", "options", "message"),
    [
        (SPARSE, "[AB]", {}, r"under \[12,3\] does not exist"),
        (SPARSE, "pairs", {}, "not identifiable"),
        (KOSOVO, "[1234]", {}, "not identifiable"),
        (capture_table("AB", [9, 0, 5]), None, {}, "A lists every item"),
        (KOSOVO, "[15]", {}, "no list '5'.* 4 HRW"),
        (KOSOVO, "[112]", {}, "EXH is named twice"),
        (KOSOVO, ["EXH*ABA", "OSCE*HRW"], {}, "one model or several"),
        (KOSOVO, "Mb", {}, "seen_before"),
        (KOSOVO, "Mh", {}, "needs a heterogeneity"),
        (KOSOVO, "Mh chao", {"heterogeneity": "gamma"}, "names its heterogeneity"),
        (KOSOVO, None, {"heterogeneity": "normal"}, "heterogeneity must be"),
        (KOSOVO, "[12]", {"average": True}, "Leave out average"),
        (KOSOVO, None, {"select": "stepwise", "max_order": 3}, "Leave out max_order"),
        (KOSOVO, None, {"cluster": "here"}, "number of replicates"),
        (THREE.rename(columns={"A": "2", "B": "1"}), "[13]", {}, "could mean two lists"),
        (THREE.rename(columns={"A": 0, "B": 1, "C": 2}), [(1, 2)], {}, "could mean two lists"),
        (np.tri(12, dtype=int), "[312]", {"as_is": "all"}, "312 is ambiguous"),
        (KOSOVO, "[12,", {}, "model must be"),
        (KOSOVO, "Mh Normal", {}, "nearest to normal is darroch"),
        (KOSOVO, "EXH*(ABA+HRW)", {}, "A model is text such as"),
        (KOSOVO, "Mt", {"as_is": True}, "as-is must be one of.* all"),
        (KOSOVO, "Mt", {"skip_rows": 1.5}, "row numbers"),
        (KOSOVO, "Mt", {"transpose": "no"}, "True or False"),
        (np.tri(7, dtype=int), None, {"exhaustive": True, "as_is": "all"}, "over 40,000 models"),
        (np.tri(21, dtype=int), "Mt", {"as_is": "all"}, "limit is 20.*M0"),
    ],
)
def test_refusals_name_their_cause(table, model, options, message):
    with pytest.raises(se.InputError, match=message):
        se.log_linear(table, model, **options)


def test_a_table_with_concepts_is_sent_elsewhere(fitted):
    for function, where in ((se.log_linear, "assess"), (se.residuals, "check_fit")):
        with pytest.raises(se.InputError, match=where):
            function(fitted)


def test_models_without_an_estimate_are_named_and_passed_over():
    fit = se.log_linear(SPARSE)
    assert fit.models.status.value_counts().tolist() == [4, 3, 1]
    assert fit.models.estimate.isna().equals(fit.models.status != "exists")
    assert fit.models.weight[fit.models.status != "exists"].sum() == 0
    named = se.log_linear(SPARSE, "[13,23]")
    assert named.notes[-1].code == "lists_never_meet"
    assert named.coefficients.estimate["A*C"] == -np.inf
    assert json.loads(json.dumps(named.to_dict(), allow_nan=False))["totals"]["items"][
        "estimate"
    ] == pytest.approx(296)
    assert "better_model_lacks_estimate" in codes(
        se.log_linear(SPARSE.replace({6: 60}), ["Mt", "[12]"])
    )


def test_each_warning_comes_with_its_cause():
    rng = np.random.default_rng(0)
    chances = expit(rng.normal(-1.5, 1.2, (400, 1)) + np.zeros(6))
    listed = rng.random(chances.shape) < chances
    unequal = se.log_linear(listed[listed.any(axis=1)])
    assert "heterogeneity_ignored" in codes(unequal)
    assert (
        unequal.summary(interval="profile").upper["items"] < 400 < unequal.summary().upper["items"]
    )
    assert "log_linear_misfit" in codes(se.log_linear(KOSOVO, "Mt"))
    every_pair = capture_table("ABC", [900, 900, 600, 900, 300, 150, 700])
    assert "log_linear_saturated" in codes(se.log_linear(every_pair))
    assert codes(se.log_linear(every_pair, "pairs")) == []
    avoiding = capture_table("ABC", [300, 300, 100, 300, 100, 100, 8])
    assert codes(se.log_linear(avoiding, "Mth darroch")) == ["heterogeneity_negative"]
    thin = se.log_linear(capture_table("AB", [40, 30, 1]), "Mt", bootstrap=50)
    assert codes(thin)[-2:] == ["replicates_lack_estimate", "no_upper_limit"]


def test_the_bootstrap_of_one_model_has_its_standard_error():
    nearly_whole = capture_table("AB", [400, 300, 1500])
    fit = se.log_linear(nearly_whole, "Mt", bootstrap=200)
    assert fit.replicates.std() == pytest.approx(fit.models.se.iloc[0], rel=3 / np.sqrt(400))


def test_the_bootstrap_includes_the_choice_and_is_the_same_on_a_cluster():
    from distributed import LocalCluster

    options = {"bootstrap": 50, "progress": False}
    local = se.log_linear(THREE, workers=1, **options)
    assert (
        local.replicates.std() > 1.3 * se.log_linear(THREE, local.model, **options).replicates.std()
    )
    with LocalCluster(n_workers=1, processes=False, dashboard_address=None) as cluster:
        remote = se.log_linear(THREE, cluster=cluster.scheduler_address, **options)
    pd.testing.assert_frame_equal(remote.summary(), local.summary())


def test_assess_has_the_default_estimate(kosovo):
    from synestimate.checks.estimators import side_by_side

    row = side_by_side(kosovo.data, {}, "items", 0.95).loc["log_linear"]
    assert row.tolist() == kosovo.summary().loc["items", LIMITS].round().tolist()
    contained = se.annotate(capture_table("ABC", [50, 0, 20, 0, 30, 0, 10]))
    assert side_by_side(contained, {}, "items", 0.95).loc["log_linear"].tolist() == [110] * 3


def test_the_curve_gives_the_truth_at_the_true_interaction():
    counts = np.random.default_rng(0).integers(50, 500, 16)
    table, cube = capture_table("ABCD", counts[1:]), counts.reshape(2, 2, 2, 2)
    odd = np.bitwise_count(np.arange(16)) % 2 > 0
    margin = cube.sum(axis=(0, 2))
    for lists, xi in (
        (None, np.prod(counts[odd] / counts[~odd])),
        (["A", 3], margin[0, 1] * margin[1, 0] / margin[0, 0] / margin[1, 1]),
    ):
        curve = se.interaction_curve(table, lists, xi=xi)
        assert curve.estimate.item() == pytest.approx(counts.sum())


def test_the_curve_gives_no_total_where_other_lists_have_seen_more():
    curve = se.interaction_curve(KOSOVO, ["EXH", "ABA"], xi=[3, 4])
    assert (curve.lower[3], curve.loc[4].isna().all()) == (4400, True)
    with pytest.raises(se.InputError, match="but 4,400 were seen"):
        se.interaction_curve(KOSOVO, ["EXH", "ABA"], xi=4)


def test_a_fit_is_placed_on_the_curve(kosovo):
    curve = se.interaction_curve(kosovo, ["ABA", "HRW"])
    at = se.interaction_curve(KOSOVO, "ABA,HRW", xi=curve.attrs["implied"]["xi"])
    assert at.estimate.item() == pytest.approx(kosovo.estimate)
    drawn = se.plot_interaction_curve(curve).axes[0]
    assert drawn.lines[-1].get_ydata() == pytest.approx(kosovo.estimate)
    smoothed = se.interaction_curve(SPARSE)
    assert smoothed.attrs["warnings"][-1].code == "curve_rests_on_model"
    assert smoothed.estimate[1] == pytest.approx(se.log_linear(SPARSE).estimate)


def test_residuals_add_up_to_the_deviance_and_mark_the_missing_interaction():
    plain = se.log_linear(KOSOVO, "Mt")
    table = se.residuals(plain)
    assert table.observed["EXH & ABA & OSCE"] == 181
    assert (table.deviance**2).sum() == pytest.approx(plain.models.deviance.iloc[0])
    assert table.outside[table.pearson.idxmax()]
    assert not se.log_linear(KOSOVO, "[123,134]").residuals().outside.any()
    marks = se.plot_residuals(table.reset_index()).axes[0].lines[-1]
    assert marks.get_xdata().tolist() == table.deviance[table.outside].tolist()


def test_long_patterns_are_drawn_by_number():
    names = ["Health & Safety", "Health", "The coroner of the district"]
    fit = se.log_linear(THREE.set_axis([*names, "count"], axis=1), "Mt")
    axes = se.plot_residuals(fit).axes[0]
    assert [each.get_text() for each in axes.get_yticklabels()][2:5] == ["3", "1 & 2", "1 & 3"]
    assert axes.get_ylabel().startswith("1=Health & Safety, 2=Health")


@pytest.mark.parametrize("lists", [4, 13])
def test_one_class_has_the_residuals_of_independent_lists(lists):
    listed = np.random.default_rng(0).random((5000, lists)) < np.linspace(0.1, 0.4, lists)
    seen = se.annotate(listed[listed.any(axis=1)])
    fit = se.fit(seen, method="variational", term_classes=1, draws=100, effort=0.1, workers=1)
    ours, theirs = se.residuals(fit), se.log_linear(seen, "Mt").residuals()
    np.testing.assert_allclose(ours.expected, theirs.expected, rtol=0.05)
    assert ours.expected.sum() == pytest.approx(ours.observed.sum())
    assert not ours.outside.any()


def test_the_commands(tmp_path, capsys):
    KOSOVO.to_csv(path := tmp_path / "kosovo.csv", index=False)

    def run(*words):
        with pytest.raises(SystemExit, match=r"^0$"):
            main([words[0], str(path), *words[1:], "--json"])
        return json.loads(capsys.readouterr().out)

    found = run("log-linear", "--model", "EXH*ABA*OSCE + 14 + 34", "--model", "Mt")
    assert (found["model"]["name"], list(found["models"])) == ("[123,14,34]", ["[123,14,34]", "Mt"])
    assert round(found["totals"]["items"]["estimate"]) == 10357
    (row,) = run("interaction-curve", "--lists", "ABA,HRW", "--xi", "1")["curve"]
    assert round(row["estimate"]) == 9691


@pytest.mark.parametrize("work", [10**8, 200 * 15 * 40])
def test_with_covariates_the_expected_counts_are_those_of_new_tables(kosovo, work, monkeypatch):
    """With a behavioural response and a normal effect; in full, and from a sample of the kinds."""
    rng, seen, draws = np.random.default_rng(0), np.array([3000, 1000, 400]), 200
    basis = np.array([[-1, 0, 2.0], [0, 1, 3]])[:, None, None]
    design = Design("", pd.DataFrame(), np.arange(3), np.eye(3, 4) > 0, seen, basis, None, (), True)
    model, one = Regression(design, "normal"), np.ones((1, draws))
    samples = {"intercept": -one, "item_spread": one, "standard_effect": 0.6 * one[..., None]}
    samples["list_effect"] = one[..., None] * [0.5, 0, -0.5, 0]
    fit = SimpleNamespace(regression=model, samples=samples, seed=0, data=kosovo.data)
    drawn = np.zeros(16)
    for at in model.each(samples):
        patterns, counts, _ = draw_table(model, at, rng)
        drawn += np.bincount(patterns @ [1, 2, 4, 8], counts, 16) / draws
    monkeypatch.setattr(by_pattern, "_WORK", work)
    expected = by_pattern._expected(fit, KOSOVO.iloc[:, :4].to_numpy(bool))
    assert (np.abs(expected - drawn[1:]) < 4.5 * np.sqrt(expected / draws)).all()
