"""MyThes, the thesaurus format of LibreOffice."""

import re
from dataclasses import replace

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.notices import some
from synestimate.terminology.entries import Terminology
from synestimate.terminology.formats.thesaurus import from_headwords
from synestimate.terminology.log import Log

_HEADWORD = re.compile(r"([^|]+)\|\s*(\d{1,6})")
_SCOPES = {
    "generic term": "broad",
    "similar term": "related",
    "related term": "related",
    "antonym": "antonym",
}
_MARKED = re.compile(rf"(.*) \(({'|'.join(_SCOPES)})\)")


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
