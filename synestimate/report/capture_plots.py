"""Plots of a capture table's fits: residuals, and the total against what cannot be tested."""

import re
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import NDArray

from synestimate._base.notices import some
from synestimate.checks.log_linear.curve import interaction_curve
from synestimate.checks.residuals import residuals
from synestimate.report import drawing
from synestimate.report.drawing import BAND, DATA, MISS, MODEL, WIDTH, canvas, short

_MOST_PATTERNS = 31
_GREY = "#777777"


def plot_residuals(fit: Any, *, width: float = WIDTH) -> Figure:
    """Each pattern's deviance residual and counts, from a fit or the table of `residuals`."""
    table = _table_of(fit, residuals, "pattern", "outside")
    # Of many patterns, a rare one is far out whenever it occurs at all.
    distance = table.deviance.abs() * np.where(table.outside | (table.expected >= 1), 1, 1e-6)
    worst = np.sort(np.argsort(-distance.to_numpy(), kind="stable")[:_MOST_PATTERNS])
    title = f"The {len(worst)} most telling of {len(table):,} patterns" * (len(worst) < len(table))
    labels, key = _labels(table, worst, 1.4 * width)
    table = table.iloc[worst]
    figure, axes = canvas(width, 1.3 + 0.22 * len(table), title)
    rows, outside = drawing.name_rows(axes, labels, 1.4 * width), table.outside.to_numpy(bool)
    axes.set_ylabel(textwrap.fill(key, 3 * len(table) + 10), size=8, color=_GREY, parse_math=False)
    axes.axvspan(-2, 2, color=BAND, alpha=0.5, linewidth=0, label="within ±2")
    axes.axvline(0, color=_GREY, linewidth=1)
    axes.hlines(rows, 0, table.deviance, np.where(outside, MISS, MODEL).tolist(), linewidth=1.5)
    axes.plot(table.deviance[~outside], rows[~outside], "o", color=MODEL, markersize=4)
    if outside.any():
        axes.plot(table.deviance[outside], rows[outside], "X", color=MISS, label="beyond chance")
    reach = max(3, 1.08 * table.deviance.abs().max())
    axes.set_xlim(-reach, reach)
    axes.set_xlabel("Deviance residual (right: more seen than expected)", size=9)
    counts = axes.secondary_yaxis("right")
    both = zip(table.observed, table.expected, strict=True)
    counts.set_yticks(rows, [f"{seen:,} / {mean:,.{int(mean < 100)}f}" for seen, mean in both])
    counts.tick_params(length=0, labelsize=8, labelcolor=_GREY)
    counts.spines[:].set_visible(False)
    counts.set_ylabel("observed / expected", size=9, color=_GREY)
    drawing.legend(figure)
    return figure


def plot_interaction_curve(curve: Any, *, width: float = WIDTH) -> Figure:
    """The total and its interval against ξ, from the table of `interaction_curve` or its input."""
    table = _table_of(curve, interaction_curve, "xi", "upper")
    about, (figure, axes) = table.attrs, canvas(width, 3.8)
    band = f"{100 * about['level']:g}% interval" if "level" in about else "interval"
    axes.plot(table.index, table.estimate, "o-", color=MODEL, markersize=3, label="total")
    axes.fill_between(
        table.index, table.lower, table.upper, color=MODEL, alpha=0.2, lw=0, label=band
    )
    axes.axvline(1, color=_GREY, linewidth=1)
    if "observed" in about:
        axes.axhline(about["observed"], color=_GREY, linestyle="--", linewidth=1, label="seen")
    if implied := about.get("implied"):
        label = f"the fit, at ξ = {implied['xi']:.3g}"
        axes.plot(implied["xi"], implied["estimate"], "D", color=DATA, label=label)
    axes.set_xscale("log", base=2)
    if np.ptp(np.log2(axes.get_xlim())) < 3:
        axes.xaxis.set(major_locator=MaxNLocator(int(width)), minor_locator=NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.3g}"))
    low, high = table.lower.min(), table.upper.max()
    if high > 6 * low:
        axes.set_yscale("log")
        steps = (1, 2, 5) if high < 1000 * low else (1,)
        axes.yaxis.set(major_locator=LogLocator(subs=steps), minor_locator=NullLocator())
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
    axes.grid(axis="y", color=BAND, linewidth=0.6)
    lists = some([short(name, 16) for name in about.get("lists", ["the lists"])])
    axes.set_xlabel(f"ξ, the interaction of {lists} (1 is none)", size=9, parse_math=False)
    axes.set_ylabel("Estimated total", size=9)
    drawing.legend(figure)
    return figure


def _labels(table: pd.DataFrame, shown: NDArray[np.intp], room: float) -> tuple[list[str], str]:
    """The patterns' names or, if they would be cut, their lists' numbers and a key to those."""
    labels, names = (
        list(map(str, table.index[shown])),
        list(map(str, table.index[table.lists == 1])),
    )
    if not names or max(map(len, labels)) <= 4 * room:
        return labels, ""
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    name = re.compile(f"(?:^|(?<= & ))(?:{longest_first})(?= & |$)")
    key = ", ".join(f"{number}={short(each, 16)}" for number, each in enumerate(names, 1))
    return [name.sub(lambda x: str(names.index(x[0]) + 1), label) for label in labels], short(
        key, 300
    )


def _table_of(
    given: Any, make: Callable[[Any], pd.DataFrame], index: str, last: str
) -> pd.DataFrame:
    """What `make` gives, unless it is that already, perhaps read back from a file."""
    if isinstance(given, pd.DataFrame) and last in given:
        return given.set_index(index) if index in given else given
    return make(given)
