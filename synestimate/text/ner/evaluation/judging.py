"""Which mentions were found, and precision, recall and F1 from that."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from synestimate._base.errors import InputError
from synestimate.text.corpora.documents import Document, extent
from synestimate.text.corpora.passages import Entity
from synestimate.text.language.words import plain
from synestimate.text.ner.evaluation.folds import line_starts
from synestimate.text.ner.evaluation.matching import MATCHINGS, pair

OVERALL = "(all)"
_FEWEST_DOCUMENTS = 30
_COLUMNS = {"document": "str", "unit": "int64", "start": "int64", "end": "int64", "type": "str"}
_COLUMNS |= {"text": "str"} | dict.fromkeys(("annotated", *MATCHINGS, "unseen"), "bool")


class Trial(NamedTuple):
    """An annotated document, what a tagger found in it, and the names that the tagger learnt."""

    document: Document
    found: Sequence[Entity]
    seen: Collection[str] = ()


def names_in(documents: Iterable[Document]) -> set[str]:
    return {plain(mention.text) for document in documents for mention in document.mentions}


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """A row of `mentions` for each mention that is annotated or, if not, found.

    Its columns partial and exact say whether it has a partner. Its unit is what a significance
    test shuffles: its document or, in a corpus of few documents, its line.
    """

    mentions: pd.DataFrame

    def __repr__(self) -> str:
        return self.scores().round(3).to_string()

    def scores(self) -> pd.DataFrame:
        """Rows by mentions (all, or unseen in training), matching and type; OVERALL is micro."""
        groups = {"all": self.mentions}
        if self.mentions["unseen"].any():
            groups["unseen"] = self.mentions[self.mentions["unseen"]]
        types = sorted(self.mentions["type"].unique())
        rows = {
            (group, matching, type): _scores(
                table if type == OVERALL else table[table["type"] == type], matching
            )
            for group, table in groups.items()
            for matching in MATCHINGS
            for type in (OVERALL, *types)
        }
        table = pd.DataFrame.from_dict(rows, orient="index")
        return table.rename_axis(["mentions", "matching", "type"])

    def f1(self, matching: str = "partial", type: str = OVERALL, mentions: str = "all") -> float:
        scores, row = self.scores()["f1"], (mentions, matching, type)
        if row not in scores.index:
            raise InputError(f"There is no score for {row}; scores() lists those that there are.")
        return float(scores[row])


def _scores(table: pd.DataFrame, matching: str) -> dict[str, float]:
    truth, found = (table[matching][table["annotated"] == side] for side in (True, False))
    precision, recall = found.mean(), truth.mean()
    if precision > 0 and recall > 0:
        f1 = 2 * precision * recall / (precision + recall)
    else:
        f1 = 0.0 if len(table) else np.nan
    return {
        "annotated": len(truth),
        "found": len(found),
        "precision": precision,
        "recall": recall,
        "f1": f1,
    }


def judge(trials: Sequence[Trial]) -> Evaluation:
    rows, units = [], 0
    for document, entities, seen in trials:
        starts = line_starts(document) if len(trials) < _FEWEST_DOCUMENTS else [0]
        truth = [(*extent(mention), mention.type) for mention in document.mentions]
        found = [entity[:3] for entity in entities]
        pairs = [pair(truth, found, matching) for matching in MATCHINGS]
        sides = ((True, truth, pairs), (False, found, [set(each.values()) for each in pairs]))
        for annotated, mentions, paired in sides:
            for place, (start, end, type) in enumerate(mentions):
                text, unit = document.text[start:end], units + bisect_right(starts, start) - 1
                flags = (
                    *(place in each for each in paired),
                    bool(seen) and plain(text) not in seen,
                )
                rows.append((document.id, unit, start, end, type, text, annotated, *flags))
        units += len(starts)
    return Evaluation(pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS))
