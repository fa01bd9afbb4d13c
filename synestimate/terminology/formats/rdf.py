"""OWL and SKOS: from triples to entries."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pyoxigraph import Literal, NamedNode

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate.terminology.entries import Entry, Terminology
from synestimate.terminology.formats.ontology import from_ontology
from synestimate.terminology.formats.rdf_xml import without_markup
from synestimate.terminology.formats.triples import triples
from synestimate.terminology.formats.vocabulary import (
    LABEL,
    MATCHES,
    NAMES,
    OBO_IN_OWL,
    OWL,
    PARENTS,
    PROPERTIES,
    RDF,
    RDFS,
    SKOS,
    SKOS_XL,
    SYNONYM_TYPE,
    SYNONYMS,
    XREF,
    add_as,
    add_property,
    qualify_xref,
    synonym_properties,
    type_name,
    with_types,
)
from synestimate.terminology.identifiers import Prefixes, contract
from synestimate.terminology.log import Log

_TYPE, _IMPORTS, _SUB_PROPERTY = f"{RDF}type", f"{OWL}imports", f"{RDFS}subPropertyOf"
_NARROWER, _RETIRED = f"{SKOS}narrower", f"{OWL}DeprecatedClass"
_SCHEMAS = (RDF, RDFS, OWL, SKOS, SKOS_XL, OBO_IN_OWL)
_CLASS_TYPES = {f"{OWL}Class", f"{RDFS}Class", _RETIRED}
_OTHER_TYPES = {f"{SKOS}{name}" for name in ("ConceptScheme", "Collection", "OrderedCollection")}
_AXIOM = tuple(f"{OWL}annotated{part}" for part in ("Source", "Property", "Target"))
# Where a term that is a node of its own has its text, best first.
_FORMS = (f"{SKOS_XL}literalForm", LABEL, f"{RDF}value", f"{SKOS}prefLabel")
_REMARKS = (f"{OBO_IN_OWL}source", "https://w3id.org/sssom/predicate_id")
_USED = PROPERTIES | {_TYPE, _IMPORTS, _SUB_PROPERTY, _NARROWER, SYNONYM_TYPE}
_USED |= {*_AXIOM, *_FORMS, *_REMARKS}
_MESH = "http://id.nlm.nih.gov/mesh/vocab#"


class _Value(NamedTuple):
    text: str
    language: str | None = None
    is_node: bool = False


@dataclass(slots=True)
class _Resource:
    named: bool
    # The predicate and value of each statement, in the file's order and without repeats.
    statements: dict[tuple[str, _Value], None] = field(default_factory=dict)

    def objects(self, *predicates: str) -> list[_Value]:
        return [value for own, value in self.statements if own in predicates]

    def values(self, *predicates: str) -> list[str]:
        return [value.text for own, value in self.statements if own in predicates]


@dataclass
class _Graph:
    """`derived` are the file's own properties for terms; `unused` are those left out."""

    resources: dict[str, _Resource] = field(default_factory=dict)
    prefixes: dict[str, str] = field(default_factory=dict)
    derived: dict[str, str] = field(default_factory=dict)
    unused: set[str] = field(default_factory=set)


def read_rdf(file: File, log: Log) -> Terminology:
    graph = _load(file, _USED)
    if any(predicate.startswith(_MESH) for predicate in graph.unused):
        raise InputError(
            f"{file} is MeSH's RDF, which is not read. Use its XML, such as desc2025.xml."
        )
    above = {iri: up for iri, each in graph.resources.items() if (up := each.values(_SUB_PROPERTY))}
    derived = synonym_properties(above)
    # They may be declared after their use, and keeping every triple would take far more memory.
    if derived.keys() & graph.unused:
        del graph
        graph = _load(file, _USED | derived.keys())
    graph.derived = derived
    resources = graph.resources
    textless: list[str] = []
    entries = _entries(graph, textless)
    log.skipped(file, textless, "a term there is a node without a label", len(entries), "concept")
    kinds = {*derived, *(kind for each in resources.values() for kind in each.values(SYNONYM_TYPE))}
    labels = {
        type_name(k): name for k in kinds & resources.keys() for name in resources[k].values(LABEL)
    }
    imports = [iri for resource in resources.values() for iri in resource.values(_IMPORTS)]
    return from_ontology(
        entries, file, log, Prefixes(graph.prefixes), labels, imports, graph.unused
    )


def _load(file: File, used: Collection[str]) -> _Graph:
    graph = _Graph()
    resources = graph.resources
    for triple in triples(file, graph.prefixes):
        predicate = triple.predicate.value
        if predicate not in used:
            graph.unused.add(predicate)
            continue
        subject, target = triple.subject, triple.object
        # A parent or equivalent without a name is a restriction, such as "part of some limb".
        if predicate in PARENTS and not isinstance(target, NamedNode):
            continue
        if predicate in MATCHES and not isinstance(target, NamedNode | Literal):
            continue
        if hasattr(target, "value"):
            if subject.value not in resources:
                resources[subject.value] = _Resource(isinstance(subject, NamedNode))
            resources[subject.value].statements[predicate, _value(target)] = None
    return graph


def _value(target: Any) -> _Value:
    if not isinstance(target, Literal):
        return _Value(target.value, None, True)
    text, datatype = target.value, target.datatype.value
    if datatype == f"{RDF}PlainLiteral" and "@" in text:
        text, _, language = text.rpartition("@")
        return _Value(text, language.lower() or None)
    marked_up = datatype in (f"{RDF}XMLLiteral", f"{RDF}HTML")
    return _Value(without_markup(text) if marked_up else text, target.language)


def _entries(graph: _Graph, textless: list[str]) -> list[Entry]:
    axioms = defaultdict(list)
    for resource in graph.resources.values():
        for target in resource.objects(_AXIOM[2]):
            source, predicate = ("".join(resource.values(part)) for part in _AXIOM[:2])
            axioms[source, predicate, target.text].append((target, resource))
    # Thesauri often give their concepts a type of their own, which is itself no concept.
    in_use = {kind for resource in graph.resources.values() for kind in resource.values(_TYPE)}
    kinds = _under(f"{SKOS}Concept", graph) & in_use
    entries = {}
    for iri, resource in graph.resources.items():
        if iri in kinds or iri.startswith(_SCHEMAS) or not _is_concept(resource, kinds, graph):
            continue
        entries[iri] = entry = Entry(iri, obsolete=_RETIRED in resource.values(_TYPE))
        for own, value in resource.statements:
            # Some writers leave the language off an axiom's target.
            about = [
                axiom
                for target, axiom in axioms.get((iri, own, value.text), ())
                if target == value or (own, target) not in resource.statements
            ]
            if not _add(entry, own, value, about, graph):
                textless.append(contract(iri))
    for iri in entries:
        for child in filter(None, map(entries.get, graph.resources[iri].values(_NARROWER))):
            if contract(iri) not in child.parents:
                add_property(child, PARENTS[0], iri)
    return list(entries.values())


def _under(top: str, graph: _Graph) -> set[str]:
    """A class and all its subclasses."""
    children = defaultdict(list)
    for iri, resource in graph.resources.items():
        for parent in resource.values(PARENTS[0]):
            children[parent].append(iri)
    found = [top]
    for each in found:
        found.extend(children.pop(each, ()))
    return set(found)


def _add(entry: Entry, own: str, value: _Value, about: list[_Resource], graph: _Graph) -> bool:
    """Add one statement, with the axioms `about` it. False for a term that has no text."""
    known = graph.derived.get(own, own)
    if known == XREF:
        (xref,) = _xrefs([value], graph)
        entry.xrefs.append(xref)
        if about:
            qualify_xref(entry, xref, " ".join(v for each in about for v in each.values(*_REMARKS)))
        return True
    if known not in SYNONYMS and known not in NAMES:
        add_property(entry, known, value.text)
        return True
    forms = [value]
    if value.is_node:
        node = graph.resources.get(value.text, _Resource(False))
        found = ([each for each in node.objects(form) if not each.is_node] for form in _FORMS)
        forms, about = next(filter(None, found), []), [*about, node]
    for form in forms:
        add_as(entry, own, known, form.text, form.language)
        if about and known in SYNONYMS:
            cited = _xrefs([xref for each in about for xref in each.objects(XREF)], graph)
            term = entry.terms[-1]._replace(cited="\t".join(sorted(cited)) or None)
            types = [kind for each in about for kind in each.values(SYNONYM_TYPE)]
            entry.terms[-1] = with_types(term, types)
    return bool(forms)


def _xrefs(values: list[_Value], graph: _Graph) -> Iterator[str]:
    """Early oboInOwl made each a node, with the identifier as its label."""
    for value in values:
        node = graph.resources.get(value.text) if value.is_node else None
        wrapped = node and f"{OBO_IN_OWL}DbXref" in node.values(_TYPE) and node.values(LABEL)
        yield contract(wrapped[0] if wrapped else value.text)


def _is_concept(resource: _Resource, kinds: set[str], graph: _Graph) -> bool:
    types = set(resource.values(_TYPE))
    if not resource.named or types & _OTHER_TYPES:
        return False
    if types & _CLASS_TYPES or types & kinds:
        return True
    if resource.values(_FORMS[0]) or any(
        k.endswith(("Property", "Ontology", "Synonym")) for k in types
    ):
        return False
    # Its type may be declared in another file.
    return any(graph.derived.get(own, own) in NAMES[1:] for own, _ in resource.statements)
