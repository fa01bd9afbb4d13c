"""A stratified fit as text, as HTML for a notebook, and as plain data for JSON."""

import json
import textwrap
from html import escape
from typing import Any

import pandas as pd

from synestimate._base.notices import for_json
from synestimate.results.display import formatted
from synestimate.strata.pooling import Strata


def _sections(result: Strata) -> list[tuple[str, pd.DataFrame | None]]:
    table = result.by_stratum()
    strata = formatted(table).mask(table.isna(), "–").rename_axis(index=None)
    heading = (
        f"{len(result.sources)} sources; {100 * result.level:g}% intervals from "
        f"{result.interval_label}"
    )
    return [
        (heading, formatted(result.summary())),
        (
            f"{result.main_total.capitalize()} by stratum:",
            strata if table.skipped.any() else strata.drop(columns="skipped"),
        ),
        *((f"Note: {note}", None) for note in result.notes),
        *((f"Warning: {warning}", None) for warning in result.warnings),
    ]


def as_text(result: Strata) -> str:
    return "\n\n".join(
        textwrap.fill(sentence, 100) + ("" if table is None else f"\n{table.to_string()}")
        for sentence, table in _sections(result)
    )


def as_html(result: Strata) -> str:
    parts = (
        f"<p>{escape(sentence)}</p>{'' if table is None else table.to_html(escape=True)}"
        for sentence, table in _sections(result)
    )
    return f"<div>{''.join(parts)}</div>"


def as_dict(result: Strata) -> dict[str, Any]:
    summary, strata = result.summary(), {}
    totals = {name: _plain(result.by_stratum(name)[summary.columns]) for name in summary.index}
    for name, part in result.strata.items():
        seen = {"totals": {total: rows[name] for total, rows in totals.items()}}
        fitted = {} if part.fit is None else part.fit.to_dict()
        strata[name] = seen | {"sources": list(part.sources), "skipped": part.obstacle} | fitted
    return {
        "totals": _plain(summary),
        "strata": strata,
        "level": result.level,
        "interval": result.interval_label,
        "converged": result.converged,
        "sources": list(result.sources),
        **for_json(result.warnings, result.notes),
    }


def _plain(table: pd.DataFrame) -> dict[str, Any]:
    """Rows by name, with None for NaN."""
    return json.loads(table.to_json(orient="index", double_precision=15))
