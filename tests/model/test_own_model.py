import runpy
from pathlib import Path

import arviz_stats
import numpy as np
import pytest

import synestimate as se

EXAMPLE = Path(__file__).parents[2] / "examples/own_model.py"


def test_a_new_model_gets_ascent_nuts_and_arviz(tmp_path):
    assert len(EXAMPLE.read_text().splitlines()) < 100
    made = runpy.run_path(str(EXAMPLE))
    fit, sampled, simulation = made["fit"], made["sampled"], made["simulation"]
    assert (fit.model, fit.concept_classes, fit.term_classes) == ("shared_rates", 2, 2)
    # The table follows the smaller model, so the ELBO prefers it to the mixture of that size.
    assert fit.elbo > se.fit(simulation.data, concept_classes=2, term_classes=2, effort=0.3).elbo

    draws = sampled.totals["pairs"]
    error = draws.std() / np.sqrt(sampled.diagnostics.ess_bulk["pairs"])
    assert abs(fit.totals["pairs"].mean() - draws.mean()) < 5 * error
    assert abs(simulation.truth["pairs"] - draws.mean()) < 4 * draws.std()
    assert made["tree"]["posterior"]["listing"].dims == ("chain", "draw", "term_class", "source")
    assert arviz_stats.loo(made["tree"]).p == pytest.approx(fit.likelihood.free_parameters, rel=0.3)
    with pytest.raises(se.InputError, match="cannot be saved"):
        fit.save(tmp_path / "fit.nc")
