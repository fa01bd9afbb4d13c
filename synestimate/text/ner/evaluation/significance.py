"""Whether two taggers differ, by approximate randomisation (Noreen, 1989; Yeh, 2000)."""

import numpy as np
import pandas as pd

from synestimate._base.arguments import check_kind, whole
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_SHUFFLES
from synestimate.text.ner.evaluation.judging import OVERALL, Evaluation
from synestimate.text.ner.evaluation.matching import MATCHINGS

_CELLS_AT_ONCE = 2**22


def check_shuffles(shuffles: int) -> None:
    whole("shuffles", shuffles, 1, MAX_SHUFFLES)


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
