"""`write_report`: one HTML file that works offline."""

import base64
import hashlib
import math
import os
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from synestimate._base.errors import InputError
from synestimate._base.writing import replacing
from synestimate.checks.predictive import check_fit
from synestimate.inference.accumulation import MAX_MORE_SOURCES
from synestimate.inference.result import Fit
from synestimate.outputs import check_outputs
from synestimate.report import model_plots, plots, source_plots, tables, trust_plots, wording
from synestimate.report.findings import Findings, gather, read_input
from synestimate.report.pictures import picture
from synestimate.terminology.export import FORMULA, check_output, write_table
from synestimate.terminology.options import Location

ROWS_AT_ONCE = 25


def write_report(
    data: Any,
    path: Location,
    *,
    fit: Fit | None = None,
    assessment: pd.DataFrame | bool | None = None,
    backtest: pd.DataFrame | bool | None = None,
    title: str | None = None,
    csv: Location | None = None,
    **keywords: Any,
) -> None:
    """Write a report for a curator. An older file is replaced whole or not at all.

    Args:
        data: as for `fit`, or a `Fit` or its file.
        path: the HTML file to write.
        fit: a fit of `data`, to save making one.
        assessment: a table from `assess`, or False to rest the answer on the one fit.
        backtest: a table from `backtest`, or False to skip it. The page says what was skipped.
        title: what the data are, for the heading.
        csv: a table file to write the list of concepts to as well.
        **keywords: those of `fit`.
    """
    page, listing = Path(path), None if csv is None else Path(csv)
    _check_outputs(page, listing, data, keywords.get("mappings"))
    table, fit = read_input(data, fit, keywords)
    if listing and table.concepts is None:
        raise InputError("This table has no concepts, so there is no list of them to write.")
    findings = gather(table, fit, assessment, backtest, keywords)
    text = render(findings, title)
    with replacing(page) as temporary:
        temporary.write_text(text, "utf-8", "replace")
    if listing and findings.missing is not None:
        write_table(findings.missing, listing)


def _check_outputs(page: Path, listing: Path | None, *inputs: Any) -> None:
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"Cannot write {page}: a report's name must end in .html.")
    check_output(listing)
    items = (x for each in inputs for x in (each if isinstance(each, list | tuple) else [each]))
    paths = [Path(item).expanduser() for item in items if isinstance(item, str | os.PathLike)]
    check_outputs([page, listing], paths)


def render(findings: Findings, title: str | None) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"count": "{:,.0f}".format, "percent": wording.percent}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    script = (files(__package__) / "templates" / "concepts.js").read_text("utf-8")
    fit, checks = findings.fit, check_fit(findings.fit)
    return environment.get_template("page.html").render(
        findings=findings,
        fit=fit,
        noun=findings.noun,
        seen=fit.data.pair_count,
        title=title,
        checks=checks,
        pictures=_pictures(findings, checks),
        concepts=None if findings.missing is None else _concepts(findings.missing),
        tables=tables,
        wording=wording,
        floor=math.floor,
        most_sources=MAX_MORE_SOURCES,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=version("synestimate"),
    )


def _pictures(findings: Findings, checks: pd.DataFrame) -> dict[str, Any]:
    fit, assessment = findings.fit, findings.assessment
    drawn = {
        "completeness": picture(source_plots.plot_completeness, findings.completeness),
        "overlaps": picture(source_plots.plot_overlaps, fit),
        "accumulation": picture(source_plots.plot_accumulation, fit),
        "profiles": picture(model_plots.plot_profiles, fit),
        "checks": picture(plots.plot_checks, checks),
    }
    if len(fit.selection) > 1:
        drawn["search"] = picture(model_plots.plot_search, fit)
    if assessment is not None:
        drawn["assessment"] = picture(trust_plots.plot_assessment, assessment, fit.data.pair_count)
    if len(findings.tested):
        drawn["backtest"] = picture(trust_plots.plot_backtest, findings.tested)
    return drawn


def _concepts(missing: pd.DataFrame) -> dict[str, Any]:
    """What the page's script needs."""
    return {
        "columns": list(missing.columns),
        "rows": missing.to_numpy(object).tolist(),
        "step": ROWS_AT_ONCE,
        "formula": f"^{FORMULA}",
    }
