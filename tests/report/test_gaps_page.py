import pandas as pd
import pytest
from samples import ROOT

import synestimate as se

FOLDER = ROOT / "examples/curation"
FILES = [FOLDER / name for name in ("cells.obo", "fish.obo", "tissue.csv")]


def terms(page):
    return page.eval_on_selector_all(
        "#concepts tbody td:nth-child(2)", "cells => cells.map(c => c.firstChild.data)"
    )


def downloaded(page, path):
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(path)
    return path


def test_filtering_sorting_ticking_and_downloading(visit, tmp_path):
    given = {"mappings": FOLDER / "tissue.sssom.tsv"}
    found = se.gaps(FILES, reviewed=FOLDER / "reviewed.csv", **given)
    page = visit(se.write_report(found, tmp_path / "page.html"))
    assert terms(page) == found.suggestions.term.tolist()
    page.click("th[data-column=term] button")
    assert terms(page) == sorted(found.suggestions.term, key=str.lower)
    page.select_option("#branch", label="nerve tissue cell")
    page.select_option("#sibling", "fish")
    assert terms(page) == ["astroglial cell", "glia", "glial cell"]
    page.check("[aria-label='accept glia']")
    page.check("[aria-label='reject glia']")
    page.click("#accept-shown")
    page.reload()
    assert page.inner_text("#tally") == "1 accepted, 1 rejected."
    page.select_option("#clashing", "yes")
    assert terms(page) == ["glial cell"]

    after = se.gaps(FILES, reviewed=downloaded(page, tmp_path / "choice.csv"), **given)
    assert sorted(after.accepted.term) == ["astroglial cell", "cartilage cell", "thrombocyte"]
    assert not after.suggestions.term.isin(["glia", "polymorph"]).any()
    with pytest.raises(se.InputError, match="takes only"):
        se.write_report(found, tmp_path / "other.html", backtest=True)


def test_terms_stay_text(visit, tmp_path, awkward_terms):
    rows = [("<i>1", "<u>name", "<b>M"), *(("<i>1", term, "<s>S") for term in awkward_terms)]
    table = pd.DataFrame(rows, columns=["concept", "term", "source"])
    page = visit(se.write_report(se.gaps(table, "<b>M"), tmp_path / "page.html"))
    assert sorted(terms(page)) == sorted(awkward_terms)
    assert page.locator("i, u, b, s").count() == 0
    page.click("#accept-shown")
    choice = downloaded(page, tmp_path / "choice.csv")
    assert "'@SUM" in choice.read_text("utf-8")
    assert sorted(se.gaps(table, "<b>M", reviewed=choice).accepted.term) == sorted(awkward_terms)
