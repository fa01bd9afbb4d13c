"""`synestimate assess`."""

import json
from typing import Annotated, Any

from typer import Option

from synestimate._base.errors import InputError
from synestimate._base.notices import for_json
from synestimate.cli import comparing
from synestimate.cli.answering import AuditSheet, CalibrationFile, read_calibration
from synestimate.cli.flags import Json
from synestimate.cli.inputs import COMPARING, Input
from synestimate.fitting.options import (
    ComparisonOptions,
    SharedOptions,
)

_OF_REFITS = ("effort", "workers", "progress")


def assess(
    request: Input,
    options: Annotated[SharedOptions, COMPARING],
    total: Annotated[str | None, Option(help="pairs (the default) or concepts.")] = None,
    sensitivity: Annotated[
        bool, Option(help="Also vary the sources, priors, detection and typos.")
    ] = True,
    floor: Annotated[
        list[float] | None, Option(help="A floor on detection, may be repeated; 0.05 and 0.2.")
    ] = None,
    typos: Annotated[
        list[float] | None, Option(help="A share of single listings, may be repeated; 0.1.")
    ] = None,
    audit: AuditSheet = None,
    calibration: CalibrationFile = "default",
    as_json: Json = False,
) -> None:
    """Set the estimators side by side, and show what the assumptions do to the total.

    FILE may be a fit saved by `fit --save`.
    """
    from synestimate.checks import sensitivities
    from synestimate.checks.assessment import assessment
    from synestimate.checks.estimators import Task, model_name
    from synestimate.results.answers import Answer, checked
    from synestimate.results.headline import headline

    given = {"floors": floor, "typos": typos}
    varied = {name: sensitivities.shares(name, values) for name, values in given.items() if values}
    if varied and not sensitivity:
        raise InputError("--floor and --typos contradict --no-sensitivity.")
    task = Task.given(
        request.read_or_load(auditing=audit is not None), ComparisonOptions(**options)
    )
    total, basis = task.total(total), checked(task.data, read_calibration(calibration), audit)
    fits = task.fit_all(options["progress"])
    answer = Answer.on(base := task.leading(fits), *basis)
    table = assessment(task.data, fits, total, task.level, answer)
    about, warnings = table.attrs, table.attrs["warnings"]
    result = about | {
        "answer": comparing.as_rows(answer.table(task.level)),
        "estimators": comparing.as_rows(table),
    }
    blocks = [
        "\n".join(headline(lambda level: answer.table(level or task.level), total)),
        f"{total.capitalize()} by each estimator if its assumptions hold, with "
        f"{100 * task.level:g}% intervals. The consensus is the answer.",
        table,
    ]
    if sensitivity:
        own: Any = {name: value for name, value in options.items() if name in _OF_REFITS}
        changes = sensitivities.sensitivity(base, **own | varied | {"level": task.level})
        warnings = [*warnings, *changes.attrs["warnings"]]
        result |= {"sensitivity": comparing.as_rows(changes)}
        heading = f"The {model_name(base)} model's {base.table.main_total} under each change:"
        blocks += [heading, changes]
    if as_json:
        print(json.dumps(result | for_json(warnings)))
    else:
        comparing.show(*blocks, *(f"Warning: {warning}" for warning in warnings))
