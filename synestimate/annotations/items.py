"""Capture tables that name their items, in which one item may have several rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_PATTERN_CELLS, MAX_SOURCES, check_limit
from synestimate._base.notices import counted, some
from synestimate.terminology.formats.wide import REMARKS, is_wide, read_flags, source_columns
from synestimate.terminology.header import column_key
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions
from synestimate.terminology.placeholders import PLACEHOLDERS
from synestimate.terminology.reading import Input
from synestimate.terminology.sources import SourceChoice
from synestimate.terminology.table_options import doubts
from synestimate.terminology.tables import COUNT_COLUMNS, Table
from synestimate.terminology.values import is_text

_ITEM_COLUMNS = ("item", "id", "identifier")


def by_item(
    inputs: list[Input], kept: Sequence[str], options: ReadingOptions, log: Log
) -> list[Input]:
    """Tables that name their items as one 0/1 table with a row for each; others as they are.

    `kept` names further columns, such as the strata, that say something of each item.
    """
    tables = [each for each in inputs if isinstance(each, Table)]
    keys = set(map(column_key, kept))
    stated = "item" in options["columns"]
    if len(tables) < len(inputs) or not (stated or all(_is_long(t, keys) for t in tables)):
        return inputs
    choice = SourceChoice.of(options)
    parts = [_rows(table, keys, choice, options, log) for table in tables]
    rows = pd.concat([part for part, _ in parts], ignore_index=True)
    item_of, items = pd.factorize(rows["item"], sort=True)
    names = list(dict.fromkeys(name for _, own in parts for name in own))
    spellings = dict(zip(names, SourceChoice().rename(names, log), strict=True))
    sources = pd.Index(list(dict.fromkeys(spellings.values())))
    check_limit(len(sources), MAX_SOURCES, "sources")
    check_limit(len(items) * len(sources), MAX_PATTERN_CELLS, "items times sources")
    source_of = sources.get_indexer(rows["source"].map(spellings))
    flags = np.zeros((len(items), len(sources)), np.int8)
    flags[item_of[source_of >= 0], source_of[source_of >= 0]] = 1
    cells = pd.DataFrame(flags, items, sources)
    for key in sorted(keys.intersection(rows.columns)):
        values = rows[["item", key]].dropna().drop_duplicates()
        values = values[values[key].astype("str").str.strip() != ""]
        if (again := values["item"][values["item"].duplicated()]).size:
            raise InputError(
                f"The item {again.iloc[0]!r} has several values in the column {key!r}."
            )
        cells[key] = values.set_index("item")[key]
    read = sum(len(table.cells) for table in tables)
    log.note("rows_joined", f"Joined {counted(read, 'row')} into {counted(len(items), 'item')}.")
    return [Table(cells, some([table.origin for table in tables]))]


def _is_long(table: Table, kept: set[str]) -> bool:
    """With any further column, that might hold terms."""
    keys = set(map(column_key, table.cells.columns)) - kept - set(REMARKS)
    return any(keys == {item, "source"} for item in _ITEM_COLUMNS)


def _rows(
    table: Table, kept: set[str], choice: SourceChoice, options: ReadingOptions, log: Log
) -> tuple[pd.DataFrame, list[str]]:
    """An item, a source and the kept columns for each listing; and the names of the sources."""
    if (item := table.find(*_ITEM_COLUMNS)) is None:
        raise table.missing(options["columns"]["item"])
    if count := table.find(*COUNT_COLUMNS):
        raise InputError(
            f"{table.origin} names its items, so a row cannot stand for several. Leave out the "
            f"column {count!r} with --exclude {count!r}."
        )
    ids = table.required(column_key(item))
    unnamed = ids.isin(PLACEHOLDERS).to_numpy()
    if unnamed.sum() > 1 and doubts(options, "placeholders"):
        word = ids.iloc[int(unnamed.argmax())]
        raise table.fault(
            item,
            int(unnamed.argmax()),
            f"{word!r} seems to stand for a missing identifier. Give --missing={word!r} to drop "
            "such rows, or --as-is placeholders if it names one item.",
        )
    details = {key: table.cells[name].array for key in kept if (name := table.find(key))}
    rows = pd.DataFrame({"item": ids.array, **details})
    others = [name for name in table.cells if name != item and column_key(name) not in kept]
    if table.find("source") or not is_wide(table) or not others:
        used = [name] if (name := table.find("source")) else []
        if not used and table.default_source is None:
            raise table.missing("source")
        rows["source"] = table.required("source").array if used else table.default_source
        names = sorted(rows["source"].unique())
    else:
        names = [n for n in source_columns(table) if n in others and not is_text(table.cells[n])]
        used = [name for name in names if not choice.rules_out(name)]
        row, column = read_flags(table, used).nonzero()
        listed = rows.iloc[row].assign(source=np.array(used, object)[column])
        rows = pd.concat([rows, listed])
        names += [name for name in others if name not in names and choice.rules_out(name)]
    if unused := [name for name in others if name not in (*used, *names)]:
        log.note("columns_unused", f"{table.origin}: did not use these columns: {some(unused)}.")
    return rows, names
