"""A list of mentions: one on each line, or a table with a `mention` column."""

from pathlib import Path

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import MAX_CORPUS_BYTES, MAX_MENTIONS, check_limit
from synestimate._base.notices import counted
from synestimate.terminology.delimited import data_rows, first_lines, read_rows
from synestimate.terminology.header import SEPARATORS, column_key, split_line
from synestimate.terminology.log import Log
from synestimate.terminology.tables import PARQUET, SPREADSHEETS, Table, as_table, read_table
from synestimate.text.abbreviations import expand, long_forms_of
from synestimate.text.mentions import Query, check_length

_NAMES = ("mention", "mentions")
# A CSV of one column does not show its separator, so commas and semicolons are both text.
_NO_SEPARATOR = "\x1f"


def read_mentions(path: Path, encoding: str, log: Log) -> dict[int, Query]:
    """The query on each row. A `context` column gives the text around it, for abbreviations."""
    file = File(path.expanduser(), encoding, most_bytes=MAX_CORPUS_BYTES)
    table = read_table(file, log) if file.suffix in (*PARQUET, *SPREADSHEETS) else _text(file, log)
    column = table.find(*_NAMES)
    if column is None:
        raise table.missing("mention")
    check_limit(len(table.cells), MAX_MENTIONS, f"mentions in {file}")
    mentions, contexts = table.required(column_key(column)), table.text("context")
    long_forms = {context: long_forms_of(context) for context in contexts.unique()}
    queries = {}
    for row, mention, context in zip(mentions.index, mentions, contexts, strict=True):
        check_length(mention, f"{file}, row {row}, column {column!r}")
        queries[row] = Query(expand(mention, long_forms[context]), mention, context)
    return queries


def _text(file: File, log: Log) -> Table:
    for place, line in enumerate(first_lines(file)):
        for separator in SEPARATORS:
            names = split_line(line, separator)
            if any(column_key(name) in _NAMES for name in names):
                alone = len(names) == 1 and file.suffix == ".csv"
                return _below_header(file, _NO_SEPARATOR if alone else separator, names, place, log)
    if file.suffix in (".csv", ".tsv"):
        raise InputError(
            f"{file} has no column named mention. Add that header, or use a .txt file "
            "with one mention on each line."
        )
    with file.text() as lines:
        cells = pd.DataFrame({"mention": list(lines)}, dtype="str")
    return as_table(cells.set_axis(cells.index + 1), log, str(file))


def _below_header(file: File, separator: str, names: list[str], place: int, log: Log) -> Table:
    if titles := sum(bool(line.strip(f" {separator}")) for line in first_lines(file)[:place]):
        log.note(
            "lines_above_header",
            f"{file}: skipped {counted(titles, 'line')} above row {place + 1}.",
        )
    if len(first_lines(file)) == place + 1:
        raise InputError(f"{file} is empty: it has no rows of data.")
    cells = read_rows(file, separator, len(names), place + 1, log).set_axis(names, axis=1)
    return as_table(data_rows(cells, file, log), log, str(file))
