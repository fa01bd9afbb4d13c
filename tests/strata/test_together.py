import json

import numpy as np
import pandas as pd
import pytest
from arviz_stats import loo
from distributed import LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit

import synestimate as se
from synestimate.strata.borrowing import Borrowed

QUICK = {"concept_classes": 1, "term_classes": 1, "draws": 400, "progress": False, "workers": 1}
LIMITS = ["estimate", "lower", "upper"]


def listed(logits, rng):
    flags = rng.random(logits.shape) < expit(logits)
    return pd.DataFrame(flags.astype(int), columns=list("abc"))


@pytest.fixture(scope="module")
def terms():
    """Thirty arbitrary strata of 12 concepts."""
    rng = np.random.default_rng(1)
    concept = np.arange(360).repeat(rng.geometric(0.45, 360))
    table = listed(np.full((len(concept), 3), -0.8), rng)
    return table.assign(concept=concept, part=concept % 30)


@pytest.fixture(scope="module")
def thin(terms):
    return se.fit(terms, strata="part", **QUICK)


@pytest.fixture(scope="module")
def people():
    """The north is hard to reach, and c does not operate in one stratum."""
    rng, place = np.random.default_rng(2), np.arange(960)
    region, age = np.array(["north", "south"])[place % 2], place // 2 % 4
    logits = np.where(region == "north", -1.2, 0.4)[:, None] + np.zeros(3)
    logits[(region == "south") & (age == 0), 2] = -99
    return listed(logits, rng).assign(region=region, age=age)


@pytest.fixture(scope="module")
def sampled(people):
    options = QUICK | {"draws": 800, "as_is": "all"}
    return se.fit(people, strata=["region", "age"], **options)


def test_arbitrary_thin_strata_do_not_move_the_total(terms, thin):
    whole = se.fit(terms.drop(columns="part"), **QUICK)
    assert thin.pooled
    assert [note.code for note in thin.notes].count("strata_pooled") == 1
    for view in ("summary", "answer"):
        ours, theirs = (getattr(each, view)()[LIMITS].to_numpy() for each in (thin, whole))
        assert ours == pytest.approx(theirs, rel=0.03)
    assert thin.summary().lower["pairs"] < len(terms) < thin.summary().upper["pairs"]
    parts, truth = thin.by_stratum(), terms.part.value_counts().sort_index().to_numpy()
    assert ((parts.lower <= truth) & (truth <= parts.upper)).sum() >= 26


def test_the_strata_add_up_to_the_whole(thin):
    for total, row in thin.answer().iterrows():
        parts = thin.answer_by_stratum(total)
        assert (parts.observed.sum(), parts.estimate.sum()) == (row.observed, row.estimate)
        ordered = parts[["observed", "at_least", "lower", "estimate", "upper"]].to_numpy()
        assert (np.diff(ordered) >= 0).all()
    assert np.array_equal(thin.draws["pairs"] - thin.draws["concepts"], thin.draws["synonyms"])
    assert (thin.draws["synonyms"] >= thin.observed.synonyms.to_numpy()).all()


def test_a_model_that_overlooks_the_strata_is_lifted_to_their_petersen_estimates():
    lists, counts = [[1, 1], [1, 0], [0, 1]] * 2, [1600, 400, 400, 400, 1600, 1600]
    options = QUICK | {"counts": counts, "method": "variational"}
    result = se.fit(np.array(lists), strata=list("eeehhh"), pool=True, **options)
    assert result.by_stratum().estimate.tolist() == pytest.approx([2500, 10_000], rel=0.03)
    assert not se.fit(np.array(lists), strata=list("eeehhh"), **options).pooled


@settings(max_examples=25, deadline=None, derandomize=True)
@given(arrays(np.int64, (4, 5), elements=st.sampled_from([0, 0, 1, 7, 10**6])))
def test_borrowing_is_finite_and_ignores_order(counts):
    def borrowed(rows):
        return Borrowed.of(rows[:, :3] * 1.0, rows[:, 3] * 1.0, rows.sum(axis=1) + 1)

    one, other = borrowed(counts), borrowed(counts[::-1, [2, 0, 1, 3, 4]])
    assert np.isfinite([*one.shares, *one.variances, one.lift(10)]).all()
    assert one.shares == pytest.approx(other.shares[::-1], rel=1e-4)


def test_sampled_strata_find_their_sizes_and_how_they_differ(sampled):
    parts = sampled.by_stratum()
    assert parts.lower.le(120).sum() + parts.upper.ge(120).sum() >= 15
    regions = sampled.by_stratum(by="Region")
    assert regions.observed["north"] < 300
    assert (regions.lower <= 480).all()
    assert (regions.upper >= 480).all()
    assert sampled.answer()[LIMITS].equals(sampled.summary()[LIMITS].astype(float))
    assert "Stratum south / 0: Nothing is listed by c" in " ".join(sampled.warnings)
    effects = sampled.to_arviz(log_likelihood=False).posterior.stratum_effect
    gap = (effects.sel(stratum="south / 1") - effects.sel(stratum="north / 1")).mean("source")
    assert abs(gap.mean() - 1.6) < 3 * gap.std()
    with pytest.raises(se.InputError, match="one of region, age"):
        sampled.by_stratum(by="sex")


def test_arviz_gets_each_items_chance(sampled, thin):
    tree = sampled.to_arviz()
    assert tree.posterior.stratum_items.sum("stratum").equals(tree.posterior["items"])
    assert list(tree.posterior.grouping) == ["region", "age", "stratum"]
    assert loo(tree).n_data_points == sampled.summary().observed["items"]
    # All seven patterns occur here, so their chances add up to one.
    chances = tree.log_likelihood.listings[0, 0]
    own = np.unique(chances[chances.stratum_of == "south / 1"])
    assert (len(own), np.exp(own).sum()) == (7, pytest.approx(1))
    assert thin.to_arviz().posterior.stratum_pairs.shape == (1, 400, 30)


@pytest.mark.parametrize("name", ["thin", "sampled"])
def test_a_pool_is_saved_whole(name, request, tmp_path):
    result = request.getfixturevalue(name)
    result.save(tmp_path / "s.nc")
    loaded = se.load(tmp_path / "s.nc")
    assert json.dumps(loaded.to_dict(), allow_nan=False) == json.dumps(result.to_dict())
    assert loaded.to_arviz().posterior.equals(result.to_arviz().posterior)


def test_a_pool_still_gives_each_stratums_own_fit(terms, thin, tmp_path):
    alone = se.fit(terms[terms.part == 3], strata="part", **QUICK)
    thin.save(tmp_path / "s.nc")
    assert se.load(tmp_path / "s.nc").fits["3"].summary().equals(alone.fits["3"].summary())
    assert "none" not in thin.fits


def test_several_columns_in_every_form(people):
    options = QUICK | {"method": "variational", "as_is": "all"}
    named = se.fit(people, strata=("Region", "age"), **options)
    framed = se.fit(people[list("abc")].to_numpy(), strata=people[["region", "age"]], **options)
    assert named.by_stratum().equals(framed.by_stratum())
    gaps = people.assign(age=people.age.mask(people.index < 50))
    assert "(no stratum)" in se.fit(gaps, strata=gaps[["region", "age"]], **options).strata
    for strata, message in [(["region", "sex"], "no column named sex"), (["age"] * 2, "once")]:
        with pytest.raises(se.InputError, match=message):
            se.fit(people, strata=strata, **options)


def test_a_cluster_gives_the_same_strata_and_backtest(terms):
    table, local = terms.assign(part=terms.part % 2), {"dashboard_address": None, "n_workers": 1}
    whole = table.drop(columns="part").assign(
        d=np.random.default_rng(0).integers(2, size=len(table))
    )

    def results(**where):
        fits = (se.fit(table, strata="part", pool=pool, **QUICK, **where) for pool in (False, True))
        tested = se.backtest(whole, hold_out="d", effort=0.1, **QUICK, **where)
        return [*(fit.to_dict() for fit in fits), tested.to_dict()]

    with LocalCluster(host="127.0.0.1", protocol="tcp", processes=False, **local) as cluster:
        remote = results(cluster=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks == 4
    np.testing.assert_equal(remote, results())


@pytest.mark.parametrize("pool", [True, False])
def test_the_answer_by_one_of_several_columns_adds_up(terms, pool):
    table = terms.drop(columns="part").assign(x=terms.part % 2, y=terms.part % 3 / 4 - 0.5)
    result = se.fit(table, strata=pd.Index(["x", "y"]), pool=pool, **QUICK)
    margin, parts = result.answer_by_stratum(by="y"), result.answer_by_stratum()
    assert list(margin.index) == ["-0.5", "-0.25", "0.0"]
    assert margin.estimate.tolist() == parts.estimate.to_numpy().reshape(2, 3).sum(0).tolist()
    assert margin.estimate.sum() == result.answer().estimate["pairs"]
    assert f"{margin.upper.iloc[0]:,.0f}" in repr(result)


def test_a_value_whose_strata_are_all_skipped_has_no_estimate(people, tmp_path):
    table = people.assign(**{k: people[k].mask(people.age == 3, 0) for k in "bc"})
    options = QUICK | {"method": "variational", "as_is": "all"}
    result = se.fit(table, strata=["region", "age"], pool=False, **options)
    for view in (result.by_stratum, result.answer_by_stratum):
        assert view(by="age").upper.isna().tolist() == [False, False, False, True]
        assert view(by="region").skipped.tolist() == ["1 of 4 strata skipped"] * 2
    assert "nan" not in repr(result).lower()
    assert "1 of 4 strata skipped" in se.write_report(result, tmp_path / "r.html").read_text()
