"""SSSOM mapping sets: their exact matches, and the labels in them."""

import re
from itertools import takewhile

import pandas as pd

from synestimate._base.files import File
from synestimate._base.notices import counted
from synestimate.terminology.entries import Terminology
from synestimate.terminology.identifiers import contract
from synestimate.terminology.log import Log
from synestimate.terminology.strings import map_distinct
from synestimate.terminology.tables import PARQUET, SPREADSHEETS, Table

_EXACT = r"(?i)(?:.*[:#])?(?:exactMatch|equivalentClass|sameAs)"
_PREFIX = re.compile(r"""#\s+["']?([\w.-]+)["']?:\s+["']?(\w+://[^\s"']+)""")


def exact_matches(table: Table, log: Log) -> Table:
    """The rows that assert an exact match, unless another row denies it."""
    subjects, objects = table.text("subject_id"), table.text("object_id")
    if missing := [key for key in ("subject_id", "object_id") if not table.find(key)]:
        raise table.missing(*missing)
    exact = table.required("predicate_id").str.fullmatch(_EXACT)
    for ids in (subjects, objects):
        exact &= ~ids.isin(["", "sssom:NoTermFound"])
    denied = exact & (table.text("predicate_modifier").str.lower() == "not")
    forward, backward = subjects + "\t" + objects, objects + "\t" + subjects
    exact &= ~(forward.isin(forward[denied]) | backward.isin(forward[denied]))
    if others := int((~exact).sum()):
        amount = counted(others, "mapping")
        log.note(
            "mappings_left_out",
            f"{table.origin}: left out {amount} that are negated or not exact matches.",
        )
    return Table(table.cells[exact], table.origin)


def declared_bases(file: File) -> dict[str, str]:
    """The prefix of each IRI base in the file's curie_map."""
    if file.suffix in (*PARQUET, *SPREADSHEETS):
        return {}
    with file.text() as lines:
        block = "".join(takewhile(lambda line: line.startswith("#"), lines))
    curie_map = re.search(r"^#( *)curie_map:.*\n((?:#\1 .*\n)*)", block, re.MULTILINE)
    return {base: prefix for prefix, base in _PREFIX.findall(curie_map[2] if curie_map else "")}


def read_sssom(table: Table, log: Log) -> Terminology:
    """Both labels of each exact match, as names of its subject; the prefixes are the sources."""
    matches = exact_matches(table, log)
    sides = [
        pd.DataFrame(
            {
                "concept": matches.text("subject_id"),
                "term": matches.text(f"{side}_label"),
                "source": map_distinct(matches.text(f"{side}_id"), _prefix),
                "preferred": True,
            }
        )
        for side in ("subject", "object")
    ]
    terms = pd.concat(sides).sort_index(kind="stable")
    return Terminology(
        table.origin, log.drop(terms, terms["term"] == "", "termless_dropped", "without a label")
    )


def _prefix(identifier: str) -> str:
    return contract(identifier).partition(":")[0]
