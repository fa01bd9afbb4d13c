"""Each pattern's count, against what any model of a capture table expects."""

from collections.abc import Callable
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
from scipy.special import kl_div

from synestimate._base.arguments import between
from synestimate._base.arrays import Floats
from synestimate._base.workers import one_thread
from synestimate.annotations.compressed import Annotations
from synestimate.classical.estimators import Patterns
from synestimate.classical.log_linear.poisson import smaller_tails

_MOST_ROWS = 4096


def residual_table(
    data: Annotations, expect: Callable[[Patterns], Floats], level: float
) -> pd.DataFrame:
    """`expect` gives the mean count of each of some patterns."""
    level = between("level", level, 0, 1)
    patterns = _patterns(len(data.sources))
    counts = dict(zip(map(bytes, data.patterns), data.pattern_counts, strict=True))
    observed = np.array([counts.get(bytes(row), 0) for row in patterns])
    with one_thread():
        expected = expect(patterns)
    names = np.array(data.sources, object)
    labels, sizes = [" & ".join(names[row]) for row in patterns], patterns.sum(axis=1).tolist()
    if (rest := sizes[-1] + 1) <= len(names):
        labels, sizes = [*labels, f"({rest} lists or more)"], [*sizes, rest]
        observed = np.append(observed, data.pair_count - observed.sum())
        expected = np.append(expected, max(data.pair_count - expected.sum(), 0))
    gaps, expected_or_tiny = observed - expected, np.maximum(expected, 1e-300)
    least_likely = (1 - level) / 2 / len(labels)
    columns = {
        "lists": sizes,
        "observed": observed,
        "expected": expected,
        "pearson": gaps / np.sqrt(expected_or_tiny),
        "deviance": np.sign(gaps) * np.sqrt(2 * np.maximum(kl_div(observed, expected_or_tiny), 0)),
        "outside": smaller_tails(observed, expected) < least_likely,
    }
    return pd.DataFrame(columns, pd.Index(labels, name="pattern"))


def _patterns(lists: int) -> Patterns:
    """Those of one list, then of two, and so on while there is room for all of a size."""
    places: list[tuple[int, ...]] = []
    for size in range(1, lists + 1):
        if len(places) + comb(lists, size) > _MOST_ROWS:
            break
        places += combinations(range(lists), size)
    patterns = np.zeros((len(places), lists), bool)
    for row, own in zip(patterns, places, strict=True):
        row[list(own)] = True
    return patterns
