import enumeration
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import logsumexp, polygamma, softmax
from tables import random_logs, slopes, small_table

import synestimate as se
from synestimate.model import dirichlet
from synestimate.model.device import DeviceTable, log_z
from synestimate.model.mixture import Mixture, OneLevel
from synestimate.model.products import Products
from synestimate.model.table import Table
from synestimate.model.two_stage import TwoStage

CONCEPTS = [
    [[1, 0, 0]],
    [[1, 0, 0]],
    [[1, 1, 0], [0, 0, 1]],
    [[0, 1, 1], [0, 1, 1], [1, 1, 1], [1, 0, 0]],
]
MODELS = [
    Mixture(1, 1, 3),
    Mixture(2, 2, 3),
    Mixture(3, 2, 3, "per_class"),
    OneLevel(1, 3, 3),
]


def tiny_table(model):
    arrays = [np.array(patterns) for patterns in CONCEPTS]
    return Table.of(se.annotate(arrays if model.size_prior else np.vstack(arrays)))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("total_prior", [(1, 1), (0, 1), (2.5, 0.8)])
def test_log_z_and_its_gradient_equal_enumeration(model, total_prior):
    # Weights that do not sum to one, as coordinate ascent's do not.
    logs = random_logs(model, 0) - np.random.default_rng(1).uniform(0, 0.2, model.cell_count)

    def enumerated(logs):
        return enumeration.log_z(model.split(np.exp(logs)), CONCEPTS, total_prior)

    expected = model.expect(tiny_table(model), model.natural(logs), total_prior)
    assert expected.log_z == pytest.approx(enumerated(logs), abs=1e-10)
    # π of a table without concepts is no parameter.
    first = 0 if model.size_prior else 1
    counts = model.ties_transposed @ expected.gradient.ravel()
    np.testing.assert_allclose(counts[first:], slopes(enumerated, logs)[first:], atol=1e-7)


@pytest.mark.parametrize("model", MODELS)
def test_jax_computes_the_same(model, float64):
    table, logs = small_table(model, 0), random_logs(model, 1)

    def on_device(logs, data):
        return log_z(model, data, model.device_natural(model.split(logs)), (1.0, 1.0))

    value, gradient = jax.jit(jax.value_and_grad(on_device))(jnp.array(logs), DeviceTable.of(table))
    expected = model.expect(table, model.natural(logs), (1, 1))
    assert float(value) == pytest.approx(expected.log_z, rel=1e-12)
    counts = model.ties_transposed @ expected.gradient.ravel()
    np.testing.assert_allclose(gradient, counts, rtol=1e-9, atol=1e-10)


def test_jax_in_float32_is_refused():
    with pytest.raises(RuntimeError, match="float64"):
        DeviceTable.of(tiny_table(MODELS[0]))


@settings(max_examples=12)
@given(st.sampled_from(MODELS), st.integers(0, 1000))
def test_curvature_is_the_derivative_of_the_counts(model, seed):
    table, natural = small_table(model, seed), model.natural(random_logs(model, seed))
    curved = model.curvature(table, natural, (2, 0.9))

    def slope_of(quantity):
        return slopes(lambda point: quantity(model.expect(table, point, (2, 0.9))), natural).T

    checks = [
        (curved.hessian, lambda e: e.gradient.ravel()),
        (curved.unseen_slope, lambda e: np.log(e.unseen_concepts)),
        (curved.exposure_slope, lambda e: e.seen.sum(axis=1)),
    ]
    if model.size_prior:
        checks.append((curved.odds_slope, lambda e: np.log(e.odds)))
    for analytic, quantity in checks:
        np.testing.assert_allclose(analytic, slope_of(quantity), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("model", MODELS[:3])
def test_drawn_totals_have_the_enumerated_moments(model):
    table, logs, draws = tiny_table(model), random_logs(model, 2), 6000
    rng, prior = np.random.default_rng(0), se.Prior(total=(2, 0.9))
    natural = np.repeat(model.natural(logs)[None], draws, axis=0)
    totals = model.draw_totals(table, natural, prior.total, rng)
    exact = enumeration.total_moments(model.split(np.exp(logs)), CONCEPTS, prior.total)
    for name, (mean, variance) in exact.items():
        squares = (totals[name] - mean) ** 2
        assert abs(totals[name].mean() - mean) < 4 * np.sqrt(variance / draws)
        assert abs(squares.mean() - variance) < 4 * squares.std() / np.sqrt(draws)


def test_concepts_too_large_for_a_float_are_still_exact():
    listed = np.array([[1, 0]] * 4000 + [[0, 1]] * 4000 + [[1, 1]] * 3)
    table = Table.of(se.annotate(listed, concepts=[0] * 4000 + [1] * 4000 + [2, 2, 3]))
    scores = np.log([[0.9, 0.05, 0.05, 0.5], [0.01, 0.01, 0.98, 0.5]])
    logits = table.multisets @ scores.T
    value, gradient = table.mix(scores)
    assert value == pytest.approx(table.counts @ logsumexp(logits, axis=1))
    pooled = table.multisets.T @ (softmax(logits, axis=1) * table.counts[:, None])
    np.testing.assert_allclose(gradient, pooled.T, atol=1e-9)
    values, gradients = table.mix(np.array([np.full((2, 4), -1.0), scores]))
    assert values[1] == pytest.approx(value)
    np.testing.assert_allclose(gradients[1], gradient, atol=1e-9)


@settings(max_examples=5)
@given(st.integers(0, 1000), st.integers(2, 40))
def test_products_of_halves_are_the_exponentials_of_whole_rows(seed, columns):
    rng = np.random.default_rng(seed)
    rows = rng.poisson(2 / np.arange(1, columns + 1), (3000, columns)).astype(float)
    products, scores = Products(sparse.csr_array(rows)), -rng.exponential(3, (columns, 8))
    np.testing.assert_allclose(products(scores), np.exp(rows @ scores), rtol=1e-12)
    assert products._halves


def test_a_large_tables_sums_are_those_of_the_plain_formula():
    table = Table.of(se.simulate(20_000, sources=5).data)
    scores = np.random.default_rng(0).normal(-3, 1, (12, len(table.design)))
    logits = table.multisets @ scores.T
    value, gradient = table.mix(scores)
    np.testing.assert_allclose(table.log_rows(scores), logsumexp(logits, axis=1))
    assert value == pytest.approx(table.counts @ logsumexp(logits, axis=1), rel=1e-12)
    pooled = table.multisets.T @ (softmax(logits, axis=1) * table.counts[:, None])
    np.testing.assert_allclose(gradient, pooled.T)


@pytest.mark.parametrize("model", [*MODELS, TwoStage(3, 2, 3), TwoStage(2, 2, 3, "per_class")])
def test_a_batch_expects_what_each_of_its_draws_does(model):
    table = small_table(model, 0)
    natural = model.natural(np.array([random_logs(model, seed) for seed in range(5)]))
    singly = [model.expect(table, each, (2, 0.9)).gradient for each in natural]
    np.testing.assert_allclose(model.expected_counts(table, natural, (2, 0.9)), singly)


def test_trigamma_has_five_digits():
    x = np.logspace(-3, 12, 300)
    np.testing.assert_allclose(dirichlet.trigamma(x), polygamma(1, x), rtol=1e-5)


@pytest.mark.parametrize("least", [0.3, 0.002])
def test_divergence_is_the_mean_log_ratio(least):
    model, rng = MODELS[2], np.random.default_rng(0)
    q, prior = rng.uniform(0.3, 9, (2, model.cell_count))
    q[::4] = least
    logs = dirichlet.draw_log(model, q, 20_000, rng)
    normalisers = dirichlet.log_normaliser(model, prior) - dirichlet.log_normaliser(model, q)
    ratios = logs @ (q - prior) + normalisers.sum()
    error = ratios.std() / np.sqrt(len(ratios))
    assert abs(dirichlet.divergence(model, q, prior).sum() - ratios.mean()) < 4 * error
