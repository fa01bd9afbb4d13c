"""Identifiers: from an IRI to PREFIX:local and back, by a file's own prefixes and built-in ones."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from curies import Converter

OBO = "http://purl.obolibrary.org/obo/"

_ALIASES = {
    "MSH": "MESH",
    "NCI": "NCIT",
    "HPO": "HP",
    "DO": "DOID",
    "MIM": "OMIM",
    "ORDO": "ORPHANET",
    "ORPHA": "ORPHANET",
    "ORPHANET.ORDO": "ORPHANET",
    "UMLS_CUI": "UMLS",
    "MRCONSO": "UMLS",
    "RXCUI": "RXNORM",
    "RXNCONSO": "RXNORM",
    "SNOMEDCT": "SCTID",
    "SNOMEDCT_US": "SCTID",
    "MDR": "MEDDRA",
    "ENTREZ": "NCBIGENE",
    "NCBI_GENE": "NCBIGENE",
}
_BASES = {
    "ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#": "NCIT",
    "id.nlm.nih.gov/mesh/": "MESH",
    "meshb.nlm.nih.gov/record/ui?ui=": "MESH",
    "snomed.info/id/": "SCTID",
    "omim.org/entry/": "OMIM",
    "omim.org/phenotypicSeries/PS": "OMIMPS",
    "linkedlifedata.com/resource/umls/id/": "UMLS",
    "uts.nlm.nih.gov/uts/umls/concept/": "UMLS",
    "www.ncbi.nlm.nih.gov/gene/": "NCBIGene",
    "purl.org/sig/ont/fma/fma": "FMA",
}
# These hosts serve any prefix, so no list of bases could cover them. By the OBO specification a
# prefix may hold underscores where the local part is a number, as in APOLLO_SV_00000001.
_PATTERNS = re.compile(
    r"https?://(?:purl\.obolibrary\.org/obo|www\.ebi\.ac\.uk/efo|www\.orpha\.net/ORDO)/"
    r"(?:([A-Za-z][A-Za-z0-9]*(?:_[A-Za-z]+)*)_(\d+)|([A-Za-z][A-Za-z0-9]*)_([^/#]+))"
    r"|https?://(?:identifiers\.org|bioregistry\.io|purl\.bioontology\.org/ontology)/"
    r"(?:([\w.]+)/(?i:\5):|([\w.]+)[/:])([^/#]+)"
)
_RELEASE = re.compile(r"_\d{4}_\d\d_\d\d$")
_CURIE = re.compile(r"([A-Za-z_][\w.-]*):(?!//)\s*(\S+)")


@dataclass(frozen=True)
class Prefixes:
    """The prefixes of one file, which come before the built-in ones.

    Attributes:
        declared: the IRI base of each prefix, from `@prefix`, `xmlns`, `idspace` or `curie_map`.
        obo: whether any other prefix stands for an OBO PURL, as it does in an OBO file.
    """

    declared: Mapping[str, str] = field(default_factory=dict)
    obo: bool = False

    def expand(self, identifier: str) -> str | None:
        """The IRI that this file means by an identifier; None if it does not say."""
        if "://" in identifier:
            return identifier
        prefix, colon, local = identifier.partition(":")
        if not colon:
            return None
        base = self.declared.get(prefix)  # In this case only: `ncit:` is often not NCIT's base.
        return base + local if base else f"{OBO}{prefix}_{local}" if self.obo else None

    def contract(self, identifier: str) -> str:
        """Shorten an IRI by the longest base. So `obo:` does not make obo:CL_1 of CL:1."""
        if "://" not in identifier:
            return identifier
        own, usual = self.split(identifier), _split(identifier)
        best = usual if not own or (usual and len(usual[1]) < len(own[1])) else own
        return ":".join(best) if best else identifier

    def split(self, iri: str) -> tuple[str, str] | None:
        """The prefix and local part of an IRI under the longest declared base."""
        found = self._converter.parse_uri(iri) if self.declared else None
        return (found.prefix, found.identifier) if found and found.identifier else None

    @cached_property
    def _converter(self) -> "Converter":
        named = sorted(self.declared.items(), reverse=True)
        return _converter({base: prefix for prefix, base in named if prefix and base})


def _converter(prefix_of_base: Mapping[str, str]) -> "Converter":
    from curies import Converter  # It takes longer to import than a small file does to read.

    return Converter.from_reverse_prefix_map(prefix_of_base)


@lru_cache(1)
def _built_in() -> "Converter":
    schemes = ("http", "https")
    return _converter({f"{s}://{base}": name for base, name in _BASES.items() for s in schemes})


def _split(iri: str) -> tuple[str, str] | None:
    if match := _PATTERNS.fullmatch(iri):
        prefix, local = filter(None, match.groups())
        return prefix, local
    found = _built_in().parse_uri(iri)
    return (found.prefix, found.identifier) if found else None


def contract(identifier: str) -> str:
    """Shorten a well-known IRI to PREFIX:local."""
    found = _split(identifier) if "://" in identifier else None
    return f"{found[0]}:{found[1]}" if found else identifier


@lru_cache(4096)
def standard_prefix(prefix: str) -> str:
    upper = _RELEASE.sub("", prefix.strip().upper())
    return _ALIASES.get(upper, upper)


def standardise(identifier: str) -> str:
    """The form in which identifiers are compared, where no file's own prefixes are at hand."""
    short = contract(identifier)
    match = _CURIE.fullmatch(short)
    return f"{standard_prefix(match[1])}:{match[2]}" if match else short


def prefix_of(identifier: str) -> str:
    """The vocabulary that an identifier belongs to; empty for a bare one."""
    if "://" in identifier:
        return identifier[: max(identifier.rfind("/"), identifier.rfind("#")) + 1]
    prefix, colon, _ = identifier.partition(":")
    return standard_prefix(prefix) if colon else ""
