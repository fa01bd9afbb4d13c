import jax
import numpy as np
import pytest
from numpyro.infer import Predictive, Trace_ELBO
from tables import guide_draws, jit_once

import synestimate as se
from synestimate.mcmc.relabel import relabel
from synestimate.model import dirichlet, merging
from synestimate.model.two_stage import TwoStage

TRUE = se.Parameters(
    concept_share=[0.6, 0.4],
    term_share=[[0.7, 0.3], [0.3, 0.7]],
    listing=[[0.8, 0.7, 0.2, 0.3, 0.6], [0.2, 0.3, 0.8, 0.7, 0.3]],
    gamma=0.3,
    coverage=[[0.9, 0.8, 0.7, 0.2, 0.2], [0.3, 0.3, 0.6, 0.9, 0.9]],
)


@pytest.fixture(scope="module")
def drawn():
    return se.simulate(1500, TRUE, seed=2)


@pytest.fixture(scope="module")
def staged(drawn):
    return se.fit(drawn.data, model="two_stage", effort=0.5, workers=1)


def test_the_search_recovers_the_model_and_its_totals(staged, drawn):
    assert (staged.model, staged.concept_classes, staged.term_classes) == ("two_stage", 2, 2)
    for name, row in staged.summary(0.999).iterrows():
        assert row.lower <= drawn.truth[name] <= row.upper
    np.testing.assert_allclose(staged.parameters.coverage, TRUE.coverage, atol=0.1)
    assert staged.elbo > se.fit(drawn.data, concept_classes=2, term_classes=2, effort=0.2).elbo
    assert (np.diff(staged.variational.best.history) >= 0).all()


def test_nuts_agrees_with_the_default_interval(drawn):
    fit = se.fit(drawn.data, model="two_stage", concept_classes=2, term_classes=2, effort=0.3)
    sampled = fit.nuts(chains=2, draws=400, warmup=200, workers=1)
    assert sampled.verdict["agrees"]
    assert sampled.diagnostics.r_hat.max() < 1.05
    posterior = sampled.to_arviz(predictive=False).posterior
    assert posterior["coverage"].dims[2:] == ("concept_class", "source")
    assert posterior["listing"].dims[2:] == ("term_class", "source")


@pytest.mark.usefixtures("float64")
def test_numpyro_accepts_the_model_and_its_guide(staged):
    model, guide = staged.numpyro_model(), staged.numpyro_guide()
    traced = -jit_once(lambda key: Trace_ELBO(20).loss(key, {}, model, guide))(jax.random.key(0))
    assert staged.elbo < traced < staged.elbo + staged.likelihood.free_parameters
    predictive = Predictive(model, guide_draws(staged, 200))
    draws = jit_once(lambda key: predictive(key, totals=True))(jax.random.key(0))
    for name in ("pairs", "phi"):
        gap = draws[name] - draws[f"expected_{name}"]
        assert abs(gap.mean()) < 4 * gap.std() / np.sqrt(200)


def test_checks_and_breakdowns_hold(staged):
    assert se.check_fit(staged).z.abs().max() < 4
    summary = staged.summary()
    of_seen = summary.estimate["pairs"] - summary.observed["pairs"] - staged.phi.estimate
    assert staged.missing(None).missing.sum() == pytest.approx(of_seen, rel=0.03)
    assert staged.profiles().filter(like="covers: ").shape == (4, 5)


def test_it_loads_whole(staged, tmp_path):
    staged.save(tmp_path / "fit.nc")
    loaded = se.load(tmp_path / "fit.nc")
    assert loaded.to_dict() == staged.to_dict()
    assert loaded.missing().equals(staged.missing())


def test_switched_labels_are_restored():
    model, rng = TwoStage(3, 3, 4, "per_class"), np.random.default_rng(0)
    logs = dirichlet.draw_log(model, np.ones(model.cell_count), 1, rng)[0]
    orders = [
        model.reordering(rng.permutation(3), np.tile(rng.permutation(3), (3, 1))) for _ in range(10)
    ]
    assert (relabel(model, logs[np.array(orders)], np.exp(logs)) == logs).all()


@pytest.mark.parametrize(("limit", "value"), [("MAX_SOURCES", 3), ("MAX_ENTRIES", 2500)])
def test_the_smallest_sources_are_merged_past_a_limit(drawn, monkeypatch, limit, value):
    monkeypatch.setattr(merging, limit, value)
    fit = se.fit(drawn.data, model="two_stage", concept_classes=1, term_classes=1, effort=0.1)
    kept = len(fit.data.sources)
    assert kept < 5
    assert fit.data.pair_count == drawn.data.pair_count
    largest = np.sort(drawn.data.source_sizes)[-(kept - 1) :]
    assert sorted(fit.data.source_sizes[:-1]) == largest.tolist()
    assert any(f"the {6 - kept} smallest were merged" in warning for warning in fit.warnings)


def test_a_fit_with_merged_sources_still_stands_for_the_whole_table(drawn, monkeypatch, tmp_path):
    monkeypatch.setattr(merging, "MAX_SOURCES", 3)
    quick = {"concept_classes": 1, "term_classes": 1, "effort": 0.1, "draws": 200, "workers": 1}
    fit = se.fit(drawn.data, model="two_stage", **quick)
    fit.save(saved := tmp_path / "fit.nc")
    loaded = se.load(saved)
    assert loaded.to_dict() == fit.to_dict()
    assert loaded.missing().equals(fit.missing())
    assert loaded.whole.sources == drawn.data.sources
    assessment = se.assess(saved, **quick)
    assert assessment.equals(se.assess(drawn.data, **quick))

    page = tmp_path / "report.html"
    se.write_report(drawn.data, page, fit=loaded, assessment=assessment, backtest=False)
    assert "The 5 sources are" in page.read_text("utf-8")
    halves = {name: int(name) % 2 for name in drawn.data.concepts.ids}
    strata = se.fit(drawn.data, strata=halves, model="two_stage", **quick)
    assert not any("Nothing is listed" in warning for warning in strata.warnings)


def test_it_needs_concepts(drawn):
    with pytest.raises(se.InputError, match="needs concepts"):
        se.fit(drawn.listed, model="two_stage")
