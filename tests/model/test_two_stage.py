from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import random_logs, slopes, small_table

import synestimate as se
from synestimate.model import likelihood
from synestimate.model.coverage_table import entry_count
from synestimate.model.layout import Cells
from synestimate.model.mixture import Mixture
from synestimate.model.table import Table
from synestimate.model.two_stage import TwoStage

models = st.builds(
    TwoStage,
    st.integers(1, 3),
    st.integers(1, 3),
    st.integers(2, 4),
    st.sampled_from(["shared", "per_class"]),
)
seeds = st.integers(0, 20)
TOTAL = (2.0, 0.9)


def spelt_out(model, logs):
    """The mixture with a class for each concept class and coverage set, built class by class."""
    cells, never = model.split(logs), [-600.0, 0.0]
    rows = [
        (
            cells.concept_share[h] + sum(cells.coverage[h, k, 1 - on] for k, on in enumerate(ons)),
            cells.term_share[h],
            np.where(np.array(ons)[:, None], cells.listing[0], never),
            cells.stopping[h % len(cells.stopping)],
        )
        for h in range(model.concept_classes)
        for ons in product([0, 1], repeat=model.sources)
    ]
    mixture = Mixture(len(rows), model.term_classes, model.sources, "per_class")
    return mixture, mixture.natural(mixture.join(Cells(*map(np.array, zip(*rows, strict=True)))))


@given(models, seeds)
def test_it_is_the_mixture_over_coverage_sets(model, seed):
    table, logs = small_table(model, seed), random_logs(model, seed) - 0.01
    mixture, natural = spelt_out(model, logs)
    ours, theirs = (
        model.expect(table, logs[None], TOTAL),
        likelihood.expect(table, natural, TOTAL),
    )
    assert ours.log_z == pytest.approx(theirs.log_z)
    assert ours.unseen_concepts.sum() == pytest.approx(theirs.unseen_concepts.sum())
    assert ours.unseen_terms.sum() == pytest.approx(theirs.unseen_terms.sum())
    both = (model, logs[None]), (mixture, natural)
    np.testing.assert_allclose(*(each.pointwise(table, w) for each, w in both))
    np.testing.assert_allclose(*(c.mean(c.odds) for c in (m.classes(table, w) for m, w in both)))
    assert entry_count(table.design, table.multisets) == table.coverage.rows.nnz


@pytest.mark.parametrize("size_prior", ["shared", "per_class"])
def test_the_expected_counts_are_the_gradient(size_prior):
    model = TwoStage(2, 3, 4, size_prior)
    table, logs = small_table(model, 1), random_logs(model, 1)[None]
    numerical = slopes(lambda w: model.expect(table, w, TOTAL).log_z, logs)
    np.testing.assert_allclose(model.expect(table, logs, TOTAL).gradient[0], numerical, 1e-5)


def test_exact_draws_match_the_mixtures_and_the_curvatures_two_classes():
    model, draws, prior = TwoStage(2, 2, 3, "per_class"), 3000, se.Prior(total=TOTAL)
    table, logs = small_table(model, 2), random_logs(model, 2)
    rng = np.random.default_rng(0)
    ours, theirs = (
        each.draw_totals(table, np.repeat(natural[None], draws, axis=0), prior.total, rng)
        for each, natural in ((model, logs[None]), spelt_out(model, logs))
    )
    for name, values in ours.items():
        assert abs(values.mean() - theirs[name].mean()) < 4 * values.std() * np.sqrt(2 / draws)
        assert values.std() / theirs[name].std() == pytest.approx(1, abs=5 / np.sqrt(draws))

    rates = model.curvature(table, logs[None], TOTAL).rates
    of_seen = ours["pairs"] - ours["phi"] - table.seen_pairs
    mean = rates.exposure @ rates.odds
    assert abs(of_seen.mean() - mean) < 4 * of_seen.std() / np.sqrt(draws)
    assert of_seen.var() == pytest.approx(mean * (1 + rates.odds[1]), rel=5 * np.sqrt(2 / draws))


def test_simulated_tables_have_the_likelihoods_expected_totals():
    simulation = se.simulate(30_000, sources=4, model="two_stage", unseen=0.4, seed=5)
    parameters = simulation.parameters
    assert parameters.as_mixture().unseen_share == pytest.approx(0.4)
    model = TwoStage(2, 2, 4, "shared")
    chances = (parameters.listing[:1], parameters.gamma, parameters.coverage)
    betas = (np.stack([x, 1 - x], axis=-1) for x in chances)
    logs = np.log(model.join(Cells(parameters.concept_share, parameters.term_share, *betas)))
    table, rng = Table.of(simulation.data), np.random.default_rng(0)
    drawn = model.draw_totals(table, np.tile(logs, (100, 1, 1)), (1, 1), rng)
    for name, truth in simulation.truth.items():
        assert abs(drawn[name].mean() - truth) < 4 * drawn[name].std()
