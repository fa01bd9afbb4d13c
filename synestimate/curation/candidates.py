"""The siblings' terms for my classes, a row for each pair, with the chance that I would list it."""

import numpy as np
import pandas as pd

from synestimate.curation.features import design_of
from synestimate.curation.holdings import PAIR, Holdings, as_written, has_pair
from synestimate.curation.names import MyNames, with_keys
from synestimate.curation.ranking import chances
from synestimate.curation.review import LANGUAGE_TAG

# Where siblings disagree, the first of these prevails. Many files call every synonym related.
_SCOPES = ("broad", "narrow", "exact", "related")
# A decision is sure, whereas a term that I lack may never have been looked at.
_WEIGHT_OF_DECISION = 5.0


def candidates(holdings: Holdings, names: MyNames, decisions: pd.DataFrame) -> pd.DataFrame:
    """Those that I lack."""
    pairs = _pairs(holdings)
    pairs["had"] = has_pair(pairs, holdings.own)
    pairs["clash"] = names.other_class(pairs)
    pairs["score"] = _scores(pairs, holdings, decisions) if len(pairs) else 0.0
    return pairs[~pairs["had"]].reset_index(drop=True)


def _pairs(holdings: Holdings) -> pd.DataFrame:
    rows = holdings.theirs
    stated = rows["scope"].where(rows["scope"].isin(_SCOPES), "related")
    rows = rows.assign(
        scope=stated.mask(rows["preferred"], "exact").map(_SCOPES.index).astype(int),
        language=rows["language"].where(rows["language"].str.fullmatch(LANGUAGE_TAG), ""),
        uses=rows.groupby([*PAIR, "term"])["term"].transform("size"),
        # Capitalised words, and long ones in capitals, are mostly a source's style.
        capitals=rows["term"].str.count(r"\b[A-Z][a-z]")
        + 9 * rows["term"].str.contains("[A-Z]{7}"),
    )
    rows = rows.sort_values(
        [*PAIR, "licensed", "capitals", "uses", "term"], ascending=[True] * 4 + [False, True]
    )
    groups = rows.groupby(PAIR, sort=False)
    pairs = groups.agg(
        term=("term", "first"),
        language=("language", "first"),
        scope=("scope", "min"),
        is_name=("preferred", "any"),
        licensed=("licensed", "all"),
    ).reset_index()
    rows["pair"] = groups.ngroup()
    rows["term_type"] = rows["term_type"].str.split("|")
    rows = rows.sort_values(["source", "source_id"])
    for name, column in (("siblings", "source"), ("identifiers", "source_id")):
        pairs[name] = _joined(rows, column, len(pairs))
    pairs["term_type"] = _joined(rows.explode("term_type"), "term_type", len(pairs))
    pairs["scope"] = pd.Series(np.array(_SCOPES)[pairs["scope"].to_numpy(int)], dtype="str")
    return with_keys(pairs)


def _joined(rows: pd.DataFrame, column: str, size: int) -> pd.Series:
    found: list[dict[str, None]] = [{} for _ in range(size)]
    for pair, cell in zip(rows["pair"].tolist(), rows[column].tolist(), strict=True):
        if cell:
            found[pair][cell] = None
    return pd.Series(map("|".join, found), dtype="str")


def _scores(pairs: pd.DataFrame, holdings: Holdings, decisions: pd.DataFrame) -> np.ndarray:
    own = holdings.own
    # A class needs a name, so having that one shows nothing of my taste in synonyms.
    alone = own.groupby("concept")["key"].transform("nunique") == 1
    weights = 1.0 - has_pair(pairs, own[own["preferred"] | alone])
    as_shown = as_written(pairs)
    accepted = has_pair(as_shown, decisions[decisions["decision"] == "accept"])
    weights[has_pair(as_shown, decisions) & ~pairs["had"]] = _WEIGHT_OF_DECISION
    outcomes = (pairs["had"] | accepted).to_numpy(float)
    groups = pd.factorize(pairs["concept"])[0]
    return chances(design_of(pairs, holdings), outcomes, weights, groups)
