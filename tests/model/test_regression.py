"""The regression on covariates, against a likelihood written item by item."""

from itertools import product

import jax
import numpy as np
import pandas as pd
import pytest
from numpyro.infer.util import log_density
from scipy import stats
from scipy.special import expit

import synestimate as se
from synestimate.fitting.fit import specify, table_for
from synestimate.fitting.options import fitting_options
from synestimate.mcmc.regression_target import RegressionTarget, potential, unpack
from synestimate.model import regression_prior, regression_replicates
from synestimate.model.regression import Logits, log_likelihood
from synestimate.model.table import Table

FORMULA = "~ size + size:seen_before + seen_before"
# Under which no pattern is so absurd that only a far tail of the normal explains it.
MILD = {"list_effect": (-1, 0.5), "covariate_effect": 0.3}


def specified(table, formula=FORMULA, **options):
    options["covariates"] = formula
    return specify(table_for(table, options), fitting_options(options))


def every_pattern(lists=3, count=1):
    rows = [
        (*y, size, count) for y in product([0, 1], repeat=lists) if any(y) for size in (1, 2, 6)
    ]
    return pd.DataFrame(rows, columns=[*(f"y{k}" for k in range(lists)), "size", "count"])


def one_draw(spec, seed=0):
    rng = np.random.default_rng(seed)
    drawn = regression_prior.draw_prior(spec.regression, spec.prior, 1, rng)
    return {name: values[0] for name, values in drawn.items()}


def chance(pattern, size, named):
    """Of a pattern, for an item whose size is so far above the mean, 3."""
    own, weights = np.zeros((1, 1)), np.ones(1)
    if "item_spread" in named:
        nodes, weights = np.polynomial.hermite_e.hermegauss(150)
        own, weights = named["item_spread"] * nodes[:, None], weights / weights.sum()
    if "class_spread" in named:
        own = named["class_spread"] * named["class_effect"][:, None]
        own, weights = own + named["interaction_spread"] * named["interaction"], named["term_share"]
    slope, response, both = named["effect"]
    before = np.cumsum(pattern) - pattern > 0
    logits = named["intercept"] + named["list_effect"] + slope * (size - 3)
    p = expit(logits + before * (response + both * size) + own)
    return weights @ np.where(pattern, p, 1 - p).prod(axis=1)


@pytest.mark.parametrize("classes", ["auto", 1, 3])
@pytest.mark.parametrize("lists", [3, 21])
def test_the_likelihood_is_that_of_each_item_given_that_it_is_seen(classes, lists):
    table = every_pattern()
    for k in range(3, lists):
        table.insert(k, f"y{k}", np.random.default_rng(k).integers(0, 2, len(table)))
    spec = specified(table, term_classes=classes, prior=MILD)
    design, named = spec.regression.design, one_draw(spec, lists)
    sizes = design.profiles["size"].to_numpy()[design.profile_of]
    expected = [
        np.log(chance(pattern, size, named) / (1 - chance(0 * pattern, size, named)))
        for pattern, size in zip(design.listed.astype(int), sizes, strict=True)
    ]
    found = log_likelihood(design.rows, Logits.of(named, lists))
    # The grid ends at five standard deviations, which only the most unlikely patterns notice.
    np.testing.assert_allclose(found, expected, rtol=1e-3 if classes == "auto" else 1e-9)


def test_new_tables_and_totals_follow_the_model():
    spec, rng = specified(every_pattern(count=100_000), term_classes=2), np.random.default_rng(0)
    model, named = spec.regression, one_draw(spec, 3)
    patterns, counts, profiles = regression_replicates.draw_table(model, Logits.of(named, 3), rng)
    drawn = pd.Series(counts).groupby([profiles, *patterns.T.astype(int)]).sum()
    missed = np.array([chance(np.zeros(3), size, named) for size in (1, 2, 6)])
    for (profile, *pattern), count in drawn.items():
        mean = (
            700_000 * chance(np.array(pattern), (1, 2, 6)[profile], named) / (1 - missed[profile])
        )
        assert abs(count - mean) < 4.5 * np.sqrt(mean) + 1
    same = {name: np.array([value] * 300) for name, value in named.items()}
    unseen = model.draw_totals(same, np.arange(3), rng) - 700_000
    exact = stats.nbinom(700_000, 1 - missed)
    assert (abs(unseen.mean(axis=0) - exact.mean()) < 4 * exact.std() / 300**0.5).all()
    np.testing.assert_allclose(unseen.std(axis=0), exact.std(), rtol=0.2)
    limit = 2_100_000 + exact.mean().sum()
    assert model.draw_totals(same, np.zeros(3, int), rng, limit).max() <= limit


@pytest.mark.parametrize("classes", ["auto", 3])
def test_the_samplers_density_is_the_numpyro_models(classes, float64):
    table, rng = every_pattern(count=50), np.random.default_rng(0)
    spec = specified(table, term_classes=classes)
    data = RegressionTarget(Table.of(spec.data), spec.model, spec.regression, spec.prior).data
    model = se.numpyro_model(table, covariates=FORMULA, term_classes=classes)
    joint = jax.jit(lambda named: log_density(model, (), {}, named)[0])

    def flat(point):
        named = unpack(data, point)[0]
        named |= {"term_share": named["term_share"][1:]} if "term_share" in named else {}
        return np.concatenate([np.ravel(each) for each in named.values()])

    gaps = []
    for point in rng.normal(0, 0.7, (3, 7 if classes == "auto" else 16)):
        named, steps = unpack(data, point)[0], 1e-6 * np.eye(len(point))
        slopes = np.array([flat(point + step) - flat(point - step) for step in steps]) / 2e-6
        volume = np.linalg.slogdet(slopes @ slopes.T)[1] / 2
        gaps.append(joint(named) + volume + potential(data, point))
        draws = {name: np.array([[value]]) for name, value in named.items()}
        prior = sum(regression_prior.log_prior(spec.regression, spec.prior, draws).values())
        rows = spec.regression.design.rows
        own = prior + rows.counts @ log_likelihood(rows, Logits.of(named, 3))
        assert own.item() == pytest.approx(float(joint(named)))
    assert np.ptp(gaps) < 1e-5


def test_dependence_between_lists_is_noticed_only_where_there_is_some():
    table = every_pattern(4, count=30)
    paired = table.assign(count=np.where(table.y0 == table.y1, 45, 15))
    even = {"intercept": 0.0, "standard_effect": [0.0]}
    draws = {name: np.array([[value] * 150]) for name, value in even.items()}
    rng = np.random.default_rng(0)
    models = (specified(each, "~ size").regression for each in (table, paired))
    assert [regression_replicates.lists_depend(each, draws, rng) for each in models] == [
        False,
        True,
    ]
