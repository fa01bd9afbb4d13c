"""`write_report`: the page, and the list of concepts, as files."""

from pathlib import Path
from typing import Any, Unpack

import pandas as pd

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
from synestimate._base.paths import Location, path_of, paths_in
from synestimate._base.writing import free_names, write_bytes
from synestimate.annotations.withholding import Terms, checked_terms
from synestimate.answer.calibration import Cases
from synestimate.curation.result import Gaps
from synestimate.fitting.options import FitOptions
from synestimate.report import gaps_page
from synestimate.report.findings import Findings
from synestimate.report.gathering import Asked, gather, read_input
from synestimate.report.page import render
from synestimate.results.fit import Fit
from synestimate.terminology.export import write_table

_DEFAULT_UNIT = "entries"
_DEFAULT_NAME = "report.html"


@spelt_out
def write_report(
    data: Any,
    path: Location | None = None,
    *,
    fit: Fit | None = None,
    audit: pd.DataFrame | Location | None = None,
    calibration: Cases | None = "default",
    assessment: pd.DataFrame | bool | None = False,
    backtest: pd.DataFrame | bool | None = False,
    title: str | None = None,
    about: str | None = None,
    unit: str | None = None,
    terms: Terms = "open",
    csv: Location | None = None,
    **options: Unpack[FitOptions],
) -> Path:
    """Write a report for a curator, and return its path. If that fails, its figures are printed.

    Args:
        data: as for `fit`, or its result, with or without strata, or that result's file. Or the
            result of `gaps`, for its page, which takes only `path`, `title` and `about`.
        path: the HTML file to write. By default report.html, or a numbered name if that is taken.
        fit: a fit of `data`, to save making one.
        audit: as for `Fit.answer`.
        calibration: likewise.
        assessment: a table from `assess`, or True to make one, which fits every model.
        backtest: a table from `backtest`, or True to make one, which does so for each source.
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
    if isinstance(data, Gaps):
        unused = (fit, audit, assessment, backtest, listing)
        if (
            options
            or unit
            or terms != "open"
            or any(e is not None and e is not False for e in unused)
        ):
            raise InputError("The page of `gaps` takes only a path, a title and `about`.")
        with guarded(filter(None, [page]), data.inputs):
            return _write_page(page, gaps_page.render(data, title, about), data)
    inputs = paths_in(data, fit, audit, calibration, options.get("mappings"))
    with guarded(filter(None, (page, listing)), inputs):
        table, finished = read_input(data, fit, options)
        if listing and table.concepts is None:
            raise InputError("This table has no concepts, so there is no list of them to write.")
        if unit and table.concepts is not None:
            raise InputError("A unit is for a table without concepts; this one counts their terms.")
        parts = gather(table, finished, Asked(calibration, audit, assessment, backtest), options)
        findings = Findings(*parts, terms, unit or _DEFAULT_UNIT)
        page = _write_page(page, render(findings, title, about), findings)
        if listing and findings.concepts:
            write_table(findings.concepts.table(), listing)
    return page


def _write_page(page: Path | None, text: str, findings: object) -> Path:
    content = text.encode("utf-8", "replace")
    (page,) = [page] if page else free_names(Path(), {_DEFAULT_NAME: content})
    with postponing_failure(lambda: print(findings)):
        write_bytes(page, content)
    return page
