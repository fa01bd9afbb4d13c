"""`synestimate calibrate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from synestimate.cli import studies
from synestimate.cli.flags import Flags, Progress
from synestimate.fitting.options import (
    FittingOptions,
)


def calibrate(
    options: Annotated[FittingOptions, Flags(FittingOptions, only=["size_prior", "prior"])],
    replicates: studies.Replicates = 200,
    sources: int = 8,
    concept_classes: int = 2,
    term_classes: int = 1,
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
    from synestimate.report.plots import plot_ranks

    fields: Any = options.get("prior", {})
    ranks = calibration.calibrate(
        replicates,
        sources=sources,
        concept_classes=concept_classes,
        term_classes=term_classes,
        size_prior=options.get("size_prior", "shared"),
        prior=asdict(calibration.CALIBRATION_PRIOR) | fields,
        nuts=nuts,
        seed=seed,
        workers=workers,
        cluster=cluster,
        folder=folder,
        progress=progress,
    )
    summary = calibration.summarise_calibration(ranks)
    studies.publish(folder, ranks, summary, plot_ranks(ranks), as_json)
