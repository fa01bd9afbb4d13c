"""`synestimate fit`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from synestimate._base import arguments
from synestimate._base.errors import InputError
from synestimate._base.outputs import postponing_failure
from synestimate.cli.answering import AuditSheet, CalibrationFile, read_calibration
from synestimate.cli.flags import Json, TermsKept
from synestimate.cli.inputs import FITTING, Input
from synestimate.cli.outputs import FIT
from synestimate.fitting.options import FittingOptions, fitting_options


def fit(
    request: Input,
    options: Annotated[FittingOptions, FITTING],
    interval: Annotated[str, Option(help="default, or the paper's mean_field.")] = "default",
    audit: AuditSheet = None,
    calibration: CalibrationFile = "default",
    save: Annotated[Path | None, Option(help="Write the fit to this NetCDF file."), FIT] = None,
    terms: TermsKept = "open",
    as_json: Json = False,
) -> None:
    """Estimate the concepts, pairs and synonyms that no source lists."""
    from synestimate.fitting.fit import fit_table, model_prior
    from synestimate.model.priors import LogitPrior
    from synestimate.results import display
    from synestimate.results.answers import Answer, checked

    interval = arguments.one_of("interval", interval.replace("-", "_"), "default", "mean_field")
    options, data = fitting_options(options), request.read()
    has_concepts = data.concepts is not None
    chosen = model_prior(options["prior"], has_concepts, options["method"])
    if interval == "mean_field" and isinstance(chosen, LogitPrior):
        raise InputError("--interval mean_field needs --method variational for this table.")
    basis = checked(data, read_calibration(calibration), audit)
    result = fit_table(data, options)
    if save:
        with postponing_failure():
            result.save(save, terms=terms)
    answer = Answer.on(result, *basis)
    print(
        json.dumps(display.as_dict(answer, interval))
        if as_json
        else display.as_text(answer, interval)
    )
