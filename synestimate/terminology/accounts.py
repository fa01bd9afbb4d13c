"""What became of each source's entries: joined by some route, left alone, or dropped."""

from collections import Counter, defaultdict

import pandas as pd

from synestimate._base.notices import counted, some
from synestimate.terminology.log import Log
from synestimate.terminology.strings import among

ROUTES = (
    *("identifier", "old identifier", "mapping", "stated match", "cross-reference"),
    *("label", "headword"),
)
UNJOINED = ("alone", "ambiguous")
# By the code of the notice under which their last rows went.
_REASONS = {
    "obsolete_dropped": "obsolete",
    "termless_dropped": "without a term",
    "unaligned_dropped": "not aligned",
    "joining_terms_dropped": "only the joining term",
    "suppressed": "cleaned away",
}


def settle_accounts(terms: pd.DataFrame, log: Log, *, mapped: bool) -> pd.DataFrame:
    """Count the entries in `log.accounts` and in notes, now that no more rows will be dropped."""
    holders = terms[["concept", "source"]].drop_duplicates()["concept"]
    joined = among(terms["concept"], holders[holders.duplicated()])
    single = terms["route"].isin(UNJOINED)
    # The sources of one file meet by identifier, and an entry's only partner may have gone.
    routes = terms["route"].mask(joined & single, "identifier").mask(~joined & ~single, "alone")
    terms = terms.assign(route=routes)
    entries = terms[["source", "source_id", "route"]].drop_duplicates(["source", "source_id"])
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (source, route), number in entries.value_counts(["source", "route"]).items():
        counts[source][route] = int(number)
    for (source, code), number in (log.lost_entries or {}).items():
        reason = _REASONS.get(code) or code.removesuffix("_dropped").replace("_", " ")
        counts[source][f"dropped: {reason}"] += number
    dropped = sorted({fate for own in counts.values() for fate in own} - {*ROUTES, *UNJOINED})
    examples = entries[entries["route"].isin(UNJOINED)].groupby(["source", "route"])["source_id"]
    for source, own in sorted(counts.items()):
        fates = {fate: own[fate] for fate in (*ROUTES, *UNJOINED, *dropped) if own[fate]}
        log.accounts[source] = {"entries": own.total()} | fates
        parts = []
        for fate, number in fates.items():
            if fate in UNJOINED:
                names = examples.get_group((source, fate)).sort_values()
                parts.append(f"{number:,} {fate} ({some(names, 3)})")
            else:
                parts.append(f"{number:,} {f'joined by {fate}' if fate in ROUTES else fate}")
        amount = counted(own.total(), "entry", "entries")
        log.note("alignment_counts", f"{source} has {amount}: {'; '.join(parts)}.")
        if mapped and len(counts) > 1 and own.keys().isdisjoint(ROUTES):
            log.warn(
                "file_unaligned",
                f"The mappings join no entry of {source} to another source. If its identifiers "
                "have no prefix, name its file after the prefix, as in mesh.tsv.",
            )
    return terms


def accounts_table(accounts: dict[str, dict[str, int]]) -> pd.DataFrame | None:
    if not accounts:
        return None
    found = {fate for own in accounts.values() for fate in own}
    fates = [fate for fate in ("entries", *ROUTES, *UNJOINED) if fate in found]
    table = pd.DataFrame.from_dict(accounts, "index").reindex(list(accounts))
    table = table[[*fates, *sorted(found.difference(fates))]]
    return table.fillna(0).astype(int).rename_axis("source")
