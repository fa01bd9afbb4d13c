"""Leaving out the agreement that is due to copying, which says nothing of what is still missing."""

import pandas as pd

from synestimate._base.notices import some
from synestimate._base.rounding import percent
from synestimate.curation.holdings import PAIR, Holdings, has_pair
from synestimate.curation.inputs import usual_prefix
from synestimate.terminology.identifiers import prefix_of, standard_prefix
from synestimate.terminology.log import Log
from synestimate.terminology.strings import map_distinct

# If I have this share of a sibling's terms, and it has this many, one was made from the other.
_CONTAINED, _ENOUGH_TERMS = 0.9, 20


def is_copy(holdings: Holdings) -> pd.Series:
    """For each row of `terms`: whether it cites, or imports, a source that lists the pair."""
    terms = holdings.terms
    usual = holdings.aligned.groupby("source")["source_id"].agg(usual_prefix)
    home = terms["source"].map(usual)
    prefix = map_distinct(terms["source_id"], prefix_of)
    cited = terms["cited"][terms["cited"] != ""].str.split("\t").explode().astype("str")
    cited = pd.concat([map_distinct(cited, prefix_of), prefix[prefix != home]])
    claims = terms.loc[cited.index, [*PAIR, "source"]].assign(name=cited.array)
    claims = claims[(claims["name"] != "") & (claims["name"] != home[cited.index].array)]
    originals = terms.loc[has_pair(terms, claims), [*PAIR, "source"]]
    names = (map_distinct(originals["source"], standard_prefix), home[originals.index])
    originals = pd.concat(originals.assign(name=each) for each in (*names, prefix[originals.index]))
    found = claims.merge(originals, on=[*PAIR, "name"], suffixes=("", "_"))
    found = found[found["source"] != found["source_"]]
    # A source that gives the term twice has copied it if either row says so.
    whole = [*PAIR, "source"]
    copied = pd.MultiIndex.from_frame(terms[whole]).isin(pd.MultiIndex.from_frame(found[whole]))
    return pd.Series(copied, terms.index)


def independent_listings(holdings: Holdings, copies: pd.Series, log: Log) -> pd.DataFrame:
    """The rows for an estimate. Every pair stays, under at least one source."""
    terms, mine = holdings.terms, holdings.mine
    unsure = copies | terms["joining"]
    kept, doubtful = terms[~unsure], terms[unsure]
    # Sources that cite each other have found the term once between them.
    lost = doubtful[~has_pair(doubtful, kept)]
    lost = lost.sort_values("source", key=lambda names: names != mine, kind="stable")
    kept = pd.concat([kept, lost.drop_duplicates(PAIR)])
    theirs = kept[kept["source"] != mine].drop_duplicates([*PAIR, "source"])
    shared = theirs.assign(had=has_pair(theirs, kept[kept["source"] == mine]))
    shares = shared.groupby("source")["had"].agg(["mean", "size"])
    contained = shares[(shares["mean"] >= _CONTAINED) & (shares["size"] >= _ENOUGH_TERMS)]
    if len(contained):
        named = [f"{name} ({percent(share)})" for name, share in contained["mean"].items()]
        log.warn(
            "sibling_contained",
            f"{mine} has nearly all the terms of {some(named)} for its classes, and neither cites "
            "the other. One was probably made from the other, so the estimate counts them as one "
            "source. Cite the sibling on each synonym that you take from it, or make an audit.",
        )
    return kept.assign(source=kept["source"].mask(kept["source"].isin(contained.index), mine))
