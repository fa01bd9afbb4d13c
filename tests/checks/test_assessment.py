import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import synestimate as se
from synestimate.annotations.reshape import without_source, without_typos
from synestimate.checks import sensitivities
from synestimate.cli import main

QUICK = {"concept_classes": 1, "term_classes": 1, "effort": 0.1, "workers": 1}
FLAGS = ["--concept-classes=1", "--term-classes=1", "--effort=0.1", "--workers=1"]
RATES = np.array([0.5, 0.3, 0.25, 0.2])
MODELS = ["mixture", "mixture_per_class", "two_stage", "two_stage_per_class"]
CLASSICAL = ["chao", "jackknife", "independence", "log_linear"]


@pytest.fixture(scope="module")
def plain():
    return se.simulate(1500, se.Parameters([1], [[1]], [[RATES]], 0.3), seed=0)


@pytest.fixture(scope="module")
def plain_fit(plain):
    return se.fit(plain.data, **QUICK)


@pytest.fixture(scope="module")
def table(plain):
    """With a fifth source that shares just three pairs."""
    extra = pd.DataFrame({"concept": "own", "term": [f"own_{i}" for i in range(50)], "loner": 1})
    table = plain.table.assign(loner=(plain.table.index < 3).astype(int))
    return pd.concat([table, extra]).fillna(0).convert_dtypes()


@pytest.fixture(scope="module")
def tested(table):
    return se.backtest(table, hold_out=["source_1", "SOURCE_2", "loner"], **QUICK)


@pytest.mark.parametrize("total", ["pairs", "concepts"])
def test_the_estimators_agree_with_the_truth_where_all_are_right(plain, total):
    table = se.assess(plain.data, total=total, level=0.999, **QUICK)
    assert list(table.index) == [*MODELS, *CLASSICAL, "consensus"]
    assert list(table) == ["estimate", "lower", "upper"]
    right = table.drop("jackknife") if total == "pairs" else table.loc[[*MODELS, "consensus"]]
    assert (right.lower <= plain.truth[total]).all()
    assert (plain.truth[total] <= right.upper).all()
    assert table.attrs["observed"] <= table.attrs["at_least"] <= plain.truth[total]


def test_a_given_fit_stands_for_its_model(plain):
    fit = se.fit(plain.data, size_prior="per_class", **QUICK | {"term_classes": 2})
    table = se.assess(fit, effort=0.1, workers=1)
    assert table.loc["mixture_per_class"].equals(fit.summary().loc["pairs", list(table)])


def test_the_consensus_is_the_answer(plain_fit):
    for total, calibration in (("pairs", "default"), ("concepts", None)):
        table = se.assess(plain_fit, total=total, calibration=calibration, level=0.8, **QUICK)
        answer = plain_fit.answer(0.8, calibration=calibration).loc[total]
        assert table.loc["consensus"].tolist() == answer[list(table)].tolist()
        assert table.attrs["at_least"] == answer.at_least


def test_the_floor_does_not_rest_on_one_gamma():
    listing = [[[0.5, 0.5, 0.1, 0.1]], [[0.1, 0.1, 0.5, 0.5]]]
    drawn = se.simulate(2000, se.Parameters([0.3, 0.7], [[1], [1]], listing, [0.1, 0.9]), seed=0)
    fit = se.fit(drawn.data, effort=0.3)
    assert fit.summary().estimate["pairs"] > 1.4 * drawn.truth["pairs"]
    assert fit.per_class["pairs"] == pytest.approx(drawn.truth["pairs"], rel=0.2)
    assert fit.answer(calibration=None).at_least["pairs"] <= fit.per_class["pairs"]


def test_a_prior_that_the_model_has_no_use_for_is_flagged(plain):
    for data, name in ((plain.data, "coverage"), (plain.listed, "gamma")):
        fit = se.fit(data, prior={name: (2, 2)}, method="variational", draws=100, **QUICK)
        assert [w.split(",")[0] for w in fit.warnings] == [f"This model has no {name}"]


def test_a_held_out_source_is_the_table_of_its_own_pairs(plain):
    own = plain.listed[:, 1]
    direct = se.annotate(np.delete(plain.listed[own], 1, axis=1), concepts=plain.concepts[own])
    made = without_source(plain.data, 1, within=True)
    np.testing.assert_array_equal(made.pattern_counts, direct.pattern_counts)
    np.testing.assert_array_equal(made.concepts.ids, direct.concepts.ids)
    np.testing.assert_array_equal(made.concepts.multiset_of, direct.concepts.multiset_of)


def test_a_backtest_gives_the_answer_of_the_held_out_table(tested, table):
    own = table[table.source_1 == 1].drop(columns="source_1")
    answer, row = se.fit(own, **QUICK).answer().loc["pairs"], tested.loc["source_1"]
    assert [row.consensus, row.lower, row.upper] == answer[["estimate", "lower", "upper"]].tolist()


def test_the_backtest_recovers_each_sources_size(table, plain):
    tested = se.backtest(table, hold_out=["source_1", "loner"], calibration=None, **QUICK)
    own = plain.listed[:, 0]
    row = tested.loc["source_1"]
    assert (row.truth, row.concepts_truth) == (own.sum(), len(set(plain.concepts[own])))
    assert row.observed == pytest.approx(plain.listed[own, 1:].any(axis=1).sum(), abs=3)
    assert row.observed < row.at_least < row.consensus
    for prefix in ("", "concepts_"):
        width = row[f"{prefix}upper"] - row[f"{prefix}lower"]
        assert abs(row[f"{prefix}consensus"] - row[f"{prefix}truth"]) < width < 0.5 * row.truth
    assert tested.skipped["loner"].startswith("too little overlap")
    assert tested.truth["loner"] == 53
    assert np.isnan(tested.consensus["loner"])


def test_the_summary_counts_factors_and_cover(tested):
    made = tested.assign(
        truth=100, consensus=[50, 120, np.nan], lower=[40, 90, 0], upper=[60, 130, 0]
    )
    summary = se.summarise_backtest(made)
    assert list(summary.index) == ["observed", "at_least", *MODELS, *CLASSICAL, "consensus"]
    assert summary.loc["consensus"].tolist() == pytest.approx([2, 1.6, 2, 1, 1])
    assert se.summarise_backtest(made, "concepts").worst_factor["mixture"] < 1.2


def test_two_sources_cannot_be_backtested(plain):
    table = se.backtest(plain.listed[:, :2], concepts=plain.concepts, workers=1)
    assert table.skipped.str.contains("three sources").all()
    assert (se.summarise_backtest(table).cases == 0).all()


def test_each_change_has_the_effect_that_theory_gives(plain, plain_fit):
    table = se.sensitivity(plain_fit, floors=[0.5, 0.9], typos=0.2, workers=1)
    seen, unchanged = plain.data.pair_count, table.loc["unchanged"]
    assert table.loc["detection at least 50%"].equals(unchanged.rename("detection at least 50%"))
    assert table.estimate["detection at least 90%"] == pytest.approx(seen / 0.9, rel=0.005)
    fresh = se.fit(plain.listed[:, 1:], concepts=plain.concepts, **QUICK).summary().loc["pairs"]
    without = table.estimate[f"without {plain.data.sources[0]}"]
    assert abs(without - fresh.estimate) < 0.1 * (fresh.upper - fresh.lower)
    assert table.ratio["20% of single listings are typos"] < 0.85
    assert table.ratio[["wider priors", "narrower priors"]].between(0.99, 1.01).all()


def test_no_limit_passes_what_a_floor_on_detection_allows():
    fit = se.fit([[1, 1, 0], [1, 0, 0], [0, 0, 1]], concepts=[0, 0, 1], **QUICK)
    table = se.sensitivity(fit, floors=0.2, workers=1)
    assert table.upper["detection at least 20%"] <= 3 / 0.2 < table.upper["unchanged"]


def test_refits_by_nuts_get_the_effort_and_say_when_they_do_not_converge(plain, monkeypatch):
    items = se.fit(plain.listed, method="variational", **QUICK)
    unconverged = (replace(items.variational.best, converged=False),)
    efforts, stuck = [], replace(items, variational=replace(items.variational, pool=unconverged))

    def fit(data, options, adapting):
        efforts.append(options["effort"])
        return stuck if len(efforts) == 1 else items

    monkeypatch.setattr(sensitivities, "fit_table", fit)
    table = se.sensitivity(replace(items, prior=se.LogitPrior()), floors=[], effort=0.2, workers=1)
    assert efforts == [0.2] * (len(table) - 1)
    assert "did not converge for without source 1, so" in table.attrs["warnings"][0]


def test_typos_come_only_from_single_listings(plain):
    def by_times(data):
        return np.bincount(data.patterns.sum(axis=1), data.pattern_counts)

    before = by_times(plain.data)
    after = by_times(without_typos(plain.data, 0.25, np.random.default_rng(0)))
    assert abs(after[1] - 0.75 * before[1]) < 4 * np.sqrt(before[1] * 0.25 * 0.75)
    np.testing.assert_array_equal(after[2:], before[2:])


def test_the_commands(table, tested, tmp_path, capsys):
    table.to_csv(path := tmp_path / "terms.csv", index=False)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([*map(str, arguments), *FLAGS])
        assert stop.value.code == 0
        return capsys.readouterr().out

    text = run(
        "backtest", path, "--hold-out=source_1", "--hold-out=loner", "-o", tmp_path / "o.csv"
    )
    assert f"{tested.consensus['source_1']:,.0f}" in text
    assert "loner was not tested" in text
    read_back = pd.read_csv(tmp_path / "o.csv")
    assert read_back.truth[0] == tested.truth["source_1"]
    assert se.summarise_backtest(read_back).cases["consensus"] == 1
    assert [x.get_text() for x in se.plot_backtest(read_back).axes[0].get_yticklabels()] == [
        "source_1"
    ]
    result = json.loads(run("assess", path, "--json", "--floor=0.3"))
    assert result["observed"] < result["at_least"] < result["estimators"]["consensus"]["estimate"]
    assert result["sensitivity"]["without loner"]["ratio"] < 1
    assert "detection at least 30%" in result["sensitivity"]


def test_the_commands_take_a_saved_fit_at_its_own_level(plain, tmp_path, capsys):
    fit = se.fit(plain.data, model="two_stage", level=0.5, **QUICK)
    fit.save(path := tmp_path / "fit.nc")

    def run(command, *arguments):
        with pytest.raises(SystemExit):
            main([command, str(path), *arguments, *FLAGS, "--json", "--no-progress"])
        output, errors = capsys.readouterr()
        return json.loads(output) if output else errors

    own, result = fit.summary().loc["pairs"], run("assess")
    assert result["estimators"]["two_stage"]["upper"] == own.upper
    assert result["sensitivity"]["unchanged"]["upper"] == pytest.approx(own.upper, rel=0.01)
    assert run("backtest", "--hold-out", "source 4")["level"] == 0.5
    assert "do not apply" in run("assess", "--exclude", "source 4")
    assert "do not apply to a saved fit" in run("fit")
    assert "looks like a saved fit" in run("fit", str(path))


@pytest.mark.parametrize(
    ("function", "keywords", "cause"),
    [
        ("assess", {"model": "mixture"}, "leave out model"),
        ("assess", {"total": "terms"}, "total must be"),
        ("assess", {"prior": {}}, "already sets prior"),
        ("backtest", {"hold_out": "nobody"}, "no source nobody"),
        ("backtest", {"hold_out": 3}, "no source 3"),
        ("backtest", {"clean": "none"}, "already sets clean"),
        ("assess", {"strata": "part"}, "Choose a stratum"),
        ("sensitivity", {"strata": "part"}, "Choose a stratum"),
        ("sensitivity", {"typos": 10}, "share of typos"),
    ],
)
def test_bad_keywords_are_named(plain_fit, function, keywords, cause):
    with pytest.raises(se.InputError, match=cause):
        getattr(se, function)(plain_fit, **keywords)
