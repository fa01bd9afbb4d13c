"""The plots draw the figures that the tables hold."""

import io

import numpy as np
import pytest

import synestimate as se
from synestimate.report.model_plots import plot_profiles, plot_search
from synestimate.report.source_plots import plot_accumulation, plot_completeness, plot_overlaps
from synestimate.report.trust_plots import plot_assessment, plot_backtest


def cells(figure):
    return figure.axes[0].collections[0].get_array().filled(np.nan)


def line(figure, label):
    return next(each for each in figure.axes[0].lines if each.get_label() == label)


def test_overlaps_are_shares_of_the_row():
    listed = np.array([[1, 1], [0, 1], [0, 1], [0, 1], [1, 0]])
    figure = plot_overlaps(listed, source_names=[r"$\small$", "large"])
    figure.savefig(io.BytesIO())
    assert [name.get_text() for name in figure.axes[0].get_yticklabels()] == ["large", r"$\small$"]
    np.testing.assert_equal(cells(figure), [[np.nan, 1 / 4], [1 / 2, np.nan]])


def test_a_plot_of_some_sources_says_so():
    assert plot_overlaps(np.ones((2, 120))).get_suptitle() == "The 19 largest of 120 sources"


def test_completeness_and_accumulation(awkward_fit):
    total, data = awkward_fit.answer().estimate["pairs"], awkward_fit.data
    axes = plot_completeness(awkward_fit).axes[0]
    bars = [bar.get_width() for bar in axes.containers[0]]
    assert axes.get_yticklabels()[0].get_text().endswith(f": {bars[0]:.1%}")
    axes.figure.savefig(io.BytesIO())
    assert bars == pytest.approx(np.sort(data.source_sizes)[::-1] / total, rel=0.01)
    figure = plot_accumulation(awkward_fit, 3)
    ends = line(figure, "counted").get_ydata()[[0, -1]]
    assert ends == pytest.approx([data.source_sizes.mean(), data.pair_count])
    assert list(line(figure, "predicted").get_xdata()) == [4, 5, 6, 7]


def test_profiles_and_search(awkward_fit):
    shown = cells(plot_profiles(awkward_fit))
    assert shown[-1] == pytest.approx((1 - shown[:-1]).prod(axis=0))
    chosen = line(plot_search(awkward_fit), "chosen")
    assert list(chosen.get_xdata()) == [awkward_fit.term_classes]


@pytest.mark.parametrize(
    "name",
    ["accumulation", "assessment", "backtest", "checks", "completeness", "profiles", "search"],
)
def test_a_plot_of_the_wrong_thing_is_refused(name):
    with pytest.raises(se.InputError, match="Expected a"):
        getattr(se, f"plot_{name}")(np.ones((3, 2)))


def test_assessment_and_backtest(assessment, backtest):
    points = plot_assessment(assessment).axes[0].collections[-1].get_offsets()
    assert list(points[:, 0]) == [3000, 1200, 1000, 2000]
    figure = plot_backtest(backtest)
    assert list(line(figure, "range holds the truth").get_xdata()) == [1.25]
    assert sorted(line(figure, "range misses the truth").get_xdata()) == [0.25, 0.5]
    with pytest.raises(se.InputError, match="nothing to plot"):
        plot_backtest(backtest.assign(skipped="too small"))
