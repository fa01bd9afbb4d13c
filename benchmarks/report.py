"""The report: its time against the fit's, and how fast a page of 50,000 concepts answers."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import CDPSession, ElementHandle, sync_playwright

import synestimate as se
from benchmarks.harness import Figures, main, timed

_TABLES = (
    "terminologies/diseases.csv.gz",
    "terminologies/anatomy.csv.gz",
    "terminologies/more/mime.csv.gz",
    "capture/kosovo.csv",
)
_REPEATS = 3
_QUERIES = ("e", "heart attack", "a e", "alzheimer's disease", "zzz")
# The event's handlers, and the layout that they cause.
_ACT = """(target, text) => {
  const start = performance.now();
  if (text === null) target.click();
  else Object.assign(target, { value: text }).dispatchEvent(new Event("input"));
  document.body.offsetHeight;
  return performance.now() - start;
}"""


def seconds(*words: object) -> tuple[float, float]:
    """On the wall, and of CPU, which other work on the machine disturbs less."""
    command, before = [sys.executable, "-m", "synestimate", *map(str, words)], os.times()
    with timed() as elapsed:
        subprocess.run(command, check=True, capture_output=True)
    spent = os.times_result(np.subtract(os.times(), before))
    return elapsed.wall, spent.children_user + spent.children_system


def against_the_fit(table: Path, page: Path) -> Figures:
    """Whole commands from a cold start, in turn. The report's includes its fit."""
    runs = [(seconds("fit", table), seconds("report", table, "-o", page)) for _ in range(_REPEATS)]
    name = table.name.partition(".")[0]
    return {
        f"{name}, {clock}: fit, report, ratio": f"{fit:.1f} s  {report:.1f} s  {report / fit:.2f}"
        for clock, (fit, report) in zip(("wall", "CPU"), np.median(runs, axis=0).T, strict=True)
    }


def milliseconds(session: CDPSession, target: ElementHandle, text: str | None) -> list[float]:
    """To type `text`, or else to click: on the wall, and of the CPU of the page's thread."""

    def busy() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(1000 * each["value"] for each in metrics if each["name"] == "TaskDuration")

    before = busy()
    return [target.evaluate(_ACT, text), busy() - before]


def in_the_browser(name: str, table: pd.DataFrame, path: Path) -> Figures:
    """Each query is typed letter by letter, as soon as the page has loaded."""
    fit = se.fit(table, concept_classes=2, term_classes=2, effort=0.1, progress=False)
    se.write_report(fit, path)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        with timed() as loading:
            page.goto(path.as_uri())
        session, box = page.context.new_cdp_session(page), page.query_selector("#search")
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        typed = (query[:end] for query in _QUERIES for end in range(1, len(query) + 1))
        keys = [milliseconds(session, box, text) for text in typed]
        page.fill("#search", "")
        sorts = [milliseconds(session, each, None) for each in page.query_selector_all("th button")]
    seen = fit.summary().observed
    times = {
        "a key, median": np.median(keys, axis=0),
        "a key, worst": np.max(keys, axis=0),
        "a sort, worst": np.max(sorts, axis=0),
    }
    return {
        f"{name}: concepts, terms": f"{seen.concepts:,.0f}  {seen.pairs:,.0f}",
        f"{name}: page, loading": f"{path.stat().st_size / 1e6:.1f} MB  {loading.wall:.1f} s",
    } | {f"{name}: ms {k}: wall, CPU": f"{wall:.0f}  {cpu:.0f}" for k, (wall, cpu) in times.items()}


def large_pages(folder: Path, page: Path) -> Figures:
    """English has many short terms. Diseases, three times over, has long ones."""
    english, diseases = (
        pd.read_csv(folder / f"{name}.csv.gz", keep_default_na=False)
        for name in ("english", "diseases")
    )
    thrice = pd.concat(diseases.assign(concept=diseases.concept + mark) for mark in "abc")
    return in_the_browser("English", english, page) | in_the_browser("Diseases × 3", thrice, page)


def run(data: Path) -> Figures:
    """Time `synestimate report` against `synestimate fit`, and search large pages in Chromium."""
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "report.html"
        figures = large_pages(data / "terminologies", page)
        for table in _TABLES:
            figures |= against_the_fit(data / table, page)
    return figures


if __name__ == "__main__":
    main(run)
