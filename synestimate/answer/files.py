"""Reading back a table that we wrote, from memory or from a file that may have been saved again."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.outputs import guarded, is_device
from synestimate._base.paths import path_of
from synestimate.terminology.log import Log
from synestimate.terminology.tables import NoRowsError, Table, as_table, read_table


def each_table(given: Any, what: str) -> Iterator[Table]:
    """One or several, less those that have only a header."""
    for each in given if isinstance(given, list | tuple) else [given]:
        try:
            table = own_table(each, what)
        except NoRowsError:
            continue
        yield table


def own_table(given: Any, what: str) -> Table:
    if isinstance(given, pd.DataFrame):
        return as_table(given, Log(), f"The {what}")
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"The {what} must be a table or a file, not {type(given).__name__}.")
    return read_table(
        File(path_of(given), if_undecodable="Save it as CSV UTF-8, or as XLSX."), Log()
    )


def is_filled(path: Path, column: str, mark: re.Pattern[str]) -> bool:
    """Whether a file that is about to be replaced is a sheet with someone's entries."""
    if is_device(path) or not path.is_file():
        return False
    # It is an output of the work in hand, which would refuse to read it.
    with suppress(InputError), guarded([]):
        if (table := own_table(path, "sheet")).find(column):
            return bool((table.text(column) != "").any())
    # A faulty cell or a renamed column must not cost the rest.
    return bool(mark.search(path.read_bytes().decode("latin-1")))
