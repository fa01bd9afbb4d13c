"""Reading back a table that we wrote, from memory or from a file that may have been saved again."""

import os
from typing import Any

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.paths import path_of
from synestimate.terminology.log import Log
from synestimate.terminology.tables import Table, as_table, read_table


def own_table(given: Any, what: str) -> Table:
    if isinstance(given, pd.DataFrame):
        return as_table(given, Log(), f"The {what}")
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"The {what} must be a table or a file, not {type(given).__name__}.")
    return read_table(
        File(path_of(given), if_undecodable="Save it as CSV UTF-8, or as XLSX."), Log()
    )
