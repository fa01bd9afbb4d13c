"""A stratified fit as sections to print, and as plain data for JSON."""

import json
from typing import Any

import pandas as pd

from synestimate._base.notices import for_json
from synestimate.results import display
from synestimate.results.display import IF_RIGHT, Section, shown
from synestimate.results.headline import headline
from synestimate.strata.answers import PooledAnswer
from synestimate.strata.pooling import Strata


def sections(answer: PooledAnswer) -> list[Section]:
    result, percent = answer.result, f"{100 * answer.result.level:g}%"
    heading = f"{len(result.sources)} sources; {percent} intervals from {result.interval_label}"
    tables = [answer.by_stratum().assign(sources=result.by_stratum().sources)]
    tables += [answer.by_stratum(by=name) for name in result.columns]
    sums = "" if result.pool else ", the sums of the strata's,"
    basis = f"{percent} ranges{sums} from {answer.basis}"
    model = Section([IF_RIGHT, heading], result.summary().drop(columns="at_least"))
    return [
        Section(headline(answer.table)),
        Section([basis if answer.calibrated else heading], shown(answer.table())),
        *(_parts(result.main_total, table) for table in tables),
        *[model] * answer.calibrated,
        *_diagnostics(result),
        *(Section([f"Note: {note}"]) for note in result.notes),
        *(Section([f"Warning: {warning}"]) for warning in answer.all_warnings),
    ]


def _parts(noun: str, answers: pd.DataFrame) -> Section:
    table = shown(answers).drop(columns="skipped").rename_axis(index=None)
    table = table.assign(skipped=answers.skipped) if answers.skipped.any() else table
    return Section([f"{noun.capitalize()} by {answers.index.name}:"], table)


def _diagnostics(result: Strata) -> list[Section]:
    if not result.pool or not (sampled := result.pool.fit.sampled):
        return []
    return [Section([f"Diagnostics ({sampled.divergences:,} divergences):"], sampled.diagnostics)]


def as_dict(answer: PooledAnswer) -> dict[str, Any]:
    result, table, strata = answer.result, answer.table(), {}
    summary = result.summary().assign(at_least=table.at_least)
    totals = {name: _plain(result.by_stratum(name)[summary.columns]) for name in summary.index}
    answers = {name: _plain(answer.by_stratum(name)) for name in summary.index if result.pool}
    for (name, part), skipped in zip(result.strata.items(), result.skipped, strict=True):
        seen = {"totals": {total: rows[name] for total, rows in totals.items()}}
        fitted = {} if part.fit is None else display.as_dict(answer.answers[name], "default")
        if result.pool:
            fitted = {"answer": {k: {c: x[name][c] for c in table} for k, x in answers.items()}}
        strata[name] = seen | {"sources": list(part.sources), "skipped": skipped} | fitted
    margins = {
        column: {
            key: {total: _plain(of.by_stratum(total, by=column)) for total in summary.index}
            for key, of in (("answer", answer), ("totals", result))
        }
        for column in result.columns
    }
    whole = display.as_dict(answer.answers[""], "default") if result.pool else {}
    return {key: whole[key] for key in ("model", "prior", "method", "nuts") if key in whole} | {
        "answer": _plain(table),
        "answer_basis": answer.basis,
        "totals": _plain(summary),
        "strata": strata,
        "margins": margins,
        "pooled": result.pooled,
        "level": result.level,
        "interval": result.interval_label,
        "converged": result.converged,
        "sources": list(result.sources),
        **for_json(answer.all_warnings, result.notes),
    }


def _plain(table: pd.DataFrame) -> dict[str, Any]:
    """Rows by name, with None for NaN."""
    return json.loads(table.to_json(orient="index", double_precision=15))
