"""SSSOM mapping sets: the links that they assert or deny, and the labels in them."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synestimate._base.arguments import as_names
from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.notices import counted, some
from synestimate.terminology.entries import Terminology
from synestimate.terminology.formats.sssom_metadata import Metadata, read_metadata
from synestimate.terminology.identifiers import prefix_of
from synestimate.terminology.links import DISTINCT, EXACT, INEXACT, Link, Links, is_among
from synestimate.terminology.log import Log
from synestimate.terminology.matching import merge_linked
from synestimate.terminology.namespace import Namespace
from synestimate.terminology.options import ReadingOptions, reading_options
from synestimate.terminology.strings import map_distinct, where
from synestimate.terminology.tables import Table

Mask = NDArray[np.bool_]

_SIDES = ("subject", "object")
# As R, pandas and people write a cell that has no value.
_EMPTY = ("", "na", "nan", "none", "null", "n/a", "-")
_NOT_ENTITIES = ("rdfs literal", "composed entity expression", "termmatch")


def read_mapping_set(table: Table, file: File, options: ReadingOptions, log: Log) -> Links:
    return _judge(table, read_metadata(file), options, log)[0]


def read_sssom(
    table: Table, log: Log, options: ReadingOptions | None = None, file: File | None = None
) -> Terminology:
    """The labels of all that matches join, as one concept's names; the prefixes are the sources."""
    metadata = read_metadata(file) if file else Metadata()
    links, used = _judge(table, metadata, options or reading_options({}), log)
    key = Namespace([], [links]).reader(metadata.prefixes)
    concept_of = merge_linked(
        *([(key(a), key(b)) for a, b in pairs] for pairs in (links.matches, links.denied))
    )
    sides = [
        pd.DataFrame({"own": table.text(f"{side}_id"), "term": table.text(f"{side}_label")})[used]
        for side in _SIDES
    ]
    rows = pd.concat(sides).sort_index(kind="stable")
    spelling = {key(own): own for own in sorted(rows["own"].unique().tolist(), reverse=True)}

    def concept(own: str) -> str:
        return metadata.prefixes.contract(spelling[concept_of.get(key(own), key(own))])

    def source(own: str) -> str:
        short = metadata.prefixes.contract(own)
        return prefix_of(short) if "://" in short else short.partition(":")[0]

    terms = pd.DataFrame(
        {
            "concept": map_distinct(rows["own"], concept),
            "term": rows["term"],
            "source": map_distinct(rows["own"], source),
            "preferred": True,
            "source_id": rows["own"],
        }
    )
    if (iris := map_distinct(rows["own"], metadata.prefixes.expand)).notna().any():
        terms["iri"] = iris.array
    terms = log.drop(terms, terms["term"] == "", "termless_dropped", "without a label")
    return Terminology(table.origin, terms, prefixes=metadata.prefixes)


def _judge(
    table: Table, metadata: Metadata, options: ReadingOptions, log: Log
) -> tuple[Links, Mask]:
    """The links, and the rows that are matches. Every other row is counted under one reason."""
    literal = _not_entities(table, metadata)
    missing = [f"{side}_id" for side in _SIDES if not table.find(f"{side}_id")]
    if missing and not literal.all():
        raise table.missing(*missing)
    prefixes, predicates = metadata.prefixes, table.required("predicate_id")
    subjects, objects = ends = [table.text(f"{side}_id") for side in _SIDES]

    def under(*names: str) -> Mask:
        return where(predicates, is_among(names, prefixes))

    def pairs(rows: Mask) -> list[Link]:
        return list(zip(subjects[rows].tolist(), objects[rows].tolist(), strict=True))

    chosen = as_names(options["predicates"]) or list(EXACT)
    wanted, negated = under(*chosen), _negated(table)
    is_none = is_among("sssom:NoTermFound", prefixes)
    no_subject, no_object = (
        where(ids, lambda name: name[-5:].lower() == "found" and is_none(name)) for ids in ends
    )
    confidence, rejected = _confidence(table, metadata)
    least = options["min_confidence"]
    unusable = {
        "NoTermFound": no_subject | no_object,
        "of a literal or a composed entity": literal,
        "without an identifier": np.any([ids.str.lower().isin(_EMPTY) for ids in ends], axis=0),
    }
    usable = ~np.any(list(unusable.values()), axis=0)
    believed = usable & ~rejected & (confidence > 0)
    # What is not even a close match is no exact one.
    denies = np.where(negated, wanted | under(*EXACT, "skos:closeMatch"), under(*DISTINCT))
    links = Links(
        prefixes,
        inexact=pairs(believed & ~negated & ~wanted & under(*INEXACT)),
        denied=pairs((believed & denies) | (usable & rejected & wanted & ~negated)),
        unmatched=[*subjects[no_object & ~negated], *objects[no_subject & ~negated]],
    )
    reasons = unusable | {
        "negated": negated,
        "": ~wanted,
        "rejected by a reviewer": rejected,
        f"below --min-confidence {least:g}": confidence < least,
    }
    used, parts = np.ones(len(predicates), bool), []
    for reason, rows in reasons.items():
        counts = Counter([reason] * (used & rows).sum() if reason else predicates[used & rows])
        parts += [f"{n:,} {name}" for name, n in sorted(counts.items(), key=_most_first)]
        if counts and not reason:
            parts[-1] += " (--predicates chooses those that join)"
        used &= ~rows
    if parts:
        amount = f"{(~used).sum():,} of {counted(len(used), 'mapping')}"
        log.note("mappings_left_out", f"{table.origin}: left out {amount}: {some(parts, 12)}.")
    links.matches = pairs(used)
    return links, used


def _most_first(item: tuple[str, int]) -> tuple[int, str]:
    return -item[1], item[0]


def _negated(table: Table) -> Mask:
    modifiers = table.text("predicate_modifier").str.lower()
    negated = modifiers.isin(["not", "sssom:negatedpredicate"]).to_numpy()
    if (unknown := ~negated & ~modifiers.isin(_EMPTY).to_numpy()).any():
        raise _fault(table, "predicate_modifier", unknown, "Not, or an empty cell")
    return negated


def _not_entities(table: Table, metadata: Metadata) -> Mask:
    found = np.zeros(len(table.cells), bool)
    for slot in (f"{side}_type" for side in _SIDES):
        types: Any = table.text(slot, "match_term_type").str.lower()
        # The set's value holds for its rows only if none of them has one.
        if types.isin(_EMPTY).all():
            found |= metadata.types.get(slot, "").lower() in _NOT_ENTITIES
        found |= types.isin(_NOT_ENTITIES).to_numpy()
    return found


def _confidence(table: Table, metadata: Metadata) -> tuple[NDArray, Mask]:
    """Each row's confidence after review, by SSSOM's confidence model, and whether it failed."""
    own = _numbers(table, "confidence", lowest=0, default=1) * metadata.confidence
    review = _numbers(table, "reviewer_agreement", lowest=-1, default=0)
    return ((1 - abs(review)) * own + abs(review) * (review + 1) / 2).round(12), review < 0


def _numbers(table: Table, slot: str, lowest: int, default: int) -> NDArray:
    text = table.text(slot).str.lower().str.replace(",", ".").str.replace("−", "-")
    numbers = pd.to_numeric(text.mask(text.isin(_EMPTY), str(default)), errors="coerce")
    if (wrong := ~numbers.between(lowest, 1).to_numpy()).any():
        raise _fault(table, slot, wrong, f"a number from {lowest} to 1")
    return numbers.to_numpy(float)


def _fault(table: Table, slot: str, rows: Mask, expected: str) -> InputError:
    place = int(rows.argmax())
    problem = f"expected {expected}, but got {table.text(slot).iloc[place]!r}."
    return table.fault(table.find(slot) or slot, place, problem)
