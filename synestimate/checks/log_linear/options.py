"""Every choice about a log-linear estimate."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypedDict

from synestimate._base.arguments import between, check_kind, whole
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_DRAWS
from synestimate._base.options import Names, Option, with_defaults
from synestimate._base.progress import Report
from synestimate.annotations.options import InputOptions

_USUAL_REPLICATES, _FEWEST_REPLICATES = 1000, 50


class EstimateOptions(TypedDict, total=False):
    """The keywords of `log_linear` that do not concern its input."""

    heterogeneity: Annotated[
        Names | None,
        Option(None, "chao, poisson, darroch or gamma; several, or all, to choose among.", "names"),
    ]
    select: Annotated[
        Literal["bic", "aic", "stepwise"],
        Option("bic", "How a model is chosen; stepwise is SparseMSE's way.", "text"),
    ]
    max_order: Annotated[
        int | None,
        Option(
            None, "The most lists in an interaction: 3 of four lists, and otherwise 2.", "whole"
        ),
    ]
    exhaustive: Annotated[
        bool, Option(False, "Fit every model, even where there are over 7,000.", "switch")
    ]
    threshold: Annotated[
        float, Option(0.02, "The p-value at which stepwise adds an interaction.", "number")
    ]
    average: Annotated[
        bool, Option(False, "Average the models, with weights from their BIC or AIC.", "switch")
    ]
    bootstrap: Annotated[
        int, Option(0, "Replicates of a bootstrap that includes the choice of model.", "whole")
    ]
    level: Annotated[float, Option(0.95, "The interval's level of confidence.", "number")]
    seed: Annotated[int, Option(0, "Fixes the bootstrap, wherever it runs.", "whole")]
    workers: Annotated[int | None, Option(None, "Processes for it; one a core.", "whole")]
    cluster: Annotated[
        str | None, Option(None, "A Dask scheduler to run it on instead.", "text", "ADDRESS")
    ]
    progress: Annotated[
        bool | Report | None,
        Option(None, "True, False or a function that takes each line; None shows long work only."),
    ]


class LogLinearOptions(InputOptions, EstimateOptions, total=False):
    """All the keywords of `log_linear`."""


def estimate_options(given: Mapping[str, Any]) -> EstimateOptions:
    """All of them, checked."""
    options = with_defaults(EstimateOptions, given)
    order, workers, count = options["max_order"], options["workers"], options["bootstrap"]
    for name in ("exhaustive", "average"):
        check_kind(given.get(name) or False, bool, f"True or False for {name}")
    if options["cluster"] and not count:
        raise InputError("A cluster runs the bootstrap, so give its number of replicates too.")
    if given.get("threshold") is not None and options["select"] != "stepwise":
        raise InputError("threshold applies only if select is stepwise.")
    if count:
        count = _USUAL_REPLICATES if count is True else count
        count = whole("bootstrap", count, _FEWEST_REPLICATES, MAX_DRAWS)
    return options | {
        "bootstrap": count,
        "max_order": None if order is None else whole("max_order", order),
        "threshold": between("threshold", options["threshold"], 0, 1),
        "level": between("level", options["level"], 0, 1),
        "seed": whole("seed", options["seed"], 0),
        "workers": None if workers is None else whole("workers", workers),
    }
