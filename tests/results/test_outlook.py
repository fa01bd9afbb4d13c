from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from tables import WELL_IDENTIFIED

import synestimate as se

TWO_STAGE = se.Parameters([1], [[1]], [[0.6, 0.5, 0.4, 0.5]], 0.3, [[0.7, 0.3, 0.5, 0.4]])


def with_more(parameters, like):
    """The parameters with further sources, each like the present one named."""
    order = [*range(parameters.listing.shape[-1]), *like]
    coverage = None if parameters.coverage is None else parameters.coverage[:, order]
    return replace(parameters, listing=parameters.listing[..., order], coverage=coverage)


def test_the_observed_curve_is_the_mean_over_subsets(fitted, simulation):
    curve = fitted.accumulation(3)
    for size in range(1, 7):
        unions = [simulation.listed[:, c].any(axis=1).sum() for c in combinations(range(6), size)]
        assert curve.estimate[size] == pytest.approx(np.mean(unions))
    assert curve.predicted.tolist() == [False] * 6 + [True] * 3
    assert curve.estimate.is_monotonic_increasing
    far = fitted.accumulation(200).estimate.iloc[-1]
    assert far == pytest.approx(fitted.summary().estimate["pairs"], rel=0.005)


@pytest.mark.parametrize(
    ("parameters", "keywords"),
    [
        (WELL_IDENTIFIED, {"concept_classes": 2, "term_classes": 2}),
        (TWO_STAGE, {"concept_classes": 1, "term_classes": 1, "model": "two_stage"}),
    ],
)
def test_a_further_source_brings_what_was_predicted(parameters, keywords):
    errors, tables = [], 6
    for seed in range(tables):
        drawn = se.simulate(2000, with_more(parameters, [0]), seed=seed)
        before = drawn.listed[:, :-1]
        fit = se.fit(before, concepts=drawn.concepts, effort=0.2, draws=500, **keywords)
        estimate, lower, upper = fit.next_source().iloc[0]
        errors.append(((~before.any(axis=1)).sum() - estimate) / ((upper - lower) / 3.92))
    assert abs(np.mean(errors)) < 4 / np.sqrt(tables)
    assert 0.25 < np.std(errors) < 2.5


def test_that_many_sources_reach_the_completeness_and_one_fewer_does_not(fitted):
    needed = fitted.sources_needed(0.97).loc["(average)"]
    assert needed.lower <= needed.estimate <= needed.upper
    parameters = WELL_IDENTIFIED
    unseen = parameters.concept_share[:, None] * parameters.term_share
    unseen = unseen * (1 - parameters.listing).prod(axis=-1)
    missed = 1 - parameters.listing.mean(axis=-1)
    assert (
        (unseen * missed**needed.upper).sum()
        <= 0.03
        < (unseen * missed ** (needed.lower - 1)).sum()
    )
    assert (fitted.sources_needed(0.5) == 0).all(axis=None)


def test_a_goal_that_is_barely_passed_may_still_need_a_source(fitted):
    pairs = fitted.summary().loc["pairs"]
    needed = fitted.sources_needed(pairs.observed / pairs.estimate - 0.003)
    assert (needed.estimate == 0).all()
    assert (needed.upper >= 1).all()
    assert not np.signbit(needed).any(axis=None)


def test_nuts_gives_the_same_outlook(fitted, sampled):
    quick, exact = fitted.next_source(), sampled.next_source()
    width = exact.upper - exact.lower
    assert ((quick.estimate - exact.estimate).abs() < 0.2 * width).all()
    assert ((quick.upper - quick.lower) / width).between(0.7, 1.4).all()


def test_bad_arguments_are_named(fitted):
    with pytest.raises(se.InputError, match="completeness"):
        fitted.sources_needed(90)
    with pytest.raises(se.InputError, match="more"):
        fitted.accumulation(10**6)
