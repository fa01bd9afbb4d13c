import io

import numpy as np
import pandas as pd

import synestimate as se


def test_check_plots_draw_every_count_and_take_any_source_name(fitted):
    table = se.check_fit(fitted)
    table.loc[table.statistic == "source_size", "level"] = r"$\broken$"
    figure = se.plot_checks(table)
    figure.savefig(io.BytesIO())
    drawn = [y for axes in figure.axes[::2] for line in axes.lines[1:] for y in line.get_ydata()]
    assert sorted(drawn) == sorted(table.observed)


def test_rank_plots_count_every_replicate():
    ranks = pd.DataFrame(
        {"interval": "default", "total": "pairs", "rank": np.linspace(0, 0.09, 40)}
    )
    (axes,) = se.plot_ranks(ranks).axes
    assert [bar.get_height() for bar in axes.containers[0]] == [40] + [0] * 9
