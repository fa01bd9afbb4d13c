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

_WITH_SAVED_FIT = ("level", "workers", "progress")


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
    """Estimate the concepts, pairs and synonyms that no source lists.

    FILE may be a fit saved by --save, which is not fitted again.
    """
    from synestimate.fitting.fit import fit_table, specify
    from synestimate.model.priors import LogitPrior
    from synestimate.results import display
    from synestimate.results.answers import Answer, checked
    from synestimate.results.fit import Fit

    interval = arguments.one_of("interval", interval.replace("-", "_"), "default", "mean_field")
    settings = fitting_options(options)
    given = request.read_or_load(audit is not None, settings["covariates"])
    if isinstance(given, Fit) and (fixed := sorted(set(options).difference(_WITH_SAVED_FIT))):
        raise InputError(f"These options do not apply to a saved fit: {', '.join(fixed)}.")
    data = given.whole if isinstance(given, Fit) else given
    if interval == "mean_field":
        model = given if isinstance(given, Fit) else specify(given, settings)
        if model.regression:
            raise InputError("--interval mean_field does not apply to a fit with covariates.")
        if isinstance(model.prior, LogitPrior):
            raise InputError("--interval mean_field needs --method variational for this table.")
    basis = checked(data, read_calibration(calibration), audit)
    if isinstance(given, Fit):
        result = given.at_level(options.get("level"))
    else:
        result = fit_table(data, settings)
    if save:
        with postponing_failure():
            result.save(save, terms=terms)
    answer = Answer.on(result, *basis)
    print(
        json.dumps(display.as_dict(answer, interval))
        if as_json
        else display.as_text(answer, interval)
    )
