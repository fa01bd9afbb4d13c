"""What changed since an earlier release of mine."""

from dataclasses import dataclass

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.notices import some
from synestimate.curation.holdings import PAIR, Holdings, as_written, has_pair
from synestimate.curation.scorecard import tally


@dataclass(frozen=True, eq=False)
class Release:
    """An earlier release beside this one.

    Attributes:
        changes: concept, label, term and change, which is gained or lost, for the classes that
            are live in both.
        suggestions: those of the earlier release from today's siblings, with `taken_up`.
        scorecard: its row for all its classes.
        new_classes: the identifiers that it lacks.
        retired_classes: those that are live only in it.
    """

    changes: pd.DataFrame
    suggestions: pd.DataFrame
    scorecard: pd.Series
    new_classes: list[str]
    retired_classes: list[str]

    def counts(self, classes: pd.Index) -> pd.DataFrame:
        changes, suggested = self.changes, self.suggestions
        rows = {kind: changes[changes["change"] == kind] for kind in ("gained", "lost")}
        return tally(classes, rows | {"taken_up": suggested[suggested["taken_up"]]})


def compare(new: Holdings, old: Holdings, suggested: pd.DataFrame, card: pd.Series) -> Release:
    now, before = new.classes.index, old.classes.index
    if (both := now.intersection(before)).empty:
        raise InputError(
            f"{old.file.origin} has no class of {new.mine}, so it is no earlier release. Its "
            f"identifiers are {some(before, 3)}, and mine {some(now, 3)}."
        )
    parts = []
    for kind, has, lacks in (("gained", new, old), ("lost", old, new)):
        rows = has.own[has.own["concept"].isin(both)].drop_duplicates(PAIR)
        rows = rows[~has_pair(rows, lacks.own)]
        parts.append(rows.assign(change=kind, term=rows["term"].where(has.may_show(rows), "")))
    changes = pd.concat(parts).sort_values(["concept", "change", "key"], ignore_index=True)
    changes["label"] = changes["concept"].map(new.labels).astype("str")
    taken = has_pair(as_written(suggested), as_written(new.own))
    return Release(
        changes[["concept", "label", "term", "change"]],
        suggested.assign(taken_up=taken),
        card,
        now.difference(before).tolist(),
        before.difference(now).tolist(),
    )
