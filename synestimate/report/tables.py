"""The report's tables, as text under plain headings. The first column names the row."""

import math

import numpy as np
import pandas as pd

from synestimate._base.rounding import percent, rounded
from synestimate.answer.ranges import AUDITED
from synestimate.checks.backtesting import summarise_backtest
from synestimate.report.drawing import MOST_SOURCES
from synestimate.report.findings import Findings
from synestimate.report.wording import KINDS, describe, heading
from synestimate.results.covariates import each_category
from synestimate.results.fit import Fit
from synestimate.results.headline import span

GOAL = 0.9
_MOST_CHECKS = 50

# A cell may have a second line, in small print.
Cell = str | tuple[str, str]
Rows = list[dict[str, Cell]]


def answer(findings: Findings) -> Rows:
    return [
        {
            "Total": _total(findings, name),
            "Listed": f"{row.observed:,.0f}",
            "At least": rounded(row.at_least, row.observed, math.floor),
            "Answer": rounded(row.estimate, row.observed),
            **{heading(level): span(each.loc[name]) for level, each in findings.answers.items()},
        }
        for name, row in findings.totals.iterrows()
    ]


def strata(findings: Findings, by: str | None = None) -> Rows:
    """With `by`, a row that has a stratum without an answer has none either."""
    tables = {level: findings.by_stratum(level, by) for level in findings.answers}
    return [
        {
            f"By {by}" if by else "Stratum": str(name),
            "Listed": f"{row.observed:,.0f}",
            "Answer": ("none", row.skipped) if row.skipped else rounded(row.estimate, row.observed),
            **{heading(p): "–" if row.skipped else span(t.loc[name]) for p, t in tables.items()},
        }
        for name, row in tables[max(tables)].iterrows()
    ]


def groups(fit: Fit) -> dict[str, Rows]:
    return {
        name: [
            {name: str(level), "Listed": f"{row.observed:,.0f}", **_estimate(row, row.observed)}
            for level, row in table.iterrows()
        ]
        for name, table in each_category(fit).items()
    }


def odds_ratios(fit: Fit) -> Rows:
    assert fit.regression
    ratios = np.exp(fit.effects().iloc[: len(fit.regression.design.effects)].clip(-700, 700))
    return [
        {"Effect": str(name), "Odds ratio": (f"{ratio:.3g}", f"{lower:.3g} to {upper:.3g}")}
        for name, ratio, lower, upper in ratios.itertuples()
    ]


def posterior(findings: Findings) -> Rows:
    return [
        {
            "Total": _total(findings, name),
            "Listed": f"{row.observed:,.0f}",
            **_estimate(row, row.observed),
        }
        for name, row in findings.posterior.iterrows()
    ]


def estimators(findings: Findings) -> Rows:
    assert findings.assessment is not None
    rows: Rows = []
    for name, row in findings.assessment.iterrows():
        label, assumption = describe(str(name))
        method = label, findings.plain(assumption)
        rows.append(
            {"Method, and what it assumes": method, **_estimate(row, findings.best.observed)}
        )
    return rows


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
    tables = {level: findings.completeness(level) for level in findings.answers}
    return [
        {
            "Source": str(name),
            "Lists": f"{row.listed:,.0f}",
            "Share": share(row.estimate),
            **{
                heading(level): f"{share(each.lower[name])} to {share(each.upper[name])}"
                for level, each in tables.items()
            },
        }
        for name, row in tables[max(tables)].iterrows()
    ]


def overlaps(findings: Findings) -> Rows:
    rows: Rows = []
    for name, alone in findings.only_here[findings.overlap.index].items():
        others, size = findings.overlap[name].drop(name), findings.overlap.loc[name, name]
        rows.append(
            {
                "Source": str(name),
                "Only here": f"{alone:,}",
                "Closest source": others.idxmax() if others.any() else "none",
                "Shared with it": (f"{others.max():,}", percent(others.max() / size)),
            }
        )
    return rows


def overlap_counts(findings: Findings) -> Rows:
    return [
        {"": str(name), **{other: f"{count:,}" for other, count in row.items()}}
        for name, row in findings.overlap.iloc[:MOST_SOURCES, :MOST_SOURCES].iterrows()
    ]


def next_sources(fit: Fit) -> Rows:
    added = fit.next_source().sort_values("estimate", ascending=False).assign(observed=0)
    needed = fit.sources_needed(GOAL)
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


def reading(fit: Fit) -> Rows:
    return [
        {"Source": str(name), **{str(step).capitalize(): f"{n:,}" for step, n in row.items()}}
        for name, row in fit.data.reading.iterrows()
    ]


def share(part: float) -> str:
    return "<0.1%" if part < 0.0005 else f"{part:.1%}"


def _total(findings: Findings, name: str) -> str:
    return "Pairs of listed concepts" if name == AUDITED else findings.plain(name.capitalize())


def _estimate(row: pd.Series, seen: float) -> dict[str, Cell]:
    if pd.isna(row.estimate):
        return {"Estimate and range": "does not apply"}
    limits = pd.Series({"observed": seen, "lower": row.lower, "upper": row.upper})
    return {"Estimate and range": (rounded(row.estimate, seen), span(limits))}


def _out_of(count: float, cases: float) -> str:
    return "–" if pd.isna(count) else f"{count:.0f}/{cases:.0f}"


def _sources(needed: pd.Series) -> Cell:
    if math.isinf(needed.lower):
        return "out of reach"
    estimate = "out of reach" if math.isinf(needed.estimate) else f"{needed.estimate:,.0f}"
    upper = "or more" if math.isinf(needed.upper) else f"to {needed.upper:,.0f}"
    return estimate, f"{needed.lower:,.0f} {upper}"
