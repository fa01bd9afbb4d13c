"""Synonyms to add as a ROBOT template and as KGCL, and mappings to add as SSSOM."""

import hashlib
import re
from importlib.metadata import version

import pandas as pd
import yaml

from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, counted, some
from synestimate.curation.holdings import Holdings
from synestimate.curation.suggestions import HARVEST
from synestimate.terminology.formats.robot import robot_template, short_if_obo
from synestimate.terminology.identifiers import Prefixes, contract, prefix_of
from synestimate.terminology.log import Log
from synestimate.terminology.reading import read_mappings
from synestimate.terminology.strings import map_distinct
from synestimate.terminology.term_types import standard_type

_OBO_CURIE = re.compile(r"\w+:\S+")
_IRI = re.compile(r"(.*[/#_=:])([^/#_=:]+)")


def robot(rows: pd.DataFrame, holdings: Holdings) -> pd.DataFrame:
    """A synonym's type goes by the OBO Metadata Ontology. One that that lacks becomes a comment."""
    labels = holdings.type_labels
    types = [
        [(each, standard_type(each, labels)) for each in _split(cell)] for cell in rows["term_type"]
    ]
    local = ([labels.get(name, name) for name, known in each if not known] for each in types)
    table = rows.assign(
        concept=_identifiers(rows, holdings, "ROBOT"),
        xrefs=_provenance(rows, holdings),
        types=["|".join(dict.fromkeys(known for _, known in each if known)) for each in types],
        comment=[f"Synonym type: {', '.join(each)}" if each else "" for each in local],
    )
    return robot_template(table, ["label"], [])


def kgcl(rows: pd.DataFrame, holdings: Holdings) -> tuple[str, list[Notice]]:
    """A line for each synonym that the language can express, and a warning for the others."""
    names = [
        f"<{each}>" if "://" in each else each
        for each in map(short_if_obo, _identifiers(rows, holdings, "KGCL"))
    ]
    lines, left_out = [], []
    for name, (term, scope, language) in zip(
        names, rows[["term", "scope", "language"]].to_numpy().tolist(), strict=True
    ):
        if re.search(r"['\\\r\n]", term):
            left_out.append(f"{term!r} for {name}")
        else:
            lines.append(
                f"create {scope} synonym '{term}'{language and '@' + language} for {name}\n"
            )
    said = (
        f"KGCL cannot hold an apostrophe, a backslash or a line break, so it lacks "
        f"{counted(len(left_out), 'term')}: {some(left_out, 20)}. The ROBOT template has them."
    )
    return "".join(lines), [Notice("kgcl_left_out", said)] * bool(left_out)


def sssom(proposed: pd.DataFrame, holdings: Holdings) -> tuple[str, pd.DataFrame]:
    """The lines of metadata, and the table."""
    entries = holdings.aligned.drop_duplicates(["source", "source_id"])
    iris = entries.set_index(["source", "source_id"])["iri"]
    bases: dict[str, str] = {}
    declared = _declared(holdings)

    def curie(source: str, own: str) -> str:
        return _curie(source, own, iris[source, own] or declared.expand(own) or "", bases)

    table = pd.DataFrame(
        {
            "subject_id": [curie(holdings.mine, own) for own in proposed["concept"]],
            "subject_label": proposed["label"],
            "predicate_id": "skos:exactMatch",
            "object_id": list(map(curie, proposed["sibling"], proposed["identifier"])),
            "object_label": proposed["sibling_label"],
            "mapping_justification": "semapv:LexicalMatching",
        }
    ).astype("str")
    code = hashlib.sha256(table.to_csv().encode("utf-8", "replace")).hexdigest()[:16]
    metadata = {
        "curie_map": dict(sorted(bases.items())),
        "mapping_set_id": f"https://w3id.org/sssom/mappings/{code}",
        "mapping_set_description": "Proposed because the names match, and not yet reviewed.",
        "license": "https://w3id.org/sssom/license/unspecified",
        "mapping_tool": "synestimate",
        "mapping_tool_version": version("synestimate"),
    }
    lines = yaml.safe_dump(metadata, sort_keys=False, width=10_000).splitlines()
    return "".join(f"#{line}\n" for line in lines), table


def _curie(source: str, own: str, iri: str, bases: dict[str, str]) -> str:
    """SSSOM takes no bare identifier and no IRI. Adds the prefix to `bases`."""
    short = contract(own)
    fallback = re.sub(r"\W", "_", source)
    prefix, _, local = (
        short.partition(":") if _OBO_CURIE.fullmatch(short) else (fallback, "", short)
    )
    if "://" in short or not iri.endswith(local):
        found = _IRI.fullmatch(iri)
        prefix, local = (fallback, found[2]) if found else (prefix, local)
    base = iri.removesuffix(local) if iri else f"https://bioregistry.io/{prefix}:"
    name, number = prefix, 1
    while bases.setdefault(name, base) != base:
        name = f"{prefix}{(number := number + 1)}"
    return f"{name}:{local}"


def _identifiers(rows: pd.DataFrame, holdings: Holdings, tool: str) -> pd.Series:
    """IRIs where my file gives them, as ROBOT knows only the prefixes of registered ontologies."""
    iris = rows["concept"].map(holdings.classes["iri"]).astype("str")
    found = iris.mask(iris == "", rows["concept"])
    if (iris == "").any():
        found = map_distinct(found, _declared(holdings).expand).fillna(found)
    if len(bare := found[~found.str.fullmatch(_OBO_CURIE.pattern)].unique()):
        raise InputError(
            f"{tool} needs identifiers with a prefix, as in CL:0000001, and "
            f"{holdings.mine} has {some(bare, 3)}. The sheet to review takes any."
        )
    return found


def _declared(holdings: Holdings) -> Prefixes:
    """A table gives no IRIs, but a mapping set may say what its prefixes stand for."""
    sets = read_mappings(holdings.inputs.options, Log())
    return Prefixes({name: base for each in sets for name, base in each.prefixes.declared.items()})


def _provenance(rows: pd.DataFrame, holdings: Holdings) -> list[str]:
    """Each sibling's entry, so written that a later run sees the synonym for a copy."""
    entries: dict[tuple[str, str], list[tuple[str, str]]] = {}
    mine = set(map(prefix_of, holdings.classes.index.tolist())) | {""}
    links = holdings.links[holdings.links["concept"].isin(rows["concept"])]
    for concept, source, own in links[["concept", "source", "source_id"]].to_numpy().tolist():
        named = f"{source}:{contract(own)}" if prefix_of(own) in mine else contract(own)
        entries.setdefault((concept, source), []).append((own, named))
    found = []
    for concept, siblings, cell in rows[["concept", "siblings", "identifiers"]].to_numpy().tolist():
        sources = (each for each in _split(siblings) if each != HARVEST)
        own = [pair for source in sources for pair in entries.get((concept, source), ())]
        given = [named for entry, named in own if entry in _split(cell)]
        found.append("|".join(dict.fromkeys(given or [named for _, named in own] or _split(cell))))
    return found


def _split(cell: str) -> list[str]:
    return [each.strip() for each in cell.split("|") if each.strip()]
