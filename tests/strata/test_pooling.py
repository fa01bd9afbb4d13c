import json
from dataclasses import replace

import h5netcdf
import numpy as np
import pytest

import synestimate as se

QUICK = {"method": "variational", "term_classes": 1, "progress": False, "workers": 1}
LISTS = [[1, 1, 0], [1, 0, 0], [0, 1, 0]]
# Easy to find in one stratum, hard in the other; the last has one source only.
TABLE = np.array([*LISTS, *LISTS, [0, 0, 1]])
COUNTS = [1600, 400, 400, 400, 1600, 1600, 9]
NAMES = ["easy"] * 3 + ["<b>hard</b>"] * 3 + ["lone"]


@pytest.fixture(scope="module")
def result():
    return se.fit(TABLE, strata=NAMES, counts=COUNTS, **QUICK)


def test_each_stratum_gets_its_petersen_estimate_and_they_add_up(result):
    table = result.by_stratum()
    assert table.estimate["easy"] == pytest.approx(2000 * 2000 / 1600, rel=0.01)
    assert table.estimate["<b>hard</b>"] == pytest.approx(2000 * 2000 / 400, rel=0.02)
    pooled = result.summary().loc["items"]
    assert pooled.observed == sum(COUNTS)
    assert pooled.estimate == pytest.approx(12_509, rel=0.02)
    floors = [fit.summary().at_least["items"] for fit in result.fits.values()]
    assert pooled.at_least == sum(floors) + 9
    assert list(result.summary()) == list(result.fits["easy"].summary())


def test_variances_add_even_when_the_strata_are_the_same_fit(result):
    twins = replace(result, strata=dict.fromkeys("abcd", result.strata["easy"]))
    own = result.fits["easy"].totals["items"]
    assert twins.totals["items"].mean() == pytest.approx(4 * own.mean())
    assert twins.totals["items"].var() == pytest.approx(4 * own.var(), rel=0.1)


def test_a_stratum_without_an_estimate_and_an_absent_source_are_said(result):
    assert np.isnan(result.by_stratum().estimate["lone"])
    said = " ".join(result.warnings)
    assert "No estimate is possible for lone (only one source)" in said
    assert "Strata <b>hard</b>, easy: Nothing is listed by source 3" in said
    lone = json.loads(json.dumps(result.to_dict(), allow_nan=False))["strata"]["lone"]
    assert (lone["totals"]["items"]["observed"], lone["totals"]["items"]["upper"]) == (9, None)
    assert "<b>" not in result._repr_html_()
    assert "nan" not in repr(result).lower()
    with pytest.raises(se.InputError, match="No stratum allows an estimate"):
        se.fit_strata(np.eye(2), ["a", "b"])


def test_other_strata_do_not_change_a_stratums_result(result):
    alone = se.fit_strata(TABLE[:3], NAMES[:3], counts=COUNTS[:3], **QUICK)
    assert alone.fits["easy"].summary().equals(result.fits["easy"].summary())


def test_pooled_totals_of_a_terminology_stay_consistent():
    made = se.simulate(300, sources=3, seed=0)
    keywords = {"concepts": made.concepts, "concept_classes": 1, "draws": 200, **QUICK}
    pooled = se.fit_strata(made.listed, made.concepts % 2, **keywords)
    assert pooled.summary().observed["pairs"] == len(made.listed)
    draws = pooled.totals
    assert np.array_equal(draws["pairs"] - draws["concepts"], draws["synonyms"])


def test_saving_keeps_everything_and_a_later_format_is_refused(result, tmp_path):
    path = tmp_path / "strata.nc"
    result.save(path)
    assert isinstance(se.load(path), se.StratifiedFit)
    assert se.load(path).to_dict() == result.to_dict()
    with h5netcdf.File(path, "a") as file:
        file.attrs["synestimate_strata_format"] = 3
    with pytest.raises(se.InputError, match="Upgrade"):
        se.load(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(se.InputError, match="damaged"):
        se.load(path)


def test_separately_sampled_strata_keep_their_chains_in_arviz():
    options = QUICK | {"method": "nuts", "draws": 200}
    sampled = se.fit(TABLE, strata=NAMES, counts=[n // 4 for n in COUNTS], **options)
    tree, easy = sampled.to_arviz(), sampled.fits["easy"]
    assert np.array_equal(tree.posterior.stratum_items.sel(stratum="easy"), easy.totals["items"])
    assert (tree.posterior.stratum_items.sel(stratum="lone") == 2).all()
    chances = tree.log_likelihood.listings
    own = easy.to_arviz(predictive=False).log_likelihood.listings
    assert np.allclose(chances[..., chances.stratum_of == "easy"], own)
