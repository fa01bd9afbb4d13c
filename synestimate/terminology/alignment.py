"""Giving the entries of separate files common concepts, and recording the route of each."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, field

import pandas as pd

from synestimate.terminology.accounts import UNJOINED
from synestimate.terminology.entries import Terminology
from synestimate.terminology.entry_keys import EntryKeys, check_shared
from synestimate.terminology.identifiers import contract, prefix_of
from synestimate.terminology.labels import join_by_labels
from synestimate.terminology.links import Link, Links, links_of
from synestimate.terminology.log import Log
from synestimate.terminology.matching import Matching, components, match_entries
from synestimate.terminology.options import ReadingOptions
from synestimate.terminology.sources import SourceChoice
from synestimate.terminology.strings import among, fold_term, map_distinct, where


@dataclass
class _Evidence:
    """What all the files say, by keys. `covered` is what a mapping set has dealt with."""

    routes: dict[Link, str] = field(default_factory=dict)
    inexact: set[Link] = field(default_factory=set)
    denied: set[Link] = field(default_factory=set)
    covered: set[str] = field(default_factory=set)
    unmatched: set[str] = field(default_factory=set)


def is_aligned(files: int, options: ReadingOptions) -> bool:
    return files > 1 or bool(options["mappings"]) or options["align"] in ("headword", "labels")


def align(
    files: Sequence[Terminology], mappings: Sequence[Links], options: ReadingOptions, log: Log
) -> pd.DataFrame:
    """The terms of all the files, under common concepts."""
    method = "mappings" if options["align"] == "auto" and mappings else options["align"]
    if method == "headword" or (method == "auto" and any(file.by_headword for file in files)):
        if not is_aligned(len(files), options):
            return _stacked([f.terms.assign(concept=_renamed(f, fold_term)) for f in files])
        return _stacked(_routed(file, fold_term, lambda _: "headword") for file in files)
    if not is_aligned(len(files), options):
        return _stacked([_with_curies(files[0].terms)])

    keys = EntryKeys(files, mappings, log, spread=method != "labels")
    files_with = Counter(key for own in keys.own for key in set(own.values()))
    shared = {key for key, number in files_with.items() if number > 1}
    if method == "labels":
        shared = {key for key in shared if ":" in key}
    elif shared and options["align"] == "auto":
        check_shared(files, keys, shared, log)
    evidence = _Evidence() if method == "ids" else _gather(files, mappings, keys, options)
    matching = match_entries(files_with.keys(), evidence.routes, evidence.denied)
    concept_of, routes = matching.concept_of, _routes(matching, evidence, shared)

    parts, known = [], evidence.unmatched | evidence.covered.intersection(concept_of)
    for file, own, old in zip(files, keys.own, keys.old, strict=True):
        concepts = {name: concept_of.get(key, key) for name, key in own.items()}
        own_routes = {name: routes.get(key, "alone") for name, key in own.items()}
        own_routes.update((name, "old identifier") for name in old if own[name] in shared)
        part = _routed(file, concepts.__getitem__, own_routes.__getitem__)
        own_keys = _renamed(file, own.__getitem__)
        covered = among(own_keys, known)
        parts.append(part.assign(covered=covered, names_concept=own_keys == part["concept"]))
    terms = _stacked(parts)
    if method == "labels":
        # A bare identifier means something only in its own source.
        local = where(terms["concept"], lambda key: ":" not in key and key not in routes)
        terms["concept"] = terms["concept"].mask(local, terms["source"] + ":" + terms["concept"])
        pairs = evidence.denied | evidence.inexact
        # What is said of a hub holds for the entries that it gathers.
        named = {
            node: concept_of[entry]
            for group in components(matching.neighbours)
            for entry in concept_of.keys() & group
            for node in group
        }
        apart = [(named.get(a, a), named.get(b, b)) for a, b in pairs]
        terms = join_by_labels(terms, apart, SourceChoice.of(options))
    loose = terms["route"].isin(UNJOINED) & ~terms.pop("covered")
    if options["unaligned"] == "drop" and loose.any():
        log.warn(
            "entries_unaligned",
            "Entries that are not aligned were dropped, as asked, so the estimate describes only "
            "concepts of the kind that are, and understates how many are unseen.",
        )
        terms = log.drop(terms, loose, "unaligned_dropped", "of entries that are not aligned")
    return terms


def _with_curies(terms: pd.DataFrame) -> pd.DataFrame:
    """In one table, an IRI and the CURIE that it shortens to are one concept."""
    own = terms["concept"]
    is_iri = own.str.startswith("http")
    if is_iri.all() or not is_iri.any():
        return terms
    short = map_distinct(own, contract)
    if not (same := is_iri & among(short, own[~is_iri])).any():
        return terms
    return terms.assign(concept=own.mask(same, short), source_id=terms.get("source_id", own))


def _renamed(file: Terminology, rename: Callable[[str], str]) -> pd.Series:
    return map_distinct(file.terms["concept"], rename)


def _routed(
    file: Terminology, concept: Callable[[str], str], route: Callable[[str], str]
) -> pd.DataFrame:
    own = file.terms.get("source_id", file.terms["concept"]).fillna(file.terms["concept"])
    return file.terms.assign(
        concept=_renamed(file, concept), source_id=own, route=_renamed(file, route)
    )


def _stacked(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    parts = list(tables)
    for flag in ("preferred", "licensed"):
        if any(flag in part for part in parts):
            parts = [part if flag in part else part.assign(**{flag: False}) for part in parts]
    return pd.concat(parts, ignore_index=True)


def _gather(
    files: Sequence[Terminology],
    mappings: Sequence[Links],
    keys: EntryKeys,
    options: ReadingOptions,
) -> _Evidence:
    evidence = _Evidence()
    xrefs: dict[Link, str] = {}
    everywhere = {key for own in keys.own for key in own.values()}
    for file, own in zip(files, keys.own, strict=True):
        links = links_of(file, options["predicates"])
        key = keys.reader(links)
        # A file that keeps two entries apart does not join them by matching both to one hub.
        stated = set(_from(own, links.matches, key))
        uses = Counter(other for _, other in stated)
        evidence.routes.update(
            (link, "stated match") for link in stated if uses[link[1]] == 1 or link[1] in everywhere
        )
        evidence.inexact.update(_from(own, links.inexact, key))
        if links.xrefs and (options["predicates"] or not mappings):
            # A cross-reference says too little to join through a hub, or within its own file.
            elsewhere = everywhere.difference(own.values())
            leading = (link for link in _from(own, links.xrefs, key) if link[1] in elsewhere)
            xrefs.update(dict.fromkeys(leading, "cross-reference"))
    for links in mappings:
        key = keys.reader(links)
        matches, loose, inexact, denied = (
            [(key(one), key(other)) for one, other in pairs]
            for pairs in (links.matches, links.xrefs, links.inexact, links.denied)
        )
        evidence.routes.update(dict.fromkeys(matches, "mapping"))
        xrefs.update(dict.fromkeys(loose, "mapping"))
        evidence.inexact.update(inexact)
        evidence.denied.update(denied)
        evidence.covered.update(end for link in matches + loose for end in link)
        evidence.unmatched.update(map(key, links.unmatched))
    # A match into a vocabulary outranks every cross-reference into it.
    settled = {(a, prefix_of(b)) for link in evidence.routes for a, b in (link, link[::-1])}
    for link, route in xrefs.items():
        ways = (link, link[::-1])
        if not any((a, b) in evidence.inexact or (a, prefix_of(b)) in settled for a, b in ways):
            evidence.routes[link] = route
    return evidence


def _from(own: dict[str, str], links: list[Link], key: Callable[[str], str]) -> list[Link]:
    return [(own[concept], key(other)) for concept, other in links if concept in own]


def _routes(matching: Matching, evidence: _Evidence, shared: Set[str]) -> dict[str, str]:
    """How each key that is not simply alone fared. Of several routes, the surest is named."""
    routes = dict.fromkeys(matching.ambiguous, "ambiguous")
    sizes = Counter(matching.concept_of.values())
    for key, concept in matching.concept_of.items():
        if sizes[concept] > 1:
            links = (
                way for other in matching.neighbours[key] for way in ((key, other), (other, key))
            )
            used = set(map(evidence.routes.get, links))
            routes[key] = next(
                r for r in ("mapping", "stated match", "cross-reference") if r in used
            )
    return routes | dict.fromkeys(shared, "identifier")
