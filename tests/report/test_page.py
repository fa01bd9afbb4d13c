"""The page in a real browser."""

import os
import shutil

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    found = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=QUIET)


@pytest.fixture
def page(browser, report_file):
    """Fails the test if the page asks for anything but itself, logs an error or opens a dialog."""
    page, events = browser.new_page(offline=True), []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    page.goto(report_file.as_uri())
    yield page
    page.close()
    assert {e for e in events if not e.startswith(("data:", "blob:"))} == {report_file.as_uri()}


def test_it_opens_with_the_answer_in_plain_words(page, awkward_fit):
    answer, seen = page.inner_text("#answer"), awkward_fit.data.pair_count
    assert f"The best estimate is 2,000, which would leave {1 - seen / 2000:.0%}" in answer
    assert "95% range: 1,500 to 4,000" in answer
    assert "at least 900 pairs" in answer
    assert "The 2 models give 1,200 to 3,000, a factor of 2.5" in answer
    assert "Mixture, Two-stage: a mixture of <b>doubts." in answer
    assert "In 3 tests" in answer
    assert "typically off by a factor of 2.0, and at worst 4.0" in answer
    assert (
        "too low in 2 of 3, its range held the truth in 1, and “at least” was right in 2" in answer
    )
    assert "too narrow" in answer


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


def test_the_list_is_capped_and_says_so_while_search_and_csv_cover_all(
    page, awkward_fit, report_file
):
    expected = awkward_fit.missing(None)
    assert page.inner_text("#shown") == f"Showing 25 of {len(expected)} concepts."
    assert page.locator("#concepts small").all_text_contents() == list(expected.concept[:25])
    page.click("#more")
    assert page.locator("#concepts tbody tr").count() == min(125, len(expected))
    page.fill("#search", "MENIERE")
    assert page.inner_text("#shown") == "Showing 1 of 1 matching."
    with page.expect_download() as download:
        page.click("#download")
    table = pd.read_csv(download.value.path())
    pd.testing.assert_frame_equal(table, pd.read_csv(report_file.with_suffix(".csv")))
    assert list(table.missing) == pytest.approx(list(expected.missing), abs=0.006)
    assert list(table.label.str.removeprefix("'")) == list(expected.label)
    assert not pd.concat([table.concept, table.label]).str.match(r"\s*[=+\-@]").any()
