"""Joining concepts by their names, for sources that have no identifiers in common."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np
import pandas as pd

from synestimate.terminology.links import Link
from synestimate.terminology.log import Log
from synestimate.terminology.matching import Graph, components
from synestimate.terminology.sources import SourceChoice
from synestimate.terminology.strings import among, fold, map_distinct, to_arrow, to_series, where


def join_by_labels(
    terms: pd.DataFrame, apart: Collection[Link], choice: SourceChoice
) -> pd.DataFrame:
    """Join the concepts of different sources that have one name, unless they are `apart`.

    The column `joining` marks the rows of the terms that joined them.
    """
    terms = terms.reset_index(drop=True)
    rows = terms[["concept", "source"]].assign(
        label=to_series(fold(to_arrow(terms["term"]))), name=terms.get("preferred", False)
    )
    rows = rows[~where(rows["source"], choice.rules_out)]
    # Where a source marks no name for an entry, any of its exact terms may be that.
    named = rows.groupby(["concept", "source"])["name"].transform("any")
    loose = terms["scope"].isin(["broad", "narrow", "related"]) if "scope" in terms else False
    labels = rows[rows["name"] | (~named & ~pd.Series(loose, terms.index)[rows.index])]
    labels = labels.groupby(["label", "concept"], as_index=False)["name"].any()
    labels = labels[labels["label"].duplicated(keep=False)]

    sources, holders = defaultdict(set), defaultdict(list)
    for concept, source in rows[["concept", "source"]].drop_duplicates().to_numpy().tolist():
        sources[concept].add(source)
    for label, concept in labels[["label", "concept"]].to_numpy().tolist():
        holders[label].append(concept)
    vetoes: Graph = defaultdict(set)
    for one, other in apart:
        vetoes[one].add(other)

    def can_join(group: Collection[str]) -> bool:
        own = [source for concept in group for source in sources[concept]]
        return len(own) == len(set(own)) and all(
            (vetoes[concept] - {concept}).isdisjoint(group) for concept in group
        )

    neighbours: Graph = defaultdict(set)
    ambiguous: set[str] = set()
    for label, group in list(holders.items()):
        if can_join(group):
            for concept in group:
                neighbours[concept].update(group)
        elif len(set().union(*map(sources.__getitem__, holders.pop(label)))) > 1:
            ambiguous.update(group)
    concept_of: dict[str, str] = {}
    for group in components(neighbours):
        if can_join(group):
            largest = min(group, key=lambda concept: (-len(sources[concept]), concept))
            concept_of.update(dict.fromkeys(group, largest))
        else:
            ambiguous.update(group)

    used = labels[
        among(labels["label"], list(holders)) & among(labels["concept"], list(concept_of))
    ]
    joining = _joining_terms(used, concept_of)
    before = terms["concept"]
    concepts = map_distinct(before, lambda concept: concept_of.get(concept, concept))
    single = where(before, lambda concept: len(sources[concept]) == 1)
    routes = terms["route"].mask(single & among(before, ambiguous), "ambiguous")
    marked = np.zeros(len(terms), bool)
    marked[rows.index] = among(concepts[rows.index] + "\t" + rows["label"], joining)
    return terms.assign(
        concept=concepts,
        route=routes.mask(single & among(before, list(concept_of)), "label"),
        joining=marked,
    )


def _joining_terms(used: pd.DataFrame, concept_of: dict[str, str]) -> list[str]:
    """Every name in common; of other terms in common, only as many as the join needs."""
    shared = used.groupby("label").agg(group=("concept", list), name=("name", "all"))
    shared = shared.sort_values("name", ascending=False, kind="stable")
    part_of = {concept: frozenset([concept]) for concept in concept_of}
    joining = []
    for label, group, is_name in shared.itertuples():
        parts = {part_of[concept] for concept in group}
        if is_name or len(parts) > 1:
            joining.append(f"{concept_of[group[0]]}\t{label}")
        whole = frozenset().union(*parts)
        part_of.update(dict.fromkeys(whole, whole))
    return joining


def without_joining_terms(terms: pd.DataFrame, log: Log) -> pd.DataFrame:
    """Sources agree on such a term by construction, so counting it would inflate their overlap."""
    reason = "of the terms that joined entries by label, as they would inflate the overlap"
    return log.drop(terms, terms["joining"], "joining_terms_dropped", reason)
