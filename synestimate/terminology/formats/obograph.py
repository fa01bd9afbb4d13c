"""OBO Graph JSON."""

import json
from typing import Any

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.notices import some
from synestimate._base.unpacked import parse_json
from synestimate.terminology.entries import Entry, Term, Terminology, from_entries, note_imports
from synestimate.terminology.formats.vocabulary import (
    LABEL,
    OBO_IN_OWL,
    PARENTS,
    SYNONYMS,
    add_property,
    type_name,
)
from synestimate.terminology.identifiers import contract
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
    entries, faulty = [], []
    for number, node in enumerate(nodes, 1):
        try:
            if _is_class(node):
                entries.append(_entry(node))
        except (AttributeError, KeyError, TypeError):
            faulty.append(number)
    if faulty:
        log.warn(
            "malformed_skipped",
            f"{file}: skipped node {some(faulty, 20)}: its id, label or synonyms are malformed.",
        )
    _add_parents(entries, [edge for graph in graphs for edge in _objects(graph, "edges")])
    terminology = from_entries(entries, str(file), file.stem, log)
    note_imports(terminology, log)
    return terminology


def _is_class(node: dict[str, Any]) -> bool:
    # The type is optional. Subsets and synonym types lack it too, but have a # in their IRIs.
    return node["type"] == "CLASS" if "type" in node else "#" not in contract(node["id"])


def _entry(node: dict[str, Any]) -> Entry:
    meta = node.get("meta") or {}
    entry = Entry(node["id"].strip(), obsolete=meta.get("deprecated") in (True, "true"))
    if node.get("lbl"):
        add_property(entry, LABEL, node["lbl"].strip())
    entry.terms.extend(map(_synonym, meta.get("synonyms") or []))
    entry.xrefs.extend(contract(str(xref.get("val"))) for xref in _objects(meta, "xrefs"))
    for value in _objects(meta, "basicPropertyValues"):
        add_property(entry, str(value.get("pred")), str(value.get("val", "")))
    return entry


def _add_parents(entries: list[Entry], edges: list[dict[str, Any]]) -> None:
    by_id = {contract(entry.id): entry for entry in entries}
    for edge in edges:
        child = by_id.get(contract(str(edge.get("sub"))))
        if child and edge.get("pred") == "is_a" and edge.get("obj"):
            add_property(child, PARENTS[0], str(edge["obj"]))


def _synonym(synonym: dict[str, Any]) -> Term:
    predicate = OBO_IN_OWL + type_name(synonym.get("pred") or "")
    return Term(
        synonym["val"].strip(),
        scope=SYNONYMS.get(predicate, ("related", None))[0],
        term_type=type_name(synonym.get("synonymType") or "") or None,
        cited="\t".join(contract(str(xref)) for xref in _list(synonym, "xrefs")) or None,
    )


def _list(parent: Any, key: str) -> list[Any]:
    children = parent.get(key) if isinstance(parent, dict) else None
    return children if isinstance(children, list) else []


def _objects(parent: Any, key: str) -> list[dict[str, Any]]:
    return [child for child in _list(parent, key) if isinstance(child, dict)]
