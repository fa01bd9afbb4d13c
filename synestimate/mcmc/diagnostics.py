"""Whether chains have mixed, and which of them agree."""

from itertools import combinations

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

from synestimate._base.arrays import Floats
from synestimate._base.intervals import quantiles

MIXED_R_HAT = 1.02
# Chains are apart when their means differ by this many Monte Carlo errors, and by this much
# of their spread: a real difference, and one that matters.
_APART_ERRORS = 4.0
_APART_SPREAD = 0.5


def r_hat(draws: Floats) -> float:
    """Rank-normalised split R-hat of (chains, draws); one chain is judged by its halves."""
    if np.ptp(draws) == 0:
        return 1.0
    half = draws.shape[1] // 2
    return float(array_stats.rhat(draws if len(draws) > 1 else draws[0, : 2 * half].reshape(2, -1)))


def ess(draws: Floats, method: str = "bulk") -> float:
    if np.ptp(draws) == 0:
        return float(draws.size)
    return float(
        array_stats.ess(draws, method=method, prob=(0.05, 0.95) if method == "tail" else None)
    )


def diagnostics_table(totals: dict[str, Floats], samples: dict[str, Floats]) -> pd.DataFrame:
    """A row for each total, and one for the worst of all parameters."""
    rows = {name: (r_hat(draws), ess(draws), ess(draws, "tail")) for name, draws in totals.items()}
    flat = np.concatenate([x.reshape(*x.shape[:2], -1) for x in samples.values()], axis=-1)
    each = np.moveaxis(flat, -1, 0)
    rows["worst parameter"] = (
        max(map(r_hat, each)),
        min(map(ess, each)),
        min(ess(x, "tail") for x in each),
    )
    return pd.DataFrame.from_dict(rows, "index", columns=["r_hat", "ess_bulk", "ess_tail"])


def group_chains(*quantities: Floats) -> list[list[int]]:
    """Groups of chains that agree on every (chains, draws) quantity, merged nearest first."""
    groups = [[chain] for chain in range(len(quantities[0]))]
    while len(groups) > 1:
        gaps = {
            (i, j): max(_gap(draws[groups[i]], draws[groups[j]]) for draws in quantities)
            for i, j in combinations(range(len(groups)), 2)
        }
        kept, absorbed = min(gaps, key=gaps.__getitem__)
        if gaps[kept, absorbed] > 1:
            break
        groups[kept] = sorted(groups[kept] + groups.pop(absorbed))
    return groups


def _gap(one: Floats, other: Floats) -> float:
    """Above one where two sets of chains are apart."""
    error = np.sqrt(one.var() / ess(one) + other.var() / ess(other))
    spread = np.sqrt((one.var() + other.var()) / 2)
    return abs(one.mean() - other.mean()) / max(
        _APART_ERRORS * error, _APART_SPREAD * spread, 1e-300
    )


def modes_table(total: Floats, lp: Floats, groups: list[list[int]], level: float) -> pd.DataFrame:
    """A row for each group of chains, the highest log density first."""
    groups = sorted(groups, key=lambda group: -lp[group].mean())
    table = quantiles({number: total[group] for number, group in enumerate(groups, 1)}, level)
    table.insert(0, "chains", groups)
    table["log_density"] = [lp[group].mean() for group in groups]
    table["r_hat"] = [r_hat(total[group]) for group in groups]
    table["ess"] = [ess(total[group]) for group in groups]
    return table.rename_axis("mode")


def tail_index(log_ratios: Floats) -> float:
    """Pareto k of these importance ratios."""
    log_ratios = log_ratios[np.isfinite(log_ratios)]
    # This function takes the log ratios negated. Beyond the clip they would underflow.
    return float(array_stats.psislw(np.minimum(log_ratios.max() - log_ratios, 600))[1])
