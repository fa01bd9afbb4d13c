"""Telling the format of a corpus by how it starts."""

import re
from collections import Counter
from pathlib import Path

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate.text.ner.formats.conll import CONLL_LABEL
from synestimate.text.ner.formats.opennlp import OPENNLP_TAG

FORMATS = ("text", "brat", "pubtator", "conll", "opennlp")
PUBTATOR_PASSAGE = re.compile(r"([^|\t]+)\|([taTA])\|(.*)")
_HEAD_CHARACTERS, _HEAD_LINES = 50_000, 5
_SHARE_OF_LABELS = 0.8


def check_format(format: str | None) -> None:
    if format and format.lower() not in FORMATS:
        raise InputError(f"The format must be one of {', '.join(FORMATS)}; got {format!r}.")


def format_of(path: Path, encoding: str, given: str | None = None) -> str:
    check_format(given)
    if given:
        return given.lower()
    if path.is_dir() or (path.suffix in (".ann", ".txt") and path.with_suffix(".ann").is_file()):
        return "brat"
    if is_empty(path):
        return "text"
    with File(path, encoding).text(flowing=True) as stream:
        head = stream.read(_HEAD_CHARACTERS)
    check_text(head, path)
    lines = [line for line in head.split("\n") if line.strip()]
    if any(map(PUBTATOR_PASSAGE.match, lines[:_HEAD_LINES])):
        return "pubtator"
    if OPENNLP_TAG.search(head):
        return "opennlp"
    rows = [line.strip() for line in lines if not line.startswith("#")]
    return "conll" if _are_labelled_columns(rows) else "text"


def _are_labelled_columns(rows: list[str]) -> bool:
    """Prose ends in B-12 or L-dopa too, but has no column of such words with an O among them."""
    labels, widths = set(), Counter[int]()
    for row in rows:
        *before, last = re.split(r"[\s,;]+", row)
        if before and CONLL_LABEL.fullmatch(last):
            labels.add(last.upper())
            widths[len(row.split("\t" if "\t" in row else None))] += 1
    return "O" in labels and max(widths.values()) >= max(2, _SHARE_OF_LABELS * len(rows))


def is_empty(path: Path) -> bool:
    return path.is_file() and path.stat().st_size == 0


def check_text(text: str, where: object) -> None:
    if "\0" in text:
        raise InputError(
            f"{where} holds NUL characters, so it is not plain text. "
            "If it is UTF-16, give --encoding utf-16."
        )
