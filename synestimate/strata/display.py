"""A stratified fit as sections to print, and as plain data for JSON."""

import json
from typing import Any

import pandas as pd

from synestimate._base.notices import for_json
from synestimate.results import display
from synestimate.results.display import IF_RIGHT, Section, shown
from synestimate.results.headline import headline
from synestimate.strata.answers import PooledAnswer


def sections(answer: PooledAnswer) -> list[Section]:
    result, percent = answer.result, f"{100 * answer.result.level:g}%"
    heading = f"{len(result.sources)} sources; {percent} intervals from {result.interval_label}"
    by_stratum = [f"{result.main_total.capitalize()} by stratum:"]
    table = shown(answer.by_stratum()).assign(sources=result.by_stratum().sources)
    skipped = table.pop("skipped")
    table = (table.assign(skipped=skipped) if skipped.any() else table).rename_axis(index=None)
    basis = f"{percent} ranges, the sums of the strata's, from {answer.basis}"
    model = Section([IF_RIGHT, heading], result.summary().drop(columns="at_least"))
    return [
        Section(headline(answer.table)),
        Section([basis if answer.calibrated else heading], shown(answer.table())),
        Section(by_stratum, table),
        *[model] * answer.calibrated,
        *(Section([f"Note: {note}"]) for note in result.notes),
        *(Section([f"Warning: {warning}"]) for warning in answer.all_warnings),
    ]


def as_dict(answer: PooledAnswer) -> dict[str, Any]:
    result, table, strata = answer.result, answer.table(), {}
    summary = result.summary().assign(at_least=table.at_least)
    totals = {name: _plain(result.by_stratum(name)[summary.columns]) for name in summary.index}
    for name, part in result.strata.items():
        seen = {"totals": {total: rows[name] for total, rows in totals.items()}}
        fitted = {} if part.fit is None else display.as_dict(answer.answers[name], "default")
        strata[name] = seen | {"sources": list(part.sources), "skipped": part.obstacle} | fitted
    return {
        "answer": _plain(table),
        "answer_basis": answer.basis,
        "totals": _plain(summary),
        "strata": strata,
        "level": result.level,
        "interval": result.interval_label,
        "converged": result.converged,
        "sources": list(result.sources),
        **for_json(answer.all_warnings, result.notes),
    }


def _plain(table: pd.DataFrame) -> dict[str, Any]:
    """Rows by name, with None for NaN."""
    return json.loads(table.to_json(orient="index", double_precision=15))
