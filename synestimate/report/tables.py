"""The report's tables, as text under plain headings. The first column names the row."""

import math

import pandas as pd

from synestimate.annotations.inspection import inspect
from synestimate.checks.backtesting import summarise_backtest
from synestimate.report.drawing import MOST_SOURCES
from synestimate.report.findings import Findings
from synestimate.report.wording import KINDS, describe, percent, rounded, span

GOAL = 0.9
_MOST_CHECKS = 50

# A cell may have a second line, in small print.
Cell = str | tuple[str, str]
Rows = list[dict[str, Cell]]


def totals(findings: Findings) -> Rows:
    return [
        {
            "Total": findings.plain(str(name).capitalize()),
            "Listed": f"{row.observed:,.0f}",
            "At least": rounded(row.at_least, row.observed, math.floor),
            **_estimate(row, row.observed),
        }
        for name, row in findings.fit.summary().iterrows()
    ]


def estimators(assessment: pd.DataFrame, seen: float) -> Rows:
    return [
        {"Method, and what it assumes": describe(str(name)), **_estimate(row, seen)}
        for name, row in assessment.iterrows()
    ]


def backtest(tested: pd.DataFrame) -> Rows:
    return [
        {
            "Source": str(name),
            "True size": f"{row.truth:,.0f}",
            "Seen by the others": f"{row.observed:,.0f}",
            "At least": rounded(row.at_least, row.observed, math.floor),
            **_estimate(row.rename({"consensus": "estimate"}), row.observed),
        }
        for name, row in tested.iterrows()
    ]


def backtest_by_method(table: pd.DataFrame) -> Rows:
    return [
        {
            "Method": describe(str(name)).label,
            "Typical factor": f"{row.median_factor:.2f}",
            "Worst factor": f"{row.worst_factor:.2f}",
            "Too high": _out_of(row.above_truth, row.cases),
            "Range held": _out_of(row.covered, row.cases),
        }
        for name, row in summarise_backtest(table).query("cases > 0").iterrows()
    ]


def completeness(findings: Findings) -> Rows:
    return [
        {
            "Source": str(name),
            "Lists": f"{row.listed:,.0f}",
            "Share": f"{row.estimate:.1%}",
            "Range": f"{row.lower:.1%} to {row.upper:.1%}",
        }
        for name, row in findings.completeness.iterrows()
    ]


def overlaps(findings: Findings) -> Rows:
    sources = inspect(findings.fit.whole).sources.loc[findings.completeness.index]
    return [
        {
            "Source": str(name),
            "Only here": f"{row.only_here:,}",
            "Closest source": row.closest or "none",
            "Shared with it": (f"{row.shared * row.kept:,.0f}", percent(row.shared)),
        }
        for name, row in sources.iterrows()
    ]


def overlap_counts(findings: Findings) -> Rows:
    names = findings.completeness.index[:MOST_SOURCES]
    shared = inspect(findings.fit.whole).overlap.loc[names, names]
    return [
        {"": str(name), **{other: f"{count:,}" for other, count in row.items()}}
        for name, row in shared.iterrows()
    ]


def next_sources(findings: Findings) -> Rows:
    added = findings.fit.next_source().sort_values("estimate", ascending=False)
    needed = findings.fit.sources_needed(GOAL)
    return [
        {
            "One more like": str(name),
            "Would add": (rounded(row.estimate), span(row)),
            f"How many for {GOAL:.0%}": _sources(needed.loc[name]),
        }
        for name, row in added.iterrows()
    ]


def misfits(checks: pd.DataFrame) -> Rows:
    worst = checks[checks.outside].sort_values("z", key=abs, ascending=False).head(_MOST_CHECKS)
    return [
        {
            "Count": f"{KINDS[row.statistic].capitalize()}: {row.level}",
            "Observed": f"{row.observed:,}",
            "Predicted": f"{row.predicted:,.0f}",
            "Range": f"{row.lower:,.0f} to {row.upper:,.0f}",
        }
        for _, row in worst.iterrows()
    ]


def reading(findings: Findings) -> Rows:
    return [
        {"Source": str(name), **{str(step).capitalize(): f"{n:,}" for step, n in row.items()}}
        for name, row in findings.fit.data.reading.iterrows()
    ]


def _estimate(row: pd.Series, seen: float) -> dict[str, Cell]:
    if pd.isna(row.estimate):
        return {"Estimate and range": "does not apply"}
    return {"Estimate and range": (rounded(row.estimate, seen), span(row, seen))}


def _out_of(count: float, cases: float) -> str:
    return "–" if pd.isna(count) else f"{count:.0f}/{cases:.0f}"


def _sources(needed: pd.Series) -> Cell:
    if math.isinf(needed.lower):
        return "out of reach"
    estimate = "out of reach" if math.isinf(needed.estimate) else f"{needed.estimate:,.0f}"
    upper = "or more" if math.isinf(needed.upper) else f"to {needed.upper:,.0f}"
    return estimate, f"{needed.lower:,.0f} {upper}"
