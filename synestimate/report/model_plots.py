"""Plots of the fitted model: its classes, and the search that chose their number."""

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from synestimate._base.errors import InputError
from synestimate.api import one_fit
from synestimate.report import drawing
from synestimate.report.drawing import BAND, MISS, MOST_SOURCES, WIDTH, canvas, largest
from synestimate.results.classes import in_use
from synestimate.results.fit import Fit


def plot_profiles(fit: Fit, *, width: float = WIDTH) -> Figure:
    """The chance that each source lists a member of each class, with the largest classes first."""
    fit = one_fit(fit)
    parameters = fit.parameters
    sizes = parameters.concept_share[:, None] * parameters.term_share
    if parameters.gamma is not None:
        sizes = sizes / parameters.gamma[:, None]
    detection = parameters.detection.reshape(sizes.size, -1)[in_use(fit)]
    sizes = (sizes.ravel() / sizes.sum())[in_use(fit)]
    classes, class_title = largest(sizes, int(2.2 * width), "classes")
    sources, source_title = largest(fit.data.source_sizes, MOST_SOURCES)
    title = "\n".join(filter(None, [class_title, source_title]))
    figure, axes = canvas(width, 1.1 + 0.3 * len(sources), title)
    unseen = (1 - detection).prod(axis=1)
    drawing.percent_grid(axes, np.vstack([detection.T[sources], unseen])[:, classes])
    drawing.name_rows(axes, [*(fit.data.sources[k] for k in sources), "none of them"], width)
    axes.axhline(len(sources) - 0.5, color="white", linewidth=5)
    axes.get_yticklabels()[-1].set_fontstyle("italic")
    shares = [f"{100 * size:.0f}" if size >= 0.005 else "<1" for size in sizes[classes]]
    axes.set_xticks(range(len(classes)), shares)
    axes.set_xlabel(f"Classes, by their % of all {fit.table.main_total}", size=9)
    axes.set_ylabel("% listed by", size=9)
    return figure


def plot_search(fit: Fit, *, width: float = WIDTH) -> Figure:
    """How far the best ELBO of each size of model falls below the best of all."""
    fit = one_fit(fit)
    if fit.selection.empty:
        raise InputError('This fit made no search over sizes; method="variational" makes one.')
    table = fit.selection.assign(gap=fit.selection.elbo.max() - fit.selection.elbo)
    by_concepts = table.concept_classes.nunique() > 1
    along = "concept_classes" if by_concepts else "term_classes"
    lines = table.groupby("term_classes" if by_concepts else "concept_classes")
    figure, axes = canvas(width, 3.6)
    colours = colormaps["viridis"](np.linspace(0.05, 0.85, len(lines)))
    for colour, (terms, rows) in zip(colours, lines, strict=True):
        label = f"{terms} term class{'es' * (terms != 1)}" if by_concepts else "tried"
        axes.plot(
            rows[along], rows.gap, "o-", color=colour, markersize=3.5, linewidth=1, label=label
        )
    chosen = table[table.chosen]
    axes.plot(
        chosen[along], chosen.gap, "o", color=MISS, markersize=11, fillstyle="none", label="chosen"
    )
    axes.set_yscale("symlog", linthresh=10)
    worst = max(2 * table.gap.max(), 10)
    axes.set_yticks([0, *10 ** np.arange(1, np.floor(np.log10(worst)) + 1)])
    axes.set_ylim(worst, -3)
    axes.yaxis.set_major_formatter(drawing.count_ticks())
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    name = "Classes" if fit.data.concepts is None else along.replace("_", " ").capitalize()
    axes.set_xlabel(name, size=9)
    axes.set_ylabel("ELBO below the best", size=9)
    axes.grid(axis="y", color=BAND, linewidth=0.6)
    drawing.legend(figure)
    return figure
