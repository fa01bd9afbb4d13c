"""Plots of how far to trust the answer: the estimators side by side, and the backtest."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from synestimate._base.errors import InputError
from synestimate.checks.assessment import as_assessment
from synestimate.checks.backtesting import tested_sources
from synestimate.report import drawing
from synestimate.report.drawing import BAND, DATA, FLOOR, MISS, MODEL, MOST_SOURCES, WIDTH, canvas
from synestimate.report.wording import describe

_GREY = "#777777"


def plot_assessment(
    assessment: pd.DataFrame, observed: float | None = None, *, width: float = WIDTH
) -> Figure:
    """Each estimator's total and interval, from `assess`, over the consensus's interval.

    A line marks what is `observed`; by default, what the table's `attrs` say.
    """
    table = as_assessment(assessment).dropna(subset="estimate")
    observed = observed or table.attrs.get("observed")
    figure, axes = canvas(width, 1.0 + 0.32 * len(table))
    rows = drawing.name_rows(axes, [describe(name).label for name in table.index], WIDTH)
    agreed = table.index == "consensus"
    colours = np.where(agreed, MODEL, DATA).tolist()
    # An interval without end runs to the edge.
    ends = table[["estimate", "lower", "upper"]].to_numpy(float)
    ends = np.append(ends[np.isfinite(ends)], [observed] if observed else [])
    for best in table[agreed].itertuples():
        axes.axvspan(best.lower, best.upper, color=MODEL, alpha=0.13, linewidth=0)
    axes.hlines(rows, table.lower, table.upper.clip(upper=ends.max()), colours, linewidth=1.5)
    axes.scatter(table.estimate, rows, np.where(agreed, 70, 24), colours, zorder=3)
    if observed:
        axes.axvline(observed, color=_GREY, linestyle="--", linewidth=1, label="already listed")
        drawing.legend(figure)
    _ratio_axis(axes, ends.min(), ends.max(), width)
    axes.xaxis.set_major_formatter(drawing.count_ticks())
    axes.set_xlabel("Estimated total", size=9)
    return figure


def plot_backtest(backtest: pd.DataFrame, *, width: float = WIDTH) -> Figure:
    """Each source's size as estimated from the others, relative to its true size."""
    tested = tested_sources(backtest)
    if tested.empty:
        raise InputError("No source could be backtested, so there is nothing to plot.")
    shown, title = drawing.largest(tested.truth, MOST_SOURCES, "sources tested")
    tested = tested.iloc[shown]
    ratios = tested[["observed", "at_least", "consensus", "lower", "upper"]].div(
        tested.truth, axis=0
    )
    figure, axes = canvas(width, 1.3 + 0.32 * len(tested), title)
    rows = drawing.name_rows(axes, tested.index, width)
    axes.axvline(1, color=DATA, linewidth=1)
    axes.plot(
        ratios.observed, rows, "|", color=_GREY, markersize=9, mew=2, label="seen by the others"
    )
    axes.plot(ratios.at_least, rows, ">", color=FLOOR, markersize=5, zorder=3, label="at least")
    held = ((ratios.lower <= 1) & (ratios.upper >= 1)).to_numpy()
    for chosen, style, colour, verb in ((held, "o", MODEL, "holds"), (~held, "X", MISS, "misses")):
        if chosen.any():
            part = ratios[chosen]
            axes.hlines(rows[chosen], part.lower, part.upper, colour, linewidth=1.5)
            axes.plot(
                part.consensus, rows[chosen], style, color=colour, label=f"range {verb} the truth"
            )
    ends = np.append(ratios.to_numpy(float), 1)
    _ratio_axis(axes, np.nanmin(ends), ends[np.isfinite(ends)].max(), width)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}×"))
    axes.set_xlabel("Estimate ÷ true size", size=9)
    drawing.legend(figure)
    return figure


def _ratio_axis(axes: Axes, low: float, high: float, width: float) -> None:
    """Logarithmic, where the values differ by so much that the small ones would be crowded."""
    if high > 6 * low > 0:
        axes.set_xscale("log")
        room = (width + 1) / np.log10(high / low)
        steps = (1, 2, 5) if room >= 3 else (1, 3) if room >= 2 else (1,)
        locator = LogLocator(subs=steps, numticks=20 if room >= 1 else int(width))
        axes.xaxis.set(major_locator=locator, minor_locator=NullLocator())
    else:
        axes.xaxis.set_major_locator(MaxNLocator(int(width), steps=[1, 2, 5]))
    axes.grid(axis="x", color=BAND, linewidth=0.6)
