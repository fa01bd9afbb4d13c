from types import SimpleNamespace

import pytest
from scipy import stats

import synestimate as se
from synestimate.results.prior_influence import median_under


@pytest.mark.parametrize("factor", [0.5, 1.5])
@pytest.mark.parametrize(
    ("name", "law"), [("item_spread", stats.t(3)), ("class_spread", stats.norm())]
)
def test_draws_from_a_spreads_prior_are_reweighted_to_the_rescaled_one(name, law, factor):
    prior = se.CovariatePrior()
    scale = getattr(prior, name)
    spreads = scale * abs(law.rvs(50_000, random_state=0))
    fit = SimpleNamespace(totals={"items": spreads}, samples={name: spreads}, prior=prior)
    assert median_under(fit, factor) == pytest.approx(factor * scale * law.ppf(0.75), rel=0.04)
