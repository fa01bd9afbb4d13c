"""From mentions to proposals: which terms are not listed, in what order, and the tables of them."""

from dataclasses import dataclass

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, counted
from synestimate.terminology.formats.robot import robot_template, short_if_obo
from synestimate.terminology.strings import fold_term
from synestimate.text.harvest.scopes import roots_of, scope_among
from synestimate.text.lexicon import Lexicon

# What a row is worth to a curator, beside a new exact synonym.
_WORTH_OF_SCOPE = {"exact": 1.0, "related": 0.7, "broad": 0.7, "narrow": 0.6}
# An abbreviation that one document uses is worth 0.6, and one that ten use 0.94.
_PASSING = 2 / 3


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
    _lexicon: Lexicon

    def __repr__(self) -> str:
        return (
            f"{counted(len(self.proposals), 'proposal')} from "
            f"{counted(len(self.mentions), 'mention')} in {counted(self.documents, 'document')}"
        )

    def robot_template(self) -> pd.DataFrame:
        """A ROBOT template that adds each proposal as a synonym of its `scope`."""
        rows = self.proposals.round({"score": 3})
        return robot_template(rows, ["name"], ["score", "frequency", "example"])

    def as_source(self, name: str = "text") -> pd.DataFrame:
        """Columns concept, term and source: the proposals, and the listed pairs that were seen.

        A listed pair has the terminology's spelling, so that a fit counts it as seen again. If the
        terminology has a source of this `name`, this one is called "name (harvest)".
        """
        if not name.strip():
            raise InputError("The source needs a name.")
        taken = {fold_term(each).rstrip(".") for each in self._lexicon.sources}
        while fold_term(name).rstrip(".") in taken:
            name += " (harvest)"
        seen = self.mentions.loc[self.mentions["listed"], ["term", "concept"]].drop_duplicates()
        listed = [(c, self._spelling(term, c)) for term, c in seen.itertuples(index=False)]
        again = pd.DataFrame(listed, columns=["concept", "term"], dtype="str").dropna()
        joined = {own: concept for concept, own in own_identifiers(self._lexicon).items()}
        new = self.proposals[["term"]].assign(concept=self.proposals["concept"].map(joined))
        pairs = pd.concat([again, new]).drop_duplicates()
        return pairs.sort_values(["concept", "term"], ignore_index=True).assign(source=name)

    def _spelling(self, text: str, concept: str) -> str | None:
        """The concept's own term of which this is a variant, if it has one."""
        lexicon, places = self._lexicon, self._lexicon.same_names(text)
        own = places[lexicon.concept_of[places] == lexicon.place_of[concept]]
        terms = (lexicon.terms[place] for place in own)
        return min(terms, key=lambda term: term.casefold() != text.casefold(), default=None)


def own_identifiers(lexicon: Lexicon) -> dict[str, str]:
    """Each concept's identifier as its own file has it, which aligning may have changed."""
    return {c: short_if_obo(lexicon.own_identifiers.get(c, c)) for c in lexicon.concepts}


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
    terms_of, scopes = lexicon.terms_by_concept(), []
    for concept, text, matched, reason in (
        table[["concept", "looked_up", "matched", "reason"]].to_numpy().tolist()
    ):
        # A variant or an abbreviation of a broad synonym is a broad synonym.
        if (scope := lexicon.scope_of(concept, matched)) == "exact":
            places = terms_of[[lexicon.place_of[concept]]].indices
            scope = scope_among(text, reason, [lexicon.terms[place] for place in places])
        scopes.append(scope)
    names = table["concept"].map(lexicon.names).astype("str")
    spelt = {
        column: pd.array(list(map(_uncapitalised, table[column], table["matched"])), "str")
        for column in ("term", "looked_up")
    }
    return table.assign(name=names, label=names, scope=pd.array(scopes, "str"), **spelt)


def _uncapitalised(text: str, matched: str) -> str:
    """A capital is only the sentence's if the terminology writes that word without one."""
    first = text.split()[0]
    is_common = matched.islower() and set(roots_of(first)) <= set(roots_of(matched))
    return text[0].lower() + text[1:] if is_common and first[1:].islower() else text


def ranked(
    table: pd.DataFrame, missing: pd.Series | None, lexicon: Lexicon, notes: list[Notice]
) -> pd.DataFrame:
    """By score and worth, times m / (1 + m) if the concept is expected to lack m terms.

    That is the chance of lacking any, were their number geometric. It levels off, so that a
    concept's great need cannot lift a poor match above a good one.
    """
    table = table.assign(missing=float("nan"), priority=table["score"] * _worth(table))
    if missing is not None:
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
        table = table.assign(priority=table["priority"] * lack / (1 + lack))
    order = ["priority", "frequency", "term"]
    table = table.sort_values(order, ascending=[False, False, True], kind="stable")
    table = table.assign(concept=table["concept"].map(own_identifiers(lexicon)).astype("str"))
    columns = ["term", "concept", "name", "priority", "score", "missing", "frequency", "documents"]
    columns += ["looked_up", "matched", "document", "start", "end", "example", "scope"]
    columns += ["reason", "label"]
    return table[columns].set_axis(pd.RangeIndex(1, len(table) + 1, name="rank"))


def _worth(table: pd.DataFrame) -> pd.Series:
    """A passing abbreviation or a narrower name adds little."""
    use = table["documents"] / (table["documents"] + _PASSING)
    is_short = table["looked_up"] != table["term"]
    return use.where(is_short, 1) * table["scope"].map(_WORTH_OF_SCOPE).astype("float64")
