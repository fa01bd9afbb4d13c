"""MeSH's XML files of descriptors, supplementary concepts and qualifiers."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate.terminology.entries import Entry, Term, Terminology, from_entries
from synestimate.terminology.formats.xml_events import parse_xml, root_element
from synestimate.terminology.identifiers import Prefixes
from synestimate.terminology.log import Log

MESH_ROOT = re.compile(r"(Descriptor|Supplemental|Qualifier)Record(?:Set)?")
_SCOPES = {"NRW": "narrow", "BRD": "broad"}
_CONVERSE = {"narrow": "broad", "broad": "narrow"}


def read_mesh(file: File, log: Log) -> Terminology:
    """Each record is a concept, as it is in mappings and in annotated corpora."""
    root = MESH_ROOT.fullmatch(root_element(file))
    if not root:
        raise InputError(f"{file} is not MeSH's XML: it has no DescriptorRecordSet or the like.")
    tag = f"{root[1]}Record"
    field = tag if root[1] == "Supplemental" else root[1]
    entries, owners = [], {}
    for number, (record, language) in enumerate(_records(file, tag), 1):
        if not (identifier := record.findtext(f"{field}UI", "").strip()):
            raise InputError(f"{file}: record {number} has no {field}UI.")
        name = record.findtext(f"{field}Name/String", "").strip()
        entries.append(entry := Entry(f"MESH:{identifier}", _terms(record, name, language)))
        for place in record.iterfind("TreeNumberList/TreeNumber"):
            owners[(place.text or "").strip()] = entry
    for position, entry in owners.items():
        parent = owners.get(position.rpartition(".")[0])
        if parent and parent.id not in entry.parents:
            entry.parents.append(parent.id)
    prefixes = Prefixes({"MESH": "http://id.nlm.nih.gov/mesh/"})
    return from_entries(entries, str(file), file.stem, log, prefixes)


def _records(file: File, tag: str) -> Iterator[tuple[Element, str | None]]:
    builder = TreeBuilder()
    holder = builder.start("file", {})
    complete: list[Element] = []

    def end(name: str) -> None:
        element = builder.end(name)
        if name == tag:
            complete.append(element)

    for _ in parse_xml(file, builder.start, end, builder.data):
        for record in complete:
            yield record, holder[0].get("LanguageCode")
            record.clear()
        complete.clear()


def _terms(record: Element, name: str, language: str | None) -> list[Term]:
    """The terms of its other concepts are narrower than its name, or broader, or related."""
    concepts = record.findall("ConceptList/Concept")
    main = next((each for each in concepts if each.get("PreferredConceptYN") != "N"), None)
    own = None if main is None else main.findtext("ConceptUI")
    scopes = {}
    for relation in record.iterfind("ConceptList/Concept/ConceptRelationList/ConceptRelation"):
        first, second = relation.findtext("Concept1UI"), relation.findtext("Concept2UI")
        if (scope := _SCOPES.get(relation.get("RelationName", ""))) and own in (first, second):
            scopes[second if first == own else first] = scope if first == own else _CONVERSE[scope]
    terms = [Term(name, True, language=language)]
    for concept in concepts:
        scope = "exact" if concept is main else scopes.get(concept.findtext("ConceptUI"), "related")
        for term in concept.iterfind("TermList/Term"):
            # PM is UMLS's name for a permuted term, so one filter or cleaning rule serves both.
            kind = "PM" if term.get("IsPermutedTermYN") == "Y" else "ET"
            if (text := term.findtext("String", "").strip()) != name:
                terms.append(Term(text, False, scope, language, kind))
    return terms
