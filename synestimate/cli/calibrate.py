"""`synestimate calibrate`."""

from dataclasses import asdict
from pathlib import Path

from synestimate.cli import studies
from synestimate.cli.model_options import PriorSettings, SizePrior, prior_fields


def calibrate(
    replicates: studies.Replicates = 200,
    sources: int = 8,
    concept_classes: int = 2,
    term_classes: int = 1,
    size_prior: SizePrior = "shared",
    prior: PriorSettings = None,
    nuts: studies.Nuts = False,
    seed: int = 0,
    workers: studies.Workers = None,
    cluster: studies.Cluster = None,
    folder: studies.Folder = Path("synestimate-calibration"),
    as_json: studies.Json = False,
    progress: studies.Progress = True,
) -> None:
    """Check by simulation from the prior that the true totals rank uniformly among the draws."""
    from synestimate.checks import calibration
    from synestimate.report.plots import plot_ranks

    ranks = calibration.calibrate(
        replicates,
        sources=sources,
        concept_classes=concept_classes,
        term_classes=term_classes,
        size_prior=size_prior.replace("-", "_"),
        prior=asdict(calibration.CALIBRATION_PRIOR) | prior_fields(prior),
        nuts=nuts,
        seed=seed,
        workers=workers,
        cluster=cluster,
        folder=folder,
        progress=progress,
    )
    summary = calibration.summarise_calibration(ranks)
    studies.publish(folder, ranks, summary, plot_ranks(ranks), as_json)
