"""What OBO, OBO Graphs and RDF have in common, once their entries are parsed."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from synestimate._base.files import File
from synestimate._base.notices import some
from synestimate.terminology.entries import Entry, Terminology, from_entries, note_imports
from synestimate.terminology.identifiers import Prefixes, contract
from synestimate.terminology.log import Log

_OBSOLETE_CLASS = re.compile(r"(?:.*[/#:])?ObsoleteClass")
_LIKE_SYNONYM = re.compile(r"(?i)(?:.*[/#:])?[\w-]*(?:synonym|alt(?:ernative)?_?(?:label|term))s?")


def from_ontology(
    entries: list[Entry],
    file: File,
    log: Log,
    prefixes: Prefixes,
    type_labels: Mapping[str, str],
    imports: Collection[str] = (),
    unused: Collection[str] = (),
) -> Terminology:
    """`unused` are the properties of its entries that were not read."""
    if imports:
        log.note("imports_not_followed", f"{file}: did not follow its imports: {some(imports, 3)}.")
    if doubtful := sorted(filter(_LIKE_SYNONYM.fullmatch, unused)):
        log.note(
            "properties_unused",
            f"{file}: did not read {some(doubtful, 3)}. To have a property's values read as "
            "synonyms, declare it a sub-property of skos:altLabel.",
        )
    terminology = from_entries(_with_obsolete(entries), str(file), file.stem, log, prefixes)
    note_imports(terminology, log)
    return replace(terminology, type_labels=dict(type_labels))


def _with_obsolete(entries: list[Entry]) -> list[Entry]:
    """Mark all that lies under an ObsoleteClass, which is itself no entry."""
    parents = {parent for entry in entries for parent in entry.parents}
    pending = [each for each in parents if each[-1:] == "s" and _OBSOLETE_CLASS.fullmatch(each)]
    if pending:
        children = defaultdict(list)
        for entry in entries:
            for parent in entry.parents:
                children[parent].append(entry)
        while pending:
            for entry in children.pop(pending.pop(), ()):
                entry.obsolete = True
                pending.append(contract(entry.id))
    return [e for e in entries if e.id[-1:] != "s" or not _OBSOLETE_CLASS.fullmatch(e.id)]
