"""The input files of Program MARK, and RMark's files of histories with spaces between the fields.

A statement is a history, a frequency for each group, any covariates, and a semicolon. The file does
not say where the frequencies end.
"""

import re
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synestimate._base.arguments import as_names, whole
from synestimate._base.errors import InputError
from synestimate._base.files import File, check_text
from synestimate._base.limits import MAX_ROWS, check_limit
from synestimate._base.notices import counted, some
from synestimate._base.options import Names
from synestimate.terminology.header import HISTORY_COLUMNS, column_key
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions
from synestimate.terminology.table_sizes import check_width
from synestimate.terminology.tables import COUNT_COLUMNS, Table, as_table

_COMMENT = re.compile(r"/\*.*?(\*/|\Z)", re.DOTALL)
_RECORD = re.compile(r"[01]{2}[01.]*(?:\s+[-+.\deE]+)*\s*;?")
_LABEL = re.compile(r"(?i)glabel\s*\(\s*(\d{1,4})\s*\)\s*=\s*(.*)")
_REMARK = re.compile(r"(?i)(?:comment|proc title)\b")
_SUMMARY = re.compile(r"(?i)recovery matrix|known fate|nest survival")
_WHOLE = r"[-+]?\d{1,15}"
# So many animals, or rows, are enough to tell tallies from single records.
_TELLING, _MOSTLY = 10, 0.9

Statements = list[tuple[int, str]]


def is_mark(lines: list[str]) -> bool:
    """By the first lines of a file, which are trimmed."""
    body = [line for line in _COMMENT.sub(" ", "\n".join(lines)).split("\n") if line.strip()]
    body = [line.strip() for line in body if not _LABEL.match(line) and not _REMARK.match(line)]
    if not body:
        return bool(lines) and lines[0].startswith("/*")
    # One such line could be a header of numbered lists.
    text = "\n".join(body)
    first = text.partition(";")[:1] if ";\n" in text + "\n" else body[:_TELLING]
    return _is_header(body[0]) or all(_RECORD.fullmatch(each.strip()) for each in first)


def _is_header(line: str) -> bool:
    names = [column_key(name.strip('"')) for name in line.split()]
    return not re.search("[\t,;|]", line) and len(names) > 1 and "ch" in names


def read_mark(file: File, options: ReadingOptions, log: Log) -> Table:
    """The columns are ch and freq, then group if there are several, and the covariates."""
    statements, labels = [], {}
    for line, text in _statements(file):
        if label := _LABEL.fullmatch(text):
            labels[int(label[1])] = label[2].strip("'\" ")
        elif _SUMMARY.match(text):
            raise InputError(f"{file}, line {line}: only encounter histories are read: {text:.40}.")
        elif not _REMARK.match(text):
            statements.append((line, text))
    if not statements:
        raise InputError(f"{file} holds no encounter histories.")
    if _is_header(statements[0][1]):
        cells = _under_header(statements, file)
    else:
        fields = _fields([(n, re.split(r"[\s,]+", text)) for n, text in statements], file)
        cells = _by_group(fields, labels, file, options, log)
    return replace(as_table(cells, log, str(file), file.stem), file=file)


def _statements(file: File) -> Statements:
    """Each with the line on which it starts. In a file without semicolons, a line is one."""
    with file.text() as stream:
        text = stream.read().rstrip("\x1a")
    check_text(text, file)
    check_limit(max(text.count("\n"), text.count(";")), MAX_ROWS, f"rows in {file}")

    def blanked(comment: re.Match[str]) -> str:
        if not comment[1]:
            line = text.count("\n", 0, comment.start()) + 1
            raise InputError(f"{file}, line {line}: a comment opens with /* and never closes.")
        return " " + "\n" * comment[0].count("\n")

    text = re.sub(r"(?m)^[ \t]*#.*", "", _COMMENT.sub(blanked, text))
    end, line, found = ";" if ";" in text else "\n", 1, []
    for part in text.split(end):
        if part.strip():
            above = part.count("\n", 0, len(part) - len(part.lstrip()))
            found.append((line + above, " ".join(part.split())))
        line += (part + end).count("\n")
    return found


def _fields(rows: list[tuple[int, list[str]]], file: File) -> pd.DataFrame:
    usual = int(np.bincount([len(fields) for _, fields in rows]).argmax())
    check_width(usual, file)
    for line, fields in rows:
        if len(fields) != usual:
            raise InputError(
                f"{file}, line {line}: {counted(len(fields), 'field')}, where most histories have "
                f"{usual}. Look for a missing value or semicolon, or text outside /* and */."
            )
    return pd.DataFrame([fields for _, fields in rows], [line for line, _ in rows], dtype="str")


def _under_header(statements: Statements, file: File) -> pd.DataFrame:
    rows = []
    for line, text in statements:
        try:
            rows.append((line, shlex.split(text) if '"' in text else text.split()))
        except ValueError:
            raise InputError(f"{file}, line {line}: a quote is not closed.") from None
    (line, names), *body = rows
    if not body:
        return pd.DataFrame(columns=names)
    fields = _fields(body, file)
    # R writes row names, and gives them no name in the header.
    if not 0 <= (labels := fields.shape[1] - len(names)) <= 1:
        raise InputError(f"{file}, line {line}: {len(names)} names for {fields.shape[1]} fields.")
    return fields.iloc[:, labels:].set_axis(names, axis=1)


def _by_group(
    fields: pd.DataFrame, labels: dict[int, str], file: File, options: ReadingOptions, log: Log
) -> pd.DataFrame:
    """A row for each history and group that has animals."""
    histories, values = fields[0], fields.iloc[:, 1:]
    if not values.shape[1]:
        values = values.assign(one="1")
    # Where the first frequency is written as 3.0, a decimal point does not mark a covariate.
    if values.iloc[:, 0].str.contains(".", regex=False).any():
        values = values.replace(r"(?<=\d)\.0*$", "", regex=True)
    groups, covariates = _names(options["mark_groups"]), _names(options["mark_covariates"])
    width, count = values.shape[1], len(groups)
    if count == 1 and groups[0].isdecimal():
        groups, count = [], whole("--mark-groups", int(groups[0]))
    given = count or covariates or labels
    count = count or (width - len(covariates) if covariates else max(labels, default=0))
    if not given:
        count = _group_count(histories, values, file)
    if not 0 < count <= width or len(covariates) not in (0, width - count):
        raise InputError(
            f"{file} has {counted(width, 'number')} after each history, which cannot be "
            f"{counted(max(count, 1), 'group')} and {counted(len(covariates), 'covariate')}."
        )
    groups = groups or [labels.get(n) or f"g{n}" for n in range(1, count + 1)]
    covariates = covariates or [f"x{number + 1}" for number in range(width - count)]
    if taken := {*map(column_key, covariates)} & {"group", *COUNT_COLUMNS, *HISTORY_COLUMNS}:
        raise InputError(f"--mark-covariates cannot name a column {min(taken)}; use another name.")
    frequencies = values.iloc[:, :count].replace(r"\.0*$", "", regex=True)
    for place, (_, column) in enumerate(frequencies.items()):
        if len(wrong := column[~column.str.fullmatch(_WHOLE)]):
            raise InputError(
                f"{file}, line {wrong.index[0]}, field {place + 2}: expected a whole number as "
                f"the frequency, found {wrong.iloc[0][:60]!r}."
            )
    if width > 1:
        log.note(
            "mark_fields",
            f"{file}: after each history come the frequencies of {counted(count, 'group')}"
            + f" ({some(groups)})" * (count > 1)
            + f", and the covariates {some(covariates)}" * bool(covariates)
            + ".",
        )
    numbers = frequencies.to_numpy().astype(np.int64)
    row, group = np.nonzero(numbers)
    cells = values.iloc[row, count:].set_axis(covariates, axis=1)
    if count > 1:
        cells.insert(0, "group", np.array(groups)[group])
    cells.insert(0, "freq", numbers[row, group].astype(str))
    cells.insert(0, "ch", histories.array[row])
    return cells


def _names(given: Names | int) -> list[str]:
    return [name.strip() for each in as_names(given) for name in each.split(",")]


def _group_count(histories: pd.Series, values: pd.DataFrame, file: File) -> int:
    """How many of the numbers are frequencies, where only one reading is plausible."""
    integers = [column.str.fullmatch(_WHOLE).all() for _, column in values.items()]
    if (most := [*integers, False].index(False)) < 2:
        return 1
    numbers: NDArray = np.abs(values.iloc[:, :most].to_numpy().astype(np.int64))
    filled = numbers[numbers.any(axis=1)]
    # Nobody writes covariates for a history that no animal has.
    fewest = int((filled > 0).argmax(axis=1).max(initial=0)) + 1
    animals, distinct = filled[:, :fewest].sum(axis=1), histories.is_unique
    one_group_a_row = ((filled[:, :fewest] > 0).sum(axis=1) == 1).all()
    if fewest == most and (one_group_a_row or distinct):
        return most
    if one_group_a_row and (animals == 1).mean() >= _MOSTLY:
        if len(filled) >= _TELLING or not distinct:
            return fewest
    # A covariate would have split the animals that share a history over several rows.
    elif distinct and all(integers) and (animals - 1).sum() >= _TELLING:
        return most
    raise InputError(
        f"{file} has {len(integers)} numbers after each history, and does not say which are "
        "frequencies of groups and which are covariates. Name the groups, as in --mark-groups "
        "male,female, or the covariates, as in --mark-covariates weight."
    )
