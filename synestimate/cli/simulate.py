"""`synestimate simulate`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from synestimate._base.errors import InputError
from synestimate.cli import studies
from synestimate.cli.flags import Flags, Progress
from synestimate.fitting.options import FittingOptions


def _values(help: str) -> Any:
    return Option(help=help, metavar="X,...", show_default=False)


def simulate(
    options: Annotated[
        FittingOptions, Flags(FittingOptions, only=["size_prior", "prior", "level"])
    ],
    study: Annotated[str, Option(help="coverage, recovery or misspecified.")] = "coverage",
    like: Annotated[Path | None, Option(help="Simulate from this saved fit instead.")] = None,
    total: Annotated[str | None, _values("True numbers of concepts.")] = None,
    sources: Annotated[str | None, _values("Numbers of sources.")] = None,
    concept_classes: Annotated[str | None, _values("True H.")] = None,
    term_classes: Annotated[str | None, _values("True L.")] = None,
    unseen: Annotated[str | None, _values("Shares of pairs unseen: 0.4, or 0.25-0.6.")] = None,
    rates: Annotated[str | None, _values("independent, layered or separated.")] = None,
    model: Annotated[str | None, _values("mixture or two_stage.")] = None,
    copying: Annotated[str | None, _values("How often the last source copies the first.")] = None,
    size_shape: Annotated[str | None, _values("Shape of concept sizes; 1 is geometric.")] = None,
    heterogeneity: Annotated[str | None, _values("SD of each term's own logit shift.")] = None,
    choose_classes: Annotated[
        bool, Option("--choose-classes", help="Do not tell the fit H and L.")
    ] = False,
    fit_model: Annotated[str | None, Option(help="Fit this model, not the true one.")] = None,
    fit_concept_classes: Annotated[int | None, Option(help="Fit this H.", metavar="N")] = None,
    fit_term_classes: Annotated[int | None, Option(help="Fit this L.", metavar="N")] = None,
    nuts: studies.Nuts = False,
    replicates: studies.Replicates = 100,
    seed: int = 0,
    workers: studies.Workers = None,
    cluster: studies.Cluster = None,
    folder: studies.Folder = Path("synestimate-study"),
    as_json: studies.Json = False,
    progress: Progress = True,
) -> None:
    """Measure bias, coverage and width on simulated tables. Lists of values make a grid."""
    from synestimate.api import one_fit
    from synestimate.checks.scenarios import Scenario, standard_scenarios
    from synestimate.checks.study import simulation_study, summarise_study
    from synestimate.report.plots import plot_coverage

    given: dict[str, tuple[str | None, Callable[[str], Any]]] = {
        "total": (total, int),
        "sources": (sources, int),
        "concept_classes": (concept_classes, int),
        "term_classes": (term_classes, int),
        "unseen": (unseen, _range),
        "rates": (rates, str.strip),
        "model": (model, lambda text: text.strip().replace("-", "_")),
        "copying": (copying, float),
        "size_shape": (size_shape, float),
        "heterogeneity": (heterogeneity, float),
    }
    grid = {name: _parse(name, text, kind) for name, (text, kind) in given.items() if text}
    bases = standard_scenarios(study)
    if varied := [name for name in grid if len({getattr(base, name) for base in bases}) > 1]:
        raise InputError(f"The {study} study itself varies {', '.join(varied)}.")
    if like:
        if study != "coverage":
            raise InputError("Give --like or --study, but not both.")
        if fixed := set(grid) - {"total", "copying", "size_shape", "heterogeneity"}:
            raise InputError(f"--like already sets {', '.join(sorted(fixed))}.")
        fit = one_fit(like)
        size = int(fit.summary().estimate.iloc[0])
        bases = [Scenario(total=size, parameters=fit.parameters, choose_classes=True)]
    sizes = {"concept_classes": fit_concept_classes, "term_classes": fit_term_classes}
    fitting = {"model": fit_model and fit_model.replace("-", "_"), **sizes, **options}
    fitting = {name: value for name, value in fitting.items() if value is not None}
    open_size = None in sizes.values()
    scenarios = [
        replace(
            scenario,
            nuts=nuts,
            choose_classes=choose_classes or (scenario.choose_classes and open_size),
            fit=fitting,
        )
        for base in bases
        for scenario in base.grid(**grid)
    ]
    results = simulation_study(
        scenarios,
        replicates,
        seed=seed,
        workers=workers,
        cluster=cluster,
        folder=folder,
        progress=progress,
    )
    summary = summarise_study(results)
    studies.publish(folder, results, summary, plot_coverage(summary), as_json)


def _range(text: str) -> tuple[float, float]:
    low, _, high = text.partition("-")
    return float(low), float(high or low)


def _parse(name: str, text: str, kind: Callable[[str], Any]) -> list[Any]:
    try:
        return [kind(part) for part in text.split(",")]
    except ValueError:
        option, wanted = name.replace("_", "-"), "whole " * (kind is int)
        raise InputError(
            f"--{option} takes {wanted}numbers with commas between, not {text!r}."
        ) from None
