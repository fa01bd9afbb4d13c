"""Checking a variational fit with NUTS on the same collapsed model."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import jax
import numpy as np
from joblib import cpu_count

from synestimate.errors import InputError
from synestimate.inference import diagnostics, options, sampler
from synestimate.inference.ascent import Solution
from synestimate.inference.cautions import nuts_cautions
from synestimate.inference.log_ratios import Potential, log_cells, whitening
from synestimate.inference.pooling import by_share, polish
from synestimate.inference.problem import SWEEP_OVERHEAD, Problem
from synestimate.inference.relabel import relabel
from synestimate.inference.response import respond
from synestimate.inference.result import Fit
from synestimate.inference.workers import one_thread
from synestimate.model import dirichlet
from synestimate.model.device_table import DeviceTable
from synestimate.model.parameters import by_name
from synestimate.model.structure import Floats
from synestimate.model.totals import (
    Totals,
    draw_rates,
    draw_totals,
    main_total,
    observed_totals,
    size_moments,
)
from synestimate.progress import Report, reporter

TARGET_ESS = 400
_MAX_VALUES = 2e8
_RIVAL_WINDOW = 15.0
_DISPERSION = 1.5
_FIRST_DRAWS = 250
_MOST_DRAWS = 8000
# In the units of `_gradient_cost`: the least work that is done, and the most.
_LEAST_WORK = 8e9
_MOST_WORK = 4e11


class _Run(NamedTuple):
    """A chain, and what it has drawn."""

    chain: sampler.Chain
    rng: np.random.Generator
    draws: list[sampler.Draws]
    totals: list[Totals]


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
    draws = None if draws is None else options.whole("draws", draws, 2 * sampler.STRETCH)
    parameters = fit.structure.free_parameters
    warmup = options.whole("warmup", min(250 + parameters, 600) if warmup is None else warmup, 100)
    seed = fit.seed if seed is None else options.whole("seed", seed, 0)
    workers = cpu_count() if workers is None else options.whole("workers", workers)
    most = int(_MAX_VALUES / chains / fit.structure.cell_count)
    if (draws or _FIRST_DRAWS) > most:
        raise InputError(f"With {chains} chains of this model the limit is {most:,} draws.")
    report = reporter(progress)
    *rngs, judging = np.random.default_rng(seed).spawn(chains + 1)
    with jax.enable_x64(True):
        table = DeviceTable.of(fit.table)

    with one_thread(), ThreadPoolExecutor(min(workers, chains)) as threads:
        starts = _starts(fit)[:chains]
        responses = [respond(fit.table, fit.prior, start) for start in starts]
        report(f"NUTS: warming up {chains} chains from {len(starts)} variational modes")
        shapes = [whitening(responses[chain % len(starts)]) for chain in range(chains)]
        runs = []
        for run in threads.map(partial(_begin, fit, table, warmup), shapes, rngs):
            runs.append(run)
            report(f"NUTS: chain {len(runs)} is warm")
        have, more = 0, draws or _FIRST_DRAWS
        while more:
            runs, have = list(threads.map(partial(_extend, fit, table, more), runs)), have + more
            stats, totals = _stacked(runs, have)
            total = totals[main_total(fit.table)]
            groups = diagnostics.group_chains(np.log1p(total - fit.table.seen_pairs), stats.lp)
            modes = diagnostics.modes_table(fit, total, stats.lp, groups)
            report(f"NUTS: {have:,} draws a chain; modes: {len(modes)}; ESS {modes.ess.min():,.0f}")
            work = stats.n_steps.sum() * _gradient_cost(fit)
            mixed = modes.ess.min() >= TARGET_ESS and modes.r_hat.max() <= diagnostics.MIXED_R_HAT
            more = 0 if draws else _more_draws(have, min(most, _MOST_DRAWS), work, mixed)

        logs = log_cells(fit.structure, stats.position.reshape(chains * have, -1))
        logs = relabel(fit.structure, logs, dirichlet.mean(fit.structure, starts[0].concentration))
        samples = by_name(fit.structure, np.exp(logs).reshape(chains, have, -1))
        reported = {name: totals[name] for name in observed_totals(fit.table)}
        checked = diagnostics.diagnostics_table(reported, samples)
        k = diagnostics.pareto_k(fit, responses[0], judging)
    converged = bool(
        len(modes) == 1 and checked.r_hat[list(reported)].max() <= diagnostics.ONE_MODE_R_HAT
    )
    sampled = replace(
        fit,
        method="nuts",
        totals=totals,
        samples=samples,
        sample_stats={name: getattr(stats, name) for name in sampler.STATISTICS},
        diagnostics=checked,
        modes=modes,
        verdict=diagnostics.verdict(fit, total, k, converged),
    )
    return replace(sampled, warnings=[*fit.data.warnings, *nuts_cautions(sampled, TARGET_ESS)])


def _starts(fit: Fit) -> list[Solution]:
    """The best solution, then the other modes of its size that are nearly as good."""
    best = fit.pool[0]
    problem = Problem(fit.table, fit.prior, fit.structure.size_prior)
    floor = best.elbo - _RIVAL_WINDOW - 0.05 * fit.structure.free_parameters
    return [best, *(by_share(polish(problem, s)) for s in fit.rivals if s.elbo > floor)]


def _begin(
    fit: Fit,
    table: DeviceTable,
    warmup: int,
    shape: tuple[Floats, Floats],
    rng: np.random.Generator,
) -> _Run:
    position = _DISPERSION * rng.standard_normal(len(shape[0]))
    chain = sampler.start_chain(*shape, position, int(rng.integers(2**32)))
    return _Run(
        sampler.warm_up(Potential(fit.structure, fit.prior), table, chain, warmup), rng, [], []
    )


def _extend(fit: Fit, table: DeviceTable, count: int, run: _Run) -> _Run:
    chain, draws = sampler.advance(Potential(fit.structure, fit.prior), table, run.chain, count)
    logs = log_cells(fit.structure, draws.position)
    rates = draw_rates(fit.table, fit.structure.natural(logs), fit.prior, run.rng)
    totals = draw_totals(fit.table, rates, fit.prior, run.rng) | size_moments(fit.structure, logs)
    return _Run(chain, run.rng, [*run.draws, draws], [*run.totals, totals])


def _stacked(runs: list[_Run], draws: int) -> tuple[sampler.Draws, Totals]:
    by_field = zip(*(sampler.joined(run.draws) for run in runs), strict=True)
    totals = {
        name: np.array([np.concatenate([part[name] for part in run.totals]) for run in runs])[
            :, :draws
        ]
        for name in runs[0].totals[0]
    }
    return sampler.Draws(*(np.array(field)[:, :draws] for field in by_field)), totals


def _gradient_cost(fit: Fit) -> float:
    """About the nanoseconds that a leapfrog step takes on one core."""
    problem = Problem(fit.table, fit.prior, fit.structure.size_prior)
    return (
        3e4
        + problem.sweep_cost(fit.pool[0].size)
        - SWEEP_OVERHEAD
        + fit.structure.free_parameters**2
    )


def _more_draws(have: int, most: int, work: float, mixed: bool) -> int:
    """Cheap chains run on past the target, as compiling them took longer than sampling does."""
    wanted = min(_LEAST_WORK / work, most / 2 / have) - 1 if mixed else 0.5
    more = have * min(wanted, 3, _MOST_WORK / work - 1, most / have - 1)
    return 0 if more < 0.1 * have else int(more) // sampler.STRETCH * sampler.STRETCH
