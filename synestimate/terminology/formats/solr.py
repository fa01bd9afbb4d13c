"""The synonym files of Solr, Elasticsearch and OpenSearch."""

import re

import pandas as pd

from synestimate._base.files import File
from synestimate._base.limits import MAX_ROWS, check_limit
from synestimate.terminology.entries import Terminology
from synestimate.terminology.formats.thesaurus import from_headwords
from synestimate.terminology.log import Log

_TOKEN = re.compile(r"\\.|=>|[^\\=,]+|.")


def read_solr(file: File, log: Log) -> Terminology:
    """In `a, b` each word is a headword for the other; in `a, b => c`, both are for c."""
    rows: list[tuple[str, str]] = []
    skipped = []
    with file.text() as lines:
        for number, line in enumerate(map(str.strip, lines), 1):
            if not line or line.startswith("#"):
                continue
            sides = _sides(line)
            if len(sides) > 2 or not all(sides) or sum(map(len, sides)) < 2:
                skipped.append(number)
                continue
            headwords, words = sides[0], sides[-1]
            check_limit(len(rows) + len(headwords) * len(words), MAX_ROWS, f"pairs in {file}")
            rows.extend((head, word) for head in headwords for word in words if head != word)
    log.skipped(file, skipped, "neither a list of words nor one rule with =>")
    return from_headwords(pd.DataFrame(rows, columns=["concept", "term"]), file, log)


def _sides(line: str) -> list[list[str]]:
    sides = [[""]]
    for token in _TOKEN.findall(line):
        if token == "=>":
            sides.append([""])
        elif token == ",":
            sides[-1].append("")
        else:
            sides[-1][-1] += token[-1] if token[0] == "\\" else token
    return [[word.strip() for word in side if word.strip()] for side in sides]
