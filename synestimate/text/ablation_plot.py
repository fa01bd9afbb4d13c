"""Figure S1 of Blair et al. (2014). It stands apart so that an ablation needs no Matplotlib."""

from itertools import cycle
from typing import Any

from matplotlib.figure import Figure

from synestimate.text.ablation import Ablation

_COLOURS = ("#4477aa", "#ee6677", "#228833", "#aa3377", "#ccbb44", "#66ccee")
_MARKERS = "os^Dv"


def plot_ablation(ablation: Ablation) -> Figure:
    """Left, recall of unique mentions. Right, of those that need synonyms, with the model's fit."""
    panels = 2 if ablation.fits else 1
    figure = Figure(figsize=(5.5 * panels, 4.8), layout="constrained")
    figure.subplots(1, panels, sharex=True, sharey=True)
    overall, needing = figure.axes[0], figure.axes[-1]
    curves = ablation.curve.groupby("normaliser", sort=False)
    for (name, rows), colour, marker in zip(curves, cycle(_COLOURS), cycle(_MARKERS)):
        dots: dict[str, Any] = {
            "color": colour,
            "marker": marker,
            "markersize": 3.5,
            "linestyle": "",
            "alpha": 0.55,
        }
        overall.plot(rows.kept, rows.unique_recall, **dots)
        means = rows.groupby("kept").unique_recall.mean()
        overall.plot(means, color=colour, marker=marker, markersize=3.5, label=name)
        if fit := ablation.fits.get(str(name)):
            model, gamma = fit.curve(), fit.summary().loc["gamma", "estimate"]
            label = f"{name}: γ = {gamma:.2f}, {fit.data.mentions:,} mentions"
            needing.plot(rows.kept, rows.still_recalled / rows.needing, **dots)
            needing.plot(model.kept, model.estimate, color=colour, label=label)
            needing.fill_between(
                model.kept, model.lower, model.upper, color=colour, alpha=0.1, lw=0
            )
    overall.set(title="Unique mentions", ylabel="Recall", ylim=(-0.02, 1.02))
    if ablation.fits:
        needing.plot([0, 1], [0, 1], "--", color="#555555", linewidth=1, label="no redundancy")
        needing.set(title="Those that need synonyms, and the model's 95% band")
    for axes in figure.axes:
        axes.set_xlabel("Share of the synonyms kept")
        axes.legend(loc="lower right", fontsize=9)
    return figure
