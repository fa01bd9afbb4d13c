"""`write_report`: one HTML file that works offline."""

import base64
import hashlib
import math
import os
from functools import partial
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any, Unpack

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from synestimate._base.errors import InputError
from synestimate._base.options import spelt_out
from synestimate._base.outputs import (
    PAGE_ENDINGS,
    TABLE_ENDINGS,
    check_ending,
    check_writable,
    guarded,
    postponing_failure,
)
from synestimate._base.paths import Location, path_of
from synestimate._base.writing import free_names, write_bytes
from synestimate.annotations.withholding import Terms, checked_terms
from synestimate.checks.predictive import check_fit
from synestimate.fitting.options import (
    FitOptions,
)
from synestimate.report import (
    drawing,
    model_plots,
    plots,
    source_plots,
    tables,
    trust_plots,
    wording,
)
from synestimate.report.findings import Findings, gather, read_input
from synestimate.results.fit import Fit
from synestimate.results.outlook import MAX_MORE_SOURCES
from synestimate.terminology.export import write_table

_SCRIPTS = ("search", "sorting", "download", "rows", "list")
_DEFAULT_UNIT = "entries"
_DEFAULT_NAME = "report.html"


@spelt_out
def write_report(
    data: Any,
    path: Location | None = None,
    *,
    fit: Fit | None = None,
    assessment: pd.DataFrame | bool | None = None,
    backtest: pd.DataFrame | bool | None = None,
    title: str | None = None,
    about: str | None = None,
    unit: str | None = None,
    terms: Terms = "open",
    csv: Location | None = None,
    **options: Unpack[FitOptions],
) -> Path:
    """Write a report for a curator, and return its path. If that fails, its figures are printed.

    Args:
        data: as for `fit`, or a `Fit` or its file.
        path: the HTML file to write. By default report.html, or a numbered name if that is taken.
        fit: a fit of `data`, to save making one.
        assessment: a table from `assess`, or False to rest the answer on the one fit.
        backtest: a table from `backtest`, or False to skip it. The page says what was skipped.
        title: what the data are, for the heading.
        about: a sentence or two on where they come from, to go under it.
        unit: what a table without concepts counts, in the plural, such as "deaths".
        terms: "open" leaves out those that only licensed sources list; or "all", or "none".
        csv: a table file to write the list of concepts to as well.
    """
    terms, unit = checked_terms(terms), (unit or "").strip()
    page, listing = (None if each is None else path_of(each) for each in (path, csv))
    for output, endings in ((page, PAGE_ENDINGS), (listing, TABLE_ENDINGS)):
        if output:
            check_ending(output, endings)
            check_writable(output)
    if page is None:
        check_writable(*free_names(Path(), {_DEFAULT_NAME: b""}))
    with guarded(filter(None, (page, listing)), _paths_in(data, fit, options.get("mappings"))):
        table, fit = read_input(data, fit, options)
        if listing and table.concepts is None:
            raise InputError("This table has no concepts, so there is no list of them to write.")
        if unit and table.concepts is not None:
            raise InputError("A unit is for a table without concepts; this one counts their terms.")
        parts = gather(table, fit, assessment, backtest, options)
        findings = Findings(*parts, terms, unit or _DEFAULT_UNIT)
        content = render(findings, title, about).encode("utf-8", "replace")
        (page,) = [page] if page else free_names(Path(), {_DEFAULT_NAME: content})
        with postponing_failure(lambda: print(findings)):
            write_bytes(page, content)
        if listing and findings.concepts:
            write_table(findings.concepts.table(), listing)
    return page


def _paths_in(*inputs: Any) -> list[Path]:
    items = (x for each in inputs for x in (each if isinstance(each, list | tuple) else [each]))
    return [path_of(item) for item in items if isinstance(item, str | os.PathLike)]


def render(findings: Findings, title: str | None, about: str | None) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"count": "{:,.0f}".format, "percent": wording.percent}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    parts = (files(__package__) / "templates" / "scripts" / f"{name}.js" for name in _SCRIPTS)
    script = "\n".join(['"use strict";', *(part.read_text("utf-8") for part in parts)])
    fit, checks = findings.fit, check_fit(findings.fit)
    return environment.get_template("page.html").render(
        findings=findings,
        fit=fit,
        warnings=findings.plain.notices(map(wording.with_labels, findings.warnings)),
        noun=findings.noun,
        seen=fit.data.pair_count,
        title=title,
        about=about,
        checks=checks,
        pictures=_pictures(findings, checks),
        concepts=findings.concepts,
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
    picture = partial(drawing.picture, findings.plain)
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
