"""Plots of the checks. Each returns a matplotlib Figure, and touches no global state."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import binom

from synestimate.checks.predictive import check_fit
from synestimate.report.drawing import BAND, DATA, MISS, MODEL, legend, short
from synestimate.results.fit import Fit

_MOST_LABELS = 28
_WIDE_ENOUGH_FOR_COUNTS = 9
_PANELS = {
    "terms_per_concept": ("Terms per concept", "concepts"),
    "sources_per_pair": ("Sources that list each", "count"),
    "source_size": ("Size of each source", "count"),
    "overlap": ("Overlap of each two sources", "count"),
}


def plot_checks(checked: Fit | pd.DataFrame, *, width: float = 11) -> Figure:
    """Observed counts against predictive intervals, and their ratio; from a fit or `check_fit`.

    A narrow figure has only the ratios.
    """
    table = checked if isinstance(checked, pd.DataFrame) else check_fit(checked)
    groups = list(table.groupby("statistic", sort=False))
    wide, most = width >= _WIDE_ENOUGH_FOR_COUNTS, min(_MOST_LABELS, int(4 * width))
    height = 0.5 + (3.2 if wide else 2.3) * len(groups)
    figure = Figure(figsize=(width, height), layout="constrained")
    grid = figure.subplots(len(groups), 1 + wide, squeeze=False)
    for counts, ratios, (name, rows) in zip(grid[:, 0], grid[:, -1], groups, strict=True):
        title, unit = _PANELS[str(name)]
        if len(rows) > most:
            title += f"\n(the {most} worst of {len(rows):,})"
            rows = rows.loc[rows.z.abs().nlargest(most).index.sort_values()]
        _compare(ratios, rows, rows.predicted.clip(lower=1).to_numpy(), width < 5)
        if not wide:
            ratios.set_title(title, size=10)
            ratios.set_ylabel("÷ predicted", size=9)
            ratios.spines[["top", "right"]].set_visible(False)
            continue
        _compare(counts, rows, np.ones(len(rows)))
        counts.set(title=title, ylabel=unit)
        counts.set_yscale("symlog", linthresh=1)
        counts.set_ylim(0, 2 * max(rows.upper.max(), rows.observed.max(), 1))
        ratios.set(title="The same, relative to the prediction", ylabel="ratio")
    legend(figure)
    return figure


def _compare(axes: Axes, rows: pd.DataFrame, scale: np.ndarray, narrow: bool = False) -> None:
    x, outside = np.arange(len(rows)), rows.outside.to_numpy()
    low, high, seen = (rows[name].to_numpy() / scale for name in ("lower", "upper", "observed"))
    axes.plot(x, rows.predicted / scale, "_", color=MODEL, markersize=12)
    axes.vlines(x, low, high, MODEL, linewidth=7, alpha=0.45, label="predicted range")
    axes.plot(x[~outside], seen[~outside], "o", color=DATA, markersize=4, label="observed")
    axes.plot(x[outside], seen[outside], "X", color=MISS, label="observed, outside it")
    labels = [short(level, 20 if narrow else 30) for level in rows.level]
    slant: dict = {"rotation": 90} if narrow else {"rotation": 45, "ha": "right"}
    if max(map(len, labels)) * len(labels) <= 30:
        slant = {}
    axes.set_xticks(x, labels, fontsize=8, parse_math=False, **slant)


def plot_ranks(ranks: pd.DataFrame, bins: int = 10) -> Figure:
    """Histograms of `calibrate`'s ranks, over the band that holds 99% of uniform bars."""
    intervals, totals = ranks.interval.unique(), ranks.total.unique()
    figure = Figure(figsize=(3.6 * len(intervals), 2.8 * len(totals) + 0.4), layout="constrained")
    grid = figure.subplots(len(totals), len(intervals), squeeze=False, sharex=True, sharey=True)
    for (row, column), axes in np.ndenumerate(grid):
        chosen = ranks["rank"][(ranks.total == totals[row]) & (ranks.interval == intervals[column])]
        axes.axhspan(*binom.ppf([0.005, 0.995], len(chosen), 1 / bins), color=BAND)
        axes.hist(chosen, np.linspace(0, 1, bins + 1), color=MODEL, edgecolor="white", alpha=0.85)
        axes.set(title=f"{totals[row]}, {intervals[column].replace('_', ' ')}", xlim=(0, 1))
    figure.supxlabel(
        "Rank of the truth among the draws (grey: 99% of bars, if calibrated)", fontsize=10
    )
    figure.supylabel("Replicates", fontsize=10)
    return figure


def plot_coverage(summary: pd.DataFrame) -> Figure:
    """Coverage by scenario, with two standard errors, from `summarise_study`."""
    rows = summary[summary.total.isin(["pairs", "items"])]
    names = list(rows.scenario.unique())
    figure = Figure(figsize=(8, 1.6 + 0.4 * len(names)), layout="constrained")
    axes = figure.subplots()
    levels = rows.groupby("scenario", sort=False).first().get("level", [0.95] * len(names))
    places = np.arange(len(names))
    axes.vlines(levels, places - 0.5, places + 0.5, DATA, "--", label="nominal", linewidth=1)
    for offset, (interval, part) in enumerate(rows.groupby("interval", sort=False)):
        y = np.array([names.index(name) for name in part.scenario]) + 0.2 * offset - 0.1
        label = str(interval).replace("_", " ")
        axes.errorbar(
            part.coverage, y, xerr=2 * part.coverage_error, fmt="os^"[offset], label=label
        )
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set(xlim=(-0.02, 1.02), ylim=(len(names) - 0.4, -0.6))
    axes.set_xlabel("Share of intervals that hold the true total")
    figure.legend(loc="outside upper center", ncols=4)
    return figure
