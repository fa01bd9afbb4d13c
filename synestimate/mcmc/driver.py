"""Running chains until they have mixed, whatever their target."""

from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
import pandas as pd
from joblib import cpu_count

from synestimate._base.errors import InputError
from synestimate._base.progress import Report
from synestimate._base.workers import one_thread, run_all
from synestimate.mcmc import diagnostics
from synestimate.mcmc.samples import BLOCK, TARGET_ESS, Samples, Statistics
from synestimate.mcmc.target import Budget, Target
from synestimate.model.base import Model
from synestimate.model.total_prior import check_room, check_share_below, counted
from synestimate.model.totals import Totals

_MAX_VALUES = 2e8
_COST_WORTH_WORKERS = 1e5
_FIRST_DRAWS = 250
_MOST_DRAWS = 8000


@dataclass(frozen=True)
class Settings:
    """None leaves the choice to the driver. `effort` scales the target's limits on cost."""

    chains: int
    draws: int | None
    warmup: int | None
    seed: int
    level: float
    report: Report
    workers: int | None = None
    effort: float = 1.0

    def generators(self) -> list[np.random.Generator]:
        """One for each chain, and a last one for what follows them."""
        return np.random.default_rng(self.seed).spawn(self.chains + 1)

    def most_draws(self, model: Model) -> int:
        return int(_MAX_VALUES / self.chains / model.cell_count)

    def check(self, model: Model) -> None:
        if (self.draws or _FIRST_DRAWS) > (most := self.most_draws(model)):
            raise InputError(
                f"With {self.chains} chains of this model the limit is {most:,} draws."
            )


def sample(target: Target, settings: Settings) -> Samples:
    settings.check(target.model)
    check_room(target.maximum, target.table.seen)
    *rngs, finishing = settings.generators()
    with one_thread():
        settings.report(f"NUTS: warming up {settings.chains} chains")
        stats, totals, modes = _run(target, settings, rngs)
        lp = stats["lp"]
        flat = target.parameters(stats.pop("point").reshape(lp.size, -1), lp.ravel(), finishing)
        named = {name: each.reshape(*lp.shape, *each.shape[1:]) for name, each in flat.items()}
        reported = {name: totals[name] for name in target.table.observed}
        return Samples(totals, named, stats, diagnostics.diagnostics_table(reported, named), modes)


def _run(
    target: Target, settings: Settings, rngs: list[np.random.Generator]
) -> tuple[Statistics, Totals, pd.DataFrame]:
    """(chains, draws, ...) statistics and totals, and the modes that the chains fall into.

    Once a mode has mixed, only the chains of the others go on.
    """
    # XLA runs one program at a time in a process, and a second process must compile its own.
    parallel = jax.default_backend() == "cpu" and target.step_cost > _COST_WORTH_WORKERS
    workers = min(settings.workers or cpu_count(), settings.chains) if parallel else 1
    warmup, least, most = target.budget
    budget = Budget(settings.warmup or warmup, settings.effort * least, settings.effort * most)
    running, report, table = [], settings.report, target.table
    starts = [(number, budget.warmup, rng) for number, rng in enumerate(rngs)]
    for chain in run_all(target.warm_up, starts, workers):
        running.append(chain)
        report(f"NUTS: chain {len(running)} is warm")
    drawn: list[list[Statistics]] = [[{}, {}] for _ in running]
    going, more, work = list(range(len(running))), settings.draws or _FIRST_DRAWS, 0.0
    while more:
        results = run_all(_extended, [(target, running[number], more) for number in going], workers)
        for number, (running[number], cost, *new) in zip(going, results, strict=True):
            drawn[number] = list(map(_lengthened, drawn[number], new))
            work += cost
        stats, totals = (_evened(list(part)) for part in zip(*drawn, strict=True))
        total = totals[table.main_total]
        groups = diagnostics.group_chains(np.log1p(total - table.seen_pairs), stats["lp"])
        modes = diagnostics.modes_table(total, stats["lp"], groups, settings.level)
        lagging = modes[(modes.ess < TARGET_ESS) | ~(modes.r_hat <= diagnostics.MIXED_R_HAT)]
        # Thinning to the shortest chain must leave a lone chain enough draws for the target.
        settled = len(lagging) and total.shape[1] >= 2 * TARGET_ESS
        going = sorted(np.concatenate((lagging if settled else modes).chains.tolist()))
        lengths = [len(drawn[number][0]["lp"]) for number in going]
        report(
            f"NUTS: {max(lengths):,} draws a chain; modes: {len(modes)}; ESS {modes.ess.min():,.0f}"
        )
        # Each mode may have the work, and the draws, that a single one would.
        limit = min(settings.most_draws(target.model), _MOST_DRAWS * len(running) // len(going))
        share = work / len(modes) if len(lagging) else work
        more = (
            0 if settings.draws else _more_draws(budget, max(lengths), limit, share, lagging.empty)
        )
    return stats, totals, modes


def _extended(target: Target, chain: Any, count: int) -> tuple[Any, float, Statistics, Totals]:
    """`count` more draws that any maximum allows, and the cost of all that were made."""
    drawn: list[Statistics] = [{}, {}]
    made, kept, cost = 0, 0, 0.0
    while kept < count:
        chain, *new = target.extend(chain, count)
        allowed = counted(new[1]) <= target.maximum
        made, kept, cost = made + len(allowed), kept + allowed.sum(), cost + target.cost(new[0])
        check_share_below(target.maximum, (kept + 5) / made)
        new = [{name: each[allowed] for name, each in part.items()} for part in new]
        drawn = list(map(_lengthened, drawn, new))
    statistics, totals = ({name: each[:count] for name, each in part.items()} for part in drawn)
    return chain, cost, statistics, totals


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


def _more_draws(budget: Budget, have: int, most: int, work: float, mixed: bool) -> int:
    """Cheap chains run on past the target, as compiling them took longer than sampling does."""
    wanted = min(budget.least / work, most / 2 / have) - 1 if mixed else 0.4
    more = have * min(wanted, 3, budget.most / work - 1, most / have - 1)
    return 0 if more < 0.1 * have else int(more) // BLOCK * BLOCK
