"""All that `gaps` finds, as plain data."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from synestimate._base.notices import Notice
from synestimate.annotations.compressed import Annotations
from synestimate.curation.holdings import Holdings
from synestimate.curation.releases import Release
from synestimate.curation.scorecard import Branches


@dataclass(frozen=True, eq=False, repr=False)
class Found:
    """The tables of a `Gaps`.

    Attributes:
        mine: the name of my source.
        siblings: the names of the others.
        scorecard: a row for all my classes, and one for each branch.
        suggestions: the terms that are open to decide on, the likeliest first.
        suspect_mappings: those that lead to entries whose terms name other classes of mine.
        accepted: the accepted terms that I still lack; None without a reviewed sheet.
        decisions: the rows of the reviewed sheets that have a decision or a remark.
        branches: the classes in each branch.
        table: the listings of my classes, less copies, from which the estimate comes.
        level: the probability of the estimate's range.
        audited: the classes that an audit looked at.
        notes: what was done to the input.
        warnings: what needs attention.
        release: with `against`, the changes since then, and the suggestions that were taken up.
    """

    mine: str
    siblings: list[str]
    scorecard: pd.DataFrame
    suggestions: pd.DataFrame
    suspect_mappings: pd.DataFrame
    accepted: pd.DataFrame | None
    decisions: pd.DataFrame
    branches: Branches
    table: Annotations
    level: float
    audited: int
    notes: list[Notice]
    warnings: list[Notice]
    holdings: Holdings
    release: Release | None = None
    inputs: list[Path] = field(default_factory=list)
