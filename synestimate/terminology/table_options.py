"""The options by which a user says what a table means."""

from collections.abc import Collection
from typing import Annotated, TypedDict

from synestimate._base.arguments import as_names, check_choice, check_kind, whole
from synestimate._base.errors import InputError
from synestimate._base.options import Names, Option

# What an input may be refused for seeming to be. `docs/tables.md` describes each.
DOUBTS = (
    *("flags", "filtered", "reversed", "transposed", "copies", "row-sums"),
    *("totals", "placeholders", "comments", "cells", "twins", "losses", "tallies"),
)


class TableOptions(TypedDict, total=False):
    sheet: Annotated[Names, Option((), "The sheet to read, of each workbook.", "names")]
    header_row: Annotated[
        int | None, Option(None, "The row that names a table's columns; 0 for none.", "whole")
    ]
    skip_rows: Annotated[
        int | str | Collection[int | str],
        Option((), "Leave out the rows with these numbers.", "names", "N,..."),
    ]
    missing: Annotated[Names, Option((), "Read these cells, such as NA, as empty.", "names")]
    synonym_separator: Annotated[
        str, Option("|", "What stands between the synonyms in one cell.", "text", "TEXT")
    ]
    transpose: Annotated[
        bool, Option(False, "A 0/1 table's rows are the lists, and its columns items.", "switch")
    ]
    reverse: Annotated[bool, Option(False, "In a 0/1 table, 0 means listed.", "switch")]
    mark_groups: Annotated[
        Names | int, Option((), "The groups of a MARK file: their names, or how many.", "names")
    ]
    mark_covariates: Annotated[
        Names, Option((), "Names for the covariates that follow those frequencies.", "names")
    ]
    as_is: Annotated[
        Names, Option((), f"Do not refuse a table for: {', '.join(DOUBTS)}; or all.", "names")
    ]


def check_table_options(options: TableOptions) -> None:
    for switch in ("transpose", "reverse"):
        if options[switch] not in (True, False):
            check_kind(options[switch], bool, f"True or False for {switch}")
    check_choice("--as-is", as_names(options["as_is"]), (*DOUBTS, "all"))
    if options["header_row"] is not None:
        whole("--header-row", options["header_row"], 0)
    if not options["synonym_separator"]:
        raise InputError("--synonym-separator must not be empty.")
    rows_to_skip(options)


def doubts(options: TableOptions, doubt: str) -> bool:
    """Whether the user has yet to say that, in this respect, the input is meant as it is."""
    return not {doubt, "all"}.intersection(as_names(options["as_is"]))


def rows_to_skip(options: TableOptions) -> list[int]:
    rows = as_names(options["skip_rows"])
    if wrong := [row for row in rows if not row.isdecimal()]:
        raise InputError(f"--skip-rows takes row numbers, not {wrong[0]!r}.")
    return list(map(int, rows))
