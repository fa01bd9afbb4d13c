"""Whether chains have mixed, which of them agree, and what they say of the variational answer."""

from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

from synestimate.inference.log_ratios import log_cells, whitening
from synestimate.inference.response import Response, log_posterior
from synestimate.model.structure import Floats
from synestimate.model.totals import main_total

if TYPE_CHECKING:
    from synestimate.inference.result import Fit

MIXED_R_HAT = 1.02
# Chains are apart when their means differ by this many Monte Carlo errors, and by this much
# of their spread: a real difference, and one that matters.
_APART_ERRORS = 4.0
_APART_SPREAD = 0.5
_IMPORTANCE_DRAWS = 1000
_SHIFT_LIMIT = 0.5
_WIDTH_LIMITS = (0.75, 1.5)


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


def modes_table(fit: "Fit", total: Floats, lp: Floats, groups: list[list[int]]) -> pd.DataFrame:
    """A row for each group of chains, the highest log density first."""
    groups = sorted(groups, key=lambda group: -lp[group].mean())
    table = fit.quantiles({number: total[group] for number, group in enumerate(groups, 1)})
    table.insert(0, "chains", groups)
    table["log_density"] = [lp[group].mean() for group in groups]
    table["r_hat"] = [r_hat(total[group]) for group in groups]
    table["ess"] = [ess(total[group]) for group in groups]
    return table.rename_axis("mode")


def pareto_k(fit: "Fit", response: Response, rng: np.random.Generator) -> float:
    """The tail index of the importance ratios of the posterior to the widened Gaussian."""
    structure = fit.structure
    centre, root = whitening(response)
    noise = rng.standard_normal((_IMPORTANCE_DRAWS, len(centre)))
    logs = log_cells(structure, centre + noise @ root.T)
    with np.errstate(all="ignore"):
        densities = [log_posterior(fit.table, structure, fit.beta_prior, one)[0] for one in logs]
    log_ratios = densities + (noise**2).sum(axis=1) / 2
    log_ratios = log_ratios[np.isfinite(log_ratios)]
    # This function takes the log ratios negated. Beyond the clip they would underflow.
    return float(array_stats.psislw(np.minimum(log_ratios.max() - log_ratios, 600))[1])


def verdict(variational: "Fit", sampled: Floats, k: float, converged: bool) -> dict[str, Any]:
    """How the default interval for the main total compares with NUTS's."""
    name = main_total(variational.table)
    both = variational.quantiles({"default": variational.pooled[name], "nuts": sampled})
    widths = np.maximum(both.upper - both.lower, 1)
    spread = max(float(np.diff(np.quantile(sampled, [0.1587, 0.8413]))[0]) / 2, 1)
    shift = float((both.estimate["default"] - both.estimate["nuts"]) / spread)
    ratio = float(widths["default"] / widths["nuts"])
    agrees = abs(shift) <= _SHIFT_LIMIT and _WIDTH_LIMITS[0] <= ratio <= _WIDTH_LIMITS[1]
    judgement = "agrees with NUTS" if agrees else "differs from NUTS's, which is the one to report"
    if not converged:
        judgement = "cannot be confirmed, as the chains have not mixed or do not agree"
    estimate, lower, upper = both.loc["default"]
    return {
        "total": name,
        "variational": both.loc["default"].to_dict(),
        "shift": shift,
        "width_ratio": ratio,
        "pareto_k": k,
        "converged": converged,
        "agrees": agrees and converged,
        "text": (
            f"The variational answer for {name}, {estimate:,.0f} ({lower:,.0f} to {upper:,.0f}), "
            f"{judgement}: shift {shift:+.2f} standard deviations, interval {ratio:.2f} times as "
            f"wide, Pareto k {k:.2f}."
        ),
    }
