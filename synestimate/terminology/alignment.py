"""Giving the entries of separate files common concepts. A shared term never joins two entries."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from synestimate._base.notices import counted, some
from synestimate.terminology.entries import Terminology
from synestimate.terminology.identifiers import Prefixes, prefix_of, standard_prefix, standardise
from synestimate.terminology.log import Log
from synestimate.terminology.matching import Matching, match_entries
from synestimate.terminology.options import ReadingOptions
from synestimate.terminology.strings import fold_term, map_distinct, where

Link = tuple[str, str]

_CONSEQUENCES = {
    "drop": (
        "were dropped, so the estimate describes only concepts of the kind that the {by} cover, "
        "and understates how many are unseen. --unaligned keep counts each as a concept."
    ),
    "keep": (
        "were kept, each as a concept of its own. Any that another source has too is counted "
        "twice, which inflates the estimate. --unaligned drop leaves them out."
    ),
}


@dataclass
class Mappings:
    """Exact matches, and the prefix of each IRI base that their files declare."""

    links: list[Link] = field(default_factory=list)
    bases: dict[str, str] = field(default_factory=dict)


def align(
    files: Sequence[Terminology], mappings: Mappings, options: ReadingOptions, log: Log
) -> list[pd.DataFrame]:
    """The terms of each file, under common concepts."""
    method = options["align"]
    if method == "auto" and options["mappings"]:
        method = "mappings"
    if method == "headword" or (method == "auto" and any(file.by_headword for file in files)):
        return [_renamed(file.terms, fold_term) for file in files]
    if len(files) == 1 and method != "mappings":
        return [files[0].terms]

    current = _current_ids(files, mappings)
    links = [(current(subject), current(target)) for subject, target in mappings.links]
    keys = _entry_keys(files, links, current, log)
    files_with = Counter(key for own in keys for key in set(own.values()))
    shared = {key for key, number in files_with.items() if number > 1}
    _check_shared(shared, log)
    if method == "xrefs" or (method == "auto" and not shared):
        links = _cross_references(files, keys, current)
        method = "xrefs" if links else method
    if method not in ("mappings", "xrefs"):
        log.note(
            "alignment_counts",
            f"Aligned by identifier: {len(shared):,} of {counted(len(files_with), 'concept')} "
            "are in more than one file.",
        )
        matching = Matching({key: key for key in shared}, set())
        by, policy = "shared identifiers", options["unaligned"]
    else:
        matching = match_entries(files_with.keys(), links)
        for key in shared:
            matching.concept_of.setdefault(key, key)
        by = "mappings" if method == "mappings" else "cross-references"
        policy = options["unaligned"] or ("drop" if method == "mappings" else "keep")
    if policy:
        _report(files, keys, matching, by, policy, log)
    return [
        _apply(file, own, matching.concept_of, policy == "drop", log)
        for file, own in zip(files, keys, strict=True)
    ]


def _renamed(terms: pd.DataFrame, rename: Callable[[str], str]) -> pd.DataFrame:
    return terms.assign(concept=map_distinct(terms["concept"], rename))


def _current_ids(files: Sequence[Terminology], mappings: Mappings) -> Callable[[str], str]:
    """A function from any spelling of an identifier, old or live, to that of its live concept."""
    bases = Prefixes({prefix: base for base, prefix in mappings.bases.items()})
    mapped = {standardise(bases.contract(end)) for link in mappings.links for end in link}
    successors: dict[str, set[str]] = {}
    for file in files:
        for pair in file.alternatives.items():
            old, new = (standardise(bases.contract(identifier)) for identifier in pair)
            # MEDIC files other vocabularies' subtypes under one heading; exact matches know better.
            if prefix_of(old) == prefix_of(new) or not {old, new} <= mapped:
                successors.setdefault(old, set()).add(new)

    def current(identifier: str) -> str:
        path = [standardise(bases.contract(identifier))]
        while len(successors.get(path[-1], ())) == 1:
            (following,) = successors[path[-1]]
            if following in path:  # Two releases that each retire the other's identifier.
                return min(path[path.index(following) :])
            path.append(following)
        return path[-1]

    return current


def _entry_keys(
    files: Sequence[Terminology], links: list[Link], current: Callable[[str], str], log: Log
) -> list[dict[str, str]]:
    """For each file, the form in which each of its identifiers is compared."""
    keys = [{own: current(own) for own in f.terms["concept"].unique().tolist()} for f in files]
    for file, own in zip(files, keys, strict=True):
        if old := sum(key != standardise(name) and "://" not in name for name, key in own.items()):
            amount = counted(old, "alternative identifier")
            log.note(
                "old_identifiers_resolved", f"{file.origin}: resolved {amount} to live concepts."
            )
    bare = [[name for name, key in own.items() if ":" not in key] for own in keys]
    if not any(bare):
        return keys
    in_use = {prefix_of(key) for own in keys for key in own.values()}
    in_use.update(prefix_of(end) for link in links for end in link)
    in_use.update(prefix_of(xref) for file in files for _, xref in file.xrefs)
    readings: dict[str, set[str]] = {}
    for file, own, names in zip(files, keys, bare, strict=True):
        prefix = standard_prefix(re.split(r"[\W_]", file.prefix)[0])
        if names and prefix and prefix in in_use:
            log.note(
                "prefix_added", f"{file.origin}: read {names[0]} as {prefix}:{names[0]}, and so on."
            )
            for name in names:
                own[name] = current(f"{prefix}:{name}")
                readings.setdefault(name, set()).add(own[name])
    # Another file that uses the same bare identifiers must still meet that one.
    for own, names in zip(keys, bare, strict=True):
        for name in names:
            if ":" not in own[name] and len(readings.get(name, ())) == 1:
                own[name] = min(readings[name])
    return keys


def _check_shared(shared: set[str], log: Log) -> None:
    if shared and all(key.isdigit() for key in shared):
        log.warn(
            "plain_number_identifiers",
            "The files were aligned on identifiers that are plain numbers. If each file numbers "
            "its own concepts, unrelated ones were joined: add prefixes and give --mappings.",
        )


def _cross_references(
    files: Sequence[Terminology], keys: list[dict[str, str]], current: Callable[[str], str]
) -> list[Link]:
    """Those that lead from an entry of one file to an entry of another."""
    everywhere = {key for own in keys for key in own.values()}
    links = []
    for file, own in zip(files, keys, strict=True):
        elsewhere = everywhere.difference(own.values()) if file.xrefs else set()
        for concept, xref in file.xrefs:
            if concept in own and (target := current(xref)) in elsewhere:
                links.append((own[concept], target))
    return links


def _report(
    files: Sequence[Terminology],
    keys: list[dict[str, str]],
    matching: Matching,
    by: str,
    policy: str,
    log: Log,
) -> None:
    left = 0
    for file, own in zip(files, keys, strict=True):
        loose = sorted(name for name, key in own.items() if key not in matching.concept_of)
        ambiguous = [name for name in loose if own[name] in matching.ambiguous]
        unaligned = [name for name in loose if own[name] not in matching.ambiguous]
        parts = [f"{len(own) - len(loose):,} of {len(own):,} entries aligned by {by}"]
        for kind, names in (("unaligned", unaligned), ("ambiguous", ambiguous)):
            parts.extend([f"{len(names):,} {kind} ({some(names, 3)})"] if names else [])
        log.note("alignment_counts", f"{file.origin}: {'; '.join(parts)}.")
        if len(loose) == len(own):
            log.warn(
                "file_unaligned",
                f"No entry of {file.origin} is aligned by the {by}. If its identifiers have no "
                "prefix, name the file after the prefix, as in mesh.tsv.",
            )
        left += len(loose)
    if left:
        consequence = _CONSEQUENCES[policy].format(by=by)
        log.warn("entries_unaligned", f"Unaligned or ambiguous entries ({left:,}) {consequence}")


def _apply(
    file: Terminology, own: dict[str, str], concept_of: dict[str, str], drop: bool, log: Log
) -> pd.DataFrame:
    terms = file.terms
    if drop:
        loose = where(terms["concept"], lambda name: own[name] not in concept_of)
        terms = log.drop(
            terms, loose, "unaligned_dropped", f"of {file.origin} that are not aligned"
        )
    return _renamed(
        terms.assign(source_id=terms["concept"]), lambda name: concept_of.get(own[name], own[name])
    )
