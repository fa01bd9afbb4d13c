from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import random_logs, slopes, small_table

import synestimate as se
from synestimate.model import likelihood
from synestimate.model.coverage_table import entry_count
from synestimate.model.kernels import Classes, expect, log_likelihood_seen
from synestimate.model.structure import Cells, Structure
from synestimate.model.table import Table
from synestimate.model.totals import draw_given
from synestimate.model.two_stage_curvature import two_stage_curvature

structures = st.builds(
    Structure,
    st.integers(1, 3),
    st.integers(1, 3),
    st.integers(2, 4),
    st.sampled_from(["shared", "per_class"]),
    st.just(True),
)
seeds = st.integers(0, 20)
TOTAL = (2.0, 0.9)


def spelt_out(structure, logs):
    """The mixture with a class for each concept class and coverage set, built class by class."""
    cells, never = structure.split(logs), [-600.0, 0.0]
    rows = [
        (
            cells.concept_share[h] + sum(cells.coverage[h, k, 1 - on] for k, on in enumerate(ons)),
            cells.term_share[h],
            np.where(np.array(ons)[:, None], cells.listing[0], never),
            cells.stopping[h % len(cells.stopping)],
        )
        for h in range(structure.concept_classes)
        for ons in product([0, 1], repeat=structure.sources)
    ]
    mixture = Structure(len(rows), structure.term_classes, structure.sources, "per_class")
    return mixture, mixture.natural(mixture.join(Cells(*map(np.array, zip(*rows, strict=True)))))


@given(structures, seeds)
def test_it_is_the_mixture_over_coverage_sets(structure, seed):
    table, logs = small_table(structure, seed), random_logs(structure, seed) - 0.01
    mixture, natural = spelt_out(structure, logs)
    ours, theirs = (
        expect(table, structure, logs[None], TOTAL),
        likelihood.expect(table, natural, TOTAL),
    )
    assert ours.log_z == pytest.approx(theirs.log_z)
    assert ours.unseen_concepts.sum() == pytest.approx(theirs.unseen_concepts.sum())
    assert ours.unseen_terms.sum() == pytest.approx(theirs.unseen_terms.sum())
    both = (table, structure, logs[None]), (table, mixture, natural)
    np.testing.assert_allclose(*(log_likelihood_seen(*model) for model in both))
    np.testing.assert_allclose(*(c.mean(c.odds) for c in (Classes(*model) for model in both)))
    assert entry_count(table) == table.coverage.rows.nnz


@pytest.mark.parametrize("size_prior", ["shared", "per_class"])
def test_the_expected_counts_are_the_gradient(size_prior):
    structure = Structure(2, 3, 4, size_prior, True)
    table, logs = small_table(structure, 1), random_logs(structure, 1)[None]
    numerical = slopes(lambda w: expect(table, structure, w, TOTAL).log_z, logs)
    np.testing.assert_allclose(expect(table, structure, logs, TOTAL).gradient[0], numerical, 1e-5)


def test_exact_draws_match_the_mixtures_and_the_curvatures_two_classes():
    structure, draws, prior = Structure(2, 2, 3, "per_class", True), 3000, se.Prior(total=TOTAL)
    table, logs = small_table(structure, 2), random_logs(structure, 2)
    rng = np.random.default_rng(0)
    ours, theirs = (
        draw_given(table, model, np.repeat(natural[None], draws, axis=0), prior, rng)
        for model, natural in ((structure, logs[None]), spelt_out(structure, logs))
    )
    for name, values in ours.items():
        assert abs(values.mean() - theirs[name].mean()) < 4 * values.std() * np.sqrt(2 / draws)
        assert values.std() / theirs[name].std() == pytest.approx(1, abs=5 / np.sqrt(draws))

    rates = two_stage_curvature(table, structure, logs[None], TOTAL).rates
    of_seen = ours["pairs"] - ours["phi"] - table.seen_pairs
    mean = rates.exposure @ rates.odds
    assert abs(of_seen.mean() - mean) < 4 * of_seen.std() / np.sqrt(draws)
    assert of_seen.var() == pytest.approx(mean * (1 + rates.odds[1]), rel=5 * np.sqrt(2 / draws))


def test_simulated_tables_have_the_likelihoods_expected_totals():
    simulation = se.simulate(30_000, sources=4, model="two_stage", unseen=0.4, seed=5)
    parameters = simulation.parameters
    assert parameters.as_mixture().unseen_share == pytest.approx(0.4)
    structure = Structure(2, 2, 4, "shared", True)
    chances = (parameters.listing[:1], parameters.gamma, parameters.coverage)
    betas = (np.stack([x, 1 - x], axis=-1) for x in chances)
    logs = np.log(structure.join(Cells(parameters.concept_share, parameters.term_share, *betas)))
    table, rng = Table.of(simulation.data), np.random.default_rng(0)
    drawn = draw_given(table, structure, np.tile(logs, (100, 1, 1)), se.Prior(), rng)
    for name, truth in simulation.truth.items():
        assert abs(drawn[name].mean() - truth) < 4 * drawn[name].std()
