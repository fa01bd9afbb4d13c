"""Whether chains have mixed, and which of them agree.

R-hat and effective sample sizes are those of Vehtari and others (2021), and so ArviZ's. They are
computed here for all parameters at once, as loading ArviZ takes longer than a small fit does.
"""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import ndtri

from synestimate._base.arrays import Floats
from synestimate._base.intervals import quantiles

MIXED_R_HAT = 1.02
# Chains are apart when their means differ by this many Monte Carlo errors, and by this much
# of their spread: a real difference, and one that matters.
_APART_ERRORS = 4.0
_APART_SPREAD = 0.5
_AT_ONCE = 200_000


def r_hat(draws: Floats) -> float:
    """Rank-normalised split R-hat of (chains, draws); one chain is judged by its halves."""
    return float(_measures(draws[None])[0, 0])


def ess(draws: Floats, method: Literal["bulk", "mean"] = "bulk") -> float:
    """The effective sample size of (chains, draws): of their ranks, or for their mean."""
    halves = _halves(np.atleast_2d(draws)[None].astype(float))
    return float(_ess(_normal_scores(halves) if method == "bulk" else halves)[0])


def diagnostics_table(totals: dict[str, Floats], samples: dict[str, Floats]) -> pd.DataFrame:
    """A row for each total, and one for the worst of all parameters."""
    rows = {name: _measures(draws[None])[0] for name, draws in totals.items()}
    flat = np.concatenate([x.reshape(*x.shape[:2], -1) for x in samples.values()], axis=-1)
    parts = np.array_split(np.moveaxis(flat, -1, 0), min(-(-flat.size // _AT_ONCE), flat.shape[-1]))
    each = np.vstack([_measures(part) for part in parts])
    rows["worst parameter"] = np.append(each[:, 0].max(), each[:, 1:].min(axis=0))
    return pd.DataFrame.from_dict(rows, "index", columns=["r_hat", "ess_bulk", "ess_tail"])


def _measures(series: Floats) -> Floats:
    """For each of (series, chains, draws): R-hat, and the ESS of the bulk and of the tails."""
    halves = _halves(series)
    low, middle, high = np.quantile(halves, [0.05, 0.5, 0.95], axis=(1, 2), keepdims=True)
    scores, folded = _normal_scores(halves), _normal_scores(abs(halves - middle))
    tails = np.minimum(_ess(1.0 * (halves <= low)), _ess(1.0 * (halves <= high)))
    return np.column_stack([np.maximum(_r_hat(scores), _r_hat(folded)), _ess(scores), tails])


def _halves(series: Floats) -> Floats:
    half = series.shape[2] // 2
    return np.concatenate([series[..., :half], series[..., -half:]], axis=1)


def _normal_scores(series: Floats) -> Floats:
    """The normal quantile of each draw's rank in its series. Ties share their mean rank."""
    flat = series.reshape(len(series), -1)
    scores, size = np.empty(flat.shape), flat.shape[1]
    by_twice_rank = ndtri((np.arange(2 * size) / 2 + 5 / 8) / (size + 1 / 4))
    for row, values in zip(scores, flat, strict=True):
        order = values.argsort()
        edges = np.flatnonzero(np.diff(values[order], prepend=-np.inf, append=np.inf))
        row[order] = by_twice_rank[edges[:-1] + edges[1:] - 1].repeat(np.diff(edges))
    return scores.reshape(series.shape)


def _variances(series: Floats) -> tuple[Floats, Floats]:
    """Within chains, and in all. The tiny term makes a constant look perfectly mixed."""
    within, length = series.var(axis=2, ddof=1).mean(axis=1), series.shape[2]
    whole = within * (1 - 1 / length) + series.mean(axis=2).var(axis=1, ddof=1)
    return within + 1e-20, whole + 1e-20


def _r_hat(series: Floats) -> Floats:
    within, whole = _variances(series)
    return np.sqrt(whole / within)


def _ess(series: Floats) -> Floats:
    """By Geyer's initial monotone sequence of autocorrelations, summed in pairs."""
    (count, chains, length), (within, whole) = series.shape, _variances(series)
    padded = 1 << (2 * length - 1).bit_length()
    spectrum = np.fft.rfft(series - series.mean(axis=2, keepdims=True), padded)
    covariances = np.fft.irfft((spectrum.real**2 + spectrum.imag**2).mean(axis=1)) / length
    lags = 2 * max((length - 1) // 2, 1)
    correlations = 1 - (within[:, None] - covariances[:, :lags]) / whole[:, None]
    correlations[:, 0] = 1
    pairs = correlations.reshape(count, -1, 2).sum(axis=2)
    pairs[:, -1] = 0
    ends = (pairs <= 0).argmax(axis=1)
    time = 2 * np.minimum.accumulate(np.maximum(pairs, 0), axis=1).sum(axis=1) - 1
    time += np.maximum(correlations[np.arange(count), 2 * ends], 0)
    size = chains * length
    return size / np.where(whole < 1e-19, 1, np.maximum(time, 1 / np.log10(size)))


def group_chains(*quantities: Floats) -> list[list[int]]:
    """Groups of chains that agree on every (chains, draws) quantity, merged nearest first."""
    groups = [[chain] for chain in range(len(quantities[0]))]
    moments = [_moments(quantities, group) for group in groups]
    while len(groups) > 1:
        pairs = np.transpose(np.triu_indices(len(groups), 1))
        gaps = _gaps(*np.array(moments)[pairs.T])
        if gaps.min() > 1:
            break
        kept, absorbed = pairs[gaps.argmin()]
        groups[kept] = sorted(groups[kept] + groups.pop(absorbed))
        moments[kept] = _moments(quantities, groups[kept])
        del moments[absorbed]
    return groups


def _moments(quantities: tuple[Floats, ...], chains: list[int]) -> Floats:
    """For each quantity: its mean in these chains, its variance, and the variance of that mean."""
    own = (draws[chains] for draws in quantities)
    return np.array([(x.mean(), x.var(), x.var() / ess(x)) for x in own])


def _gaps(one: Floats, other: Floats) -> Floats:
    """From the `_moments` of pairs of groups; above one where a pair is apart in any quantity."""
    both = one + other
    error, spread = np.sqrt(both[..., 2]), np.sqrt(both[..., 1] / 2)
    allowed = np.maximum(_APART_ERRORS * error, _APART_SPREAD * spread).clip(1e-300)
    return (abs(one - other)[..., 0] / allowed).max(axis=-1)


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
    from arviz_stats.base import array_stats

    log_ratios = log_ratios[np.isfinite(log_ratios)]
    # This function takes the log ratios negated. Beyond the clip they would underflow.
    return float(array_stats.psislw(np.minimum(log_ratios.max() - log_ratios, 600))[1])
