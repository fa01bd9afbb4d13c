"""NumPyro's own tools, on models that need no fit."""

import re
import runpy

import jax
import numpy as np
import numpyro
import pytest
from numpyro.infer import MCMC, NUTS, Predictive, log_likelihood
from numpyro.infer.util import log_density
from samples import ROOT
from tables import jit_once, random_logs

import synestimate as se
from synestimate.mcmc.diagnostics import ess
from synestimate.model.prior_draws import log_prior
from synestimate.model.priors import log_constant
from synestimate.model.table import Table

pytestmark = pytest.mark.usefixtures("float64")
KEY = jax.random.key(0)
PROPER = {"total": (20, 0.9)}
ONE_CLASS = {"concept_classes": 1, "term_classes": 1}
SIZED = {"concept_classes": 2, "term_classes": 2}


@pytest.fixture(scope="module")
def small():
    return se.simulate(200, sources=3, seed=2)


@pytest.fixture(scope="module")
def capture(small):
    return se.fit(small.listed, term_classes=2, draws=1000, progress=False)


@pytest.mark.parametrize(
    "options",
    [
        SIZED | {"prior": PROPER},
        SIZED | {"size_prior": "per_class"},
        SIZED | {"model": "two_stage"},
        {"term_classes": 2, "method": "variational"},
    ],
    ids=["proper", "per_class", "two_stage", "items"],
)
def test_the_observed_sites_add_up_to_the_engines_log_z(small, options):
    model = se.numpyro_model(small.listed if "method" in options else small.data, **options)
    structure, table, total = model.model, Table.of(model.data), model.prior.total
    logs = random_logs(structure, 0)
    values = {name: x[None] for name, x in structure.by_name(np.exp(logs)).items()}
    sites = jit_once(lambda: log_likelihood(model, values))()
    assert sites["listings"].shape == (1, table.seen)
    log_z = structure.expect(table, structure.natural(logs), total).log_z
    found = sites["listings"].sum() + sites["seen"].sum()
    assert found == pytest.approx(log_z + log_constant(total, table.seen), rel=1e-10)


def test_stock_nuts_agrees_with_ours(small):
    ours = se.fit(small.data, **ONE_CLASS).nuts(chains=2, draws=1000, progress=False)
    model = se.numpyro_model(small.data, **ONE_CLASS)

    def sample(key):
        sampler = MCMC(NUTS(model), num_warmup=300, num_samples=2000, progress_bar=False)
        sampler.run(key)
        return sampler.get_samples() | Predictive(model, sampler.get_samples())(key)

    stock = jit_once(sample)(KEY)
    for name in ("concepts", "pairs", "phi", "gamma"):
        both = np.asarray(stock[name])[None], (ours.totals | ours.samples)[name]
        error = np.sqrt(sum(x.var() / ess(x, "mean") for x in both))
        assert both[0].mean() == pytest.approx(both[1].mean(), abs=4 * error)


def test_a_default_capture_fit_predicts_its_own_total(capture):
    model, items = capture.numpyro_model(), capture.totals["items"]
    few = {name: values[:, ::4] for name, values in capture.samples.items()}
    from_samples = Predictive(model, posterior_samples=few, batch_ndims=2)
    guided = Predictive(model, guide=capture.numpyro_guide(), num_samples=400)
    for predictive in (from_samples, guided):
        drawn = np.asarray(jit_once(predictive)(KEY)["items"])
        error = np.sqrt(0.25 / min(drawn.size, ess(items[:, ::4], "mean")))
        assert (drawn < np.median(items)).mean() == pytest.approx(0.5, abs=4 * error)


def test_the_exported_log_prior_is_the_models(capture):
    draw = {name: values[0, 0] for name, values in capture.samples.items()}
    trace = jit_once(
        lambda: {
            name: site["fn"].log_prob(site["value"]).sum()
            for name, site in log_density(capture.numpyro_model(), (), {}, draw)[1].items()
            if site["type"] == "sample" and not site["is_observed"]
        }
    )()
    total = capture.totals["items"]
    exported = log_prior(capture.likelihood, capture.prior, capture.samples, total)
    assert len(trace) == 6
    for name, value in trace.items():
        assert exported[name][0, 0].sum() == pytest.approx(float(value)), name


def test_new_tables_are_drawn_and_not_copied(small):
    model, guide = (make(small.data, **ONE_CLASS) for make in (se.numpyro_model, se.numpyro_guide))
    predictive = Predictive(model, guide=guide, num_samples=100)
    drawn = np.asarray(jit_once(lambda key: predictive(key, predict="posterior"))(KEY)["listings"])
    observed = se.listings(small.data)
    assert drawn.shape[1:] == observed.shape
    assert observed.sum() == small.listed.sum()
    sums = drawn.sum(axis=(1, 2, 3))
    assert 0 < abs(sums.mean() - observed.sum()) < 2 * sums.std()


def test_concepts_may_be_the_second_argument(small):
    assert se.numpyro_model(small.listed, small.concepts, **ONE_CLASS).data.concepts is not None


def test_a_prior_predictive_needs_a_proper_prior_and_follows_it(small):
    with pytest.raises(se.InputError, match="proper prior on N"):
        jax.eval_shape(Predictive(se.numpyro_model(small.data, **ONE_CLASS), num_samples=2), KEY)
    predictive = Predictive(
        se.numpyro_model(small.data, prior=PROPER, **ONE_CLASS), num_samples=900
    )
    drawn = jit_once(predictive)(KEY)
    # The negative binomial's mean is 180, and its variance 1,800.
    assert drawn["concepts"].mean() == pytest.approx(180, abs=4 * np.sqrt(1800 / 900))
    assert (drawn["seen"] <= drawn["concepts"]).all()


@pytest.mark.docs
def test_a_users_own_model_shares_rates_between_two_tables(capsys, monkeypatch):
    # The fixture has turned float64 on, for this test alone.
    monkeypatch.setattr(numpyro, "enable_x64", lambda: None)
    runpy.run_path(str(path := ROOT / "examples/shared_rates.py"))
    truth, _, *alone, _, lower, upper = map(int, re.findall(r"\d+", capsys.readouterr().out))
    assert lower < truth < upper
    assert upper - lower < 0.6 * (alone[1] - alone[0])
    assert len(path.read_text().splitlines()) < 100
