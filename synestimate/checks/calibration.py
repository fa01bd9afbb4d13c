"""Simulation-based calibration (Talts et al. 2018).

Draw everything from the prior, then a table, and rank the true total among the posterior's draws.
If the posterior is computed rightly, the ranks are uniform.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import kstest

from synestimate._base import arguments
from synestimate._base.errors import InputError
from synestimate._base.progress import Report
from synestimate.api import fit
from synestimate.checks.replication import Folder, replicate
from synestimate.checks.study_folder import Rows
from synestimate.fitting.fit import as_prior
from synestimate.model import dirichlet
from synestimate.model.mixture import Mixture
from synestimate.model.priors import Prior
from synestimate.model.simulator import simulate
from synestimate.results.storage import model_from, model_record

# About 3,000 concepts, give or take 600, in classes of fair size with a fifth of pairs unseen.
CALIBRATION_PRIOR = Prior(10, 10, (1, 4), (12, 24), (25, 120 / 121))
_TRIES = 100


@dataclass(frozen=True)
class _Design:
    structure: dict[str, Any]
    prior: Prior
    nuts: bool


def calibrate(
    replicates: int = 200,
    *,
    sources: int = 8,
    concept_classes: int = 2,
    term_classes: int = 1,
    size_prior: str = "shared",
    prior: Prior | Mapping[str, Any] = CALIBRATION_PRIOR,
    nuts: bool = False,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    folder: Folder = None,
    progress: bool | Report | None = None,
) -> pd.DataFrame:
    """A row for each replicate, kind of interval and total, with the truth's `rank` in (0, 1).

    The prior on N must be proper. The last five keywords are `simulation_study`'s.
    """
    prior = as_prior(prior)
    if not prior.is_proper:
        raise InputError("Calibration needs a proper prior on N: total=(α, ρ) with α > 0, ρ < 1.")
    model = Mixture(
        arguments.whole("concept_classes", concept_classes),
        arguments.whole("term_classes", term_classes),
        arguments.whole("sources", sources, 2),
        arguments.one_of("size_prior", size_prior, "shared", "per_class"),
    )
    return replicate(
        _one_table,
        "_Design",
        [_Design(model_record(model), prior, nuts)],
        replicates,
        seed=seed,
        workers=workers,
        cluster=cluster,
        folder=folder,
        progress=progress,
    )


def _draw_table(design: _Design, rng: np.random.Generator) -> tuple[Any, dict[str, int]]:
    """Setting aside tables that cannot be fitted depends on the data alone, so biases no rank."""
    structure, (shape, rate) = model_from(design.structure), design.prior.total
    for _ in range(_TRIES):
        logs = dirichlet.draw_log(structure, design.prior.concentrations(structure), 1, rng)[0]
        if total := int(rng.negative_binomial(shape, 1 - rate)):
            simulation = simulate(total, structure.parameters(np.exp(logs)), seed=rng)
            if (simulation.listed.sum(axis=1) > 1).any() and simulation.listed.any(axis=0).all():
                return simulation.data, simulation.truth
    raise InputError("This prior hardly ever gives a table whose sources overlap.")


def _one_table(design: _Design, rng: np.random.Generator) -> Rows:
    data, truth = _draw_table(design, rng)
    result = fit(
        data,
        concept_classes=design.structure["concept_classes"],
        term_classes=design.structure["term_classes"],
        size_prior=design.structure["size_prior"],
        prior=design.prior,
        seed=int(rng.integers(2**32)),
        workers=1,
        progress=False,
    )
    posteriors = {"default": result.totals, "mean_field": result.draws_for("mean_field")}
    if design.nuts:
        posteriors["nuts"] = result.nuts(chains=2, draws=250, workers=1, progress=False).totals
    return [
        {"interval": interval, "total": total, "rank": _rank(truth[total], draws[total], rng)}
        for interval, draws in posteriors.items()
        for total in ("concepts", "pairs")
    ]


def _rank(truth: int, draws: np.ndarray, rng: np.random.Generator) -> float:
    """Ties are broken at random, as the totals are whole numbers."""
    below, ties = (draws < truth).sum(), (draws == truth).sum()
    return float((below + rng.random() * (ties + 1)) / (draws.size + 1))


def summarise_calibration(ranks: pd.DataFrame) -> pd.DataFrame:
    """For each interval and total: 95% coverage, and a Kolmogorov-Smirnov test of uniformity."""
    table = ranks.groupby(["interval", "total"], sort=False, as_index=False).agg(
        replicates=("rank", "size"),
        coverage=("rank", lambda rank: rank.between(0.025, 0.975).mean()),
        p_value=("rank", lambda rank: kstest(rank, "uniform").pvalue),
    )
    return table.assign(uniform=table.p_value > 0.01)
