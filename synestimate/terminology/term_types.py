"""Matching the term types that a user names with those of a file."""

import re
from collections.abc import Mapping

# The synonym types of the OBO Metadata Ontology, which files often use without their labels.
_OMO = (
    *("abbreviation", "ambiguous synonym", "dubious synonym", "layperson synonym", "plural form"),
    *("UK spelling synonym", "misspelling", "misnomer", "previous name", "legal name"),
    *("International Nonproprietary Name", "latin term", "acronym"),
)
_LABELS = {f"OMO:{3000 + number:07}": label for number, label in enumerate(_OMO)}


def type_key(name: str) -> str:
    """The same for BRAND_NAME, "brand name" and an IRI that ends in either."""
    return re.sub(r"[\W_]+", "", re.split(r"[#/]", name)[-1] if "://" in name else name).casefold()


def type_keys(cell: str, labels: Mapping[str, str]) -> set[str]:
    """Every name by which the types in a cell may be asked for: identifiers and labels."""
    kinds = [kind.strip() for kind in cell.split("|")]
    names = (name for kind in kinds for name in (kind, labels.get(kind), _LABELS.get(kind)))
    # A type under a prefix, such as hp:layperson, also goes by its own name.
    words = (kind.rpartition(":")[2] for kind in kinds if kind[-1:].isalpha())
    return {type_key(name) for name in (*names, *words) if name}


def standard_type(kind: str, labels: Mapping[str, str]) -> str | None:
    """The identifier of the same type in the OBO Metadata Ontology, if that has it."""
    names = type_keys(kind, labels)
    same = (code for code, label in _LABELS.items() if names & _other_names(label))
    return next(same, None)


def _other_names(label: str) -> set[str]:
    """Files write PLURAL for "plural form", and uk_spelling for "UK spelling synonym"."""
    return {type_key(label), type_key(re.sub(" (synonym|form|term)$", "", label))}
