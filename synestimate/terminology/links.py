"""What a file says about which identifiers mean the same, and which do not."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from synestimate._base.arguments import as_names
from synestimate._base.errors import InputError
from synestimate._base.notices import counted
from synestimate._base.options import Names
from synestimate.terminology.entries import Terminology
from synestimate.terminology.identifiers import Prefixes
from synestimate.terminology.log import Log

Link = tuple[str, str]

EXACT = ("skos:exactMatch", "owl:equivalentClass", "owl:sameAs", "owl:equivalentProperty")
INEXACT = (
    *("skos:closeMatch", "skos:broadMatch", "skos:narrowMatch", "skos:relatedMatch"),
    "rdfs:subClassOf",
)
DISTINCT = ("owl:differentFrom", "owl:disjointWith")
XREF = "oboInOwl:hasDbXref"
CROSS_SPECIES = "semapv:crossSpeciesExactMatch"
# SSSOM lets a file use these without declaring them.
BUILT_IN = Prefixes(
    {
        "owl": "http://www.w3.org/2002/07/owl#",
        "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
        "semapv": "https://w3id.org/semapv/vocab/",
        "skos": "http://www.w3.org/2004/02/skos/core#",
        "sssom": "https://w3id.org/sssom/",
        "oboInOwl": "http://www.geneontology.org/formats/oboInOwl#",
    }
)


@dataclass
class Links:
    """Pairs of identifiers, as one file writes them.

    Attributes:
        prefixes: those that the file declares.
        matches: the pairs under a predicate that joins.
        xrefs: cross-references, which do not say how the two relate.
        inexact: the pairs that are said to be merely alike. No weaker evidence joins them.
        denied: the pairs that are said to differ. Nothing joins them.
        unmatched: the identifiers for which a match was sought, and none found.
    """

    prefixes: Prefixes = field(default_factory=Prefixes)
    matches: list[Link] = field(default_factory=list)
    xrefs: list[Link] = field(default_factory=list)
    inexact: list[Link] = field(default_factory=list)
    denied: list[Link] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)


def is_among(wanted: Names, prefixes: Prefixes = BUILT_IN) -> Callable[[str], bool]:
    """A test of a file's predicates. Either side may be a CURIE, an IRI or a bare name."""

    def usual(predicate: str) -> str:
        iri = (prefixes.expand(predicate) or predicate).replace("https://www.w3", "http://www.w3")
        return BUILT_IN.contract(iri).lower()

    def local(predicate: str) -> str:
        return re.split("[:#/]", predicate)[-1].lower()

    names = {spelt for name in as_names(wanted) for spelt in (name.lower(), usual(name))}
    bare = set(map(local, names))

    @cache
    def test(predicate: str) -> bool:
        if ":" not in predicate:
            return predicate.lower() in bare
        return not names.isdisjoint((predicate.lower(), usual(predicate), local(predicate)))

    return test


def links_of(ontology: Terminology, predicates: Names) -> Links:
    joins, is_inexact = is_among(predicates or EXACT), is_among(INEXACT)
    links = Links(ontology.prefixes)
    for concept, predicate, other in ontology.matches:
        if joins(predicate):
            links.matches.append((concept, other))
        elif is_inexact(predicate):
            links.inexact.append((concept, other))
    if not predicates or joins(XREF):
        links.xrefs = ontology.xrefs
    return links


def ontology_as_mappings(ontology: Terminology, predicates: Names, log: Log) -> Links:
    if not ontology.matches and not ontology.xrefs:
        raise InputError(f"{ontology.origin} holds no exact matches to align by.")
    links = links_of(ontology, predicates)
    if plain := set(links.xrefs).difference(links.matches, links.inexact):
        log.note(
            "xrefs_as_mappings",
            f"{ontology.origin}: took {counted(len(plain), 'plain cross-reference')} for exact "
            "matches; --predicates skos:exactMatch uses only those that it marks as such.",
        )
    if links.inexact:
        amount = counted(len(set(links.inexact)), "link")
        said = f"{ontology.origin}: left out {amount} that it marks as not exact."
        log.note("mappings_left_out", said)
    return links
