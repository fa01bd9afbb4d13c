"""What a harvest found, and the tables that are made from it."""

from dataclasses import dataclass

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, counted
from synestimate.text.harvest.listing import Listing

# ROBOT reads the second row. It ignores a column in which that is empty.
_ROBOT_ROW = {"concept": "ID", "name": "", "term": "A oboInOwl:hasExactSynonym"}
_ROBOT_ROW |= dict.fromkeys(("score", "frequency", "example"), "")


@dataclass(frozen=True, eq=False, repr=False)
class Harvest:
    """The proposals and the mentions behind them.

    Attributes:
        proposals: a row for each unlisted term and its concept, the most promising first.
        mentions: a row for each mention with a concept, whether or not it is listed.
        documents: how many were read.
        notes: what was left out, and why.
    """

    proposals: pd.DataFrame
    mentions: pd.DataFrame
    documents: int
    notes: list[Notice]
    _listing: Listing

    def __repr__(self) -> str:
        return (
            f"{counted(len(self.proposals), 'proposal')} from "
            f"{counted(len(self.mentions), 'mention')} in {counted(self.documents, 'document')}"
        )

    def robot_template(self) -> pd.DataFrame:
        """A ROBOT template that adds each proposal as an exact synonym."""
        rows = self.proposals[list(_ROBOT_ROW)].round({"score": 3}).astype("str")
        return pd.concat([pd.DataFrame([_ROBOT_ROW], dtype="str"), rows], ignore_index=True)

    def as_source(self, name: str = "text") -> pd.DataFrame:
        """Columns concept, term and source: the proposals, and the listed pairs that were seen.

        A listed pair has the terminology's spelling, so that a fit counts it as seen again.
        """
        if not name.strip():
            raise InputError("The source needs a name.")
        seen = self.mentions.loc[self.mentions["listed"], ["term", "concept"]].drop_duplicates()
        listed = [(c, self._listing.spelling(term, c)) for term, c in seen.itertuples(index=False)]
        again = pd.DataFrame(listed, columns=["concept", "term"], dtype="str").dropna()
        pairs = pd.concat([again, self.proposals[["concept", "term"]]]).drop_duplicates()
        return pairs.sort_values(["concept", "term"], ignore_index=True).assign(source=name)
