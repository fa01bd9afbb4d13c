"""Every kind of page leads with the answer that is printed, and agrees with it throughout."""

import re

import numpy as np
import pandas as pd
import pytest

import synestimate as se
from synestimate.results.headline import headline

QUICK = {"term_classes": 1, "draws": 200, "effort": 0.1, "progress": False, "workers": 1}
FIGURE = re.compile(r"\d(?:[\d,.]*\d)?%?")


def rows(page, section):
    """The section's first table, by each row's name."""
    lines = page.locator(f"{section} table").first.locator("tbody tr").all()
    cells = (line.locator("th, td").all_text_contents() for line in lines)
    return {name: rest for name, *rest in cells}


def assert_leads_with(page, answer_at):
    lead, *ladder = map(FIGURE.findall, headline(answer_at)[:4])
    assert FIGURE.findall(page.inner_text("#answer .lead")) == lead
    assert list(map(FIGURE.findall, page.locator(".ladder div").all_inner_texts()[1:])) == ladder


def assert_shares(page, likely, widest):
    assert f"lists {widest.estimate.max():.1%} of the" in page.inner_text("#completeness p")
    assert rows(page, "#completeness") == {
        name: [
            f"{row.listed:,.0f}",
            f"{row.estimate:.1%}",
            f"{likely.lower[name]:.1%} to {likely.upper[name]:.1%}",
            f"{row.lower:.1%} to {row.upper:.1%}",
        ]
        for name, row in widest.iterrows()
    }


def test_there_is_one_answer_and_one_floor(page, awkward_fit):
    assert_leads_with(page, awkward_fit.answer)
    assert_shares(page, *(awkward_fit.completeness(level=level) for level in (0.8, 0.95)))
    _, floor, estimate, _, widest = rows(page, "#answer")["Pairs"]
    assert re.findall(r"at least ([\d,]+)", page.inner_text("main")) == [floor]
    assert "At least" not in page.text_content("#model")
    # The assessment that was given has another consensus.
    (consensus,) = (v for k, v in rows(page, "#assumptions").items() if k.startswith("The answer"))
    assert consensus == [estimate + widest]
    own = FIGURE.findall(page.inner_text("#posterior"))
    assert own != FIGURE.findall(f"{estimate} 95% {widest}")
    assert rows(page, "#model")["Pairs"][1] == f"{own[0]}{own[2]} to {own[3]}"


def test_an_audit_narrows_the_page_and_keeps_its_file_and_terms_off_it(
    visit, awkward_fit, tmp_path
):
    sheet, path = awkward_fit.audit_sheet(20), tmp_path / "private.csv"
    sheet["found"] = [sheet.label[0], "", *np.resize(["none", "new one | new two"], 18)]
    sheet.to_csv(path, index=False)
    page = visit(se.write_report(awkward_fit, tmp_path / "r.html", audit=path, terms="none"))
    assert_leads_with(page, lambda level: awkward_fit.answer(level, audit=path))
    assert_shares(page, *(awkward_fit.completeness(level=p, audit=path) for p in (0.8, 0.95)))
    _, _, estimate, _, widest = rows(page, "#answer")["Pairs of listed concepts"]
    assert f"about {estimate} pairs; {widest} cannot" in page.inner_text("#audit")
    assert "as careful as the curator's" in page.inner_text("#audit")
    assert "The audit passed over" in page.inner_text(".warnings")
    assert not [each for each in ("private", sheet.label[0]) if each in page.content()]


def test_without_a_calibration_the_answer_is_the_models(visit, awkward_fit, tmp_path):
    page = visit(se.write_report(awkward_fit, tmp_path / "r.html", calibration=None))
    assert_leads_with(page, lambda level: awkward_fit.answer(level, calibration=None))
    assert "only if the model is right" in page.inner_text("#answer")
    assert page.locator("#posterior").count() == 0


def test_a_capture_table_is_told_in_the_users_words(visit, tmp_path):
    listed = np.random.default_rng(0).random((300, 3)) < 0.3
    table = pd.DataFrame(listed, columns=["police", "clinic", "press"]).astype(int)
    fit = se.fit(table, method="variational", **QUICK | {"term_classes": 2, "level": 0.9})
    assert "term_classes=" in "".join(fit.warnings)
    methods = ["logit", "mixture", "independence", "log_linear", "consensus"]
    assessment = pd.DataFrame({"estimate": 300, "lower": 250, "upper": 400}, methods)
    backtest = se.backtest(fit, effort=0.1, workers=1, progress=False)
    words = {"unit": "deaths", "about": "In <one> year.", "backtest": backtest}
    page = visit(se.write_report(fit, tmp_path / "r.html", assessment=assessment, **words))
    assert_leads_with(page, fit.answer)
    assert "police, clinic, press. Each is a list of deaths." in page.inner_text("#data")
    assert "In <one> year." in page.inner_text("header")
    assert "of its deaths" in page.inner_text("#backtest li")
    assert "Range (90%)" in page.inner_text("#completeness")
    private = r"item|[Ee]ntries|pair|concept|ELBO|prior|NUTS|[_=`]|--"
    assert not re.findall(private, page.text_content("main"))


@pytest.fixture(scope="module")
def strata(awkward_table):
    lone = pd.DataFrame({"concept": "X:1", "term": ["p", "q"], "source": "plain"})
    table = pd.concat([awkward_table, lone], ignore_index=True)
    groups = {name: ["<b>odd", "items"][n % 2] for n, name in enumerate(table.concept.unique())}
    return se.fit(table, strata=groups | {"X:1": "lone"}, concept_classes=1, **QUICK), groups


def test_strata_add_up_to_the_page_of_the_whole(visit, strata, awkward_fit, tmp_path):
    (result, groups), listing = strata, tmp_path / "list.csv"
    result.save(tmp_path / "strata.nc")
    page = visit(se.write_report(tmp_path / "strata.nc", tmp_path / "r.html", csv=listing))
    assert_leads_with(page, result.answer)
    shown = rows(page, "#strata")
    assert shown.pop("lone") == ["2", "noneonly one source", "–", "–"]
    for name, cells in shown.items():
        estimate, listed = FIGURE.findall(headline(result.fits[name].answer)[0])[:2]
        assert cells[:2] == [listed, estimate]
    assert "the 2 pairs of strata without an answer" in page.inner_text("#completeness")

    whole, total = se.inspect(awkward_fit.data), result.answer().estimate["pairs"] - 2
    shares, counts = rows(page, "#completeness"), rows(page, "#overlaps")
    for name, size in whole.sources.kept.items():
        assert shares[name][:2] == [f"{size:,}", f"{size / total:.1%}"]
        assert counts[name] == [f"{n:,}" for n in whole.overlap.loc[name, list(counts)]]
    page.fill("#search", "crohn")
    assert groups["D:3"] in page.inner_text("#concepts tbody th")
    assert pd.read_csv(listing).set_index("concept").stratum["D:3"] == groups["D:3"]


def test_the_checks_of_one_fit_are_refused_for_strata(strata, tmp_path):
    with pytest.raises(se.InputError, match="not of strata"):
        se.write_report(strata[0], tmp_path / "r.html", backtest=True)
