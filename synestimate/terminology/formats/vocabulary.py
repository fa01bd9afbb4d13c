"""The annotation properties that OWL, SKOS and OBO Graphs use for names and identifiers."""

from synestimate.terminology.entries import Entry, Term
from synestimate.terminology.identifiers import contract

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
NCIT = "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#"

LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
PREFERRED_LABEL = f"{SKOS}prefLabel"
XREF = f"{OBO_IN_OWL}hasDbXref"
PARENTS = ("http://www.w3.org/2000/01/rdf-schema#subClassOf", f"{SKOS}broader")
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
}
_DEPRECATED = f"{OWL}deprecated"
_NCIT_STATUS = f"{NCIT}P310"
_OLD_ID = f"{OBO_IN_OWL}hasAlternativeId"
_REPLACED_BY = (f"{OBO}IAO_0100001", "http://purl.org/dc/terms/isReplacedBy")
_XREFS = (XREF, f"{SKOS}exactMatch")
PROPERTIES = frozenset(
    {LABEL, PREFERRED_LABEL, *SYNONYMS, _DEPRECATED, _NCIT_STATUS, _OLD_ID, *_REPLACED_BY, *_XREFS}
    | set(PARENTS)
)


def add_property(entry: Entry, predicate: str, value: str, language: str | None = None) -> None:
    if predicate in SYNONYMS:
        scope, term_type = SYNONYMS[predicate]
        entry.terms.append(Term(value, False, scope, language, term_type))
    elif predicate in (LABEL, PREFERRED_LABEL):
        name = Term(value, True, language=language)
        entry.terms.extend([] if name in entry.terms else [name])
    elif predicate == _DEPRECATED:
        entry.obsolete |= value.strip().lower() in ("true", "1")
    elif predicate == _NCIT_STATUS:
        entry.obsolete |= value.strip() in ("Obsolete_Concept", "Retired_Concept")
    elif predicate == _OLD_ID:
        entry.old_ids.append(contract(value))
    elif predicate in _REPLACED_BY:
        entry.replaced_by.append(contract(value))
    elif predicate in _XREFS:
        entry.xrefs.append(contract(value))
    elif predicate in PARENTS and value != f"{OWL}Thing":
        entry.parents.append(contract(value))


def type_name(iri: str) -> str:
    """A synonym type as an OBO file would write it."""
    return contract(iri).rpartition("#")[2]
