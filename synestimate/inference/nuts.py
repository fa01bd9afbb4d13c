"""Checking a variational fit with NUTS on the same collapsed model."""

from dataclasses import replace
from itertools import cycle

import jax
import numpy as np
from joblib import cpu_count

from synestimate.errors import InputError
from synestimate.inference import diagnostics, options
from synestimate.inference.ascent import Solution
from synestimate.inference.cautions import have_mixed, nuts_cautions
from synestimate.inference.chains import BLOCK, Target, begin, extend
from synestimate.inference.log_ratios import log_cells
from synestimate.inference.pooling import by_share, polish
from synestimate.inference.problem import Problem
from synestimate.inference.relabel import relabel
from synestimate.inference.response import respond
from synestimate.inference.result import Fit
from synestimate.inference.workers import one_thread, run_all
from synestimate.model import dirichlet
from synestimate.model.parameters import by_name
from synestimate.model.totals import (
    main_total,
    observed_totals,
)
from synestimate.progress import Report, reporter

_MAX_VALUES = 2e8
_RIVAL_WINDOW = 15.0
_COST_WORTH_WORKERS = 1e5
_FIRST_DRAWS = 250
_MOST_DRAWS = 8000
# In the units of `Target`'s costs: the least work that is done, and the most.
_LEAST_WORK = 8e9
_MOST_WORK = 2.5e11


def run_nuts(
    fit: Fit,
    chains: int,
    draws: int | None,
    warmup: int | None,
    seed: int | None,
    progress: bool | Report | None,
    workers: int | None,
) -> Fit:
    chains = options.whole("chains", chains, 1, 64)
    draws = None if draws is None else options.whole("draws", draws, BLOCK)
    parameters = fit.structure.free_parameters
    warmup = options.whole("warmup", min(250 + parameters, 600) if warmup is None else warmup, 100)
    seed = fit.seed if seed is None else options.whole("seed", seed, 0)
    workers = cpu_count() if workers is None else options.whole("workers", workers)
    most = int(_MAX_VALUES / chains / fit.structure.cell_count)
    if (draws or _FIRST_DRAWS) > most:
        raise InputError(f"With {chains} chains of this model the limit is {most:,} draws.")
    report = reporter(progress)
    *rngs, judging = np.random.default_rng(seed).spawn(chains + 1)
    target = Target(fit.table, fit.structure, fit.prior)
    # XLA runs one program at a time in a process, and a second process must compile its own.
    parallel = jax.default_backend() == "cpu" and target.collapsed_cost > _COST_WORTH_WORKERS
    workers = min(workers, chains) if parallel else 1

    with one_thread():
        starts = _starts(fit, chains)
        report(f"NUTS: warming up {chains} chains; variational modes to start from: {len(starts)}")
        tasks = [
            (target, mode, warmup, rng) for mode, rng in zip(cycle(starts), rngs, strict=False)
        ]
        running = []
        for chain in run_all(begin, tasks, workers):
            running.append(chain)
            report(f"NUTS: chain {len(running)} is warm")
        have, more = 0, draws or _FIRST_DRAWS
        stats: dict[str, np.ndarray] = {}
        totals: dict[str, np.ndarray] = {}
        while more:
            results = list(run_all(extend, [(target, chain, more) for chain in running], workers))
            running, have = [result[0] for result in results], have + more
            stats = _lengthened(stats, [result[1] for result in results])
            totals = _lengthened(totals, [result[2] for result in results])
            total = totals[main_total(fit.table)]
            groups = diagnostics.group_chains(np.log1p(total - fit.table.seen_pairs), stats["lp"])
            modes = diagnostics.modes_table(fit, total, stats["lp"], groups)
            report(f"NUTS: {have:,} draws a chain; modes: {len(modes)}; ESS {modes.ess.min():,.0f}")
            work = (
                stats["n_steps"]
                * np.where(stats["collapsed"], target.collapsed_cost, target.held_cost)
            ).sum()
            mixed = have_mixed(modes) and modes.r_hat.max() <= diagnostics.MIXED_R_HAT
            more = 0 if draws else _more_draws(have, min(most, _MOST_DRAWS), work, mixed)

        logs = log_cells(fit.structure, stats.pop("point").reshape(chains * have, -1))
        logs = relabel(fit.structure, logs, dirichlet.mean(fit.structure, starts[0].concentration))
        samples = by_name(fit.structure, np.exp(logs).reshape(chains, have, -1))
        reported = {name: totals[name] for name in observed_totals(fit.table)}
        checked = diagnostics.diagnostics_table(reported, samples)
        k = diagnostics.pareto_k(fit, respond(fit.table, fit.prior, starts[0]), judging)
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
    problem = Problem(fit.table, fit.prior, fit.structure.size_prior)
    floor = best.elbo - _RIVAL_WINDOW - 0.05 * fit.structure.free_parameters
    rivals = [rival for rival in fit.rivals if rival.elbo > floor][: most - 1]
    return [best, *(by_share(polish(problem, rival)) for rival in rivals)]


def _lengthened(
    drawn: dict[str, np.ndarray], by_chain: list[dict[str, np.ndarray]]
) -> dict[str, np.ndarray]:
    """(chains, draws, ...) arrays, with each chain's new draws added."""
    new = {name: np.array([chain[name] for chain in by_chain]) for name in by_chain[0]}
    return {name: np.concatenate([drawn[name], new[name]], axis=1) for name in drawn} or new


def _more_draws(have: int, most: int, work: float, mixed: bool) -> int:
    """Cheap chains run on past the target, as compiling them took longer than sampling does."""
    wanted = min(_LEAST_WORK / work, most / 2 / have) - 1 if mixed else 0.4
    more = have * min(wanted, 3, _MOST_WORK / work - 1, most / have - 1)
    return 0 if more < 0.1 * have else int(more) // BLOCK * BLOCK
