from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import synestimate as se
from synestimate.checks.calibration import CALIBRATION_PRIOR

QUICK = se.Scenario(total=300, concept_classes=1, term_classes=1, effort=0.1)


@pytest.fixture(scope="module")
def results():
    return se.simulation_study(QUICK.grid(sources=[3, 4]), 3, workers=1)


def test_results_are_tidy_and_the_summary_follows_from_them(results):
    assert not results.duplicated(["scenario", "replicate", "interval", "total"]).any()
    assert len(results) == 2 * 3 * 2 * 3
    row = (
        se.summarise_study(results)
        .set_index(["scenario", "interval", "total"])
        .loc["sources=4", "default", "pairs"]
    )
    own = results.query("scenario == 'sources=4' and interval == 'default' and total == 'pairs'")
    assert np.isnan(row.recovered)
    assert row.bias == pytest.approx(np.median(own.estimate / own.truth - 1))
    assert row.coverage == own.truth.between(own.lower, own.upper).mean()


def test_a_grid_takes_single_values_and_names_what_varies():
    scenarios = QUICK.grid(rates="layered", unseen=(0.1, 0.2), sources=(3, 4))
    assert [(s.name, s.rates, s.unseen) for s in scenarios] == [
        (f"sources={count}", "layered", (0.1, 0.2)) for count in (3, 4)
    ]


def test_results_do_not_depend_on_the_workers(results):
    again = se.simulation_study(QUICK.grid(sources=[3, 4]), 3, workers=2)
    pd.testing.assert_frame_equal(again, results, check_exact=True)


def test_an_interrupted_study_resumes(results, tmp_path):
    def interrupt(message):
        if message.startswith("4 of"):
            raise KeyboardInterrupt

    scenarios, lines = QUICK.grid(sources=[3, 4]), []
    with pytest.raises(KeyboardInterrupt):
        se.simulation_study(scenarios, 3, workers=1, folder=tmp_path, progress=interrupt)
    resumed = se.simulation_study(scenarios, 3, workers=1, folder=tmp_path, progress=lines.append)
    assert lines == [
        "Resuming: 4 of 6 replicates are done",
        "5 of 6 replicates",
        "6 of 6 replicates",
    ]
    pd.testing.assert_frame_equal(resumed, results, check_exact=True)
    other = se.simulation_study(scenarios, 1, seed=1, workers=1, folder=tmp_path)
    assert set(other.estimate).isdisjoint(results.estimate[results.total == "pairs"])


def test_tables_that_cannot_be_fitted_are_counted():
    sparse = replace(QUICK, total=12, sources=2, unseen=(0.6, 0.6))
    hopeless = replace(sparse, name="hopeless", total=1, unseen=(0.999, 0.999))
    summary = se.summarise_study(se.simulation_study([sparse, hopeless], 12, workers=1))
    assert summary.iloc[-1][["scenario", "replicates", "refused"]].tolist() == ["hopeless", 0, 12]
    assert 0 < summary.refused[0] == 12 - summary.replicates[0]


def test_default_ranks_are_uniform_and_mean_field_ranks_are_not():
    ranks = se.calibrate(150, sources=4, concept_classes=1, workers=1)
    summary = se.summarise_calibration(ranks).set_index(["interval", "total"])
    error = np.sqrt(0.95 * 0.05 / 150)
    assert summary.uniform["default"].all()
    assert (summary.coverage["default"] > 0.95 - 3 * error).all()
    assert not summary.uniform["mean_field", "pairs"]
    assert summary.coverage["mean_field", "pairs"] < 0.95 - 10 * error


def test_calibration_needs_a_proper_prior():
    with pytest.raises(se.InputError, match="proper prior"):
        se.calibrate(prior=se.Prior())


def test_the_default_interval_covers_a_mixture():
    separated = {"sources": 6, "rates": "separated", "unseen": (0.15, 0.35)}
    mixture = se.Scenario(total=1000, effort=0.1, fit={"draws": 500}, **separated)
    summary = se.summarise_study(se.simulation_study([mixture], 40, workers=1))
    coverage = summary.set_index(["interval", "total"]).coverage
    assert (coverage["default"] > 0.95 - 3 * np.sqrt(0.95 * 0.05 / 40)).all()
    assert coverage["mean_field", "pairs"] < 0.8


@pytest.mark.parametrize(
    ("model", "ranked"),
    [("two_stage", {"concepts", "pairs", "phi", "gamma"}), ("capture", {"items"})],
)
def test_calibration_takes_any_model(model, ranked):
    prior = replace(CALIBRATION_PRIOR, total=(25, 0.9))
    ranks = se.calibrate(2, sources=3, concept_classes=1, model=model, prior=prior, workers=1)
    assert set(ranks.total) == ranked
    assert ranks["rank"].between(0, 1).all()


def test_settings_that_conflict_are_refused():
    own = se.Scenario(parameters=se.Parameters([1.0], [[1.0]], [[[0.5, 0.4, 0.3]]], gamma=0.4))
    with pytest.raises(se.InputError, match="sources"):
        own.grid(sources=[3, 9])
    with pytest.raises(se.InputError, match="conflicts"):
        se.Scenario(choose_classes=True, fit={"concept_classes": 1, "term_classes": 1})
    with pytest.raises(se.InputError, match="not 'sources'"):
        se.Scenario(fit={"sources": 3})


def test_how_a_table_is_fitted_is_apart_from_how_it_arises():
    ways = [{}, {"level": 0.5}, {"prior": {"total": (1e4, 0.1)}}]
    plain, narrow, pulled = (
        se.simulation_study([replace(QUICK, fit=way)], 1, workers=1).iloc[0] for way in ways
    )
    assert plain.truth == narrow.truth == pulled.truth
    assert plain.lower < narrow.lower < narrow.upper < plain.upper < pulled.estimate
