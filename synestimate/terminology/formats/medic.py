"""MEDIC, the disease vocabulary of the Comparative Toxicogenomics Database."""

from collections.abc import Iterable

from synestimate._base.files import File
from synestimate.terminology.entries import Entry, Term, Terminology, from_entries
from synestimate.terminology.log import Log
from synestimate.terminology.tables import Table

FLAT_MEDIC = r"(?:[\w.:+-]*\d\|)+\|[^|].*"


def read_ctd(table: Table, log: Log) -> Terminology:
    columns = (
        table.required("diseaseid"),
        table.text("altdiseaseids"),
        table.required("diseasename"),
        table.text("synonyms"),
        table.text("parentids"),
    )
    entries = []
    for concept, others, name, synonyms, parents in zip(*map(list, columns), strict=True):
        entries.append(entry := Entry("", parents=parents.replace("|", " ").split()))
        _fill(entry, [concept, *others.split("|")], [name, *synonyms.split("|")])
    return from_entries(entries, table.origin, table.default_source or "MEDIC", log)


def read_flat_medic(file: File, log: Log) -> Terminology:
    """The form that comes with disease normalisers: ID|other IDs||name|synonyms.

    Some give each name a line of its own, and then the first is the preferred one.
    """
    entries: dict[str, Entry] = {}
    skipped = []
    with file.text() as lines:
        for number, line in enumerate(map(str.strip, lines), 1):
            left, bars, names = line.partition("||")
            if bars and (ids := left.replace("|", " ").split()) and not line.startswith("#"):
                _fill(entries.setdefault(ids[0], Entry("")), ids, names.split("|"))
            elif line and not line.startswith("#"):
                skipped.append(number)
    log.skipped(file, skipped, "not identifiers and names with || between them", len(entries))
    return from_entries(entries.values(), str(file), file.stem, log)


def _fill(entry: Entry, ids: Iterable[str], names: Iterable[str]) -> None:
    # CTD writes the Disease Ontology's identifiers as DO:DOID:123.
    entry.id, *others = (each.strip().removeprefix("DO:") for each in ids if each.strip())
    entry.old_ids.extend(others)
    for name in filter(None, map(str.strip, names)):
        entry.terms.append(Term(name, not entry.terms))
