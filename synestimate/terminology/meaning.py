"""A table as the user says that it is meant, or a refusal where it may mean something else."""

import re
from dataclasses import replace

import pandas as pd

from synestimate._base.arguments import as_names
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_SOURCES, check_limit
from synestimate._base.notices import some
from synestimate.terminology.formats.plain import roles
from synestimate.terminology.formats.wide import has_terms, is_wide, source_columns
from synestimate.terminology.header import column_key
from synestimate.terminology.histories import with_occasions
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions
from synestimate.terminology.placeholders import refuse_placeholders, without_missing
from synestimate.terminology.table_options import doubts, rows_to_skip
from synestimate.terminology.tables import COUNT_COLUMNS, Table
from synestimate.terminology.totals import without_totals
from synestimate.terminology.typed_cells import JOINED_SHARE, with_exact_cells
from synestimate.terminology.values import is_text, looks_like_flags

_FOOTNOTE_LINES, _JOINED_CELLS = 10, 3
_TEMPLATE_STRING = re.compile(r"LABEL|A[LTI]? (?:\w+:\S+|label|alternative (?:term|label)).*")
_SOURCE_NAMES = ("vocabulary", "vocabulary_id", "terminology", "source_name", "sources", "sab")


def as_stated(table: Table, options: ReadingOptions, log: Log) -> Table:
    """Apply the options that hold for a table of any format."""
    if rows := rows_to_skip(options):
        if absent := set(rows).difference(table.cells.index):
            raise InputError(f"{table.origin} has no row {min(absent)} of data to skip.")
        log.note("rows_skipped", f"{table.origin}: left out row {some(rows)}, as asked.")
        table = _with_rows(replace(table, cells=table.cells.drop(index=rows)))
    if options["transpose"]:
        table = _transposed(table, log)
    return _with_rows(without_missing(with_exact_cells(table, options), options, log))


def as_meant(table: Table, options: ReadingOptions, log: Log) -> Table:
    """For a plain table, whose format says nothing of what its rows and columns mean."""
    if doubts(options, "comments"):
        _refuse_comments(table)
    table = _without_template_strings(_without_footnotes(table, log), log)
    if doubts(options, "totals"):
        table = without_totals(table, log)
    table = with_occasions(table, options, log)
    table = _without_excluded(_with_source(table, log), options, log)
    if doubts(options, "cells"):
        _refuse_joined_terms(table)
        table = _one_source_a_row(table, log)
    if doubts(options, "placeholders") and not (is_wide(table) and not table.find("concept")):
        refuse_placeholders(table)
    if options["reverse"] and not is_wide(table):
        raise InputError(
            f"--reverse is for a table with a 0/1 column per source: not {table.origin}."
        )
    if doubts(options, "flags") and has_terms(table) and is_wide(table):
        _refuse_lone_flag(table)
    return replace(table, zero_is_listed=options["reverse"])


def _with_rows(table: Table) -> Table:
    if not len(table.cells):
        raise InputError(f"{table.origin} has no rows left once those named are left out.")
    return table


def _transposed(table: Table, log: Log) -> Table:
    cells, names = table.cells, table.row_labels
    check_limit(len(cells), MAX_SOURCES, f"rows of {table.origin} to make sources of")
    first = cells.iloc[:, 0]
    if names is not None:
        names = names.loc[cells.index]
    elif is_text(first) or not looks_like_flags(first):
        cells, names = cells.iloc[:, 1:], first
    else:
        names = pd.Series([f"row {n}" if isinstance(n, int) else n for n in cells.index.tolist()])
    if words := [name for name, column in cells.items() if is_text(column)]:
        log.note("columns_unused", f"{table.origin}: these columns are not items: {some(words)}.")
        cells = cells.drop(columns=words)
    sources = names.astype("str").fillna("").str.strip()
    if (wrong := (sources.map(column_key).duplicated() | (sources == "")).to_numpy()).any():
        raise InputError(
            f"{table.origin}, row {cells.index[int(wrong.argmax())]}: with --transpose each row is "
            "a list, and needs a name of its own in the first column."
        )
    turned = pd.DataFrame(cells.astype("str").to_numpy().T, cells.columns, sources.tolist(), "str")
    return Table(turned, f"{table.origin} (transposed)", table.default_source)


def _refuse_comments(table: Table) -> None:
    """Rows of one cell that start with # are skipped on reading; these have several."""
    first = table.cells.iloc[:, 0]
    if first.dtype != "str" or table.default_source is None:
        return
    hashed = first[first.str.startswith("#")]
    is_name = first.name in (roles(table).get("term"), roles(table).get("synonyms"))
    # A name may be a hashtag, an identifier "#12", and an error "#N/A".
    marked = hashed[hashed.str.match(r"#+ +\S" if is_name else r"#+ +\S|#[^\W\d][^/?!]*$")]
    if 0 < len(marked) <= len(hashed) < len(first) / 2:
        rows = marked.index.unique()
        raise InputError(
            f"{table.origin}, row {some(rows)}: starts with # like a comment, but has cells like a "
            f"row of data. Leave it out with --skip-rows {','.join(map(str, rows[:20]))}, or give "
            "--as-is comments if it is data."
        )


def _without_footnotes(table: Table, log: Log) -> Table:
    """Lines of one cell each, below an empty row at the end of a file's table."""
    tail = table.cells.tail(_FOOTNOTE_LINES + 1)
    if table.default_source is None or tail.shape[1] < 3 or tail.index.dtype.kind != "i":
        return table
    alone = (tail.iloc[:, 1:].astype("str").fillna("") == "").all(axis=1).to_numpy()
    gaps = [k for k in range(1, len(tail)) if tail.index[k] > tail.index[k - 1] + 1]
    if (start := next((k for k in gaps if alone[k:].all()), None)) is None:
        return table
    rows = some(tail.index[start:])
    log.note("lines_below_table", f"{table.origin}: skipped the text below the table, row {rows}.")
    return replace(table, cells=table.cells.iloc[: start - len(tail)])


def _without_template_strings(table: Table, log: Log) -> Table:
    """The second row of a ROBOT template says what the columns mean, and is no entry."""
    first = table.cells.iloc[:1].astype("str").fillna("").to_numpy().ravel().tolist()
    if "ID" not in first or not any(map(_TEMPLATE_STRING.fullmatch, first)):
        return table
    row = table.cells.index[0]
    log.note("template_strings", f"{table.origin}: skipped row {row}, which instructs ROBOT.")
    return _with_rows(replace(table, cells=table.cells.iloc[1:]))


def _with_source(table: Table, log: Log) -> Table:
    """Another name for the column of sources counts where it names several."""
    name = None if table.find("source") else table.find(*_SOURCE_NAMES)
    if name is None or "concept" not in roles(table) or not is_text(table.cells[name]):
        return table
    if table.text(column_key(name)).nunique() < 2:
        return table
    log.note("source_column", f"{table.origin}: the column {name!r} gives the sources.")
    return replace(table, cells=table.cells.rename(columns={name: "source"}))


def _refuse_joined_terms(table: Table) -> None:
    found = roles(table)
    name = found.get("term")
    if name is None or "concept" not in found or "synonyms" in found:
        return
    joined = table.text(column_key(name)).str.contains(r"[^|]\|[^|]").to_numpy(bool)
    if joined.sum() >= _JOINED_CELLS and joined.mean() > JOINED_SHARE:
        raise table.fault(
            name,
            int(joined.argmax()),
            "the cell seems to hold several terms. To split such cells at their bars, give "
            "--column synonyms=NAME for this column, or --as-is cells if each is one term.",
        )


def _one_source_a_row(table: Table, log: Log) -> Table:
    """A cell such as `A|B` names two sources, if A and B also occur by themselves."""
    if (name := table.find("source")) is None:
        return table
    sources = table.text("source")
    names = set(sources.unique().tolist()) - {""}
    for mark in "|;,":
        if any(names.issuperset(map(str.strip, n.split(mark))) for n in names if mark in n):
            log.note("source_column", f"{table.origin}: split the sources at {mark!r}.")
            cells = table.cells.assign(**{name: sources.str.split(mark).array}).explode(name)
            return replace(table, cells=cells.astype({name: "str"}))
    return table


def _without_excluded(table: Table, options: ReadingOptions, log: Log) -> Table:
    """`--exclude` also leaves out a column that would give the counts, or be no further source."""
    excluded = set(map(column_key, as_names(options["exclude"])))
    if not excluded or not is_wide(table):
        return table
    names = [name for name in table.cells if column_key(name) in COUNT_COLUMNS]
    if table.lists:
        names = [name for name in table.cells if name not in table.lists]
    elif has_terms(table) and len(flags := _flag_columns(table)) == 1:
        names += flags
    if not (names := [name for name in names if column_key(name) in excluded]):
        return table
    # This makes them known to the choice of sources, which reports them as left out.
    log.dropped.update(dict.fromkeys(names, 0))
    return replace(table, cells=table.cells.drop(columns=names))


def _flag_columns(table: Table) -> list[str]:
    return [name for name in source_columns(table) if looks_like_flags(table.cells[name])]


def _refuse_lone_flag(table: Table) -> None:
    if len(flags := _flag_columns(table)) == 1:
        raise InputError(
            f"{table.origin} has only one 0/1 column, {flags[0]!r}. If it describes the terms, "
            f"leave it out with --exclude {flags[0]!r}. If it is a source that lists the rows "
            "marked 1, give --as-is flags."
        )
