"""The two regressions, against data drawn from what each assumes."""

import numpy as np
import pytest
from scipy import stats

from synestimate.answer.step import Basis, Form, Step
from synestimate.classical.covariates import chao_with_covariates
from synestimate.classical.estimators import chao

EFFECTS, SCALE = np.array([0.6, -0.3, 0.8]), 0.4


def cases(count, seed, domain_spread=0.0):
    rng, form = np.random.default_rng(seed), Form()
    seen, sources = rng.integers(5000, 50_000, count), rng.integers(2, 9, count)
    ratio, domains = rng.uniform(0.2, 4, count), np.arange(count) % 4
    slack = 1 + form.slack * seen
    gap = EFFECTS @ [np.ones(count), np.log1p(ratio), 1 / sources]
    errors = SCALE * rng.standard_t(form.degrees, count) + domain_spread * (domains - 1.5)
    gap += (ratio + slack / seen) ** -form.widening * errors
    unseen = np.maximum((ratio * seen + slack) * np.exp(gap) - slack, 0)
    return Basis(ratio * seen, seen, seen / 2, sources), unseen, np.ones(count), domains


def test_a_step_recovers_its_effects_and_covers_fresh_cases():
    step = Step.learnt(*cases(20_000, 0), Form())
    # Over three standard errors of the least certain effect, and of a share of 20,000.
    np.testing.assert_allclose(step.effects, EFFECTS, atol=0.09)
    assert step.scale == pytest.approx(SCALE, rel=0.03)
    basis, unseen, *_ = cases(20_000, 1)
    tails = np.array([0.025, 0.1, 0.5, 0.9, 0.975])
    below = (unseen < step.quantiles(basis, tails[:, None])).mean(axis=1)
    assert np.all(np.abs(below - tails) < 5 * np.sqrt(tails * (1 - tails) / 20_000))


def test_the_error_is_that_of_a_domain_left_out():
    basis, unseen, weights, domains = cases(2000, 0, domain_spread=1)
    apart = Step.learnt(basis, unseen, weights, domains, Form())
    together = Step.learnt(basis, unseen, weights, 0 * domains, Form())
    # The mean of three other domains of four is 4/3 as far off as that of all.
    assert 1.2 < apart.scale / together.scale < 1.45


def test_more_by_chao_never_means_fewer_unseen():
    basis, unseen, weights, domains = cases(500, 0)
    step = Step.learnt(basis, unseen / (1 + basis.ratio) ** 3, weights, domains, Form())
    rising = Basis(np.geomspace(1, 1e6, 50), *np.outer([1e4, 5e3, 4], np.ones(50)))
    assert np.all(np.diff(step.quantiles(rising, 0.5)) > -1e-6)


def estimates(listed, covariates):
    times = listed.sum(axis=1)
    rare, singles = (times == 1) | (times == 2), listed[times == 1].sum(axis=0)
    ours = chao_with_covariates(covariates[rare], times[rare] == 2, np.ones(rare.sum()), singles)
    bound = chao(*np.unique(listed[times > 0], axis=0, return_counts=True)).estimate
    return ours, bound, (times == 0).sum()


def test_a_covariate_that_explains_ease_turns_chaos_bound_into_an_estimate():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(100_000, 1))
    listed = rng.random((len(x), 4)) < stats.logistic.cdf(x + np.array([-2, -1.5, -1, -0.5]))
    ours, bound, unseen = estimates(listed, x)
    assert ours == pytest.approx(unseen, rel=0.06)
    assert bound < 0.7 * unseen
    assert estimates(listed, x[:, :0])[0] == pytest.approx(bound, rel=1e-3)
