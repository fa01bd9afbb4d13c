"""Scoring found mentions against annotated ones, and testing whether two taggers differ."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from synestimate._base.arguments import check_kind, whole
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_SHUFFLES
from synestimate.text.corpora.documents import Document, extent
from synestimate.text.corpora.passages import Entity
from synestimate.text.language.names import plain

# Start, end and class.
Labelled = tuple[int, int, str]

MATCHINGS = ("partial", "exact")
OVERALL = "(all)"
_FEWEST_DOCUMENTS = 30
_COLUMNS = {"document": "str", "unit": "int64", "start": "int64", "end": "int64", "type": "str"}
_COLUMNS |= {"text": "str"} | dict.fromkeys(("annotated", *MATCHINGS, "unseen"), "bool")
_LINE_START = re.compile(r"\n\s*(?=\S)")
_CELLS_AT_ONCE = 2**22


class TaggedDocument(NamedTuple):
    """An annotated document, what a tagger found in it, and the names that the tagger learnt."""

    document: Document
    found: Sequence[Entity]
    seen: Collection[str] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """How a tagger did on a corpus.

    Attributes:
        mentions: a row for each annotated mention and each found one. The columns partial and exact
            say whether it has a partner on the other side. Its unit is what a significance test
            shuffles: its document or, in a corpus of few documents, its line.
    """

    mentions: pd.DataFrame

    def __repr__(self) -> str:
        return self.scores().round(3).to_string()

    def scores(self) -> pd.DataFrame:
        """Precision, recall and F1, by mentions (all, or unseen in training), matching and type.

        The type "(all)" is the micro-average.
        """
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
        """The F1 of one row of `scores`."""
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


def evaluation_of(tagged: Sequence[TaggedDocument]) -> Evaluation:
    rows, units = [], 0
    for document, entities, seen in tagged:
        starts = line_starts(document) if len(tagged) < _FEWEST_DOCUMENTS else [0]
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


def names_in(documents: Iterable[Document]) -> set[str]:
    return {plain(mention.text) for document in documents for mention in document.mentions}


def line_starts(document: Document) -> list[int]:
    """Where the document can be cut: at the start of each line that no mention crosses."""
    crossed = np.zeros(len(document.text) + 1, bool)
    for start, end in map(extent, document.mentions):
        crossed[start + 1 : end] = True
    return [0, *(m.end() for m in _LINE_START.finditer(document.text) if not crossed[m.end()])]


def pair(truth: Sequence[Labelled], found: Sequence[Labelled], matching: str) -> dict[int, int]:
    """As many pairs of one class as can be made, with each mention in one at most.

    Returns a place in `found` for each place in `truth` that has a partner. A partial match shares
    a character, and an exact one shares all.
    """
    groups: dict[object, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, mentions in enumerate((truth, found)):
        for place, mention in enumerate(mentions):
            groups[mention if matching == "exact" else mention[2]][side].append(place)
    pairs: dict[int, int] = {}
    for own, theirs in groups.values():
        pairs |= _overlapping({i: truth[i] for i in own}, {i: found[i] for i in theirs})
    return pairs


def _overlapping(truth: dict[int, Labelled], found: dict[int, Labelled]) -> dict[int, int]:
    """The mention that ends first takes, of those it overlaps, the one that ends first.

    Any other partner of that one would overlap the rest too, so no pair is lost.
    """
    events = sorted(
        (mention[edge], not edge, side, place)
        for side, mentions in enumerate((truth, found))
        for place, mention in mentions.items()
        for edge in (0, 1)
    )
    waiting: tuple[dict[int, int], dict[int, int]] = ({}, {})
    pairs = {}
    for _, starts, side, place in events:
        others = waiting[1 - side]
        if starts:
            waiting[side][place] = (truth, found)[side][place][1]
        elif waiting[side].pop(place, None) is not None and others:
            partner = min(others, key=others.__getitem__)
            del others[partner]
            pairs[partner if side else place] = place if side else partner
    return pairs


def compare(
    first: Evaluation, second: Evaluation, *, shuffles: int = 1000, seed: int = 0
) -> pd.DataFrame:
    """The first's F1 less the second's, and a paired, two-sided p-value, by matching and type.

    A shuffle swaps the two taggers' output in each unit with probability ½. The p-value is
    (1 + shuffles whose difference is as large, either way) / (1 + shuffles).
    """
    check_shuffles(shuffles)
    whole("seed", seed, 0)
    for each in (first, second):
        check_kind(each, Evaluation, "the result of evaluate or cross_validate")
    both = (first.mentions, second.mentions)
    truths = [table.loc[table["annotated"], ["unit", "start", "end", "type"]] for table in both]
    if not np.array_equal(*truths):
        raise InputError("Taggers can only be compared on the same corpus and folds.")
    types = sorted({*both[0]["type"], *both[1]["type"]})
    units = 1 + max(table["unit"].max() for table in both)
    ours, theirs = (_tallies(table, types, units) for table in both)
    totals, changes = (ours.sum(axis=0), theirs.sum(axis=0)), theirs - ours
    observed = _f1(totals[0]) - _f1(totals[1])
    rng, extreme, step = np.random.default_rng(seed), 0, max(1, _CELLS_AT_ONCE // units)
    for done in range(0, shuffles, step):
        moved = np.tensordot(rng.random((min(step, shuffles - done), units)) < 0.5, changes, 1)
        shuffled = _f1(totals[0] + moved) - _f1(totals[1] - moved)
        extreme += (abs(shuffled) >= abs(observed) - 1e-12).sum(axis=0)
    index = pd.MultiIndex.from_product([MATCHINGS, [OVERALL, *types]], names=["matching", "type"])
    p_values = np.ravel((1 + extreme) / (1 + shuffles))
    return pd.DataFrame({"difference": observed.ravel(), "p": p_values}, index)


def check_shuffles(shuffles: int) -> None:
    whole("shuffles", shuffles, 1, MAX_SHUFFLES)


def _tallies(table: pd.DataFrame, types: list[str], units: int) -> np.ndarray:
    """Units × matchings × (overall, types) × (mentions with a partner, mentions)."""
    tallies = np.zeros((units, len(MATCHINGS), 1 + len(types), 2))
    kinds = 1 + pd.Index(types).get_indexer(table["type"])
    for place, matching in enumerate(MATCHINGS):
        counts = np.column_stack([table[matching], np.ones(len(table))])
        np.add.at(tallies, (table["unit"].to_numpy(), place, kinds), counts)
    tallies[:, :, 0] = tallies.sum(axis=2)
    return tallies


def _f1(tallies: np.ndarray) -> np.ndarray:
    return tallies[..., 0] / np.maximum(tallies[..., 1], 1)
