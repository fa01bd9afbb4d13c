import enumeration
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp, polygamma, softmax
from tables import random_logs, slopes, small_table

import synestimate as se
from synestimate.model import dirichlet
from synestimate.model.curvature import curvature, missing_odds
from synestimate.model.device_table import DeviceTable, log_z, natural_weights
from synestimate.model.likelihood import expect
from synestimate.model.structure import Structure
from synestimate.model.table import Table
from synestimate.model.totals import draw_rates, draw_totals

CONCEPTS = [
    [[1, 0, 0]],
    [[1, 0, 0]],
    [[1, 1, 0], [0, 0, 1]],
    [[0, 1, 1], [0, 1, 1], [1, 1, 1], [1, 0, 0]],
]
STRUCTURES = [
    Structure(1, 1, 3),
    Structure(2, 2, 3),
    Structure(3, 2, 3, "per_class"),
    Structure(1, 3, 3, None),
]


def tiny_table(structure):
    arrays = [np.array(patterns) for patterns in CONCEPTS]
    return Table.of(se.annotate(arrays if structure.has_concepts else np.vstack(arrays)))


@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize("total_prior", [(1, 1), (0, 1), (2.5, 0.8)])
def test_log_z_and_its_gradient_equal_enumeration(structure, total_prior):
    # Weights that do not sum to one, as coordinate ascent's do not.
    logs = random_logs(structure, 0) - np.random.default_rng(1).uniform(
        0, 0.2, structure.cell_count
    )

    def enumerated(logs):
        return enumeration.log_z(structure.split(np.exp(logs)), CONCEPTS, total_prior)

    expected = expect(tiny_table(structure), structure.natural(logs), total_prior)
    assert expected.log_z == pytest.approx(enumerated(logs), abs=1e-10)
    # π of a table without concepts is no parameter.
    first = 0 if structure.has_concepts else 1
    counts = structure.ties_transposed @ expected.gradient.ravel()
    np.testing.assert_allclose(counts[first:], slopes(enumerated, logs)[first:], atol=1e-7)


@pytest.mark.parametrize("structure", STRUCTURES)
def test_jax_computes_the_same(structure, float64):
    table, logs = small_table(structure, 0), random_logs(structure, 1)

    def on_device(logs, data):
        return log_z(data, natural_weights(structure.split(logs)), (1.0, 1.0))

    value, gradient = jax.jit(jax.value_and_grad(on_device))(jnp.array(logs), DeviceTable.of(table))
    expected = expect(table, structure.natural(logs), (1, 1))
    assert float(value) == pytest.approx(expected.log_z, rel=1e-12)
    counts = structure.ties_transposed @ expected.gradient.ravel()
    np.testing.assert_allclose(gradient, counts, rtol=1e-9, atol=1e-10)


def test_jax_in_float32_is_refused():
    with pytest.raises(RuntimeError, match="float64"):
        DeviceTable.of(tiny_table(STRUCTURES[0]))


@settings(max_examples=12)
@given(st.sampled_from(STRUCTURES), st.integers(0, 1000))
def test_curvature_is_the_derivative_of_the_counts(structure, seed):
    table, natural = small_table(structure, seed), structure.natural(random_logs(structure, seed))
    curved = curvature(table, natural, expect(table, natural, (2, 0.9)), 2)

    def slope_of(quantity):
        return slopes(lambda point: quantity(expect(table, point, (2, 0.9))), natural).T

    checks = [
        (curved.hessian, lambda e: e.gradient.ravel()),
        (curved.unseen_slope, lambda e: np.log(e.unseen_concepts)),
        (curved.exposure_slope, lambda e: e.seen.sum(axis=1)),
    ]
    if structure.has_concepts:
        checks.append((curved.odds_slope, lambda e: np.log(missing_odds(table, e))))
    for analytic, quantity in checks:
        np.testing.assert_allclose(analytic, slope_of(quantity), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("structure", STRUCTURES[:3])
def test_drawn_totals_have_the_enumerated_moments(structure):
    table, logs, draws = tiny_table(structure), random_logs(structure, 2), 6000
    rng, prior = np.random.default_rng(0), se.Prior(total=(2, 0.9))
    natural = np.repeat(structure.natural(logs)[None], draws, axis=0)
    totals = draw_totals(table, draw_rates(table, natural, prior, rng), prior, rng)
    exact = enumeration.total_moments(structure.split(np.exp(logs)), CONCEPTS, prior.total)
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


def test_trigamma_has_five_digits():
    x = np.logspace(-3, 12, 300)
    np.testing.assert_allclose(dirichlet.trigamma(x), polygamma(1, x), rtol=1e-5)


def test_divergence_is_the_mean_log_ratio():
    structure, rng = STRUCTURES[2], np.random.default_rng(0)
    q, prior = rng.uniform(0.3, 9, (2, structure.cell_count))
    logs = dirichlet.draw_log(structure, q, 20_000, rng)
    normalisers = dirichlet.log_normaliser(structure, prior) - dirichlet.log_normaliser(
        structure, q
    )
    ratios = logs @ (q - prior) + normalisers.sum()
    error = ratios.std() / np.sqrt(len(ratios))
    assert abs(dirichlet.divergence(structure, q, prior).sum() - ratios.mean()) < 4 * error
