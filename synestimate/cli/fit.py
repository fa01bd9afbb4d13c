"""`synestimate fit`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from synestimate.cli.inputs import with_input
from synestimate.errors import InputError
from synestimate.files import check_writable

if TYPE_CHECKING:
    from synestimate.annotations import Annotations

PriorSettings = Annotated[
    list[str] | None,
    Option(
        help="Such as listing=1,4, class_spread=1 or total=0,1; may be repeated.",
        metavar="NAME=VALUE",
    ),
]


@with_input
def fit(
    data: "Annotations",
    concept_classes: Annotated[str, Option(help="H, or auto.", metavar="N")] = "auto",
    term_classes: Annotated[str, Option(help="L, or auto.", metavar="N")] = "auto",
    size_prior: Annotated[str, Option(help="shared (one γ) or per_class.")] = "shared",
    model: Annotated[str, Option(help="mixture or two_stage.")] = "mixture",
    prior: PriorSettings = None,
    method: Annotated[str, Option(help="auto, variational or nuts.")] = "auto",
    nuts: Annotated[bool, Option("--nuts", help="The same as --method nuts.")] = False,
    level: Annotated[float, Option(help="The probability that an interval holds.")] = 0.95,
    interval: Annotated[str, Option(help="default, or the paper's mean_field.")] = "default",
    seed: int = 0,
    effort: Annotated[float, Option(help="Scales the search, and the limits on work.")] = 1.0,
    draws: Annotated[int | None, Option(help="Draws behind the intervals.")] = None,
    workers: Annotated[int | None, Option(help="Cores to use; by default all.")] = None,
    save: Annotated[Path | None, Option(help="Write the fit to this NetCDF file.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    progress: Annotated[bool, Option(help="Show progress on standard error.")] = True,
) -> None:
    """Estimate the concepts, pairs and synonyms that no source lists."""
    from synestimate.inference import display, fitting, options
    from synestimate.model.logit import LogitPrior

    interval = options.one_of("interval", interval.replace("-", "_"), "default", "mean_field")
    if nuts and method == "variational":
        raise InputError("--nuts contradicts --method variational.")
    method, settings = "nuts" if nuts else method, prior_fields(prior)
    chosen = options.model_prior(settings, data.concepts is not None, method)
    if interval == "mean_field" and isinstance(chosen, LogitPrior):
        raise InputError("--interval mean_field needs --method variational for this table.")
    if save:
        check_writable(save)
    result = fitting.fit(
        data,
        concept_classes=classes(concept_classes),
        term_classes=classes(term_classes),
        size_prior=size_prior.replace("-", "_"),
        model=model.replace("-", "_"),
        prior=chosen,
        method=method,
        level=level,
        seed=seed,
        progress=progress,
        effort=effort,
        draws=draws,
        workers=workers,
    )
    if save:
        result.save(save)
    print(json.dumps(result.to_dict(interval)) if as_json else display.as_text(result, interval))


def classes(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def prior_fields(settings: list[str] | None) -> dict[str, Any]:
    return dict(map(_prior_setting, settings or []))


def _prior_setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        numbers = [float(part) for part in value.split(",")]
    except ValueError:
        raise InputError(
            f"Expected --prior NAME=NUMBER or NAME=NUMBER,NUMBER, not {text!r}."
        ) from None
    return name.strip().replace("-", "_"), numbers[0] if len(numbers) == 1 else tuple(numbers)
