"""Thesauri, whose concepts are headwords: LibreOffice's MyThes, and Solr's synonym files."""

import re
from dataclasses import replace

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import MAX_ROWS, check_limit
from synestimate._base.notices import some
from synestimate.terminology.entries import Terminology
from synestimate.terminology.log import Log
from synestimate.terminology.strings import fold, to_arrow, to_series

_TOKEN = re.compile(r"\\.|=>|[^\\=,]+|.")
_HEADWORD = re.compile(r"([^|]+)\|\s*(\d{1,6})")
_SCOPES = {
    "generic term": "broad",
    "similar term": "related",
    "related term": "related",
    "antonym": "antonym",
}
_MARKED = re.compile(rf"(.*) \(({'|'.join(_SCOPES)})\)")


def from_headwords(rows: pd.DataFrame, file: File, log: Log) -> Terminology:
    terms = rows.astype("str")
    terms.insert(2, "source", file.stem)
    terms["concept"] = to_series(fold(to_arrow(terms["concept"])))
    repeats = terms["concept"] == to_series(fold(to_arrow(terms["term"])))
    terms = log.drop(terms, repeats, "repeats_dropped", f"of {file} that repeat the headword")
    return Terminology(str(file), terms, by_headword=True)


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


def read_mythes(file: File, log: Log) -> Terminology:
    rows: list[tuple[str, str, str]] = []
    skipped, miscounted = [], []
    headword, start, remaining = "", 0, 0
    with _as_declared(file).text() as lines:
        next(lines, None)
        for number, line in enumerate(map(str.strip, lines), 2):
            head = _HEADWORD.fullmatch(line)
            # "(noun)|12" is a meaning, although it has the shape of a headword's line.
            if head and not (remaining > 0 and (line[0] == "(" or head[1] == "-")):
                miscounted.extend([start] if remaining else [])
                headword, start, remaining = head[1].strip(), number, int(head[2])
            elif remaining > 0 and "|" in line:
                remaining -= 1
                words = filter(None, map(str.strip, line.split("|")[1:]))
                rows.extend((headword, *_scoped(word)) for word in words)
            elif line:
                skipped.append(number)
    log.skipped(file, skipped, "neither a headword nor one of its announced meanings")
    if miscounted := miscounted + [start] * (remaining > 0):
        log.warn(
            "meanings_missing",
            f"{file}, line {some(miscounted)}: fewer meanings follow than announced.",
        )
    thesaurus = from_headwords(pd.DataFrame(rows, columns=["concept", "term", "scope"]), file, log)
    antonyms = thesaurus.terms["scope"] == "antonym"
    return replace(
        thesaurus,
        terms=log.drop(thesaurus.terms, antonyms, "antonyms_dropped", "marked as antonyms"),
    )


def _as_declared(file: File) -> File:
    """The format's first line names its encoding; one that the user names comes first."""
    if not file.is_utf8:
        return file
    with file.binary() as stream:
        declared = re.split(rb"[\r\n]", stream.read(100))[0].decode("utf-8-sig").strip()
    try:
        return replace(file, encoding=declared.removeprefix("microsoft-"))
    except InputError:
        raise InputError(
            f"{file}, line 1: a MyThes file starts with its encoding, but this has {declared!r}."
        ) from None


def _scoped(word: str) -> tuple[str, str]:
    marked = _MARKED.fullmatch(word) if word[-1] == ")" else None
    return (marked[1], _SCOPES[marked[2]]) if marked else (word, "exact")
