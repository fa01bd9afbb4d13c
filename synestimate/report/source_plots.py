"""Plots of the sources: how complete they are, what they share, and what more would add."""

from typing import Any, Unpack

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from synestimate._base.options import spelt_out
from synestimate.annotations.forms import tabulate
from synestimate.annotations.options import InputOptions
from synestimate.annotations.overlap import shared_counts
from synestimate.api import fit_or_data, one_fit
from synestimate.report import drawing
from synestimate.report.drawing import BAND, DATA, MODEL, MOST_SOURCES, WIDTH, canvas, largest
from synestimate.results.fit import Fit


def plot_completeness(shares: Fit | pd.DataFrame, *, width: float = WIDTH) -> Figure:
    """The share of the total that each source lists; from a fit or `Fit.completeness`."""
    table = shares if isinstance(shares, pd.DataFrame) else one_fit(shares).completeness()
    return share_bars(table, "sources", width=width)


def share_bars(table: pd.DataFrame, kind: str, *, width: float) -> Figure:
    """`kind` says what the rows are."""
    shown, title = largest(table.listed, MOST_SOURCES, kind)
    table = table.iloc[shown]
    figure, axes = canvas(width, 0.7 + 0.3 * len(table), title)
    rows = drawing.name_rows(axes, table.index, width)
    axes.barh(rows, table.estimate, 0.62, color=MODEL, alpha=0.75)
    axes.hlines(rows, table.lower, table.upper, DATA, linewidth=1.2)
    # Beside the name, as at the end of its line a share would be read as the upper limit.
    named = zip(axes.get_yticklabels(), table.estimate, strict=True)
    labels = [f"{name.get_text()}: {share:.1%}" for name, share in named]
    axes.set_yticks(rows, labels, parse_math=False)
    axes.set_xlim(0, min(1.05 * table.upper.max(), 1))
    axes.xaxis.set(
        major_formatter=PercentFormatter(1), major_locator=MaxNLocator(5, steps=[1, 2, 5])
    )
    axes.set_xlabel("Share of the estimated total", size=9)
    return figure


@spelt_out
def plot_overlaps(data: Any, *, width: float = WIDTH, **options: Unpack[InputOptions]) -> Figure:
    """The share of each row's source that each column's lists too; from a fit or any input."""
    data = fit_or_data(data)
    table = tabulate(data.whole if isinstance(data, Fit) else data, options)
    shared = shared_counts(table.patterns, table.pattern_counts)
    return overlap_grid(pd.DataFrame(shared, list(table.sources)), width=width)


def overlap_grid(counts: pd.DataFrame, *, width: float) -> Figure:
    """From what each two sources both list, with their sizes on the diagonal."""
    shown, title = largest(counts.to_numpy().diagonal(), int(2.6 * width))
    shared, names = counts.to_numpy()[np.ix_(shown, shown)], counts.index[shown]
    shares = shared / shared.diagonal()[:, None]
    np.fill_diagonal(shares, np.nan)
    figure, axes = canvas(width, 1.3 + 0.32 * len(names), title)
    drawing.percent_grid(axes, shares)
    places = drawing.name_rows(axes, names, width)
    labels = [drawing.short(name, 16) for name in names]
    axes.set_xticks(
        places, labels, parse_math=False, rotation=45, ha="right", rotation_mode="anchor"
    )
    axes.set_ylabel("% of this source…", size=9)
    axes.set_xlabel("…that this one lists too", size=9)
    return figure


def plot_accumulation(fit: Fit, more: int | None = None, *, width: float = WIDTH) -> Figure:
    """What a growing number of sources lists: counted up to those at hand, and then predicted."""
    fit = one_fit(fit)
    curve, noun = fit.accumulation(more=more), fit.table.main_total
    counted = curve[~curve.predicted]
    ahead = curve.iloc[len(counted) - 1 :]
    figure, axes = canvas(width, 3.5)
    axes.plot(counted.estimate, "o-", color=DATA, markersize=4 * (len(curve) < 50), label="counted")
    if len(ahead) > 1:
        axes.plot(ahead.estimate, "--", color=MODEL, label="predicted")
        axes.fill_between(
            ahead.index, ahead.lower, ahead.upper, color=MODEL, alpha=0.2, linewidth=0
        )
    total = fit.summary().estimate[noun]
    axes.axhline(total, color=MODEL, linestyle=":", label="this model's total")
    axes.set_ylim(0, 1.08 * max(total, curve.upper.max()))
    axes.set_xlabel("Number of sources", size=9)
    axes.set_ylabel(f"{noun.capitalize()} listed", size=9)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.yaxis.set_major_formatter(drawing.count_ticks())
    axes.grid(axis="y", color=BAND, linewidth=0.6)
    drawing.legend(figure)
    return figure
