import enumeration
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import digamma
from tables import slopes, small_table

import synestimate as se
from synestimate.model.layout import Cells
from synestimate.model.mixture import Mixture, OneLevel
from synestimate.variational.ascent import ascend

models = st.one_of(
    st.builds(
        Mixture,
        st.integers(1, 4),
        st.integers(1, 3),
        st.integers(2, 6),
        st.sampled_from(["shared", "per_class"]),
    ),
    st.builds(OneLevel, st.just(1), st.integers(1, 4), st.integers(2, 6)),
)
priors = st.sampled_from([se.Prior(), se.Prior(0.2, 0.3, (0.5, 2), (3, 1), (0, 1))])


@settings(max_examples=40)
@given(models, priors, st.integers(0, 10_000), st.booleans())
def test_the_elbo_never_falls_and_ends_at_a_fixed_point(model, prior, seed, to_mode):
    table = small_table(model, seed)
    start = np.random.default_rng(seed).uniform(1, 30, model.cell_count)
    solution = ascend(table, model, prior, start, tolerance=1e-10, to_mode=to_mode)
    assert (np.diff(solution.history) >= 0).all()
    assert solution.converged
    counts = model.ties_transposed @ solution.expectation(table, prior).gradient.ravel()
    free = (model.simplex_sizes > 1)[model.simplex_of]
    swept = prior.concentrations(model) + counts
    np.testing.assert_allclose(solution.concentration[free], swept[free], rtol=1e-3)


def test_the_fixed_point_is_a_stationary_point_of_the_elbo():
    model, prior = Mixture(2, 2, 4), se.Prior()
    table = small_table(model, 0, concepts=200)
    start = np.random.default_rng(0).uniform(1, 30, model.cell_count)

    def steepest(concentration):
        def elbo(logs):
            return ascend(table, model, prior, np.exp(logs), max_sweeps=1).elbo

        return np.abs(slopes(elbo, np.log(concentration))).max()

    assert steepest(start) > 1
    assert steepest(ascend(table, model, prior, start, tolerance=1e-12).concentration) < 1e-3


def test_a_single_class_matches_plain_sweeps_over_enumerated_sums():
    simulation = se.simulate(25, sources=3, unseen=(0.2, 0.2), seed=2)
    listed, groups = simulation.listed, simulation.concepts
    concepts = [listed[groups == concept].tolist() for concept in set(groups)]
    hits, total, pairs = listed.sum(axis=0), len(concepts), len(listed)
    for _ in range(50):
        betas = 1 + np.array([*zip(hits, pairs - hits, strict=True), (total, pairs - total)])
        weights = np.exp(digamma(betas) - digamma(betas.sum(axis=1, keepdims=True)))
        cells = Cells([1.0], [[1.0]], weights[None, None, :-1], weights[-1:])
        moments = enumeration.total_moments(cells, concepts, (1, 1))
        total, pairs = moments["concepts"][0], moments["pairs"][0]
    elbo = enumeration.log_z(cells, concepts, (1, 1)) + stats.beta(*betas.T).entropy().sum()

    fit = se.fit(listed, concepts=groups, concept_classes=1, term_classes=1)
    assert fit.elbo == pytest.approx(elbo, abs=1e-4)
    expected = fit.expectations()
    assert (expected.concepts, expected.pairs) == pytest.approx((total, pairs), rel=1e-3)
    assert expected.gamma == pytest.approx(betas[-1, 0] / betas[-1].sum(), rel=1e-3)
