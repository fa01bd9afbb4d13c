"""Rows that sum up a table, and are no part of it."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.notices import some
from synestimate.terminology.log import Log
from synestimate.terminology.strings import is_blank, to_arrow, to_series
from synestimate.terminology.tables import COUNT_COLUMNS, Table
from synestimate.terminology.values import is_text, looks_like_flags

_TOTAL = "(?:grand |sub-? ?|column |overall )?(?:totals?|totale|totaal|gesamt|summe|sum)"
_LABEL = re.compile(rf"(?i){_TOTAL}(?:[ :(].{{0,30}})?|.{{1,30}} total|all|overall|n|count|σ")
_BARE_LABEL = re.compile(rf"(?i){_TOTAL}\W*(?:n ?= ?)?[\d,. ]*(?:rows|terms|records)?\)?")
_NUMBER = re.compile(r"(?i)(?:n ?= ?)?(\d[\d,. ]*?)(?:%| (?:rows|terms|concepts|sources|items))?")
_LAST_ROWS, _MOST_LABELLED = 3, 1000


def without_totals(table: Table, log: Log) -> Table:
    """Leave out a row whose numbers are the table's totals, and refuse one that only says so."""
    first, height = to_series(to_arrow(table.cells.iloc[:, 0])), len(table.cells)
    if height < 3:
        return table
    labelled = np.flatnonzero(first.str.contains("total|^sum", case=False))[:_MOST_LABELLED]
    places = sorted({0, *range(height - _LAST_ROWS, height), *labelled.tolist()})
    rows = table.cells.iloc[places].astype("str").fillna("").to_numpy().tolist()
    claims = {p: claim for p, row in zip(places, rows, strict=True) if (claim := _claim(row))}
    if not claims:
        return table
    declared = [place for place, (label, _) in claims.items() if label]
    totals = []
    for place, (label, numbers) in claims.items():
        others = table.cells.iloc[np.delete(np.arange(height), [place, *declared])]
        sums = {name: n for name, n in zip(others, numbers, strict=True) if n is not None}
        if _is_ordinary(others, sums, label):
            continue
        if sums and all(n in _totals(others, name) for name, n in sums.items()):
            totals.append(place)
        elif label and not sums:
            totals += [place] * (place == height - 1)
        elif re.search(_TOTAL, label.lower()):
            row = table.cells.index[place]
            raise InputError(
                f"{table.origin}, row {row}: {label!r} seems to be a row of totals, but its "
                f"numbers are not those of the other rows. Leave it out with --skip-rows {row}, "
                "or give --as-is totals if it is data."
            )
    if not totals:
        return table
    rows = some(table.cells.index[totals])
    log.note("totals_dropped", f"{table.origin}: left out the totals in row {rows}.")
    return replace(table, cells=table.cells.iloc[np.delete(np.arange(height), totals)])


def _claim(row: list[str]) -> tuple[str, list[float | None]] | None:
    """The label, if any, and the numbers of a row that holds nothing else."""
    cells = [cell.strip() for cell in row]
    numbers = [_number(cell) for cell in cells]
    words = {c for c, n in zip(cells, numbers, strict=True) if n is None} - {"", "-", "–", "NA"}
    label = next(iter(words)) if len(words) == 1 else ""
    if not _LABEL.fullmatch(label) and not _BARE_LABEL.fullmatch(label):
        # Whatever its words, a row whose numbers all prove to be totals is none of the data.
        return ("", numbers) if sum(n is not None and n > 1 for n in numbers) > 1 else None
    # In "7,Total" the word is the name of concept 7.
    if numbers[0] is not None and "" not in cells and sum(n is not None for n in numbers) == 1:
        return None
    pattern = _LABEL if any(n is not None for n in numbers) else _BARE_LABEL
    return (label, numbers) if pattern.fullmatch(label) else None


def _number(cell: str) -> float | None:
    if not (match := _NUMBER.fullmatch(cell)):
        return None
    return float(re.sub(r"\D", "", re.sub(r"[.,]0{1,2}$", "", match[1]))[:30])


def _is_ordinary(others: pd.DataFrame, sums: dict[str, float], label: str) -> bool:
    """Whether a row could be that of an item or concept named "total" or "all"."""
    lists = [n for name, n in sums.items() if looks_like_flags(others[name])]
    if lists:
        return max(lists) <= 1
    if not label or (sums and not re.search(_TOTAL, label.lower())):
        return not all(is_text(others[name]) for name in sums)
    return False


def _totals(others: pd.DataFrame, name: str) -> set[float]:
    """What may stand under a column: its sum, plain or by the counts, or how many cells it has."""
    numbers = _numbers(others[name])
    totals = {float(numbers.sum())}
    if count := Table(others, "").find(*COUNT_COLUMNS):
        totals.add(float((numbers * _numbers(others[count])).sum()))
    if not looks_like_flags(others[name]):
        filled = others[name][~is_blank(to_arrow(others[name]))]
        totals |= {len(others), len(filled), filled.nunique()}
    return totals


def _numbers(column: pd.Series) -> pd.Series:
    text = column.astype("str").str.strip().str.lower()
    return pd.to_numeric(text.mask(text.isin(["true", "t", "yes", "y"]), "1"), errors="coerce")
