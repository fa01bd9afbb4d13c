import os
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import synestimate as se

SOURCES = ["<img src=x onerror=alert(1)>", r"$\broken$ & co", "{{ 7*7 }}\x07 辞書", "plain"]
TERMS = [
    "</script><script>alert(1)</script>",
    "<!--<script>",
    '=HYPERLINK("x","y")',
    "@SUM(1,2)",
    'Ménière, "the" disease',
]
NAMED = [
    ("D:1", "myocardial infarction", (0, 3)),
    ("D:1", "heart attack", (3,)),
    ("D:2", "Alzheimer disease", (0, 1)),
    ("D:2", "Alzheimer’s dementia", (1,)),
    ("D:3", "Crohn's disease", (2, 3)),
    *(("D:4", term, (2,)) for term in ("heart block", "panic attack", "a", "b", "c")),
    *(("D:5", term, (1,)) for term in ("silent heart attack", "x", "y", "z", "d", "e", "f")),
]


@pytest.fixture(scope="session")
def awkward_terms():
    return TERMS


@pytest.fixture(scope="session")
def awkward_table():
    """A terminology whose names would be markup, mathematics or formulas unless escaped."""
    made = se.simulate(150, sources=4, unseen=(0.2, 0.3), seed=2)
    pair, source = np.nonzero(made.listed)
    rows = [
        (f"C:{made.concepts[p]}", f"term {p}", SOURCES[k])
        for p, k in zip(pair, source, strict=True)
    ]
    rows += [(f"-{n}", term, SOURCES[n % 4]) for n, term in enumerate(TERMS)]
    rows += [(concept, term, SOURCES[k]) for concept, term, sources in NAMED for k in sources]
    return pd.DataFrame(rows, columns=["concept", "term", "source"])


@pytest.fixture(scope="session")
def awkward_fit(awkward_table):
    quick = {"draws": 400, "effort": 0.3, "progress": False, "workers": 1}
    return se.fit(awkward_table, concept_classes=1, **quick)


@pytest.fixture(scope="session")
def assessment(awkward_fit):
    """Round figures, so that a test can say what the page should make of them."""
    totals = {
        "mixture": 3000,
        "two_stage": np.nan,
        "two_stage_per_class": 1200,
        "chao": 1000,
        "consensus": 2000,
    }
    table = pd.DataFrame({"estimate": totals})
    table = table.assign(lower=table.estimate * 0.75, upper=table.estimate * 2)
    models = ["mixture", "two_stage"]
    doubt = se.Notice("doubt", "a mixture of <b>doubts.").about(", ".join(models), models)
    table.attrs = {"warnings": [doubt]}
    return table


@pytest.fixture(scope="session")
def backtest(awkward_fit):
    truth = pd.Series(awkward_fit.data.source_sizes, awkward_fit.data.sources)
    best = truth * [0.5, 0.25, 1.25, np.nan]
    columns = {"truth": truth, "observed": truth // 10, "at_least": best * 0.9, "consensus": best}
    table = pd.DataFrame(columns).assign(lower=best * 0.7, upper=best * 1.5)
    return table.assign(skipped=["", "", "", "too <i>little</i> overlap"])


@pytest.fixture(scope="session")
def report_file(awkward_fit, assessment, backtest, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    given = {"assessment": assessment, "backtest": backtest, "csv": path.with_suffix(".csv")}
    se.write_report(awkward_fit, path, title="</title><h1>" + "long" * 40, **given)
    return path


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
def visit(browser):
    """Fails the test if a page asks for anything but itself, logs an error or opens a dialog."""
    page, events, visited = browser.new_page(offline=True), [], set()
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))

    def go(path):
        visited.add(path.as_uri())
        page.goto(path.as_uri())
        return page

    yield go
    page.close()
    assert {e for e in events if not e.startswith(("data:", "blob:"))} == visited


@pytest.fixture
def page(visit, report_file):
    return visit(report_file)
