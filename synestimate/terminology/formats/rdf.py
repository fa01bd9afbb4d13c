"""OWL and SKOS, as RDF/XML, Turtle or N-Triples. Imports are never followed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from pyoxigraph import NamedNode, RdfFormat, parse

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.notices import some
from synestimate.terminology.entries import Entry, Terminology, from_entries, note_imports
from synestimate.terminology.formats.rdf_checks import check_turtle, check_xml
from synestimate.terminology.formats.vocabulary import (
    OBO_IN_OWL,
    OWL,
    PARENTS,
    PREFERRED_LABEL,
    PROPERTIES,
    RDF,
    SKOS,
    SKOS_XL,
    SYNONYMS,
    XREF,
    add_property,
    type_name,
)
from synestimate.terminology.identifiers import contract
from synestimate.terminology.log import Log

_TYPE, _IMPORTS = f"{RDF}type", f"{OWL}imports"
_CONCEPT_TYPES = {f"{OWL}Class", f"{SKOS}Concept", "http://www.w3.org/2000/01/rdf-schema#Class"}
_OTHER_TYPES = {f"{SKOS}{name}" for name in ("ConceptScheme", "Collection", "OrderedCollection")}
_XL_LABELS = {f"{SKOS_XL}{kind}Label": f"{SKOS}{kind}Label" for kind in ("pref", "alt", "hidden")}
_XL_FORM = f"{SKOS_XL}literalForm"
_AXIOM = tuple(f"{OWL}annotated{part}" for part in ("Source", "Property", "Target"))
_SYNONYM_TYPE = f"{OBO_IN_OWL}hasSynonymType"
_USED = PROPERTIES | {_TYPE, _IMPORTS, *_XL_LABELS, _XL_FORM, *_AXIOM, _SYNONYM_TYPE}
_XML_START = re.compile(r"\s*<(?:[?!]|[\w:]+\s)")
_OTHER_SYNTAX = re.compile(r"^\s*(?:<Ontology\s|Prefix[(:]|Ontology[(:])", re.MULTILINE)


@dataclass(slots=True)
class _Resource:
    named: bool
    # The predicate, value and language of each statement, in the file's order and without repeats.
    statements: dict[tuple[str, str, str | None], None] = field(default_factory=dict)

    def values(self, predicate: str) -> list[str]:
        return [value for own, value, _ in self.statements if own == predicate]


def read_rdf(file: File, log: Log) -> Terminology:
    resources: dict[str, _Resource] = {}
    for triple in _triples(file):
        predicate = triple.predicate.value
        # A parent without a name is a restriction, such as "part of some limb".
        if predicate in PARENTS and not isinstance(triple.object, NamedNode):
            continue
        if predicate in _USED and hasattr(target := triple.object, "value"):
            subject = triple.subject
            if subject.value not in resources:
                resources[subject.value] = _Resource(isinstance(subject, NamedNode))
            statement = (predicate, target.value, getattr(target, "language", None))
            resources[subject.value].statements[statement] = None
    if imports := [iri for resource in resources.values() for iri in resource.values(_IMPORTS)]:
        log.note("imports_not_followed", f"{file}: did not follow its imports: {some(imports, 3)}.")
    terminology = from_entries(_entries(resources), str(file), file.stem, log)
    note_imports(terminology, log)
    return terminology


def _triples(file: File) -> Iterator[Any]:
    with file.text(flowing=True) as text:
        start = text.read(4096)
    if _OTHER_SYNTAX.search(start):
        raise InputError(
            f"{file} is in OWL/XML, functional or Manchester syntax. "
            "Save it as RDF/XML, Turtle or OBO."
        )
    syntax = RdfFormat.RDF_XML if _XML_START.match(start) else RdfFormat.TURTLE
    with file.text(flowing=True) as text:
        (check_xml if syntax == RdfFormat.RDF_XML else check_turtle)(file, text)
    # Relative IRIs become identifiers, which must not show where the file lies.
    base = f"file:///{f'{file.folder + 1}/' if file.folder else ''}{quote(file.path.name)}"
    with file.text(flowing=True) as text:
        try:
            yield from parse(text, syntax, base_iri=base, lenient=True)
        except SyntaxError as error:
            raise InputError(f"{file} is not valid {syntax.name}: {error.msg}") from None


def _entries(resources: dict[str, _Resource]) -> Iterator[Entry]:
    axioms = defaultdict(list)
    for resource in resources.values():
        if not resource.named and resource.values(_AXIOM[0]):
            axioms[tuple("".join(resource.values(part)) for part in _AXIOM)].append(resource)
    for iri, resource in resources.items():
        if not _is_concept(resource):
            continue
        entry = Entry(iri)
        for predicate, value, language in _statements(resource, resources):
            add_property(entry, predicate, value, language)
            if predicate in SYNONYMS and (about := axioms.get((iri, predicate, value))):
                cited = [contract(xref) for axiom in about for xref in axiom.values(XREF)]
                types = [kind for axiom in about for kind in axiom.values(_SYNONYM_TYPE)]
                entry.terms[-1] = entry.terms[-1]._replace(
                    cited="\t".join(cited) or None,
                    term_type=type_name(min(types)) if types else None,
                )
        yield entry


def _is_concept(resource: _Resource) -> bool:
    types = set(resource.values(_TYPE))
    if not resource.named or types & _OTHER_TYPES:
        return False
    if types & _CONCEPT_TYPES:
        return True
    # Thesauri often give their concepts a type of their own, a subclass of skos:Concept.
    labelled = resource.values(PREFERRED_LABEL) or resource.values(f"{SKOS_XL}prefLabel")
    return bool(labelled) and not any(kind.endswith(("Property", "Ontology")) for kind in types)


def _statements(
    resource: _Resource, resources: dict[str, _Resource]
) -> dict[tuple[str, str, str | None], None]:
    """Its statements, with SKOS-XL labels turned into plain ones."""
    plain = dict(resource.statements)
    for predicate, label, _ in resource.statements:
        if predicate in _XL_LABELS and label in resources:
            for own, form, language in resources[label].statements:
                if own == _XL_FORM:
                    plain[_XL_LABELS[predicate], form, language] = None
    return plain
