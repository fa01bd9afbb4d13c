"""Every choice about how a model is fitted."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from synestimate._base.arguments import between, classes, whole
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_DRAWS
from synestimate._base.options import Option, with_defaults
from synestimate._base.progress import Report
from synestimate.annotations.options import InputOptions

if TYPE_CHECKING:
    from synestimate.model.base import Model
    from synestimate.model.priors import LogitPrior, Prior


class SharedOptions(TypedDict, total=False):
    """The keywords of `fit` that apply to every model."""

    concept_classes: Annotated[
        int | Collection[int] | Literal["auto"],
        Option("auto", "H; or a range of them, or auto, to choose by the ELBO.", "classes"),
    ]
    term_classes: Annotated[
        int | Collection[int] | Literal["auto"],
        Option("auto", "L, likewise. Under the logit prior, auto is six.", "classes"),
    ]
    prior: Annotated[
        "Prior | LogitPrior | Mapping[str, Any] | None",
        Option(None, "The prior's fields, such as class_spread or total_max.", "prior"),
    ]
    level: Annotated[float, Option(0.95, "The probability that an interval holds.", "number")]
    seed: Annotated[int, Option(0, "Fixes the result, whatever the number of workers.", "whole")]
    effort: Annotated[float, Option(1.0, "Scales the search, and the limits on work.", "number")]
    draws: Annotated[
        int | None,
        Option(None, "Draws behind the intervals: 4,000, or as many as NUTS needs.", "whole"),
    ]
    workers: Annotated[
        int | None, Option(None, "Processes to use; all cores, where that gains.", "whole")
    ]
    progress: Annotated[
        bool | Report | None,
        Option(None, "True, False or a function that takes each line; None shows long work only."),
    ]


class FittingOptions(SharedOptions, total=False):
    """The keywords of `fit` that do not concern its input."""

    size_prior: Annotated[
        Literal["shared", "per_class"],
        Option("shared", "One γ, as in the paper, or one for each class.", "word"),
    ]
    model: Annotated[
        "Literal['mixture', 'two_stage'] | type[Model]",
        Option(
            "mixture",
            "In the two-stage model a source first covers a concept.",
            "word",
            "mixture|two_stage",
        ),
    ]
    covariates: Annotated[
        str | None,
        Option(
            None,
            "For a capture table, what the chance of being listed depends on: '~ sex + weight'.",
            "text",
            "FORMULA",
        ),
    ]
    method: Annotated[
        Literal["auto", "variational", "nuts"],
        Option(
            "auto", "auto is variational for a table with concepts, and otherwise NUTS.", "text"
        ),
    ]


class FitOptions(InputOptions, FittingOptions, total=False):
    """All the keywords of `fit`."""


class ComparisonOptions(InputOptions, SharedOptions, total=False):
    """The keywords of `assess` and `backtest`, which fit every model."""


def fitting_options(given: Mapping[str, Any]) -> FittingOptions:
    """All of them, checked."""
    options = with_defaults(FittingOptions, given)
    draws, workers = options["draws"], options["workers"]
    return options | {
        "concept_classes": classes("concept_classes", options["concept_classes"]),
        "term_classes": classes("term_classes", options["term_classes"]),
        "level": between("level", options["level"], 0, 1),
        "effort": between("effort", options["effort"], 0, 1000),
        "seed": whole("seed", options["seed"], 0),
        "draws": None if draws is None else whole("draws", draws, 100, MAX_DRAWS),
        "workers": None if workers is None else whole("workers", workers),
    }


def put_ids(options: FitOptions, ids: Any) -> None:
    """A second argument is `concepts`."""
    if ids is not None:
        if options.get("concepts") is not None:
            raise InputError("The concepts are given twice, as the second argument and by name.")
        options["concepts"] = ids


def refuse_covariates(options: Mapping[str, Any]) -> None:
    """For a fit of strata."""
    if options.get("covariates") is not None:
        raise InputError(
            "Strata and covariates do not go together. Put the strata's column in the formula, as "
            "in '~ age + region * list', and the fit gives each region's total."
        )
