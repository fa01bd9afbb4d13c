"""What the plots share: colours, axes and labels, and becoming images within a page."""

import base64
import io
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter
from numpy.typing import ArrayLike, NDArray

MODEL, DATA, MISS, BAND, FLOOR = "#4477aa", "#222222", "#cc3311", "#dddddd", "#997700"
WIDTH = 7.5
MOST_SOURCES = 25
_SHADES = LinearSegmentedColormap.from_list("shades", ["#f6f8fb", "#7fa6cf", "#1d4470"])
_PHONE_WIDTH = 3.7
# The browser sets the text, in any script. A fixed salt makes the same report the same bytes.
_SVG: Any = {"svg.fonttype": "none", "svg.hashsalt": "synestimate"}


def canvas(width: float, height: float, title: str = "") -> tuple[Figure, Axes]:
    figure = Figure(figsize=(width, height + 0.3 * bool(title)), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_axisbelow(True)
    axes.tick_params(labelsize=9)
    if title:
        figure.suptitle(title, fontsize=9, color="#555555")
    return figure, axes


def legend(figure: Figure) -> None:
    columns = 4 if figure.get_figwidth() > 6 else 2
    entries = figure.axes[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=columns, frameon=False, fontsize=9)


def short(name: object, most: int = 30) -> str:
    """One printable line. Its middle is cut, as names often differ only at an end."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-(most // 2) :]}"


def name_rows(axes: Axes, names: ArrayLike, width: float) -> NDArray[np.intp]:
    """Label rows from the top down, and return their positions."""
    labels = [short(name, int(4 * width)) for name in np.asarray(names, object)]
    axes.set_yticks(range(len(labels)), labels, parse_math=False)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    return np.arange(len(labels))


def largest(sizes: ArrayLike, most: int, noun: str = "sources") -> tuple[NDArray[np.intp], str]:
    """The places of the largest few, and a title that says so if any are left out."""
    order = np.argsort(-np.asarray(sizes), kind="stable")
    return order[:most], f"The {most} largest of {len(order):,} {noun}" * (len(order) > most)


def percent_grid(axes: Axes, shares: NDArray) -> None:
    """Shaded cells that each hold their percentage; NaN leaves a cell blank."""
    rows, columns = (np.arange(size + 1) - 0.5 for size in shares.shape)
    axes.pcolormesh(columns, rows, shares, cmap=_SHADES, vmin=0, vmax=1, edgecolor="white", lw=0.5)
    for (row, column), share in np.ndenumerate(shares):
        if np.isfinite(share):
            text = "<1" if 0 < share < 0.005 else f"{100 * share:.0f}"
            colour = "white" if share > 0.62 else DATA
            axes.text(
                column, row, text, size=8, color=colour, ha="center", va="center"
            ).set_in_layout(False)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)


def count_ticks() -> FuncFormatter:
    """25,000 as 25k, so that ticks fit on a narrow plot."""

    def text(value: float, _position: int) -> str:
        for size, mark in ((1e9, "bn"), (1e6, "M"), (1e3, "k")):
            if abs(value) >= 10 * size or (mark == "M" and abs(value) >= size):
                return f"{value / size:,.6g}{mark}"
        return f"{value:,.6g}"

    return FuncFormatter(text)


class Picture(NamedTuple):
    """Data addresses of one plot, drawn twice: shrunk to a phone, its text would be unreadable."""

    wide: str
    narrow: str


def picture(reword: Callable[[str], str], plot: Callable[..., Figure], *arguments: Any) -> Picture:
    """`reword` puts the titles of the axes in the page's words."""
    with rc_context(_SVG), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        figures = [plot(*arguments, width=width) for width in (WIDTH, _PHONE_WIDTH)]
        for axes in (axes for figure in figures for axes in figure.axes):
            for label in (axes.xaxis.label, axes.yaxis.label):
                label.set(text=reword(label.get_text()), parse_math=False)
        return Picture(*map(_address, figures))


def _address(figure: Figure) -> str:
    drawn = io.BytesIO()
    figure.savefig(drawn, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(drawn.getvalue()).decode()}"
