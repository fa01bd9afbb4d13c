"""What I have, for all my classes and for each branch: counts first, and then the estimate."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from synestimate._base.arguments import as_names
from synestimate._base.errors import InputError
from synestimate._base.options import Names
from synestimate.annotations.compressed import Annotations
from synestimate.answer.audit import Audit
from synestimate.answer.pairs import Pairs
from synestimate.curation.estimating import audited_total, total_of, totals_of
from synestimate.curation.holdings import PAIR, Holdings, has_pair
from synestimate.terminology.hierarchy import Hierarchy

ALL, OTHERS = "(all)", "(no branch)"
Branches = Mapping[str, Collection[str]]


def branches_of(holdings: Holdings, roots: Names) -> Branches:
    """My classes in each branch. A class with several parents counts in each that it reaches."""
    hierarchy, classes = Hierarchy.of(holdings.file), set(holdings.classes.index)
    if not hierarchy.children:
        if as_names(roots):
            raise InputError(f"{hierarchy.origin} has no is-a links, so it has no branches.")
        return {}
    tops = hierarchy.find(as_names(roots)) if as_names(roots) else _tops(hierarchy, classes)
    labels = hierarchy.labels(tops)
    if not holdings.may_show(holdings.classes).all():
        labels = {top: top for top in tops}
    found = {label: hierarchy.under(top) & classes for top, label in labels.items()}
    rest = classes.difference(*found.values())
    return found | ({OTHERS: rest} if rest and found else {})


def _tops(hierarchy: Hierarchy, classes: set[str]) -> list[str]:
    """The highest classes that have at most half of mine under them, and more than one."""
    waiting, tops = sorted(hierarchy.roots), {}
    seen = set(waiting)
    for top in waiting:
        under = hierarchy.under(top)
        if 2 * len(under & classes) > len(classes):
            new = sorted(set(hierarchy.children.get(top, ())) - seen)
            seen.update(new)
            waiting += new
        elif len(under & classes) > 1:
            tops[top] = under - {top}
    inner = set().union(*tops.values())
    return [top for top in tops if top not in inner]


def counts_by_class(holdings: Holdings, copies: pd.Series) -> pd.DataFrame:
    own, theirs = holdings.own.drop_duplicates(PAIR), holdings.theirs.drop_duplicates(PAIR)
    rows = {
        "my_terms": own,
        "copies": own[copies[own.index]],
        "sibling_terms": theirs,
        "shared": theirs[has_pair(theirs, own)],
    }
    counts = tally(holdings.classes.index, rows)
    counts.insert(0, "classes", 1)
    return counts.assign(
        no_synonym=(counts["my_terms"] < 2).astype(int),
        no_mapping=(~counts.index.isin(holdings.links["concept"])).astype(int),
    )


def tally(classes: pd.Index, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """How many rows each table has for each class."""
    counts = {name: rows["concept"].value_counts() for name, rows in tables.items()}
    return pd.DataFrame(
        {name: each.reindex(classes, fill_value=0) for name, each in counts.items()}
    )


def summed(counts: pd.DataFrame, branches: Branches) -> pd.DataFrame:
    sums = np.vstack([counts.sum(), _members(branches, counts.index) @ counts.to_numpy()])
    return pd.DataFrame(sums, pd.Index([ALL, *branches], name="branch"), counts.columns)


def _members(branches: Branches, classes: pd.Index) -> sparse.csr_array:
    """(branches, classes), of 0 and 1."""
    places = classes.get_indexer([each for members in branches.values() for each in members])
    rows = np.repeat(np.arange(len(branches)), [len(members) for members in branches.values()])
    cells = (rows[places >= 0], places[places >= 0])
    return sparse.csr_array((np.ones(len(cells[0]), int), cells), (len(branches), len(classes)))


def scorecard(
    counts: pd.DataFrame, branches: Branches, data: Annotations, audit: Audit | None, level: float
) -> pd.DataFrame:
    """The branches that lack the most of the siblings' terms come first."""
    assert data.concepts is not None
    card, pairs, ids = summed(counts, branches), Pairs.of(data), pd.Index(data.concepts.ids)
    place = card.columns.get_loc("shared") + 1
    card.insert(place, "sibling_share", card["shared"] / card["sibling_terms"].replace(0, np.nan))
    whole = audited_total(pairs, audit, level) if audit else total_of(pairs, level)
    totals = [whole, *totals_of(pairs, _members(branches, ids), level)]
    total = pd.DataFrame(np.array(totals, float), card.index, whole.index)
    card = card.assign(
        all_terms=total["estimate"],
        estimated_share=card["my_terms"] / total["estimate"],
        lower=card["my_terms"] / total["upper"],
        upper=card["my_terms"] / total["lower"],
    )
    order = card.assign(lacking=card["shared"] - card["sibling_terms"]).iloc[1:]
    order = order.sort_values(["lacking", "no_synonym", "branch"], ascending=[True, False, True])
    return card.loc[[ALL, *order.index]]
