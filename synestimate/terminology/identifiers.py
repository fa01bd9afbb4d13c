"""One spelling for identifiers that files write in several ways."""

import re
from collections.abc import Mapping

_ALIASES = {
    "MSH": "MESH",
    "NCI": "NCIT",
    "HPO": "HP",
    "DO": "DOID",
    "MIM": "OMIM",
    "ORDO": "ORPHANET",
    "ORPHA": "ORPHANET",
    "UMLS_CUI": "UMLS",
    "MRCONSO": "UMLS",
    "SNOMEDCT": "SCTID",
    "SNOMEDCT_US": "SCTID",
}
_RELEASE = re.compile(r"_\d{4}_\d\d_\d\d$")
_CURIE = re.compile(r"([A-Za-z][\w.-]*):(?!//)\s*(\S+)")
_IRI_BASES = {
    "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#": "NCIT",
    "http://id.nlm.nih.gov/mesh/": "MESH",
    "http://snomed.info/id/": "SCTID",
    "https://omim.org/entry/": "OMIM",
}
_IRI_PATTERNS = re.compile(
    r"https?://(?:purl\.obolibrary\.org/obo|www\.ebi\.ac\.uk/efo|www\.orpha\.net/ORDO)/"
    r"([A-Za-z][A-Za-z0-9]*)_([^/#]+)"
    r"|https?://(?:identifiers\.org|purl\.bioontology\.org/ontology)/([\w.]+)[/:]([^/#]+)"
)


def contract(identifier: str, bases: Mapping[str, str] | None = None) -> str:
    """Shorten an IRI to PREFIX:local, if it is well known or starts with one of `bases`."""
    if "://" not in identifier:
        return identifier
    if match := _IRI_PATTERNS.fullmatch(identifier):
        return ":".join(filter(None, match.groups()))
    for known in (_IRI_BASES, bases or {}):
        if base := max(filter(identifier.startswith, known), key=len, default=None):
            return f"{known[base]}:{identifier.removeprefix(base)}"
    return identifier


def standard_prefix(prefix: str) -> str:
    upper = _RELEASE.sub("", prefix.strip().upper())
    return _ALIASES.get(upper, upper)


def standardise(identifier: str, bases: Mapping[str, str] | None = None) -> str:
    """The form in which identifiers from different files are compared."""
    short = contract(identifier, bases)
    match = _CURIE.fullmatch(short)
    return f"{standard_prefix(match[1])}:{match[2]}" if match else short


def prefix_of(identifier: str) -> str:
    """The vocabulary that an identifier belongs to; empty for a bare one."""
    if "://" in identifier:
        return identifier[: max(identifier.rfind("/"), identifier.rfind("#")) + 1]
    prefix, colon, _ = identifier.partition(":")
    return standard_prefix(prefix) if colon else ""
