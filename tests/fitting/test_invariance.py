"""Tables whose result must not depend on how they are written, or on a prior far from them."""

import numpy as np
import pandas as pd
import pytest

import synestimate as se

QUICK = {"concept_classes": 2, "term_classes": 2, "effort": 0.1, "draws": 200, "workers": 1}


@pytest.mark.parametrize("model", ["mixture", "two_stage"])
def test_the_names_and_order_of_the_sources_change_nothing(model):
    table = se.simulate(300, sources=4, seed=3).table
    names = dict(zip(table.columns[2:], "cadb", strict=True))
    other = table.rename(columns=names)[["concept", "term", *"abcd"]]
    fit, renamed = (se.fit(each, model=model, **QUICK) for each in (table, other))
    pd.testing.assert_frame_equal(renamed.summary(), fit.summary())
    pd.testing.assert_frame_equal(renamed.answer(), fit.answer())
    places = [renamed.data.sources.index(names[name]) for name in fit.data.sources]
    np.testing.assert_allclose(renamed.parameters.listing[..., places], fit.parameters.listing)


def test_each_source_keeps_its_own_rate():
    rates = [0.2, 0.7, 0.1, 0.4]
    drawn = se.simulate(3000, se.Parameters([1], [[1]], [[rates]], 0.3), seed=0)
    fit = se.fit(drawn.data, **QUICK | {"concept_classes": 1, "term_classes": 1})
    # Four standard errors of a share of 10,000 pairs.
    np.testing.assert_allclose(fit.parameters.listing.ravel(), rates, atol=0.02)


def test_lists_that_all_hold_every_item_leave_none_unseen():
    fit = se.fit([[1, 1, 1, 1]], counts=[800], draws=400, workers=1)
    assert fit.answer().loc["items", "estimate"] == 800
    assert fit.answer().loc["items", "upper"] < 808
    assert "prior_conflict" not in [warning.code for warning in fit.warnings]


@pytest.mark.parametrize(
    ("counts", "prior", "moves"),
    [
        ([500, 2, 1], None, True),
        ([10**15, 0, 0], {"class_spread": 1}, True),
        ([500, 2, 1], {"list_effect": (-1, 2)}, False),
        ([500, 2, 1], se.LogitPrior(), False),
        ([50, 200, 100], None, False),
    ],
)
def test_only_the_default_prior_moves_and_only_for_nearly_complete_lists(counts, prior, moves):
    model = se.numpyro_model([[1, 1], [1, 0], [0, 1]], counts=counts, prior=prior)
    assert (model.prior.list_effect[0] > -1) == moves
