import jax
import numpy as np
import pytest
from numpyro import optim
from numpyro.infer import SVI, Predictive, Trace_ELBO
from numpyro.infer.util import log_density
from tables import guide_draws, jit_once

import synestimate as se
from synestimate.mcmc.log_ratios import Potential, log_cells
from synestimate.model import dirichlet
from synestimate.model.device import DeviceTable

pytestmark = pytest.mark.usefixtures("float64")
PRIOR = se.Prior(2, 1.5, (1, 2), (2, 3), (0, 1))


@pytest.fixture(scope="module", params=["single", "per_class", "items"])
def small(request):
    simulation = se.simulate(400, sources=4, seed=3)
    keywords = {
        "single": {"concepts": simulation.concepts, "concept_classes": 1, "term_classes": 1},
        "per_class": {"concepts": simulation.concepts, "concept_classes": 2, "term_classes": 2},
        "items": {"term_classes": 2, "method": "variational"},
    }[request.param]
    size_prior = "per_class" if request.param == "per_class" else "shared"
    return se.fit(simulation.listed, size_prior=size_prior, prior=PRIOR, effort=0.3, **keywords)


def test_trace_elbo_estimates_the_mean_of_log_z_less_the_divergence(small):
    structure, concentration, draws = small.likelihood, small.variational.best.concentration, 2000
    loss = Trace_ELBO(draws).loss
    traced = -float(
        jit_once(lambda key: loss(key, {}, small.numpyro_model(), small.numpyro_guide()))(
            jax.random.key(0)
        )
    )
    logs = dirichlet.draw_log(structure, concentration, draws, np.random.default_rng(0))
    values = np.array(
        [structure.expect(small.table, structure.natural(w), PRIOR.total).log_z for w in logs]
    )
    base = PRIOR.concentrations(structure)
    normalisers = dirichlet.log_normaliser(structure, concentration) - dirichlet.log_normaliser(
        structure, base
    )
    bounds = values - logs @ (concentration - base) + normalisers.sum()
    assert abs(traced - bounds.mean()) < 4 * bounds.std() * np.sqrt(2 / draws)
    assert traced > small.elbo


# Its guide has every kind of site, and the gradient of each takes seconds to compile.
@pytest.mark.parametrize("small", ["per_class"], indirect=True)
def test_svi_accepts_the_guide_and_starts_from_the_closed_form(small):
    svi = SVI(small.numpyro_model(), small.numpyro_guide(), optim.Adam(1e-5), Trace_ELBO())
    result = jit_once(lambda key: svi.run(key, 20, progress_bar=False))(jax.random.key(0))
    assert np.isfinite(result.losses).all()
    moved = np.asarray(result.params["listing_concentration"])
    np.testing.assert_allclose(moved, small.variational.best.cells.listing, rtol=1e-3)
    assert (moved != small.variational.best.cells.listing).any()


def test_predictive_draws_totals_around_their_expectations(small):
    predictive = Predictive(small.numpyro_model(), guide_draws(small, 400))
    drawn = jit_once(lambda key: predictive(key, totals=True))(jax.random.key(0))
    draws = {name: np.asarray(values) for name, values in drawn.items()}
    names = [*small.summary().index, *["phi"] * (small.size_prior is not None)]
    for name in names:
        gaps = draws[name] - draws[f"expected_{name}"]
        assert (draws[name] % 1 == 0).all()
        assert abs(gaps.mean()) < 4 * gaps.std() / 20


def test_the_samplers_potential_is_the_models_density(small):
    structure, rng = small.likelihood, np.random.default_rng(0)
    potential, table = jit_once(Potential(structure, PRIOR)), DeviceTable.of(small.table)
    density = jit_once(lambda values: log_density(small.numpyro_model(), (), {}, values)[0])
    constants = []
    for position in rng.normal(size=(3, structure.free_parameters)):
        logs = log_cells(structure, position)
        jacobian = logs.sum()
        values = structure.by_name(np.exp(logs))
        constants.append(float(density(values) + jacobian + potential(table, position)))
    assert np.ptp(constants) < 1e-8
