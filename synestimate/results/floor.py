"""`at_least`: the lowest of the lower limits that rest on different assumptions.

Chao's bound holds however much items differ in ease, but not if sources specialise in different
items. A fitted mixture allows for that, but can extrapolate far too high. The calibrated range
allows for sources that copy one another. The floor fails only if all do.
"""

import numpy as np

from synestimate.annotations.compressed import Annotations
from synestimate.annotations.reshape import concepts_as_items
from synestimate.answer.ranges import Unseen, calibrated
from synestimate.classical.estimators import chao, log_normal_limits
from synestimate.model.totals import Totals

# Two-sided, so that Chao's limit is a one-sided 95% one.
_CHAO_LEVEL = 0.9
_TAIL = 0.025
# Likewise a one-sided 99% limit. What is called sure must fail less often than the range's end.
CALIBRATED_LEVEL = 0.98


def floors(
    data: Annotations, totals: Totals, per_class: dict[str, float], unseen: Unseen | None
) -> dict[str, float]:
    found = _uncalibrated(data, totals, per_class)
    if unseen is None:
        return found
    lower = calibrated(unseen, CALIBRATED_LEVEL).lower
    return {name: min(floor, float(lower[name])) for name, floor in found.items()}


def _uncalibrated(
    data: Annotations, totals: Totals, per_class: dict[str, float]
) -> dict[str, float]:
    def fitted(name: str) -> float:
        lower = np.quantile(totals[name], _TAIL, method="inverted_cdf")
        return float(np.floor(min(lower, per_class.get(name, np.inf))))

    def floor(name: str, table: Annotations) -> float:
        return min(float(np.floor(table.pair_count + chao_limit(table))), fitted(name))

    if data.concepts is None:
        return {"items": floor("items", data)}
    pairs, seen = floor("pairs", data), data.pair_count - len(data.concepts.ids)
    most_concepts = np.quantile(totals["concepts"], 1 - _TAIL, method="inverted_cdf")
    synonyms = min(pairs - most_concepts, fitted("synonyms"))
    concepts = floor("concepts", concepts_as_items(data))
    return {"concepts": concepts, "pairs": pairs, "synonyms": float(max(synonyms, seen))}


def chao_limit(data: Annotations) -> float:
    """The lower confidence limit of Chao's bound on the unseen pairs, or items.

    Pairs are grouped by how many sources list their concept's other terms. That says something of
    a pair's ease but nothing of its own luck, so the groups' bounds add up to a sharper one.
    """
    if data.concepts is None:
        return chao(data.patterns, data.pattern_counts).limits(data, _CHAO_LEVEL)[0]
    terms, concepts = data.concepts.multisets.tocoo(), data.concepts.counts
    group = np.zeros(terms.nnz, np.int64)
    for listed in data.patterns.T:
        group += (data.concepts.multisets @ listed.astype(np.int64))[terms.row] > listed[terms.col]
    count, variance, slope = 0.0, 0.0, np.zeros(terms.nnz)
    twice = data.patterns.sum(axis=1) == 2
    for members in (group == sources for sources in np.unique(group)):
        weights = (terms.data * concepts[terms.row])[members]
        counts = np.bincount(terms.col[members], weights, len(data.patterns))
        bound = chao(data.patterns, counts)
        count, slope[members] = count + bound.estimate, bound.slope[terms.col[members]]
        # The one that `chao` adds is as uncertain as a real count.
        variance += (bound.estimate / (counts @ twice + 1)) ** 2
    variance += float(concepts @ np.bincount(terms.row, terms.data * slope, len(concepts)) ** 2)
    return log_normal_limits(count, variance, _CHAO_LEVEL)[0]
