"""The annotation properties that OWL, SKOS and OBO use for names and identifiers."""

import re
from collections.abc import Iterable, Mapping

from synestimate.terminology.entries import Entry, Term
from synestimate.terminology.identifiers import OBO, contract

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
NCIT = "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#"
# Those that OWL lets a file use without declaring them.
STANDARD_PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD}

LABEL = f"{RDFS}label"
PREFERRED_LABEL = f"{SKOS}prefLabel"
XREF = f"{OBO_IN_OWL}hasDbXref"
SYNONYM_TYPE = f"{OBO_IN_OWL}hasSynonymType"
EQUIVALENT = f"{OWL}equivalentClass"
PARENTS = (f"{RDFS}subClassOf", f"{SKOS}broader")
# The scope and term type that each kind of synonym has.
SYNONYMS: dict[str, tuple[str | None, str | None]] = {
    f"{OBO_IN_OWL}hasExactSynonym": ("exact", None),
    f"{OBO_IN_OWL}hasRelatedSynonym": ("related", None),
    f"{OBO_IN_OWL}hasBroadSynonym": ("broad", None),
    f"{OBO_IN_OWL}hasNarrowSynonym": ("narrow", None),
    f"{OBO_IN_OWL}hasSynonym": ("related", None),
    f"{SKOS}altLabel": (None, None),
    f"{SKOS}hiddenLabel": (None, "hidden"),
    f"{OBO}IAO_0000118": (None, None),
    "http://www.ebi.ac.uk/efo/alternative_term": (None, None),
    f"{NCIT}P90": (None, None),
    f"{SKOS_XL}altLabel": (None, None),
    f"{SKOS_XL}hiddenLabel": (None, "hidden"),
}
NAMES = (LABEL, PREFERRED_LABEL, f"{SKOS_XL}prefLabel")
MATCHES = {
    **{
        f"{SKOS}{k}Match": f"skos:{k}Match"
        for k in ("exact", "close", "broad", "narrow", "related")
    },
    EQUIVALENT: "owl:equivalentClass",
    f"{OWL}sameAs": "owl:sameAs",
}
_DEPRECATED = f"{OWL}deprecated"
_NCIT_STATUS = f"{NCIT}P310"
_OLD_ID = f"{OBO_IN_OWL}hasAlternativeId"
_REPLACED_BY = (f"{OBO}IAO_0100001", "http://purl.org/dc/terms/isReplacedBy")
PROPERTIES = frozenset(
    {*NAMES, *SYNONYMS, *MATCHES, *PARENTS, *_REPLACED_BY}
    | {XREF, _DEPRECATED, _NCIT_STATUS, _OLD_ID}
)
# What a cross-reference's annotations may say of it, in SKOS's words or in Mondo's.
_XREF_RELATIONS = {
    "skos:exactMatch": re.compile(
        r"exactMatch|MONDO:(?:equivalentTo|equivalentObsolete|obsoleteEquivalent)"
    ),
    "skos:broadMatch": re.compile(r"broadMatch|MONDO:(?:mondoIsNarrowerThanSource|subClassOf)"),
    "skos:narrowMatch": re.compile(r"narrowMatch|MONDO:(?:mondoIsBroaderThanSource|superClassOf)"),
    "skos:closeMatch": re.compile(r"closeMatch"),
    "skos:relatedMatch": re.compile(
        r"relatedMatch|MONDO:(?:relatedTo|directSiblingOf|otherHierarchy|includedEntryInOMIM)"
    ),
}


def add_property(entry: Entry, predicate: str, value: str, language: str | None = None) -> None:
    if predicate in SYNONYMS:
        scope, term_type = SYNONYMS[predicate]
        entry.terms.append(Term(value.strip(), False, scope, language, term_type))
    elif predicate in NAMES:
        name = Term(value.strip(), True, language=language)
        entry.terms.extend([] if name in entry.terms else [name])
    elif predicate == _DEPRECATED:
        entry.obsolete |= value.strip().lower() in ("true", "1")
    elif predicate == _NCIT_STATUS:
        entry.obsolete |= value.strip() in ("Obsolete_Concept", "Retired_Concept")
    elif predicate == _OLD_ID:
        entry.old_ids.append(contract(value))
    elif predicate in _REPLACED_BY:
        entry.replaced_by.append(contract(value))
    elif predicate == XREF:
        entry.xrefs.append(contract(value))
    elif predicate in MATCHES:
        entry.matches.append((MATCHES[predicate], contract(value)))
    elif predicate in PARENTS and value != f"{OWL}Thing":
        entry.parents.append(contract(value))


def qualify_xref(entry: Entry, xref: str, remarks: str) -> None:
    """Record how a cross-reference relates to its entry, if its annotations say."""
    found = (name for name, marks in _XREF_RELATIONS.items() if marks.search(remarks))
    if relation := next(found, None):
        entry.matches.append((relation, contract(xref)))


def synonym_properties(parents: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """For each property that a file declares under one for terms, the nearest such property."""
    found = {}
    for own in parents.keys() - PROPERTIES:
        above = [own]
        for each in above:
            if each in SYNONYMS or each in NAMES:
                found[own] = f"{SKOS}altLabel" if each == LABEL else each
                break
            above.extend(parent for parent in parents.get(each, ()) if parent not in above)
    return found


def add_as(entry: Entry, own: str, known: str, value: str, language: str | None = None) -> None:
    """Add a property's value as one of `known`. A synonym's own property becomes its type."""
    add_property(entry, known, value, language)
    if own != known and known in SYNONYMS:
        entry.terms[-1] = with_types(entry.terms[-1], [own])


def with_types(term: Term, types: Iterable[str]) -> Term:
    """Several types are joined by bars."""
    names = {*map(type_name, types), *(term.term_type or "").split("|")} - {""}
    return term._replace(term_type="|".join(sorted(names)) or None)


def type_name(iri: str) -> str:
    """A synonym type as an OBO file would write it."""
    return contract(iri).rpartition("#")[2].rpartition("/")[2]
