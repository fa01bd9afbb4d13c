"""The answer in plain words."""

import math
from collections.abc import Callable

import pandas as pd

from synestimate._base.rounding import percent, rounded
from synestimate.answer.ranges import AUDITED

RANGES = {0.8: "Likely", 0.95: "Cannot be ruled out"}
SCOPE_OF_AUDIT = (
    "An audit counts what a search as careful as the curator's would find, and only for concepts "
    "that are seen. The pairs of unseen concepts keep their calibrated range."
)


def headline(
    answer_at: Callable[[float | None], pd.DataFrame], total: str | None = None
) -> list[str]:
    """Lines on one total: the figure to quote, what is sure, likely, and not ruled out."""
    tables = {level: answer_at(level) for level in RANGES}
    widest = tables[max(tables)]
    noun = total or ("pairs" if "pairs" in widest.index else "items")
    best = widest.loc[noun]
    # A fit's own level may be wider still, and its range is printed below.
    seen, floor = best.observed, min(best.at_least, answer_at(None).at_least[noun])
    lines = [
        f"Answer: about {rounded(best.estimate, seen)} {noun}. The sources list {seen:,.0f}, so "
        f"{percent(best.undocumented)} are undocumented.",
        f"All but sure: at least {rounded(floor, seen, math.floor)}.",
    ]
    for level, table in tables.items():
        row = table.loc[noun]
        lines.append(
            f"{RANGES[level]} ({level:.0%}): {span(row)}, with "
            f"{percent(row.undocumented_lower)} to {percent(row.undocumented_upper)} undocumented."
        )
    if AUDITED in widest.index:
        row = widest.loc[AUDITED]
        lines.append(
            f"Audited: the seen concepts have about {rounded(row.estimate, seen)} pairs "
            f"({max(tables):.0%}: {span(row)}). {SCOPE_OF_AUDIT}"
        )
    return lines


def span(row: pd.Series) -> str:
    """A total's range, rounded outwards."""
    lower = rounded(row.lower, row.observed, math.floor)
    return f"{lower} to {rounded(row.upper, row.observed, math.ceil)}"
