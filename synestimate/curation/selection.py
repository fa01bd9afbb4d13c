"""Which of the terms that I lack are open to decide on, which need a look, and which to add."""

import numpy as np
import pandas as pd

from synestimate._base.notices import counted, some
from synestimate.curation.holdings import Holdings, as_written, has_pair
from synestimate.curation.names import MyNames, another_holder, with_keys
from synestimate.curation.options import CuratingOptions
from synestimate.terminology.log import Log
from synestimate.terminology.strings import where
from synestimate.terminology.term_types import type_keys

_DISOWNED = ("exclude", "deprecated", "obsolete", "dubious", "misspelling", "misnomer", "discard")
_DISCOUNT = 0.25


def with_doubts(lacking: pd.DataFrame, suspects: pd.DataFrame, holdings: Holdings) -> pd.DataFrame:
    """The best first, with `doubt`. A term whose mapping has none in common scores less."""
    labels = holdings.type_labels

    def is_disowned(cell: str) -> bool:
        return any(name.startswith(_DISOWNED) for name in type_keys(cell, labels))

    def comes_only_by(mappings: pd.DataFrame) -> np.ndarray:
        each = lacking[["concept"]].assign(sibling=lacking["siblings"].str.split("|"))
        each = each.explode("sibling")
        found = pd.Series(has_pair(each, mappings, ["concept", "sibling"]), each.index)
        return found.groupby(level=0, sort=False).all().to_numpy(bool)

    foreign = comes_only_by(suspects[suspects["agreeing"] == 0])
    doubt = pd.Series("", lacking.index, "str").mask(
        comes_only_by(suspects), "its mapping is suspect"
    )
    doubt = doubt.mask(where(lacking["term_type"], is_disowned), "its type advises against it")
    rows = lacking.assign(score=lacking["score"] * np.where(foreign, _DISCOUNT, 1), doubt=doubt)
    rows = rows.sort_values(["score", "concept", "term"], ascending=[False, True, True])
    twin = rows.duplicated(["concept", "spelling"]) | rows.duplicated(["concept", "order"])
    return rows.assign(doubt=rows["doubt"].mask(twin, "a variant of it ranks higher"))


def still_open(
    lacking: pd.DataFrame,
    decisions: pd.DataFrame,
    holdings: Holdings,
    names: MyNames,
    options: CuratingOptions,
    log: Log,
) -> pd.DataFrame:
    """Those that are left for the curator to decide on."""
    if not holdings.inputs.has_text:
        log.note("no_terms", "The input lacks the terms' text, so there are no suggestions.")
        return lacking[:0]
    shown = as_written(lacking)
    # With --scopes or cleaning, I may have a term that is not counted.
    had = has_pair(lacking, names.rows, ["concept", "term"])
    reasons = {
        "that I have, but that is not counted": had,
        "with a decision": has_pair(shown, decisions),
        "that are variants of one with a decision": _follows(shown, decisions),
        "that only licensed sources list (--terms all shows them)": ~holdings.may_show(lacking),
        "that differ from a term of mine only in case, plural, spelling or word order "
        "(--variants shows them)": (lacking["variant"] != "") & (not options["variants"]),
        f"that score under {options['min_score']:g}": lacking["score"] < options["min_score"],
    }
    kept = pd.Series(True, lacking.index)
    for reason, rows in reasons.items():
        if number := int((kept & rows).sum()):
            log.note("suggestions_left_out", f"Left out {counted(number, 'term')} {reason}.")
        kept &= ~rows
    return lacking[kept]


def accepted(decisions: pd.DataFrame, holdings: Holdings, names: MyNames, log: Log) -> pd.DataFrame:
    """Those that are yet to be added, to classes that are live."""
    rows = decisions[decisions["decision"] == "accept"]
    rows = with_keys(rows[rows["concept"].isin(holdings.classes.index)])
    if (had := has_pair(rows, as_written(names.rows))).any():
        amount = counted(int(had.sum()), "accepted term is", "accepted terms are")
        log.note(
            "accepted_already", f"{amount} in {holdings.mine} already, and not exported again."
        )
    rows = rows[~had].assign(scope=rows["scope"][~had].replace("", "related"))
    others = another_holder(rows, pd.concat([names.rows, rows]))
    if (clashing := (others != "") & (rows["scope"] == "exact")).any():
        said = rows["term"].map(repr) + " for " + rows["concept"] + ", as for " + others
        log.warn(
            "accepted_clash",
            "Accepted as exact, though they name another class too: "
            f"{some(said[clashing].tolist())}. ROBOT's report may flag them; give them another "
            "scope, or reject them.",
        )
    rows.insert(1, "label", rows["concept"].map(holdings.labels).astype("str"))
    return rows.reset_index(drop=True)


def _follows(lacking: pd.DataFrame, decisions: pd.DataFrame) -> np.ndarray:
    """A variant of an accepted term is settled, and so is one that ranks below a rejected term."""
    taken = with_keys(decisions[decisions["decision"] == "accept"])
    is_decided, found = pd.Series(has_pair(lacking, decisions), lacking.index), []
    for key in ("spelling", "order"):
        below = is_decided.astype(int).groupby([lacking["concept"], lacking[key]]).cumsum() > 0
        found.append(below.to_numpy() | has_pair(lacking, taken, ["concept", key]))
    return found[0] | found[1]
