"""MEDIC, the disease vocabulary of the Comparative Toxicogenomics Database."""

from collections.abc import Iterable

from synestimate._base.files import File
from synestimate.terminology.entries import Entry, Term, Terminology, from_entries
from synestimate.terminology.log import Log
from synestimate.terminology.tables import Table


def read_medic(table: Table, log: Log) -> Terminology:
    columns = (
        table.required("diseaseid"),
        table.text("altdiseaseids"),
        table.required("diseasename"),
        table.text("synonyms"),
        table.text("parentids"),
    )
    entries = (
        _entry([concept, *others.split("|")], [name, *synonyms.split("|")], parents)
        for concept, others, name, synonyms, parents in zip(*map(list, columns), strict=True)
    )
    return from_entries(entries, table.origin, table.default_source or "MEDIC", log)


def read_flat_medic(file: File, log: Log) -> Terminology:
    """The form that comes with disease normalisers: ID|other IDs||name|synonyms."""
    entries, skipped = [], []
    with file.text() as lines:
        for number, line in enumerate(lines, 1):
            ids, bars, names = line.strip().partition("||")
            if bars and ids.strip("|"):
                entries.append(_entry(ids.split("|"), names.split("|")))
            elif line.strip():
                skipped.append(number)
    log.skipped(file, skipped, "not identifiers and names with || between them")
    return from_entries(entries, str(file), file.stem, log)


def _entry(ids: Iterable[str], names: Iterable[str], parents: str = "") -> Entry:
    # CTD writes the Disease Ontology's identifiers as DO:DOID:123.
    concept, *others = (each.strip().removeprefix("DO:") for each in ids if each.strip())
    filled = filter(None, map(str.strip, names))
    terms = [Term(name, k == 0) for k, name in enumerate(filled)]
    return Entry(concept, terms, old_ids=others, parents=parents.replace("|", " ").split())
