import numpy as np
import pytest
from tables import WELL_IDENTIFIED

import synestimate as se
from synestimate.model.replicates import observed_statistics, replicate_statistics
from synestimate.model.table import Table


def test_truth_matches_the_parameters():
    simulation = se.simulate(40_000, WELL_IDENTIFIED, seed=0)
    pairs, gamma = simulation.truth["pairs"], 0.3
    assert abs(pairs - 40_000 / gamma) < 4 * np.sqrt(40_000 * (1 - gamma)) / gamma
    unseen = 1 - len(simulation.listed) / pairs
    assert abs(unseen - WELL_IDENTIFIED.unseen_share) < 4 * 0.5 / np.sqrt(40_000)
    assert simulation.truth["synonyms"] == pairs - 40_000
    assert 40_000 - len(set(simulation.concepts)) <= simulation.truth["phi"] < unseen * pairs


@pytest.mark.parametrize("rates", ["independent", "layered", "separated"])
def test_the_unseen_share_is_as_asked(rates):
    parameters = se.simulate(10, rates=rates, unseen=(0.4, 0.4)).parameters
    assert parameters.unseen_share == pytest.approx(0.4)


def test_the_table_and_the_arrays_are_the_same_data():
    simulation = se.simulate(200, seed=4)
    one, other = (Table.of(data) for data in (se.annotate(simulation.table), simulation.data))
    assert (one.multisets != other.multisets).nnz == 0
    assert (one.counts == other.counts).all()


def test_departures_from_the_model_take_effect():
    copied = se.simulate(500, WELL_IDENTIFIED, copying=1).listed
    assert (copied[:, 0] == copied[:, -1]).all()
    spread = [
        np.bincount(se.simulate(3000, WELL_IDENTIFIED, size_shape=k).concepts).var()
        for k in (0.3, 1, 5)
    ]
    assert spread[0] > 1.3 * spread[1] > 1.3**2 * spread[2]
    listers = [
        se.simulate(3000, WELL_IDENTIFIED, heterogeneity=h).listed.sum(1).var() for h in (0, 2)
    ]
    assert listers[1] > 2 * listers[0]


@pytest.mark.parametrize("has_concepts", [True, False])
def test_compressed_replicates_match_whole_simulated_tables(has_concepts):
    whole = WELL_IDENTIFIED
    gamma = np.array([0.2, 0.6]) if has_concepts else None
    classes = slice(None if has_concepts else 1)
    shares = whole.concept_share if has_concepts else [1]
    parameters = se.Parameters(shares, whole.term_share[classes], whole.listing[classes], gamma)
    rng, gaps = np.random.default_rng(0), []
    for seed in range(150):
        table = Table.of(se.simulate(800, parameters, seed=seed).data)
        real, replicate = (
            observed_statistics(table),
            replicate_statistics(parameters, table.seen, rng),
        )
        gaps.append(np.concatenate([(real[name] - replicate[name]).ravel() for name in real]))
    assert (np.abs(np.mean(gaps, axis=0)) <= 4 * np.std(gaps, axis=0) / np.sqrt(150)).all()


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"total": 0}, "positive total"),
        ({"total": 10**10}, "limit"),
        ({"sources": 1}, "two sources"),
        ({"unseen": (0.7, 0.2)}, "unseen range"),
        ({"rates": "odd"}, "rates must be"),
    ],
)
def test_bad_settings_are_named(keywords, cause):
    with pytest.raises(ValueError, match=cause):
        se.simulate(**keywords)


@pytest.mark.parametrize(
    ("name", "value"), [("total", "many"), ("sources", 2.5), ("seed", 1.5), ("parameters", {})]
)
def test_a_value_of_the_wrong_kind_is_named(name, value):
    with pytest.raises(se.InputError, match=f"^{name} must be"):
        se.simulate(**{name: value})
