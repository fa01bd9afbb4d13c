"""`synestimate fit`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from synestimate._base import arguments
from synestimate._base.errors import InputError
from synestimate._base.outputs import postponing_failure
from synestimate.cli import model_options as shared
from synestimate.cli.inputs import Request, with_request
from synestimate.cli.outputs import FIT


@with_request
def fit(
    request: Request,
    concept_classes: shared.ConceptClasses = "auto",
    term_classes: shared.TermClasses = "auto",
    size_prior: shared.SizePrior = "shared",
    model: shared.Model = "mixture",
    prior: shared.PriorSettings = None,
    method: shared.Method = "auto",
    nuts: shared.Nuts = False,
    level: shared.Level = None,
    interval: Annotated[str, Option(help="default, or the paper's mean_field.")] = "default",
    seed: shared.Seed = None,
    effort: shared.Effort = 1.0,
    draws: shared.Draws = None,
    workers: shared.Workers = None,
    save: Annotated[Path | None, Option(help="Write the fit to this NetCDF file."), FIT] = None,
    as_json: shared.Json = False,
    progress: shared.Progress = True,
) -> None:
    """Estimate the concepts, pairs and synonyms that no source lists."""
    keywords = shared.fit_keywords(
        concept_classes=concept_classes,
        term_classes=term_classes,
        size_prior=size_prior,
        model=model,
        prior=prior,
        method=method,
        nuts=nuts,
        level=level,
        seed=seed,
        effort=effort,
        draws=draws,
        workers=workers,
    )
    from synestimate.inference import display, fitting, options
    from synestimate.model.logit import LogitPrior

    interval = arguments.one_of("interval", interval.replace("-", "_"), "default", "mean_field")
    data = request.read()
    has_concepts = data.concepts is not None
    chosen = options.model_prior(keywords.get("prior"), has_concepts, keywords["method"])
    if interval == "mean_field" and isinstance(chosen, LogitPrior):
        raise InputError("--interval mean_field needs --method variational for this table.")
    result = fitting.fit(data, progress=progress, **keywords)
    if save:
        with postponing_failure():
            result.save(save)
    print(json.dumps(result.to_dict(interval)) if as_json else display.as_text(result, interval))
