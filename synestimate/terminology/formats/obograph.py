"""OBO Graph JSON."""

import json
from collections import defaultdict
from typing import Any

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.unpacked import parse_json
from synestimate.terminology.entries import Entry, Term, Terminology
from synestimate.terminology.formats.ontology import from_ontology
from synestimate.terminology.formats.vocabulary import (
    EQUIVALENT,
    LABEL,
    OBO_IN_OWL,
    PARENTS,
    PROPERTIES,
    SYNONYM_TYPE,
    SYNONYMS,
    add_as,
    add_property,
    qualify_xref,
    synonym_properties,
    type_name,
    with_types,
)
from synestimate.terminology.identifiers import Prefixes, contract
from synestimate.terminology.log import Log


def read_obograph(file: File, log: Log) -> Terminology:
    with file.text(flowing=True) as text:
        try:
            document = parse_json(text.read(), file)
        except json.JSONDecodeError as error:
            raise InputError(f"{file} is not valid JSON: {error}.") from None
    graphs = _objects(document, "graphs") or [document]
    nodes = [node for graph in graphs for node in _list(graph, "nodes")]
    if not nodes:
        raise InputError(f'{file} is not OBO Graph JSON: it has no "graphs" with "nodes".')
    edges = [edge for graph in graphs for edge in _objects(graph, "edges")]
    above = defaultdict(list)
    for edge in edges:
        if str(edge.get("pred")).endswith("subPropertyOf"):
            above[str(edge.get("sub"))].append(str(edge.get("obj")))
    derived = synonym_properties(above)
    entries, faulty, labels = [], [], {}
    predicates: set[str] = set()
    for number, node in enumerate(nodes, 1):
        try:
            if _is_class(node) and node["id"] not in above:
                entries.append(_entry(node, derived, predicates))
            elif node.get("lbl"):
                labels[type_name(node["id"])] = str(node["lbl"])
        except (AttributeError, KeyError, TypeError):
            faulty.append(number)
    log.skipped(file, faulty, "its id, label or synonyms are malformed", len(entries), "node")
    _add_links(
        entries, edges, [e for graph in graphs for e in _objects(graph, "equivalentNodesSets")]
    )
    unused = predicates - PROPERTIES - derived.keys()
    return from_ontology(entries, file, log, Prefixes(obo=True), labels, unused=unused)


def _is_class(node: dict[str, Any]) -> bool:
    # The type is optional. Subsets and synonym types lack it too, but have a # in their IRIs.
    return node["type"] == "CLASS" if "type" in node else "#" not in contract(node["id"])


def _entry(node: dict[str, Any], derived: dict[str, str], predicates: set[str]) -> Entry:
    meta = node.get("meta") or {}
    entry = Entry(node["id"].strip(), obsolete=meta.get("deprecated") in (True, "true"))
    if node.get("lbl"):
        add_property(entry, LABEL, node["lbl"])
    entry.terms.extend(map(_synonym, meta.get("synonyms") or []))
    for xref in _objects(meta, "xrefs"):
        entry.xrefs.append(contract(str(xref.get("val"))))
        qualify_xref(entry, entry.xrefs[-1], " ".join(v for _, v in _properties(xref.get("meta"))))
    for predicate, value in _properties(meta):
        add_as(entry, predicate, derived.get(predicate, predicate), value)
        predicates.add(predicate)
    return entry


def _add_links(entries: list[Entry], edges: list[Any], equivalents: list[Any]) -> None:
    by_id = {contract(entry.id): entry for entry in entries}
    for edge in edges:
        child = by_id.get(contract(str(edge.get("sub"))))
        if child and edge.get("pred") in ("is_a", "rdfs:subClassOf", *PARENTS) and edge.get("obj"):
            add_property(child, PARENTS[0], str(edge["obj"]))
    for group in equivalents:
        members = [contract(str(member)) for member in _list(group, "nodeIds")]
        if first := next((member for member in members if member in by_id), None):
            for other in (member for member in members if member != first):
                add_property(by_id[first], EQUIVALENT, other)


def _synonym(synonym: dict[str, Any]) -> Term:
    predicate = OBO_IN_OWL + type_name(synonym.get("pred") or "").rpartition(":")[2]
    term = Term(
        synonym["val"].strip(),
        scope=SYNONYMS.get(predicate, ("related", None))[0],
        cited="\t".join(contract(str(xref)) for xref in _list(synonym, "xrefs")) or None,
    )
    others = (value for key, value in _properties(synonym.get("meta")) if key == SYNONYM_TYPE)
    return with_types(term, [synonym.get("synonymType") or "", *others])


def _properties(meta: Any) -> list[tuple[str, str]]:
    values = _objects(meta, "basicPropertyValues")
    return [(str(value.get("pred")), str(value.get("val", ""))) for value in values]


def _list(parent: Any, key: str) -> list[Any]:
    children = parent.get(key) if isinstance(parent, dict) else None
    return children if isinstance(children, list) else []


def _objects(parent: Any, key: str) -> list[dict[str, Any]]:
    return [child for child in _list(parent, key) if isinstance(child, dict)]
