"""The list of concepts in a real browser."""

import pandas as pd
import pytest


def column(page, number):
    cells = page.locator(f"#concepts tbody tr > :nth-child({number})")
    return cells.evaluate_all("cells => cells.map(cell => cell.firstChild.textContent)")


def unaccented(label):
    return label.lower().replace("é", "e")


def identifiers(page):
    return page.locator("#concepts small").all_text_contents()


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


def test_search_finds_any_term_and_says_which_sources_list_the_concept(page, awkward_fit):
    for query, found in {
        "Heart Attack": ["D:1", "D:5"],
        "“heart attack”": ["D:1", "D:5"],
        "attack, heart": ["D:5", "D:1"],
        "Alzheimer's disease": ["D:2"],
        "alzheimer's dementia": ["D:2"],
        "Crohn’s": ["D:3"],
        "crohns disease": ["D:3"],
        "d:4": ["D:4"],
        "C_149": ["C:149"],
        "heart panic": [],
    }.items():
        page.fill("#search", query)
        assert identifiers(page) == found, query
    assert page.inner_text("#shown") == "No match."
    page.fill("#search", "heart attack")
    assert "Also “heart attack”" in page.inner_text("#concepts tbody tr")
    assert column(page, 2)[0] == "<img src=x onerror=alert(1)>, plain"


@pytest.mark.parametrize(
    ("heading", "number", "key"), [("Concept", 1, unaccented), ("Terms listed", 3, int)]
)
def test_a_heading_sorts_the_whole_list_both_ways(page, awkward_fit, heading, number, key):
    everything = awkward_fit.missing(None)["label" if key is unaccented else "seen"]
    for _ in range(2):
        page.get_by_role("button", name=heading, exact=True).press("Enter")
        descending = page.get_attribute("[aria-sort]", "aria-sort") == "descending"
        assert page.inner_text("[aria-sort]") == heading
        expected = sorted(map(key, everything), reverse=descending)[:25]
        assert list(map(key, column(page, number))) == expected
    assert descending == (heading == "Concept")


def test_back_returns_to_the_same_search_and_order(page):
    page.fill("#search", "term 1")
    page.get_by_role("button", name="Concept", exact=True).click()
    before = identifiers(page), page.inner_text("#shown")
    page.click("nav a[href='#model']")
    page.goto("about:blank")
    page.go_back()
    assert page.input_value("#search") == "term 1"
    assert (identifiers(page), page.inner_text("#shown")) == before


def test_show_more_puts_the_focus_on_the_first_new_row(page):
    for shown in (25, 125):
        page.press("#more", "Enter")
        assert page.evaluate("document.activeElement.parentElement.sectionRowIndex") == shown
    assert page.is_hidden("#more")


def test_on_a_phone_a_name_has_the_width_of_the_list(page):
    page.set_viewport_size({"width": 360, "height": 800})
    name, table = (page.locator(f"#concepts {part}").first for part in ("tbody th", "tbody"))
    assert name.bounding_box()["width"] > 0.9 * table.bounding_box()["width"]
    assert page.get_by_role("columnheader", name="Listed by").is_visible()
