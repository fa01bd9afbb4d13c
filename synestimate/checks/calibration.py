"""Simulation-based calibration (Talts et al. 2018).

Draw everything from the prior, then a table, and rank the true total among the posterior's draws.
If the posterior is computed rightly, the ranks are uniform.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import kstest

from synestimate._base import arguments
from synestimate._base.errors import InputError
from synestimate._base.limits import check_limit
from synestimate._base.progress import Report
from synestimate.annotations.compressed import Annotations
from synestimate.checks.replication import Folder, replicate
from synestimate.checks.study_folder import Rows
from synestimate.fitting.fit import as_prior, fit_table, model_class
from synestimate.fitting.options import FittingOptions
from synestimate.model import dirichlet
from synestimate.model.base import Model
from synestimate.model.coverage_table import MAX_SOURCES
from synestimate.model.mixture import Mixture, OneLevel
from synestimate.model.prior_draws import draw_prior
from synestimate.model.priors import LogitPrior, Prior, is_proper
from synestimate.model.simulator import simulate
from synestimate.model.two_stage import TwoStage
from synestimate.results.storage import model_record

# About 3,000 concepts, give or take 600, in classes of fair size with a fifth of pairs unseen.
CALIBRATION_PRIOR = Prior(10, 10, (1, 4), (12, 24), (25, 120 / 121))
_TRIES = 100
_RANKED = ("items", "concepts", "pairs", "phi", "size_mean")


@dataclass(frozen=True)
class _Design:
    model: Model
    prior: Prior | LogitPrior
    nuts: bool

    def settings(self) -> dict[str, Any]:
        own = type(self.model) not in (Mixture, OneLevel, TwoStage)
        structure = asdict(self.model) | {"model": type(self.model)} if own else None
        return {
            "structure": structure or model_record(self.model),
            "prior": self.prior.record(),
            "nuts": self.nuts,
        }


def calibrate(
    replicates: int = 200,
    *,
    sources: int = 8,
    concept_classes: int | None = None,
    term_classes: int = 1,
    size_prior: str = "shared",
    model: str | type[Model] = "mixture",
    prior: Prior | LogitPrior | Mapping[str, Any] = CALIBRATION_PRIOR,
    nuts: bool = False,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    folder: Folder = None,
    progress: bool | Report | None = None,
) -> pd.DataFrame:
    """A row for each replicate, kind of interval and `total`, with the truth's `rank` in (0, 1).

    The concepts, pairs, φ and γ are ranked, or the items. With a γ per class, "gamma" is one over a
    concept's mean number of terms. The last five keywords are `simulation_study`'s.

    Args:
        concept_classes: by default 2.
        model: any that `fit` takes, or "capture" for a table without concepts.
        prior: its prior on N must be proper. With "capture" it may be a `LogitPrior`.
    """
    capture = model == "capture"
    logit = capture and isinstance(prior, LogitPrior)
    prior = prior if logit else as_prior(prior)
    assert isinstance(prior, Prior | LogitPrior)
    if not is_proper(prior.total):
        raise InputError("Calibration needs a proper prior on N: total=(α, ρ) with α > 0, ρ < 1.")
    if capture and (concept_classes not in (None, 1) or size_prior != "shared"):
        raise InputError("A capture table has no concepts, so no concept_classes or size_prior.")
    size = arguments.whole("term_classes", term_classes), arguments.whole("sources", sources, 2)
    sized: Model = OneLevel(1, *size)
    if not capture:
        classes = arguments.whole(
            "concept_classes", 2 if concept_classes is None else concept_classes
        )
        gammas = arguments.one_of("size_prior", size_prior, "shared", "per_class")
        sized = model_class(model)(classes, *size, gammas)
    if sized.shapes.coverage[0]:
        check_limit(sources, MAX_SOURCES, "sources for the two-stage model")
    return replicate(
        _one_table,
        "_Design",
        [_Design(sized, prior, nuts)],
        replicates,
        seed=seed,
        workers=workers,
        cluster=cluster,
        folder=folder,
        progress=progress,
    )


def _draw_table(design: _Design, rng: np.random.Generator) -> tuple[Annotations, dict[str, float]]:
    """Setting aside tables that cannot be fitted depends on the data alone, so biases no rank."""
    model, (shape, rate) = design.model, design.prior.total
    for _ in range(_TRIES):
        logs = model.flat_logs(draw_prior(model, design.prior, 1, rng))
        if 0 < (total := int(rng.negative_binomial(shape, 1 - rate))) <= design.prior.maximum:
            simulation = simulate(total, model.parameters(np.exp(logs[0])), seed=rng)
            if (simulation.listed.sum(axis=1) > 1).any() and simulation.listed.any(axis=0).all():
                sizes = {name: value[0] for name, value in model.size_moments(logs).items()}
                return simulation.data, simulation.truth | sizes
    raise InputError("This prior hardly ever gives a table whose sources overlap.")


def _one_table(design: _Design, rng: np.random.Generator) -> Rows:
    (data, truth), model = _draw_table(design, rng), design.model
    options = FittingOptions(
        concept_classes=model.concept_classes,
        term_classes=model.term_classes,
        size_prior=model.size_prior or "shared",
        model=type(model),
        method="variational" if isinstance(design.prior, Prior) else "nuts",
        prior=design.prior,
        seed=int(rng.integers(2**32)),
        workers=1,
        progress=False,
    )
    result = fit_table(data, options)
    posteriors = {"default": result.totals}
    if found := result.variational:
        papers = dirichlet.draw_log(model, found.best.concentration, 1000, rng.spawn(1)[0])
        posteriors["mean_field"] = found.mean_field | model.size_moments(papers)
        if design.nuts:
            posteriors["nuts"] = result.nuts(chains=2, draws=250, workers=1, progress=False).totals
    rows = []
    for interval, draws in posteriors.items():
        ranks = {name: _rank(truth[name], draws[name], rng) for name in _RANKED if name in truth}
        if "size_mean" in ranks:
            ranks["gamma"] = 1 - ranks.pop("size_mean")
        rows += [{"interval": interval, "total": name, "rank": at} for name, at in ranks.items()]
    return rows


def _rank(truth: float, draws: np.ndarray, rng: np.random.Generator) -> float:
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
