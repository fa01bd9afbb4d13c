"""The NumPyro model and guide, against quadrature."""

import jax
import numpy as np
import pytest
from numpyro import handlers
from numpyro.infer.util import log_density
from scipy import stats

import synestimate as se
from synestimate.mcmc.diagnostics import ess
from synestimate.redundancy.numpyro_model import guide, model
from synestimate.redundancy.spares import Spares

KEPT = np.repeat([0.3, 0.6], 5)
# Poisson spares put the negative binomial at its unstable limit.
OUTCOMES = se.simulate_redundancy(KEPT, 150, 0.4, family="poisson").outcomes


def test_nuts_agrees_with_quadrature_near_the_poisson_limit():
    exact = se.fit_redundancy(KEPT, outcomes=OUTCOMES, family="negative_binomial")
    sampled = exact.nuts(draws=2000)
    table = sampled.diagnostics
    assert sampled.warnings == []
    assert (table["shift"].abs() < 4).all()
    for drawn, reference in zip(sampled.spares, exact.spares, strict=True):
        for chance in (0.1, 0.5, 0.9):
            below = (drawn < np.quantile(reference, chance)).reshape(4, -1).astype(float)
            error = np.sqrt(chance * (1 - chance) / ess(below, "mean"))
            assert below.mean() == pytest.approx(chance, abs=4 * error)
    error = exact.draws["gamma"].std() / np.sqrt(table.ess_bulk.min())
    assert sampled.draws["gamma"].mean() == pytest.approx(
        exact.draws["gamma"].mean(), abs=4 * error
    )
    assert sampled.to_arviz()["sample_stats"]["diverging"].shape == (4, 500)
    assert not jax.config.jax_enable_x64


@pytest.mark.parametrize("likelihood", ["per_mention", "pooled"])
def test_model_and_guide_give_a_bound_between_the_elbo_and_the_evidence(float64, likelihood):
    fit = se.fit_redundancy(KEPT, outcomes=OUTCOMES, likelihood=likelihood, method="variational")

    def log_ratio(gamma):
        densities = (log_density(f, (fit.evidence,), {}, {"gamma": gamma}) for f in (model, guide))
        return next(densities)[0] - next(densities)[0]

    ratios = jax.jit(jax.vmap(log_ratio))(fit.draws["gamma"])
    assert fit.elbo < ratios.mean() < fit.log_evidence


def test_the_poisson_model_has_the_density_of_the_quadrature(float64):
    evidence = se.fit_redundancy(KEPT, outcomes=OUTCOMES).evidence

    @jax.jit
    def at(log_mean):
        fixed = handlers.substitute(model, {"log_mean": log_mean})
        density, trace = log_density(fixed, (evidence, "poisson"), {}, {})
        return density, trace["gamma"]["value"]

    expected = evidence.log_likelihood(Spares(2.0, 1e-12)) + stats.logistic.logpdf(np.log(2))
    np.testing.assert_allclose(at(np.log(2)), [expected, np.exp(-2)])
