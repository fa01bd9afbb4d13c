"""The findings as one HTML page that works offline."""

from functools import partial

import pandas as pd

from synestimate.answer.ranges import AUDITED
from synestimate.checks.predictive import check_fit
from synestimate.report import (
    drawing,
    model_plots,
    plots,
    source_plots,
    tables,
    trust_plots,
    wording,
)
from synestimate.report.findings import Findings
from synestimate.report.templating import fill
from synestimate.results import headline
from synestimate.results.outlook import MAX_MORE_SOURCES


def render(findings: Findings, title: str | None, about: str | None) -> str:
    checks = check_fit(findings.fit) if findings.fit else None
    return fill(
        "page.html",
        ["concepts"],
        {"span": headline.span},
        findings=findings,
        fit=findings.fit,
        noun=findings.noun,
        best=findings.best,
        seen=findings.best.observed,
        audited=findings.answers[max(headline.RANGES)].T.get(AUDITED),
        concepts=findings.concepts,
        title=title,
        about=about,
        checks=checks,
        pictures=_pictures(findings, checks),
        headline=headline,
        tables=tables,
        wording=wording,
        most_sources=MAX_MORE_SOURCES,
    )


def _pictures(findings: Findings, checks: pd.DataFrame | None) -> dict[str, drawing.Picture]:
    picture, level = partial(drawing.picture, findings.plain), findings.result.level
    drawn = {
        "completeness": picture(source_plots.share_bars, findings.completeness(level), "sources"),
        "overlaps": picture(source_plots.overlap_grid, findings.overlap),
    }
    if (fit := findings.fit) is None:
        shares = findings.completeness_of_strata(level)
        return drawn | {"strata": picture(source_plots.share_bars, shares, "strata")}
    drawn["accumulation"] = picture(source_plots.plot_accumulation, fit)
    if not fit.regression:
        drawn["profiles"] = picture(model_plots.plot_profiles, fit)
    drawn["checks"] = picture(plots.plot_checks, checks)
    if len(fit.selection) > 1:
        drawn["search"] = picture(model_plots.plot_search, fit)
    if (assessment := findings.assessment) is not None:
        drawn["assessment"] = picture(trust_plots.plot_assessment, assessment, fit.data.pair_count)
    if len(findings.tested):
        drawn["backtest"] = picture(trust_plots.plot_backtest, findings.tested)
    return drawn
