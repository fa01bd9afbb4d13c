"""Solr's synonym files: its own rules, or the lines of WordNet's Prolog database."""

import re
from collections import defaultdict

import pandas as pd

from synestimate._base.files import File
from synestimate._base.limits import MAX_ROWS, check_limit
from synestimate._base.notices import counted, some
from synestimate.terminology.entries import Terminology
from synestimate.terminology.formats.thesaurus import from_headwords
from synestimate.terminology.log import Log

WORDNET = r"s\((\d+),\d+,'((?:[^']|'')*)',\w(?:,\d+)*\)\."
_SYNSET_WORD = re.compile(WORDNET)
# An escape, the arrow, a weight at the end of a word, or ordinary text.
_TOKEN = re.compile(r"\\.|=>|\|\s*(?:\d+\.?\d*|\.\d+)(?=\s*(?:,|=>|$))|[^\\=,|]+|.")


def is_rule(line: str) -> bool:
    """Whether a line has Solr's arrow, with words on both sides."""
    sides = _sides(line) if "=>" in line else []
    return len(sides) == 2 and all(sides)


def read_solr(file: File, log: Log) -> Terminology:
    """In `a, b` each word is a headword for the other; in `a, b => c`, both are for c."""
    rules: list[tuple[list[str], list[str]]] = []
    synsets = defaultdict(list)
    skipped, alone = [], []
    with file.text() as lines:
        for number, line in enumerate(map(str.strip, lines), 1):
            if not line or line.startswith("#"):
                continue
            if member := _SYNSET_WORD.fullmatch(line):
                synsets[member[1]].append(member[2].replace("''", "'"))
                continue
            sides = _sides(line)
            if len(sides) > 2 or not all(sides) or synsets or "\t" in "".join(sides[0]):
                skipped.append(number)
            elif sum(map(len, sides)) < 2:
                alone.append(number)
            else:
                rules.append((sides[0], sides[-1]))
    rules.extend((words, words) for words in synsets.values())
    log.skipped(file, skipped, "neither a list of words nor one rule with =>", len(rules))
    if alone:
        amount = counted(len(alone), "line")
        log.note("termless_dropped", f"{file}: dropped {amount} of one word: {some(alone)}.")
    check_limit(
        sum(len(heads) * len(words) for heads, words in rules), MAX_ROWS, f"pairs in {file}"
    )
    rows = [(h, word) for heads, words in rules for h in heads for word in words if h != word]
    return from_headwords(pd.DataFrame(rows, columns=["concept", "term"]), file, log)


def _sides(line: str) -> list[list[str]]:
    sides = [[""]]
    for token in _TOKEN.findall(line):
        if token == "=>":
            sides.append([""])
        elif token == ",":
            sides[-1].append("")
        elif token[0] != "|" or token == "|":
            sides[-1][-1] += token[-1] if token[0] == "\\" else token
    return [[word.strip() for word in side if word.strip()] for side in sides]
