"""What a normaliser is asked: mentions with their abbreviations spelt out.

They come from annotated documents, or from a list: one on each line, or a table's mention column.
"""

import re
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import (
    MAX_CORPUS_BYTES,
    MAX_MENTION_CHARACTERS,
    MAX_MENTIONS,
    check_limit,
)
from synestimate._base.notices import counted, some
from synestimate.terminology.delimited import data_rows, first_lines, read_rows
from synestimate.terminology.header import SEPARATORS, column_key, split_line
from synestimate.terminology.log import Log
from synestimate.terminology.tables import PARQUET, SPREADSHEETS, Table, as_table, read_table
from synestimate.text.corpora.documents import Document, Mention, is_misplaced
from synestimate.text.language.abbreviations import (
    abbreviates,
    expand,
    is_short_form,
    long_forms_of,
)
from synestimate.text.language.composites import is_coordination

_BRACKETED = re.compile(r"\s*\(\s*([^();,]+?)\s*[);,]")
_FENCE = r"\s*(?:`{3,}|~{3,})[\w ]*\s*"
_NAMES = ("mention", "mentions")
_JSON = (".json", ".jsonl")
# A CSV of one column does not show its separator, so commas and semicolons are both text.
_NO_SEPARATOR = "\x1f"


class Query(NamedTuple):
    """A mention to look up.

    Attributes:
        text: the mention, with its abbreviations spelt out.
        written: the mention as it stands; empty if that is `text`.
        context: the text of its document, if it has one.
    """

    text: str
    written: str = ""
    context: str = ""


def queries_of(document: Document) -> list[Query]:
    """A query for each of the document's mentions."""
    long_forms = _long_forms(document)
    for mention in document.mentions:
        check_length(mention.text, f"{mention.file}, line {mention.line}")
    spelt = {mention.text: expand(mention.text, long_forms) for mention in document.mentions}
    return [Query(spelt[m.text], m.text, document.text) for m in document.mentions]


def check_length(text: str, where: str) -> None:
    if len(text) > MAX_MENTION_CHARACTERS:
        raise InputError(
            f"{where}: the mention has {len(text):,} characters, "
            f"and the limit is {MAX_MENTION_CHARACTERS:,}."
        )


def _long_forms(document: Document) -> dict[str, str]:
    long_forms = long_forms_of(document.text)
    # A mention's own bracket defines it even where the letters do not fit: myotonic dystrophy (DM).
    written = {mention.text for mention in document.mentions}
    for mention in document.mentions:
        following = _BRACKETED.match(document.text, _end(mention, document.text))
        short = following[1] if following else ""
        fits = is_short_form(short) and len(short) < len(mention.text) and not short.islower()
        if fits and short in written and not short.istitle():
            long_forms.setdefault(short, mention.text)
            # Schwartz and Hearst take the shortest form, which loses "hereditary" from HH.
            if abbreviates(short, mention.text) and not is_coordination(mention.text):
                long_forms[short] = mention.text
    # One that is never defined may still have its long form among the mentions.
    simple = [text for text in written if not is_coordination(text)]
    for short in sorted(each for each in written - long_forms.keys() if each.isupper()):
        if fitting := [long for long in simple if abbreviates(short, long)]:
            long_forms[short] = min(fitting, key=lambda long: (len(long), long))
    return long_forms


def _end(mention: Mention, text: str) -> int:
    """Where the offsets are wrong, the mention is at the nearest place that has its text."""
    end = mention.spans[-1][1]
    if not is_misplaced(mention, text):
        return end
    ends = (found.end() for found in re.finditer(re.escape(mention.text), text))
    return min(ends, key=lambda each: abs(each - end), default=len(text))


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
    lines_of_table = [] if file.suffix in _JSON else first_lines(file)
    for place, line in enumerate(lines_of_table):
        for separator in SEPARATORS:
            names = split_line(line, separator)
            if any(column_key(name) in _NAMES for name in names):
                alone = len(names) == 1 and file.suffix == ".csv"
                return _below_header(file, _NO_SEPARATOR if alone else separator, names, place, log)
    if file.suffix in (".csv", ".tsv", *_JSON):
        raise InputError(
            f"{file} has no column named mention. Use a table with that header, or a .txt file "
            "with one mention on each line."
        )
    with file.text() as lines:
        cells = pd.DataFrame({"mention": list(lines)}, dtype="str")
    cells = _unfenced(cells.set_axis(cells.index + 1), file, log)
    filled = cells["mention"].str.strip().loc[lambda line: line != ""]
    if len(filled) > 1 and filled.str.contains("\t").all():
        raise InputError(f"{file} has several columns. Add a header that names one mention.")
    return as_table(cells, log, str(file))


def _unfenced(cells: pd.DataFrame, file: File, log: Log) -> pd.DataFrame:
    """A list that was pasted from Markdown brings its fence."""
    fences = cells.index[cells.iloc[:, 0].str.fullmatch(_FENCE, na=False)]
    if len(fences):
        log.note("comments_skipped", f"{file}: skipped a Markdown fence, at row {some(fences)}.")
    return cells.drop(index=fences)


def _below_header(file: File, separator: str, names: list[str], place: int, log: Log) -> Table:
    if titles := sum(bool(line.strip(f" {separator}")) for line in first_lines(file)[:place]):
        log.note(
            "lines_above_header",
            f"{file}: skipped {counted(titles, 'line')} above row {place + 1}.",
        )
    if len(first_lines(file)) == place + 1:
        raise InputError(f"{file} is empty: it has no rows of data.")
    cells = read_rows(file, separator, len(names), place + 1, log).set_axis(names, axis=1)
    return as_table(data_rows(_unfenced(cells, file, log), file, log), log, str(file))
