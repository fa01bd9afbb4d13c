"""Strata that are given by concept: a mapping, a Series, or a table of two columns."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.notices import counted, some
from synestimate.annotations.strata_column import one_per_concept, stratum_names
from synestimate.terminology.formats.plain import roles
from synestimate.terminology.header import column_key
from synestimate.terminology.identifiers import standardise
from synestimate.terminology.log import Log
from synestimate.terminology.strings import fold_term, to_arrow, to_series
from synestimate.terminology.tables import Table, as_table, read_table

_STRATUM_COLUMNS = ("stratum", "strata", "group", "branch")


def strata_of(
    ids: NDArray[np.object_], groups: Any, encoding: str, log: Log
) -> NDArray[np.object_]:
    """The stratum of each concept; empty where `groups` gives none."""
    known = _read_groups(groups, ids, encoding, log).to_dict()
    # Alignment respells identifiers, as MeSH:D1 to MESH:D1, and folds headwords.
    spellings: dict[str, list[str]] = {}
    for concept in known:
        spellings.setdefault(_key(concept), []).append(concept)

    def entry(concept: str) -> str | None:
        alike = [concept] if concept in known else spellings.get(_key(concept), [])
        return alike[0] if len({known[each] for each in alike}) == 1 else None

    entries = list(map(entry, ids))
    if not any(entries):
        raise InputError(
            f"No concept of the data ({some(ids, 3)}) is among those that have a stratum "
            f"({some(known, 3) or 'there are none'})."
        )
    if unused := sorted(set(known).difference(entries)):
        amount = counted(len(unused), "identifier")
        log.note(
            "strata_unused", f"The strata give {amount} that the data lack: {some(unused, 3)}."
        )
    return np.array([known.get(each, "") for each in entries], object)


def _key(concept: str) -> str:
    return fold_term(standardise(concept))


def _read_groups(groups: Any, ids: NDArray[np.object_], encoding: str, log: Log) -> pd.Series:
    if isinstance(groups, Mapping | pd.Series):
        series = groups if isinstance(groups, pd.Series) else pd.Series(dict(groups))
        log.notes.extend(series.attrs.get("notes", []))
        log.warnings.extend(series.attrs.get("warnings", []))
        if any(isinstance(value, list | set | tuple) for value in series):
            raise InputError("`strata` must give one stratum for each concept, not a collection.")
        concepts = to_series(to_arrow(series.index.to_series())).str.strip()
        return one_per_concept(
            concepts,
            stratum_names(series, log),
            lambda _, problem: InputError(f"In `strata`, {problem}"),
        )
    if isinstance(groups, pd.DataFrame):
        table = as_table(groups, log, "The table of strata")
    else:
        table = _with_first_row(
            read_table(File(Path(groups).expanduser(), encoding), log), ids, log
        )
    concept, stratum = _columns(table)
    names = stratum_names(table.cells[stratum], log)
    return one_per_concept(
        table.required(column_key(concept)), names, partial(table.fault, stratum)
    )


def _with_first_row(table: Table, ids: NDArray[np.object_], log: Log) -> Table:
    """In a file without a header, the reader has taken the first concept for one."""
    first = list(table.cells.columns)
    if len(first) != 2 or roles(table).get("concept") or _key(first[0]) not in map(_key, ids):
        return table
    log.note(
        "no_header", f"{table.origin} has no header: its columns were read as concept and stratum."
    )
    cells = pd.concat([pd.DataFrame([first], [table.cells.index[0] - 1], first), table.cells])
    return Table(cells.set_axis(["concept", "stratum"], axis=1), table.origin)


def _columns(table: Table) -> tuple[str, str]:
    concept, stratum = roles(table).get("concept"), table.find(*_STRATUM_COLUMNS)
    if concept and stratum:
        return concept, stratum
    if len(table.cells.columns) != 2:
        remedy = "Give it just two columns, or name two of them concept and stratum."
        raise table.missing("stratum" if concept else "concept", remedy=remedy)
    first, second = table.cells.columns
    return (second, first) if concept == second or stratum == first else (first, second)
