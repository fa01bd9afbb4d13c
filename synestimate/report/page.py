"""The findings as one HTML page that works offline."""

import base64
import hashlib
import math
from functools import partial
from importlib.metadata import version
from importlib.resources import files

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from synestimate._base.notices import some
from synestimate._base.rounding import percent, rounded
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
from synestimate.results import headline
from synestimate.results.outlook import MAX_MORE_SOURCES

_SCRIPTS = ("search", "sorting", "download", "rows", "list")


def render(findings: Findings, title: str | None, about: str | None) -> str:
    parts = (files(__package__) / "templates" / "scripts" / f"{name}.js" for name in _SCRIPTS)
    script = "\n".join(['"use strict";', *(part.read_text("utf-8") for part in parts)])
    checks = check_fit(findings.fit) if findings.fit else None
    return (
        _environment()
        .get_template("page.html")
        .render(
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
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "count": "{:,.0f}".format,
        "percent": percent,
        "rounded": rounded,
        "rounded_down": partial(rounded, towards=math.floor),
        "some": some,
        "span": headline.span,
    }
    environment.globals |= {
        "headline": headline,
        "tables": tables,
        "wording": wording,
        "most_sources": MAX_MORE_SOURCES,
        "version": version("synestimate"),
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment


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
