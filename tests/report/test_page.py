"""The page in a real browser."""

import io

import numpy as np
import pytest
from matplotlib.image import imread

import synestimate as se


def test_the_checks_are_summed_up_in_plain_words(page):
    methods, record = page.inner_text("#assumptions"), page.inner_text("#answer")
    assert "The 2 models give 1,200 to 3,000, a factor of 2.5" in methods
    assert "Mixture, Two-stage: a mixture of <b>doubts." in methods
    assert "In 3 tests" in record
    assert "typically off by a factor of 2.0, and at worst 4.0" in record
    assert "too low in 2 of 3, its 95% range held the truth in 1" in record
    assert "“at least” was right in 2" in record
    assert "too narrow" in record


@pytest.mark.parametrize("width", [320, 1200])
def test_every_plot_shows_and_nothing_overflows(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.reload()
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    scales = page.evaluate("[...document.images].map(image => image.width / image.naturalWidth)")
    assert len(scales) == 8
    assert all(0.75 < scale < 1.25 for scale in scales)
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_names_and_terms_stay_text(page, awkward_fit, awkward_terms):
    named = page.locator("#completeness tbody th").all_text_contents()
    assert sorted(named) == sorted(awkward_fit.data.sources)
    assert "too <i>little</i> overlap" in page.text_content("#backtest")
    assert (page.locator("h1").count(), page.locator("script").count()) == (1, 2)
    for number, term in enumerate(awkward_terms):
        page.fill("#search", f"-{number} {term}")
        assert page.locator("#concepts tbody th").all_text_contents() == [f"{term}-{number}"]


@pytest.mark.parametrize(
    ("theme", "media", "dark"),
    [("dark", "screen", True), ("light", "screen", False), ("dark", "print", False)],
)
def test_text_and_plots_follow_the_theme_except_in_print(page, theme, media, dark):
    page.emulate_media(color_scheme=theme, media=media)
    for part in ("#answer .lead", "#completeness img"):
        lightness = imread(io.BytesIO(page.locator(part).first.screenshot()))[..., :3].mean(axis=-1)
        assert (np.median(lightness) < 0.2) == dark
        assert np.abs(lightness - np.median(lightness)).max() > 0.7


def test_the_overlaps_have_their_counts(page, awkward_fit):
    overlap = se.inspect(awkward_fit.data).overlap
    table = page.locator("#overlaps table").first
    names = table.locator("tbody th").all_text_contents()
    assert table.is_visible()
    assert table.locator("tbody td").all_text_contents() == [
        f"{n:,}" for n in overlap.loc[names, names].to_numpy().flat
    ]
