"""Reading back a table that we wrote, from memory or from a file that may have been saved again."""

import codecs
import os
from dataclasses import replace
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
    file = File(path_of(given))
    return read_table(replace(file, encoding=_encoding(file)), Log())


def _encoding(file: File) -> str:
    """A spreadsheet chooses this, and not the user. Terms are only counted, so a near one does."""
    with file.binary(None) as stream:
        content = stream.read()
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return "utf-8" if content.decode(errors="ignore").encode() == content else "latin-1"
