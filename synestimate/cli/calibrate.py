"""`synestimate calibrate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from synestimate.cli import studies
from synestimate.cli.flags import Flags, Progress
from synestimate.fitting.options import (
    FittingOptions,
)


def calibrate(
    options: Annotated[FittingOptions, Flags(FittingOptions, only=["size_prior", "prior"])],
    replicates: studies.Replicates = 200,
    sources: int = 8,
    concept_classes: Annotated[int | None, Option(help="By default 2.")] = None,
    term_classes: int = 1,
    model: Annotated[
        str, Option(help="mixture, two_stage, or for a table without concepts capture or logit.")
    ] = "mixture",
    nuts: studies.Nuts = False,
    seed: int = 0,
    workers: studies.Workers = None,
    cluster: studies.Cluster = None,
    folder: studies.Folder = Path("synestimate-calibration"),
    as_json: studies.Json = False,
    progress: Progress = True,
) -> None:
    """Check by simulation from the prior that the true totals rank uniformly among the draws."""
    from synestimate.checks import calibration
    from synestimate.fitting.fit import model_prior
    from synestimate.report.plots import plot_ranks

    fields: Any = options.get("prior", {})
    prior: Any = asdict(calibration.CALIBRATION_PRIOR) | fields
    if model == "logit":
        model, prior = "capture", model_prior({"total": prior["total"]} | fields, False, "nuts")
    ranks = calibration.calibrate(
        replicates,
        sources=sources,
        concept_classes=concept_classes,
        term_classes=term_classes,
        size_prior=options.get("size_prior", "shared"),
        model=model.replace("-", "_"),
        prior=prior,
        nuts=nuts,
        seed=seed,
        workers=workers,
        cluster=cluster,
        folder=folder,
        progress=progress,
    )
    summary = calibration.summarise_calibration(ranks)
    studies.publish(folder, ranks, summary, plot_ranks(ranks), as_json)
