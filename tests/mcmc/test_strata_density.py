import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit

import synestimate as se
from synestimate.mcmc import logit_density, strata_density
from synestimate.mcmc.strata_target import StrataTarget
from synestimate.model.mixture import OneLevel
from synestimate.model.priors import LogitPrior
from synestimate.model.table import Table

EVERY = (np.arange(8)[:, None] >> np.arange(3) & 1).astype(bool)
LEVELS = np.array([[0, 0], [0, 1], [1, 2], [1, 3]])


@pytest.fixture(scope="module")
def target():
    data = se.annotate(EVERY[1:], as_is="all")
    counts = np.random.default_rng(0).integers(0, 9, (4, 7))
    counts[3, data.patterns[:, 2]] = 0
    table = Table.of(se.annotate(data.patterns, counts=counts.sum(axis=0), as_is="all"))
    absent = np.arange(12).reshape(4, 3) == 11
    model, members = OneLevel(1, 2, 3), sparse.csr_array(counts)
    return StrataTarget(table, model, LogitPrior(), members, LEVELS, absent)


def as_gaussian(function, size):
    """The log normaliser of a quadratic log density, and the moments of a linear map under it."""
    unit = np.eye(size)
    (centre, at_zero), singles = function(np.zeros(size)), [function(x) for x in unit]
    single = np.array([value for _, value in singles])
    both = np.array([[function(x + y)[1] for x in unit] for y in unit])
    precision = single + single[:, None] - both - at_zero
    slope, cover = single - at_zero + precision.diagonal() / 2, np.linalg.inv(precision)
    linear = np.array([mapped - centre for mapped, _ in singles]).T
    constant = at_zero + (slope @ cover @ slope - np.linalg.slogdet(precision)[1]) / 2
    return constant, centre + linear @ cover @ slope, linear @ cover @ linear.T


@pytest.mark.parametrize("seed", range(3))
def test_the_likelihood_is_that_of_strata_and_patterns_among_the_seen(target, seed):
    point = target.start(0, np.random.default_rng(seed)).point
    at = strata_density.unpack(target.data, point)
    shared = logit_density.unpack(target.data.typical, point[: -sum(target.data.own_sizes)])
    rates = expit(at.logits + at.effects[:, None]) * ~target.absent[:, None]

    def chances(patterns):
        each = np.where(patterns[:, None, None], rates, 1 - rates).prod(axis=-1)
        return (each @ np.exp(shared.log_share) * np.exp(at.log_share)).T

    counts = target.counts.toarray()
    cells = chances(target.table.design[:-1, 1:] > 0) / chances(EVERY[1:]).sum()
    expected = counts[counts > 0] @ np.log(cells[counts > 0])
    assert -target.potential(target.data, point) - at.log_prior == pytest.approx(expected)


@pytest.mark.parametrize("spreads", [[[0.3, 0.1], [0.05, 1.2]], [[2.0, 0.7], [0.4, 0.01]]])
def test_the_effects_have_their_prior_whatever_their_scaling(target, spreads):
    def effects(free):
        values, log_prior = strata_density._effects(target.data, free.reshape(6, 3), spreads)
        return (values[0] - values[1:]).ravel(), log_prior

    spreads = np.array(spreads)
    constant, mean, cover = as_gaussian(effects, 18)
    contrasts = np.column_stack([np.ones(3), -np.eye(3)])
    expected = sum(
        np.kron(contrasts @ (level == level[:, None]) @ contrasts.T, common**2 + own**2 * np.eye(3))
        for level, (common, own) in zip(LEVELS.T, spreads, strict=True)
    )
    assert (constant, *mean) == pytest.approx(np.zeros(10), abs=1e-8)
    assert cover == pytest.approx(expected)


def test_the_sizes_have_their_prior_whatever_is_seen():
    constants, rng = [], np.random.default_rng(0)
    for spread in (0.1, 1.0, 3.0):
        seen, found = rng.integers(1, 99, 4), -rng.random(4)

        def sizes(free, given=(seen, found), spread=spread):
            shares, log_prior = strata_density._shares(*given, free, np.array([spread]))
            return shares[0] - shares[1:], log_prior

        constant, mean, cover = as_gaussian(sizes, 4)
        assert mean == pytest.approx(np.zeros(3), abs=1e-8)
        assert cover == pytest.approx(spread**2 * (1 + np.eye(3)))
        constants.append(constant)
    assert np.ptp(constants) < 1e-8
