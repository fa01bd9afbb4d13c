"""The mappings that seem to be wrong, going by the terms on their two sides."""

import pandas as pd

from synestimate._base.notices import counted, some
from synestimate.curation.holdings import PAIR, Holdings, has_pair
from synestimate.curation.mappings import LINK, labelled
from synestimate.terminology.log import Log
from synestimate.terminology.strings import map_distinct
from synestimate.text.language.words import stems

_BY_LINK = ("mapping", "stated match", "cross-reference")
# A word of this share of my classes, as "cell" is of cells, is no sign that two names are alike.
_COMMON, _FEWEST_IF_COMMON = 0.05, 5
_LETTERS_ALIKE = 4


def suspects(holdings: Holdings, lacking: pd.DataFrame, log: Log) -> pd.DataFrame:
    """The worst first. `lacking` has the `clash` and `variant` of each term that I lack."""
    rows = holdings.theirs.drop_duplicates([*LINK, "key"])
    rows = rows.merge(lacking[[*PAIR, "clash", "variant"]], how="left", on=PAIR)
    shared = rows["clash"].isna() | (rows["variant"].fillna("") != "")
    rows = rows.assign(
        terms=1,
        agreeing=shared & ~_is_other_symbol(rows, holdings.own),
        clashes=~shared & (rows["clash"].fillna("") != ""),
    )
    rows = rows.assign(
        name_clashes=rows["clashes"] & rows["preferred"], name_differs=_is_unlike(rows, holdings)
    )
    counts = ["terms", "agreeing", "clashes"]
    table = rows.groupby(LINK)[[*counts, "name_clashes", "name_differs"]].sum()
    named = rows[rows["clashes"]].drop_duplicates([*LINK, "clash"]).groupby(LINK)["clash"]
    none_agree = table["agreeing"] == 0
    reasons = {
        "Its name and its terms are unlike all of mine.": none_agree & (table["name_differs"] > 0),
        "Its name is that of another class.": none_agree & (table["name_clashes"] > 0),
        "Many of its terms name other classes.": table["clashes"] >= table["agreeing"].clip(2),
    }
    table = table.assign(clash=named.agg("|".join), reason="").fillna({"clash": ""})
    for reason, chosen in reasons.items():
        table["reason"] = table["reason"].mask(chosen, reason)
    table = table[table["reason"] != ""].reset_index()
    table = table.assign(excess=table["clashes"].where(table["agreeing"] > 0, table["terms"]))
    table = table.sort_values(["excess", *LINK], ascending=[False, True, True, True])
    table = labelled(table[[*LINK, *counts, "clash", "reason"]], holdings)
    if len(table):
        entries = table["identifier"].mask(
            table["identifier"] == table["concept"], table["sibling"]
        )
        pairs = (table["concept"] + " to " + entries).tolist()
        log.warn(
            "suspect_mappings",
            f"The terms on the two sides disagree in {counted(len(table), 'mapping')}: "
            f"{some(pairs, 3)}. Check those before you accept their terms; --suspects lists them.",
        )
    return pd.concat([table, _ambiguous(holdings)], ignore_index=True)


def _ambiguous(holdings: Holdings) -> pd.DataFrame:
    """Alignment ignores these links, so the class gets no suggestions."""
    own = holdings.own
    classes = own["concept"][own["route"] == "ambiguous"].drop_duplicates().sort_values()
    reason = "Its mappings are not one to one, so they were not used."
    return pd.DataFrame({"concept": classes, "label": classes.map(holdings.labels)}).assign(
        **dict.fromkeys(("sibling", "identifier", "sibling_label", "clash"), ""),
        **dict.fromkeys(("terms", "agreeing", "clashes"), 0),
        reason=reason,
    )


def _is_other_symbol(rows: pd.DataFrame, own: pd.DataFrame) -> pd.Series:
    """Folding makes "CaP cell" the same as "cap cell"."""
    mixed = rows["term"].str.contains("[a-z][A-Z]")
    return mixed & has_pair(rows, own[~own["term"].str.contains(r"\B[A-Z]")])


def _is_unlike(rows: pd.DataFrame, holdings: Holdings) -> pd.Series:
    """Whether a row is a mapped entry's name, no word of which starts as one of my class's does."""
    names = rows[rows["preferred"] & rows["route"].isin(_BY_LINK)]
    if names.empty:
        return pd.Series(False, rows.index)
    mine, theirs = _starts(holdings.own), _starts(names)
    uses = mine.drop_duplicates()["key"].value_counts()
    common = uses.index[uses >= max(_COMMON * len(holdings.classes), _FEWEST_IF_COMMON)]
    theirs = theirs[~theirs["key"].isin(common)]
    alike = pd.Series(has_pair(theirs, mine), theirs.index).groupby(level=0).any()
    return ~alike.reindex(rows.index, fill_value=True)


def _starts(rows: pd.DataFrame) -> pd.DataFrame:
    words = map_distinct(rows["term"], lambda term: " ".join(stems(term))).str.split()
    each = rows[["concept"]].assign(key=words).explode("key").dropna()
    return each.assign(key=each["key"].astype("str").str[:_LETTERS_ALIKE])
