"""The export in ArviZ itself: 0.23 on Python 3.11, and 1.x on later ones."""

import arviz as az
import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy.stats import kstest

OLD = az.__version__.startswith("0.")
PLOTS = ["plot_ppc", "plot_bpv"] if OLD else ["plot_ppc_dist", "plot_ppc_rootogram", "plot_ppc_pit"]


@pytest.fixture(scope="module")
def exported(fitted):
    tree = fitted.to_arviz(draws=200)
    return az.from_datatree(tree) if OLD else tree


def test_its_loo_is_ours(fitted):
    tree = fitted.to_arviz(predictive=False)
    theirs = az.loo(az.from_datatree(tree)).elpd_loo if OLD else az.loo(tree).elpd
    assert theirs == pytest.approx(fitted.loo().elpd, abs=0.1)


@pytest.mark.parametrize("name", [*PLOTS, "plot_loo_pit"])
def test_its_predictive_plots_draw(exported, name):
    plt.switch_backend("agg")
    getattr(az, name)(exported, **({"y": "listings"} if OLD and "loo" in name else {}))
    assert any(axes.has_data() for axes in plt.gcf().axes)
    plt.close("all")


def test_the_observations_of_a_true_model_rank_uniformly_among_its_predictions(exported):
    observed = exported.observed_data["listings"].to_numpy()
    predicted = exported.posterior_predictive["listings"].to_numpy()[0]
    ties = np.random.default_rng(0).random(observed.shape) * (predicted == observed).mean(axis=0)
    assert kstest((predicted < observed).mean(axis=0) + ties, "uniform").pvalue > 0.01
