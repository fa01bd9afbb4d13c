"""`synestimate assess`."""

import json
from typing import TYPE_CHECKING, Annotated

from typer import Option

from synestimate.cli import comparing
from synestimate.cli.fit import PriorSettings
from synestimate.cli.inputs import with_input
from synestimate.errors import InputError

if TYPE_CHECKING:
    from synestimate.annotations import Annotations


@with_input
def assess(
    data: "Annotations",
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
    concept_classes: comparing.ConceptClasses = "auto",
    term_classes: comparing.TermClasses = "auto",
    prior: PriorSettings = None,
    level: comparing.Level = 0.95,
    seed: int = 0,
    effort: comparing.Effort = 1.0,
    workers: comparing.Workers = None,
    as_json: comparing.Json = False,
    progress: comparing.Progress = True,
) -> None:
    """Set the estimators side by side, and show what the assumptions do to the total."""
    from synestimate.checks import sensitivities
    from synestimate.checks.assessment import assessment
    from synestimate.checks.estimators import Task
    from synestimate.model.totals import main_total

    given = {"floors": floor, "typos": typos}
    varied = {name: sensitivities.shares(name, values) for name, values in given.items() if values}
    if varied and not sensitivity:
        raise InputError("--floor and --typos contradict --no-sensitivity.")
    keywords = comparing.model_keywords(concept_classes, term_classes, prior)
    task = Task.given(
        data, keywords | {"level": level, "seed": seed, "effort": effort, "workers": workers}
    )
    total, fits = task.total(total), task.fit_all(progress)
    table = assessment(data, fits, total, level)
    about = table.attrs
    result = about | {"level": level, "estimators": comparing.as_rows(table)}
    blocks = [
        f"{total.capitalize()}: {about['observed']:,} observed, and at least "
        f"{about['at_least']:,.0f} in all. Estimates, with {100 * level:g}% intervals:",
        table,
    ]
    if sensitivity:
        name, default = next(iter(fits.items()))
        changes = sensitivities.sensitivity(default, progress=progress, workers=workers, **varied)
        result["sensitivity"] = comparing.as_rows(changes)
        blocks += [f"The {name} model's {main_total(default.table)} under each change:", changes]
    if as_json:
        print(json.dumps(result))
    else:
        comparing.show(*blocks, *(f"Warning: {warning}" for warning in about["warnings"]))
