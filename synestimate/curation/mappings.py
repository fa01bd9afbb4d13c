"""The mappings that seem to be missing: a sibling's as a whole, and those that labels propose."""

from dataclasses import replace

import pandas as pd

from synestimate._base.errors import InputError
from synestimate.curation.holdings import (
    PAIR,
    Holdings,
    aligned_terms,
    as_written,
    has_pair,
    links_in,
)
from synestimate.terminology.log import Log

_ENTRY = ["source", "source_id"]
LINK = ["concept", *_ENTRY]
_SHOWN = {"source": "sibling", "source_id": "identifier"}
# A sibling hardly aligns if so many of its entries, and so many for each that is joined, have a
# term of a class that they are not joined to.
_FEWEST_TWINS, _TWINS_FOR_EACH_JOINED = 10, 3


def check_aligned(holdings: Holdings, log: Log) -> None:
    """Refuse only if no sibling is of any use."""
    joined, terms = holdings.links["source"].value_counts(), holdings.aligned
    loose = terms[(terms["source"] != holdings.mine) & ~has_pair(terms, holdings.links, _ENTRY)]
    named = as_written(holdings.own).drop_duplicates("key")
    twins = as_written(loose).merge(named[PAIR], on="key", suffixes=("_", ""))
    twins = twins[~has_pair(twins, holdings.links, ["concept", "source"])].drop_duplicates(_ENTRY)
    said = []
    for sibling in holdings.siblings:
        count, alike = joined.get(sibling, 0), twins[twins["source"] == sibling]
        if count and len(alike) < max(_FEWEST_TWINS, _TWINS_FOR_EACH_JOINED * count):
            continue
        theirs = (alike if len(alike) else loose[loose["source"] == sibling])["source_id"]
        mine = alike["concept"] if len(alike) else holdings.classes.index
        sharing = f", though {len(alike):,} others share a term with one" * bool(len(alike))
        said.append(
            f"{sibling} {'hardly aligns' if count else 'does not align'} with {holdings.mine}: "
            f"{count:,} of its entries are joined to my classes{sharing}. Its identifiers are like "
            f"{', '.join(theirs.unique()[:3])}, and mine like {', '.join(mine.unique()[:3])}."
        )
    remedy = "Give --mappings, or --align labels and, to review what that joins, --sssom."
    if said and joined.empty:
        raise InputError(" ".join([*said, *_left_out(log), remedy]))
    log.warnings[:] = [each for each in log.warnings if each.code != "file_unaligned"]
    for each in said:
        log.warn("sibling_unaligned", f"{each} {remedy}")


def _left_out(log: Log) -> list[str]:
    return [note for note in log.notes if note.code == "mappings_left_out"]


def proposed(holdings: Holdings) -> pd.DataFrame:
    """What aligning by labels joins and no other route does. It heeds the mappings' denials."""
    inputs, rows = holdings.inputs, holdings.links[:0]
    if len(inputs.files) > 1 or inputs.options["align"] == "labels":
        by_labels, by_others = (
            holdings.links if inputs.options["align"] == method else _links(holdings, method)
            for method in ("labels", _usual_method(holdings))
        )
        known = pd.MultiIndex.from_frame(by_others[LINK])
        rows = by_labels[~pd.MultiIndex.from_frame(by_labels[LINK]).isin(known)]
    return labelled(rows[LINK].sort_values(LINK), holdings)


def _usual_method(holdings: Holdings) -> str:
    method = holdings.inputs.options["align"]
    return "auto" if method == "labels" else method


def _links(holdings: Holdings, method: str) -> pd.DataFrame:
    options = holdings.inputs.options.copy()
    options["align"] = method  # type: ignore[typeddict-item]
    terms = aligned_terms(replace(holdings.inputs, options=options), Log())
    return links_in(terms, holdings.mine, holdings.classes.index)


def labelled(table: pd.DataFrame, holdings: Holdings) -> pd.DataFrame:
    names = holdings.aligned[has_pair(holdings.aligned, table, _ENTRY)]
    names = names.sort_values("preferred", ascending=False, kind="stable").drop_duplicates(_ENTRY)
    shown = names["term"].where(holdings.may_show(names), "")
    table = table.merge(names[_ENTRY].assign(sibling_label=shown), how="left", on=_ENTRY)
    table = table.assign(label=table["concept"].map(holdings.labels).astype("str"))
    first = ["concept", "label", *_ENTRY, "sibling_label"]
    return table[[*first, *table.columns.drop(first)]].rename(columns=_SHOWN)
