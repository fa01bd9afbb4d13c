"""NumPyro models and guides that need no fit, and a table as their distributions observe it."""

from collections.abc import Callable
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from synestimate._base.options import check_names, part, spelt_out
from synestimate.annotations.forms import annotate
from synestimate.annotations.listings import as_listings
from synestimate.annotations.options import InputOptions
from synestimate.fitting.fit import fit_table, specify, table_for
from synestimate.fitting.options import FitOptions, FittingOptions, fitting_options, put_ids
from synestimate.model.numpyro_model import NumpyroModel
from synestimate.model.priors import Prior
from synestimate.model.regression_numpyro import RegressionModel
from synestimate.model.regression_prior import CovariatePrior


@spelt_out
def numpyro_model(data: Any, ids: Any = None, **options: Unpack[FitOptions]) -> Callable[..., None]:
    """The model that `fit` would fit, for NumPyro's own tools. It needs no arguments.

    A number of classes that is left to be chosen is chosen by the variational search. With
    covariates, term_classes="auto" is here always a normal effect for each item.
    """
    check_names(FitOptions, options)
    put_ids(options, ids)
    whole, settings = table_for(data, options), part(FittingOptions, options)
    table, model, prior, sizes, regression = specify(whole, fitting_options(settings))
    if regression and isinstance(prior, CovariatePrior):
        return RegressionModel(regression, prior)
    if any(len(choices) != 1 for choices in sizes):
        model = fit_table(whole, settings | {"method": "variational"}).likelihood
    return NumpyroModel(table, model, prior)


@spelt_out
def numpyro_guide(data: Any, ids: Any = None, **options: Unpack[FitOptions]) -> Callable[..., None]:
    """The guide for `numpyro_model` with the same arguments; see `Fit.numpyro_guide`."""
    check_names(FitOptions, options)
    put_ids(options, ids)
    whole, settings = table_for(data, options), part(FittingOptions, options)
    if isinstance(specify(whole, fitting_options(settings)).prior, Prior):
        settings["method"] = "variational"
    return fit_table(whole, settings, adapting=False).numpyro_guide()


@spelt_out
def listings(data: Any, **options: Unpack[InputOptions]) -> NDArray[np.bool_]:
    """The table as `ConceptListings` observes it, or without concepts as `ItemListings` does.

    That is (concepts, max_terms, sources), or (items, sources). Concepts and sources are in the
    order of `annotate(data)`.
    """
    return as_listings(annotate(data, **options))
