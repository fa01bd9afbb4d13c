"""Thesauri, whose concepts are headwords, and LibreOffice's MyThes format for them."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.notices import counted, some
from synestimate.terminology.entries import Terminology
from synestimate.terminology.log import Log
from synestimate.terminology.strings import fold, to_arrow, to_series

_START = re.compile(rb"(?:\xef\xbb\xbf)?[\w-]+ *[\r\n]+[^|\r\n]*\| *\d+ *[\r\n]+[^\r\n]*\|")
_HEADWORD = re.compile(r"([^|]*)\|\s*(\d{1,6})")
_LABELLED = re.compile(r"(.*?\S)((?:\s+\([^()]*\))+)")
# The format has no field for relations: each language's thesaurus writes them as labels.
_RELATIONS = {
    "broad": r"generic term|hypernym|oberbegriff|pojęcie nadrzędne|kategória|kat\.|terme générique"
    r"|hyperonyme?|hiper[oó]nimo|iperonimo",
    "narrow": r"hyponyme?|unterbegriff|pojęcie podrzędne|terme spécifique|h?ip[oó]nimo",
    "related": r"(?:similar|related) term|assoziation|(?:сходный|связанный) термин",
    # The Spanish thesaurus has three wrong characters in place of the ó.
    "antonym": r"ant.{1,3}n[iy]m(?:[eo]|um)?|антоним|gegenteil|gegenwort|contraire|contrario",
}


def from_headwords(rows: pd.DataFrame, file: File, log: Log) -> Terminology:
    terms = rows.astype("str")
    terms.insert(2, "source", file.stem)
    terms["concept"] = to_series(fold(to_arrow(terms["concept"])))
    repeats = terms["concept"] == to_series(fold(to_arrow(terms["term"])))
    terms = log.drop(terms, repeats, "repeats_dropped", f"of {file} that repeat the headword")
    return Terminology(str(file), terms, by_headword=True)


def is_mythes(file: File) -> bool:
    with file.binary() as stream:
        return bool(_START.match(stream.read(500)))


def read_mythes(file: File, log: Log) -> Terminology:
    rows: list[tuple[str, str, str]] = []
    skipped, miscounted = [], []
    usages: Counter[str] = Counter()
    headword, start, remaining, number = "", 0, 0, 0
    with _as_declared(file).text() as lines:
        next(lines, None)
        for number, line in enumerate(map(str.strip, lines), 2):
            head = _HEADWORD.fullmatch(line)
            # "(noun)|12" is a meaning, although it has the shape of a headword's line.
            if head and not (remaining > 0 and (line[0] in "(|" or head[1] == "-")):
                miscounted.extend([start] if remaining else [])
                headword, start, remaining = _unlabelled(head[1].strip())[0], number, int(head[2])
            elif remaining > 0 and "|" in line:
                remaining -= 1
                kind, *words = map(str.strip, line.split("|"))
                usual = _relation(kind.strip("()")) or "exact"
                for word, labels in map(_unlabelled, filter(None, words)):
                    scope = next(filter(None, map(_relation, labels)), usual)
                    rows.append((headword, word, scope))
                    for label in labels:
                        usages[label] += not _relation(label)
            elif line:
                skipped.append(number)
    log.skipped(file, skipped, "neither a headword nor one of its announced meanings", number)
    if miscounted := miscounted + [start] * (remaining > 0):
        log.warn(
            "meanings_missing",
            f"{file}, line {some(miscounted)}: fewer meanings follow than announced.",
        )
    if usages := +usages:
        log.note(
            "labels_removed",
            f"{file}: removed {counted(usages.total(), 'label')} from words, as remarks on their "
            f"use: {some([label for label, _ in usages.most_common()])}.",
        )
    thesaurus = from_headwords(pd.DataFrame(rows, columns=["concept", "term", "scope"]), file, log)
    terms = thesaurus.terms
    terms = log.drop(terms, terms["concept"] == "", "termless_dropped", "under an empty headword")
    terms = log.drop(terms, terms["scope"] == "antonym", "antonyms_dropped", "marked as antonyms")
    return replace(thesaurus, terms=terms)


def _as_declared(file: File) -> File:
    """The format's first line names its encoding; one that the user names comes first."""
    if not file.is_utf8:
        return file
    with file.binary() as stream:
        declared = re.split(rb"[\r\n]", stream.read(100))[0].decode("utf-8-sig", "replace").strip()
    try:
        return replace(file, encoding=declared.removeprefix("microsoft-"))
    except InputError:
        raise InputError(
            f"{file}, line 1: a MyThes file starts with its encoding, but this has {declared!r}."
        ) from None


def _unlabelled(word: str) -> tuple[str, list[str]]:
    """A word, and the labels in the parentheses after it."""
    labelled = _LABELLED.fullmatch(word) if word.endswith(")") and len(word) < 500 else None
    if not labelled:
        return word, []
    return labelled[1], list(filter(None, map(str.strip, re.split(r"[(),]", labelled[2]))))


@lru_cache(4096)
def _relation(label: str) -> str | None:
    found = (scope for scope, names in _RELATIONS.items() if re.fullmatch(names, label.lower()))
    return next(found, None)
