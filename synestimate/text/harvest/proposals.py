"""From mentions to proposals: which terms are not listed, in what order, and the tables of them."""

from collections import defaultdict
from dataclasses import dataclass

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, counted
from synestimate.terminology.strings import fold_term
from synestimate.text.harvest.robot import robot_template
from synestimate.text.language.names import name_key
from synestimate.text.lexicon import Lexicon


class ListedTerms:
    """The terms of a lexicon, by `name_key`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._entries: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for term, place in zip(lexicon.terms, lexicon.concept_of.tolist(), strict=True):
            self._entries[name_key(term)].append((lexicon.concepts[place], term))

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def spelling(self, text: str, concept: str) -> str | None:
        """The concept's own term of which this is a variant, if it has one."""
        terms = [term for own, term in self._entries.get(name_key(text), ()) if own == concept]
        return min(terms, key=lambda term: term.casefold() != text.casefold(), default=None)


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
    _listed: ListedTerms

    def __repr__(self) -> str:
        return (
            f"{counted(len(self.proposals), 'proposal')} from "
            f"{counted(len(self.mentions), 'mention')} in {counted(self.documents, 'document')}"
        )

    def robot_template(self) -> pd.DataFrame:
        """A ROBOT template that adds each proposal as a synonym of its `scope`."""
        return robot_template(self.proposals, self._listed.lexicon)

    def as_source(self, name: str = "text") -> pd.DataFrame:
        """Columns concept, term and source: the proposals, and the listed pairs that were seen.

        A listed pair has the terminology's spelling, so that a fit counts it as seen again. If the
        terminology has a source of this `name`, this one is called "name (harvest)".
        """
        if not name.strip():
            raise InputError("The source needs a name.")
        taken = {fold_term(each).rstrip(".") for each in self._listed.lexicon.sources}
        while fold_term(name).rstrip(".") in taken:
            name += " (harvest)"
        seen = self.mentions.loc[self.mentions["listed"], ["term", "concept"]].drop_duplicates()
        listed = [(c, self._listed.spelling(term, c)) for term, c in seen.itertuples(index=False)]
        again = pd.DataFrame(listed, columns=["concept", "term"], dtype="str").dropna()
        pairs = pd.concat([again, self.proposals[["concept", "term"]]]).drop_duplicates()
        return pairs.sort_values(["concept", "term"], ignore_index=True).assign(source=name)


def proposals_of(mentions: pd.DataFrame, lexicon: Lexicon) -> pd.DataFrame:
    """A row for each term and concept, with its commonest spelling and its best mention."""
    pairs = ["key", "concept"]
    spelling_uses = mentions.groupby([*pairs, "term"])["score"].transform("size")
    groups = mentions.groupby(pairs)
    table = mentions.assign(
        best=groups["score"].transform("max"),
        frequency=groups["score"].transform("size"),
        documents=groups["document"].transform("nunique"),
        spelling_uses=spelling_uses,
    )
    table = table.sort_values(["spelling_uses", "score"], ascending=False, kind="stable")
    table = table.drop_duplicates(pairs).assign(score=lambda rows: rows["best"])
    # A variant or an abbreviation of a broad synonym is a broad synonym.
    scopes = list(map(lexicon.scope_of, table["concept"], table["matched"]))
    names = table["concept"].map(lexicon.names).astype("str")
    return table.assign(name=names, scope=pd.array(scopes, "str"))


def ranked(table: pd.DataFrame, missing: pd.Series | None, notes: list[Notice]) -> pd.DataFrame:
    """By score, times m / (1 + m) if the concept is expected to lack m terms.

    That is the chance of lacking any, were their number geometric. It levels off, so that a
    concept's great need cannot lift a poor match above a good one.
    """
    if missing is None:
        table = table.assign(missing=float("nan"), priority=table["score"])
    else:
        table = table.assign(missing=table["concept"].map(missing).astype("float64"))
        if unknown := int(table["missing"].isna().sum()):
            amount = counted(unknown, "proposal")
            notes.append(
                Notice(
                    "concepts_not_in_fit",
                    f"The fit lacks the concepts of {amount}, which rank as its median concept.",
                )
            )
        lack = table["missing"].fillna(missing.median())
        table = table.assign(priority=table["score"] * lack / (1 + lack))
    order = ["priority", "frequency", "term"]
    table = table.sort_values(order, ascending=[False, False, True], kind="stable")
    columns = ["term", "concept", "name", "priority", "score", "missing", "frequency", "documents"]
    columns += ["looked_up", "matched", "document", "start", "end", "example", "scope"]
    return table[columns].set_axis(pd.RangeIndex(1, len(table) + 1, name="rank"))
