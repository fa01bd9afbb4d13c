"""Running chains until they have mixed, and checking a variational fit with them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from typing import Any

import jax
import numpy as np
import pandas as pd
from joblib import cpu_count

from synestimate._base import arguments
from synestimate._base.errors import InputError
from synestimate._base.progress import Report, reporter
from synestimate._base.workers import one_thread, run_all
from synestimate.inference import diagnostics
from synestimate.inference.ascent import Solution
from synestimate.inference.cautions import TARGET_ESS, have_mixed, nuts_cautions
from synestimate.inference.chains import BLOCK, Target, begin, extend
from synestimate.inference.log_ratios import log_cells
from synestimate.inference.pooling import by_share, polish
from synestimate.inference.problem import Problem
from synestimate.inference.relabel import relabel
from synestimate.inference.response import respond
from synestimate.inference.result import Fit
from synestimate.model import dirichlet
from synestimate.model.parameters import by_name
from synestimate.model.totals import Totals, main_total, observed_totals

_MAX_VALUES = 2e8
_RIVAL_WINDOW = 15.0
_COST_WORTH_WORKERS = 1e5
_FIRST_DRAWS = 250
_MOST_DRAWS = 8000
# In the units of `Target`'s costs: the least work that is done, and the most.
_LEAST_WORK = 8e9
_MOST_WORK = 2.5e11

Statistics = dict[str, np.ndarray]


@dataclass(frozen=True)
class Settings:
    """What `Fit.nuts` was asked for; None leaves the choice to the sampler."""

    chains: int
    draws: int | None
    warmup: int | None
    seed: int
    report: Report
    workers: int

    @classmethod
    def checked(
        cls,
        fit: Fit,
        chains: int = 4,
        draws: int | None = None,
        warmup: int | None = None,
        seed: int | None = None,
        progress: bool | Report | None = None,
        workers: int | None = None,
    ) -> "Settings":
        settings = cls(
            arguments.whole("chains", chains, 1, 64),
            None if draws is None else arguments.whole("draws", draws, BLOCK),
            None if warmup is None else arguments.whole("warmup", warmup, 100),
            fit.seed if seed is None else arguments.whole("seed", seed, 0),
            reporter(progress),
            cpu_count() if workers is None else arguments.whole("workers", workers),
        )
        if (draws or _FIRST_DRAWS) > (most := settings.most_draws(fit)):
            raise InputError(f"With {chains} chains of this model the limit is {most:,} draws.")
        return settings

    def most_draws(self, fit: Fit) -> int:
        return int(_MAX_VALUES / self.chains / fit.structure.cell_count)


@dataclass(frozen=True)
class Plan:
    """How one model's chains are run.

    Attributes:
        begin: a warm chain, from the arguments that `starts` has for it.
        extend: from a chain and a count, the chain after so many draws, their statistics and
            their totals.
        work: what the draws with these statistics cost.
        step_cost: the work of the dearest leapfrog step.
    """

    begin: Callable[..., Any]
    starts: list[tuple]
    extend: Callable[[Any, int], tuple[Any, Statistics, Totals]]
    work: Callable[[Statistics], float]
    step_cost: float
    least_work: float = _LEAST_WORK
    most_work: float = _MOST_WORK


def sample(fit: Fit, plan: Plan, settings: Settings) -> tuple[Statistics, Totals, pd.DataFrame]:
    """(chains, draws, ...) statistics and totals, and the modes that the chains fall into.

    Once a mode has mixed, only the chains of the others go on.
    """
    # XLA runs one program at a time in a process, and a second process must compile its own.
    parallel = jax.default_backend() == "cpu" and plan.step_cost > _COST_WORTH_WORKERS
    workers, report = min(settings.workers, settings.chains) if parallel else 1, settings.report
    running = []
    for chain in run_all(plan.begin, plan.starts, workers):
        running.append(chain)
        report(f"NUTS: chain {len(running)} is warm")
    drawn: list[list[Statistics]] = [[{}, {}] for _ in running]
    going, more, work = list(range(len(running))), settings.draws or _FIRST_DRAWS, 0.0
    while more:
        results = run_all(plan.extend, [(running[number], more) for number in going], workers)
        for number, (running[number], *new) in zip(going, results, strict=True):
            drawn[number] = list(map(_lengthened, drawn[number], new))
            work += plan.work(new[0])
        stats, totals = (_evened(list(part)) for part in zip(*drawn, strict=True))
        total = totals[main_total(fit.table)]
        groups = diagnostics.group_chains(np.log1p(total - fit.table.seen_pairs), stats["lp"])
        modes = diagnostics.modes_table(fit, total, stats["lp"], groups)
        lagging = modes[(modes.ess < TARGET_ESS) | ~(modes.r_hat <= diagnostics.MIXED_R_HAT)]
        # Thinning to the shortest chain must leave a lone chain enough draws for the target.
        settled = len(lagging) and total.shape[1] >= 2 * TARGET_ESS
        going = sorted(np.concatenate((lagging if settled else modes).chains.tolist()))
        lengths = [len(drawn[number][0]["lp"]) for number in going]
        report(
            f"NUTS: {max(lengths):,} draws a chain; modes: {len(modes)}; ESS {modes.ess.min():,.0f}"
        )
        # Each mode may have the work, and the draws, that a single one would.
        most = min(settings.most_draws(fit), _MOST_DRAWS * len(running) // len(going))
        share = work / len(modes) if len(lagging) else work
        more = 0 if settings.draws else _more_draws(plan, max(lengths), most, share, lagging.empty)
    return stats, totals, modes


def run_nuts(fit: Fit, settings: Settings) -> Fit:
    """Sample the model of a variational fit, and judge that fit's answer."""
    chains, warmup = settings.chains, min(250 + fit.structure.free_parameters, 600)
    *rngs, judging = np.random.default_rng(settings.seed).spawn(chains + 1)
    target = Target(fit.table, fit.structure, fit.beta_prior)

    def work(stats: Statistics) -> float:
        costs = np.where(stats["collapsed"], target.collapsed_cost, target.held_cost)
        return (stats["n_steps"] * costs).sum()

    with one_thread():
        starts = _starts(fit, chains)
        settings.report(
            f"NUTS: warming up {chains} chains; variational modes to start from: {len(starts)}"
        )
        tasks = [(mode, settings.warmup or warmup, rng) for mode, rng in zip(cycle(starts), rngs)]
        plan = Plan(
            partial(begin, target), tasks, partial(extend, target), work, target.collapsed_cost
        )
        stats, totals, modes = sample(fit, plan, settings)
        total = totals[main_total(fit.table)]
        logs = log_cells(fit.structure, stats.pop("point").reshape(total.size, -1))
        logs = relabel(fit.structure, logs, dirichlet.mean(fit.structure, starts[0].concentration))
        samples = by_name(fit.structure, np.exp(logs).reshape(*total.shape, -1))
        reported = {name: totals[name] for name in observed_totals(fit.table)}
        checked = diagnostics.diagnostics_table(reported, samples)
        k = diagnostics.pareto_k(fit, respond(fit.table, target.prior, starts[0]), judging)
    converged = len(modes) == 1 and have_mixed(modes)
    sampled = replace(
        fit,
        method="nuts",
        totals=totals,
        samples=samples,
        sample_stats=stats,
        diagnostics=checked,
        modes=modes,
        verdict=diagnostics.verdict(fit, total, k, converged),
    )
    return replace(sampled, warnings=[*fit.data.warnings, *nuts_cautions(sampled)])


def _starts(fit: Fit, most: int) -> list[Solution]:
    """The best solution, then the other modes of its size that are nearly as good."""
    best = fit.pool[0]
    problem = Problem(
        fit.table, fit.beta_prior, best.structure.size_prior, two_stage=best.structure.two_stage
    )
    floor = best.elbo - _RIVAL_WINDOW - 0.05 * fit.structure.free_parameters
    rivals = [rival for rival in fit.rivals if rival.elbo > floor][: most - 1]
    return [best, *(by_share(polish(problem, rival)) for rival in rivals)]


def _lengthened(drawn: Statistics, new: Statistics) -> Statistics:
    return {name: np.concatenate([drawn[name], new[name]]) for name in drawn} or new


def _evened(by_chain: list[Statistics]) -> Statistics:
    """(chains, draws, ...) arrays, with longer chains thinned evenly to the shortest's length."""
    lengths = [len(next(iter(chain.values()))) for chain in by_chain]
    kept = [np.arange(min(lengths)) * length // min(lengths) for length in lengths]
    return {
        name: np.array([chain[name][rows] for chain, rows in zip(by_chain, kept, strict=True)])
        for name in by_chain[0]
    }


def _more_draws(plan: Plan, have: int, most: int, work: float, mixed: bool) -> int:
    """Cheap chains run on past the target, as compiling them took longer than sampling does."""
    wanted = min(plan.least_work / work, most / 2 / have) - 1 if mixed else 0.4
    more = have * min(wanted, 3, plan.most_work / work - 1, most / have - 1)
    return 0 if more < 0.1 * have else int(more) // BLOCK * BLOCK
