"""The bootstrap of a whole estimate, in which each replicate chooses its own model."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from synestimate._base.arrays import Floats
from synestimate._base.progress import Report
from synestimate.classical.log_linear.cells import Counts
from synestimate.classical.log_linear.intervals import acceleration
from synestimate.classical.log_linear.search import Choice, Plan

# Replicates seldom choose a model further down the table (Silverman, Chan and Vincent 2024).
CANDIDATES = 200
_TABLES_IN_A_JOB, _MOST_LEFT_OUT = 25, 250
Runner = Callable[[Callable[..., Floats], list[tuple]], Iterable[Floats]]


def bootstrap(
    table: Counts, plan: Plan, choice: Choice, count: int, seed: int, run: Runner, report: Report
) -> tuple[Floats, float]:
    """Each replicate's total, NaN where it has none; and the acceleration of a BCa interval.

    The estimated population is resampled, unseen items included, so the number seen varies too.
    """
    unseen = plan.unseen(table, choice)
    if not plan.order:
        penalty = plan.penalty(table)
        ranked = sorted(choice.solutions, key=lambda each: (not each.exists, each.score(penalty)))
        kept = {each.model for each in ranked[:CANDIDATES]}
        plan = replace(plan, models=tuple(model for model in plan.models if model in kept))
    # The jackknife leaves out one item of each pattern, or of a sample of many patterns.
    kinds = np.random.default_rng(seed).permutation(len(table.counts))[:_MOST_LEFT_OUT]
    changes = [*((False, number) for number in range(count)), *((True, kind) for kind in kinds)]
    tasks = [
        (table, plan, unseen, seed, changes[first : first + _TABLES_IN_A_JOB])
        for first in range(0, len(changes), _TABLES_IN_A_JOB)
    ]
    totals = np.empty(0)
    for done, found in enumerate(run(_totals, tasks), 1):
        totals = np.append(totals, found)
        if done % -(-len(tasks) // 10) == 0:
            report(f"Bootstrap: {done / len(tasks):.0%}")
    weights = table.counts[kinds] * table.seen / table.counts[kinds].sum()
    left_out = np.append(totals[count:], table.seen + unseen)
    return totals[:count], acceleration(left_out, np.append(weights, unseen))


def _totals(
    table: Counts, plan: Plan, unseen: float, seed: int, changes: list[tuple[bool, int]]
) -> Floats:
    totals = np.full(len(changes), np.nan)
    for place, (leaves_out, number) in enumerate(changes):
        if leaves_out:
            counts = table.counts - (np.arange(len(table.counts)) == number)
        else:
            rng, total = np.random.default_rng([seed, number]), table.seen + unseen
            seen = rng.binomial(min(round(total), 2**62), table.seen / min(total, 2**62))
            counts = rng.multinomial(seen, table.counts / table.seen).astype(float)
        if counts.any():
            other = Counts(table.patterns, counts)
            totals[place] = other.seen + plan.unseen(other, plan.choose(other))
    return totals
