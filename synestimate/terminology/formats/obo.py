"""The OBO flat file format, versions 1.0 to 1.4: its header and stanzas.

Only the tags that are used get parsed, so a fault elsewhere cannot make a file unreadable; the
existing parsers either stop at the first fault or leave synonyms unparsed.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from synestimate._base.files import File
from synestimate.terminology.entries import Entry, Terminology
from synestimate.terminology.formats import obo_values as values
from synestimate.terminology.formats.ontology import from_ontology
from synestimate.terminology.formats.vocabulary import (
    EQUIVALENT,
    OBO_IN_OWL,
    PROPERTIES,
    SKOS,
    STANDARD_PREFIXES,
    add_as,
    add_property,
    qualify_xref,
    synonym_properties,
    type_name,
)
from synestimate.terminology.identifiers import Prefixes, contract
from synestimate.terminology.log import Log

Clause = tuple[int, str, str]

_SYNONYM_TAGS = {"synonym": None} | {
    f"{scope}_synonym": scope for scope in ("exact", "related", "broad", "narrow")
}
_TAGS = frozenset(
    {"id", "name", *_SYNONYM_TAGS, "alt_id", "replaced_by", "is_obsolete", "property_value"}
    | {"xref", "xref_analog", "is_a", "equivalent_to", "idspace", "import", "synonymtypedef"}
)
# Only for speed: these are much of a usual file.
_COMMONLY_UNUSED = (
    *("def:", "comment:", "subset:", "namespace:", "creation_date:", "created_by:"),
    *("relationship:", "intersection_of:"),
)
# Files use these in property_value without declaring them.
_USUAL_PREFIXES = STANDARD_PREFIXES | {"skos": SKOS, "oboInOwl": OBO_IN_OWL, "oio": OBO_IN_OWL}


@dataclass
class _Document:
    entries: list[Entry] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)
    idspaces: dict[str, str] = field(default_factory=dict)
    imports: list[str] = field(default_factory=list)
    type_labels: dict[str, str] = field(default_factory=dict)
    type_scopes: dict[str, str] = field(default_factory=dict)
    # The values of each property wait for the [Typedef] stanzas, which come last.
    annotations: dict[str, list[tuple[Entry, int, str]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    typedefs: list[Entry] = field(default_factory=list)


def read_obo(file: File, log: Log) -> Terminology:
    document = _Document()
    with file.text() as lines:
        for kind, start, clauses in _stanzas(lines, document.skipped):
            if kind == "header":
                _read_header(clauses, document)
            elif kind == "typedef":
                document.typedefs.append(_entry(clauses, _Document()))
            elif (entry := _entry(clauses, document)).id:
                document.entries.append(entry)
            else:
                document.skipped.append(start)
    unused = _add_annotations(document)
    entries, terms = document.entries, sum(len(entry.terms) for entry in document.entries)
    log.skipped(file, sorted(document.skipped), "not a well-formed name, synonym or [Term]", terms)
    prefixes = Prefixes(document.idspaces, obo=True)
    return from_ontology(
        entries, file, log, prefixes, document.type_labels, document.imports, unused
    )


def _stanzas(lines: Iterable[str], skipped: list[int]) -> Iterator[tuple[str, int, list[Clause]]]:
    """The kind and first line of each, and the line, tag and value of each clause that is used."""
    clauses: list[Clause] = []
    kind, start, has_id = "header", 1, False
    for number, line in _joined(lines):
        tag, colon, value = line.partition(":")
        if tag not in _TAGS:
            tag = tag.rstrip().lower()
        if line[0] == "[":
            if kind:
                yield kind, start, clauses
            kind = tag[1:].partition("]")[0].strip()
            kind = kind if kind in ("term", "typedef") else ""
            start, clauses, has_id = number, [], False
        elif tag in _TAGS and colon:
            # The [Term] line is missing; the two are not one concept.
            if tag == "id" and (kind == "header" or (has_id and kind == "term")):
                yield kind, start, clauses
                kind, start, clauses = "term", number, []
            has_id |= tag == "id"
            clauses.append((number, tag, value.strip()))
        elif kind == "term" and (not colon or tag.partition(" ")[0] in _TAGS):
            skipped.append(number)
    if kind:
        yield kind, start, clauses


def _joined(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines, without those of no use; a final backslash continues a line."""
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        line = line.strip()
        if not line or line[0] == "!":
            continue
        if line[-1] != "\\":
            if not line.startswith(_COMMONLY_UNUSED):
                yield number, line
            continue
        while line[-1:] == "\\" and (len(line) - len(line.rstrip("\\"))) % 2:
            _, following = next(numbered, (0, ""))
            if following.partition(":")[0] in _TAGS or following.startswith("["):
                yield number, line  # A stray backslash must not swallow the next clause.
                number, line = number + 1, following.strip()
            else:
                line = line[:-1] + following.rstrip()
        if line:
            yield number, line


def _read_header(clauses: list[Clause], document: _Document) -> None:
    for _, tag, value in clauses:
        if tag == "import":
            document.imports.append(values.identifier(value))
        elif tag == "idspace" and len(words := value.split()) > 1:
            document.idspaces[words[0]] = values.unescape(words[1])
        elif tag == "synonymtypedef" and (declared := values.SYNONYM_TYPE.match(value)):
            name = type_name(declared[1])
            document.type_labels[name] = values.unescape(declared[2][1:-1])
            document.type_scopes[name] = (declared[3] or "related").lower()


def _entry(clauses: list[Clause], document: _Document) -> Entry:
    entry = Entry("")
    lists = {"alt_id": entry.old_ids, "replaced_by": entry.replaced_by, "is_a": entry.parents}
    for number, tag, value in clauses:
        if tag in _SYNONYM_TAGS:
            if synonym := values.synonym(value, _SYNONYM_TAGS[tag], document.type_scopes):
                entry.terms.append(synonym)
            else:
                document.skipped.append(number)
        elif tag == "name":
            entry.terms.append(values.name(value))
        elif tag == "property_value":
            if len(words := value.split(None, 1)) > 1:
                document.annotations[words[0]].append((entry, number, words[1]))
        elif not (identifier := values.identifier(value)):
            continue
        elif tag == "id":
            entry.id = identifier
        elif tag in lists:
            lists[tag].append(contract(identifier))
        elif tag in ("xref", "xref_analog"):
            entry.xrefs.append(contract(identifier))
            if "{" in value:
                qualify_xref(entry, identifier, value[value.index("{") :])
        elif tag == "is_obsolete":
            entry.obsolete = identifier.lower() == "true"
        elif tag == "equivalent_to":
            add_property(entry, EQUIVALENT, identifier)
    return entry


def _add_annotations(document: _Document) -> list[str]:
    """Add the values of the properties that are known, and return the other properties."""
    prefixes = Prefixes(_USUAL_PREFIXES | document.idspaces, obo=True)
    # A [Typedef] gives the real identifier of a short name as its xref.
    short = {each.id: each.xrefs[0] for each in document.typedefs if each.xrefs}

    def iri(name: str) -> str:
        return prefixes.expand(name) or prefixes.expand(short.get(name, "")) or name

    derived = synonym_properties({iri(e.id): list(map(iri, e.parents)) for e in document.typedefs})
    unused = []
    for name, annotations in document.annotations.items():
        own = iri(values.unescape(name))
        if (known := derived.get(own, own)) not in PROPERTIES:
            unused.append(name)
            continue
        for entry, number, text in annotations:
            if found := values.annotation(text):
                add_as(entry, own, known, *found)
            else:
                document.skipped.append(number)
    return unused
