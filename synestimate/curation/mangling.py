"""Telling what a spreadsheet did to a cell from what a curator did."""

import re

import pandas as pd

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*"
_DATE = re.compile(
    rf"(?:\d+[-/. ]*)?{_MONTH}[-/., ]*\d+|\d+[-/. ]*{_MONTH}|\d+(?:[-/.:]\d+){{1,2}}(?:[ t][\d:]+)?"
)
_DAY_NUMBER = re.compile(r"\d{5}(?:\.0)?")
_ERROR = re.compile(r"#[a-z/0]+[!?]|#n/a|err:\d+")
_ENCODINGS = ("cp1252", "latin-1", "mac-roman")


def is_mangled(cell: str, original: str) -> bool:
    """Whether the cell is the original as a number, a date, an error, or in another encoding."""
    new, old = cell.lower(), original.lower()
    if new == old:
        return old in ("true", "false")
    now, before = pd.to_numeric(pd.Series([new.replace(",", "."), old]), errors="coerce")
    # Only scientific notation rounds.
    if abs(now - before) <= 0.005 * abs(before) * ("e" in new):
        return True
    if _DATE.fullmatch(old) and (_DATE.fullmatch(new) or _DAY_NUMBER.fullmatch(new)):
        return True
    if old.startswith(("=", "+", "-", "@")) and (_ERROR.fullmatch(new) or pd.notna(now)):
        return True
    return not original.isascii() and _is_garbled(cell, original)


def _is_garbled(cell: str, original: str) -> bool:
    misread = (original.encode().decode(encoding, "replace") for encoding in _ENCODINGS)
    if cell in misread:
        return True
    # An encoding that lacks a character puts a mark in its place.
    pairs = zip(cell, original, strict=False)
    return len(cell) == len(original) and all(
        new == old or (new in "?\ufffd" and not old.isascii()) for new, old in pairs
    )
