"""Choosing the model and the prior for one table, and running the engines."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, NamedTuple, TypeVar

from joblib import cpu_count
from scipy.special import logit

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_PARAMETERS
from synestimate._base.options import part
from synestimate._base.progress import reporter
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import annotate_for
from synestimate.annotations.options import InputOptions
from synestimate.annotations.reshape import in_order_of_content
from synestimate.answer.evidence import evidence_of
from synestimate.classical.estimators import chao
from synestimate.fitting.covariates import (
    LISTS_DEPEND,
    covariate_prior,
    regression_for,
    with_classes_if_needed,
)
from synestimate.fitting.options import FitOptions, FittingOptions, fitting_options
from synestimate.mcmc.samples import BLOCK
from synestimate.model.base import Model
from synestimate.model.mixture import Mixture, OneLevel
from synestimate.model.priors import DEFAULT_CLASSES, LogitPrior, Prior
from synestimate.model.regression import Regression
from synestimate.model.regression_prior import CovariatePrior
from synestimate.model.table import Table
from synestimate.model.two_stage import TwoStage
from synestimate.results.cautions import cautions_of
from synestimate.results.fit import Fit
from synestimate.variational.ascent import Problem
from synestimate.variational.posterior import fit_variational

_MODELS: dict[object, type[Model]] = {kind.name: kind for kind in (Mixture, TwoStage)}
# Below this many distinct multisets or patterns, starting processes takes longer than it saves.
_ROWS_WORTH_WORKERS = 2000
_VARIATIONAL_DRAWS = 4000
_CHAINS = 4
# In logits: how far the default prior's mean may lie below the lists', and how high it may go.
_REACH, _HIGHEST_MEAN = 3.0, 20.0
PriorT = TypeVar("PriorT", bound=Prior | LogitPrior)


def table_for(data: Any, options: FitOptions) -> Annotations:
    """The input, read as a fit with these options needs it."""
    return annotate_for(data, options.get("covariates"), part(InputOptions, options))


def fit_table(whole: Annotations, given: FittingOptions, *, adapting: bool = True) -> Fit:
    """If `adapting`, a regression that the overlaps contradict gives way to one with classes."""
    options = fitting_options(given)
    options["progress"] = reporter(options["progress"])
    data, model, prior, sizes, regression = specify(whole, options)
    if isinstance(prior, LogitPrior):
        fit = _logit(data, model, prior, regression, options)
        if adapting and (richer := with_classes_if_needed(fit)):
            fit = _logit(data, model.resized(1, richer.classes), prior, richer, options)
            return replace(fit, warnings=[LISTS_DEPEND, *fit.warnings])
        return fit
    fit = _variational(data, whole, model, prior, sizes, options)
    method = options["method"]
    if method == "nuts" or (method == "auto" and whole.concepts is None):
        return fit.nuts(progress=options["progress"], workers=options["workers"])
    return fit


class Specification(NamedTuple):
    """The table as the model takes it, and the model at the largest size that was asked for.

    `sizes` are the numbers of concept and of term classes to choose among; with none, any.
    """

    data: Annotations
    model: Model
    prior: Prior | LogitPrior
    sizes: tuple[tuple[int, ...], tuple[int, ...]]
    regression: Regression | None = None


def specify(whole: Annotations, options: FittingOptions) -> Specification:
    if options["covariates"] is not None:
        return _with_covariates(whole, options)
    if isinstance(options["prior"], CovariatePrior):
        raise InputError("A CovariatePrior is for a fit with `covariates`.")
    kind = model_class(options["model"])
    prior = model_prior(options["prior"], whole.concepts is not None, options["method"])
    data = whole if kind is Mixture else kind.prepared(whole)
    classes, terms = map(_choices, (options["concept_classes"], options["term_classes"]))
    sources = len(data.sources)
    model = kind(1, 1, sources, options["size_prior"])
    if whole.concepts is None:
        if classes not in ((), (1,)):
            raise InputError(
                "This table has no concepts, so set term_classes, not concept_classes."
            )
        if options["size_prior"] != "shared":
            raise InputError("This table has no concepts, so size_prior does not apply to it.")
        model, classes = OneLevel(1, 1, sources), (1,)
        if isinstance(prior, LogitPrior):
            terms, given = terms or (DEFAULT_CLASSES,), options["prior"]
            if given is None or (isinstance(given, Mapping) and "list_effect" not in given):
                prior = _within_reach(prior, data)
            if len(terms) > 1:
                raise InputError(
                    "The logit prior has no ELBO by which to choose among term_classes. Give one "
                    'number, or method="variational".'
                )
        elif sources == 2:
            # One class already fits two lists exactly, so they can say nothing of a second.
            terms = terms or (1,)
    largest = max(classes, default=1), max(terms, default=1)
    _check_size(*largest, sources)
    return Specification(data, model.resized(*largest), prior, (classes, terms))


def _with_covariates(whole: Annotations, options: FittingOptions) -> Specification:
    prior = _prior(CovariatePrior, covariate_prior(options["prior"]), "")
    if prior.total != CovariatePrior().total:
        raise InputError("With covariates the prior on N is 1/N, which only total_max can change.")
    regression = regression_for(whole, options)
    plain = FittingOptions(covariates=None, prior=LogitPrior(), term_classes=regression.classes)
    return specify(whole, options | plain)._replace(prior=prior, regression=regression)


def _within_reach(prior: LogitPrior, data: Annotations) -> LogitPrior:
    """The default prior, moved up for lists that are nearly complete.

    It could otherwise explain them only by classes far apart, some of which no list would find.
    """
    total = data.pair_count + chao(data.patterns, data.pattern_counts).estimate
    typical = float(logit((data.source_sizes + 0.5) / (total + 1)).mean())
    mean, spread = prior.list_effect
    return replace(prior, list_effect=(max(mean, min(typical - _REACH, _HIGHEST_MEAN)), spread))


def _choices(asked: Any) -> tuple[int, ...]:
    return () if asked == "auto" else (asked,) if isinstance(asked, int) else asked


def model_class(given: object) -> type[Model]:
    if isinstance(given, type) and issubclass(given, Model):
        return given
    if not isinstance(given, str) or given not in _MODELS:
        raise InputError(f"model must be mixture, two_stage or a subclass of Model; got {given!r}.")
    return _MODELS[given]


def _variational(
    data: Annotations,
    whole: Annotations,
    model: Model,
    prior: Prior,
    sizes: tuple[tuple[int, ...], tuple[int, ...]],
    options: FittingOptions,
) -> Fit:
    # Random starts go by a source's place. A user's own model may give that place a meaning.
    built_in = type(model) in (*_MODELS.values(), OneLevel)
    searched, places = in_order_of_content(data) if built_in else (data, None)
    problem = Problem(Table.of(searched), prior, model, *sizes, effort=options["effort"])
    large = problem.model.rows(problem.table) > _ROWS_WORTH_WORKERS
    workers = options["workers"] or (min(cpu_count(), 8) if large else 1)
    level, seed, draws = options["level"], options["seed"], options["draws"] or _VARIATIONAL_DRAWS
    report = reporter(options["progress"])
    found, cautions = fit_variational(problem, level, seed, draws, workers, report)
    found = found if places is None else found.with_sources(places)
    fit = Fit(data, found.best.model, prior, level, seed, [], found)
    fit = replace(fit, unmerged=None if data is whole else whole, evidence=evidence_of(whole))
    return replace(fit, warnings=cautions_of(fit, cautions))


def _logit(
    data: Annotations,
    model: Model,
    prior: LogitPrior,
    regression: Regression | None,
    options: FittingOptions,
) -> Fit:
    # A variational fit does without these.
    from synestimate.mcmc.driver import Settings
    from synestimate.results.sampling import with_nuts

    level, seed, draws = options["level"], options["seed"], options["draws"]
    each, report = draws and max(-(-draws // _CHAINS), BLOCK), reporter(options["progress"])
    settings = Settings(
        _CHAINS, each, None, seed, level, report, options["workers"], options["effort"]
    )
    return with_nuts(Fit(data, model, prior, level, seed, [], regression=regression), settings)


def _check_size(concept_classes: int, term_classes: int, sources: int) -> None:
    parameters = concept_classes * term_classes * (sources + 1)
    if parameters > MAX_PARAMETERS:
        raise InputError(
            f"{concept_classes:,} × {term_classes:,} classes over {sources:,} sources is "
            f"about {parameters:,} parameters; the limit is {MAX_PARAMETERS:,}."
        )


def as_prior(value: Any) -> Prior:
    if isinstance(value, LogitPrior):
        raise InputError("The logit prior is for NUTS on a table without concepts.")
    return _prior(Prior, value, "")


def model_prior(value: Any, has_concepts: bool, method: str) -> Prior | LogitPrior:
    """NUTS on a table without concepts has the logit prior, unless a Beta prior is asked for."""
    beta = isinstance(value, Prior) or (isinstance(value, Mapping) and "listing" in value)
    if beta or has_concepts or method == "variational":
        return as_prior(value)
    return _prior(LogitPrior, value, " For Beta priors on the chances of listing, set listing.")


def _prior(kind: type[PriorT], value: Any, advice: str) -> PriorT:
    if value is None or isinstance(value, kind):
        return value or kind()
    known = [field.name for field in fields(kind)]
    if not isinstance(value, Mapping) or not set(value) <= set(known):
        raise InputError(
            f"prior must be a {kind.__name__}, or a dict with keys among {known}, not {value!r}."
            + advice
        )
    return kind(**value)
