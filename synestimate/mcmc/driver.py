"""Running chains until they have mixed, whatever their target."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from joblib import cpu_count

from synestimate._base.errors import InputError
from synestimate._base.progress import Report
from synestimate._base.workers import one_thread
from synestimate.mcmc import diagnostics
from synestimate.mcmc.runnable import Budget, Runnable
from synestimate.mcmc.samples import BLOCK, TARGET_ESS, Samples, Statistics
from synestimate.model.base import Model
from synestimate.model.total_prior import check_room, check_share_below, counted
from synestimate.model.totals import Totals

_MAX_VALUES = 2e8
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


def sample(target: Runnable, settings: Settings) -> Samples:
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
    target: Runnable, settings: Settings, rngs: list[np.random.Generator]
) -> tuple[Statistics, Totals, pd.DataFrame]:
    """(chains, draws, ...) statistics and totals, and the modes that the chains fall into.

    Once a mode has mixed, only the chains of the others go on.
    """
    workers = min(settings.workers or cpu_count(), settings.chains)
    warmup, least, most = target.budget
    budget = Budget(settings.warmup or warmup, settings.effort * least, settings.effort * most)
    running, report, table = [], settings.report, target.table
    for chain in target.warm_up_all(budget.warmup, rngs, workers):
        running.append(chain)
        report(f"NUTS: chain {len(running)} is warm")
    drawn: list[list[Statistics]] = [[{}, {}] for _ in running]
    going, more, work = list(range(len(running))), settings.draws or _FIRST_DRAWS, 0.0
    while more:
        made, kept, short = 0, 0, going
        wanted = {number: len(drawn[number][0].get("lp", ())) + more for number in going}
        while short:
            results = target.extend_all([running[number] for number in short], more, workers)
            for number, (running[number], *new) in zip(short, results, strict=True):
                allowed = counted(new[1]) <= target.maximum
                made, kept = made + len(allowed), kept + allowed.sum()
                work += target.cost(new[0])
                new = [{name: each[allowed] for name, each in part.items()} for part in new]
                drawn[number] = list(map(_lengthened, drawn[number], new))
            check_share_below(target.maximum, (kept + 5) / made)
            short = [number for number in short if len(drawn[number][0]["lp"]) < wanted[number]]
        stats, totals = _evened(drawn, settings.draws)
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


def _lengthened(drawn: Statistics, new: Statistics) -> Statistics:
    return {name: np.concatenate([drawn[name], new[name]]) for name in drawn} or new


def _evened(drawn: list[list[Statistics]], count: int | None) -> list[Statistics]:
    """(chains, draws, ...) statistics and totals: the first `count`, or all thinned to one length.

    A chain of several walkers has their draws one walker after another, so that the diagnostics
    see how each draw depends on the last.
    """
    lengths = [count or len(statistics["lp"]) for statistics, _ in drawn]
    kept = []
    for (statistics, _), length in zip(drawn, lengths, strict=True):
        order = np.argsort(statistics.get("walker", np.zeros(length))[:length], kind="stable")
        kept.append(order[np.arange(min(lengths)) * length // min(lengths)])
    return [
        {
            name: np.array([chain[name][rows] for chain, rows in zip(part, kept, strict=True)])
            for name in part[0]
        }
        for part in zip(*drawn, strict=True)
    ]


def _more_draws(budget: Budget, have: int, most: int, work: float, mixed: bool) -> int:
    """Cheap chains run on past the target, as starting up took longer than sampling does."""
    wanted = min(budget.least / work, most / 2 / have) - 1 if mixed else 0.4
    more = have * min(wanted, 3, budget.most / work - 1, most / have - 1)
    return 0 if more < 0.1 * have else int(more) // BLOCK * BLOCK
