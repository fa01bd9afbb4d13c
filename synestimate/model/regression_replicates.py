"""New tables from a regression, whose seen items have the covariates of the real ones."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri

from synestimate._base.arrays import Floats, Integers
from synestimate.model.regression import Logits, Named, Regression
from synestimate.model.replicates import Statistics, draw_patterns, pattern_statistics

# A test fails this share of true models, or fewer, as the draws have followed the table.
_UNLIKELY, _WORTH_A_WARNING = 0.01, 0.05


def draw_table(
    model: Regression, at: Logits, rng: np.random.Generator
) -> tuple[NDArray[np.bool_], Integers, Integers]:
    """Patterns, with the count and the profile of each."""
    found = model.fates(at)[0].T
    counts = rng.multinomial(model.design.seen, found / found.sum(axis=1, keepdims=True))
    profile, component = np.nonzero(counts)
    first, *later = (
        np.minimum(at.chances(basis, profile, component), 1 - 1e-16) for basis in model.design.basis
    )
    patterns, counts, origin = draw_patterns(first, counts[profile, component], rng, *later)
    return patterns, counts, profile[origin]


def replicate_statistics(model: Regression, draws: Named, rng: np.random.Generator) -> Statistics:
    """The statistics of a new table for each of (chains, draws)."""
    drawn = [pattern_statistics(*draw_table(model, at, rng)[:2]) for at in model.each(draws)]
    return {
        name: np.reshape([one[name] for one in drawn], (*draws["intercept"].shape, *first.shape))
        for name, first in drawn[0].items()
    }


def replicate_listings(model: Regression, draws: Named, rng: np.random.Generator) -> Integers:
    """(chains, draws, seen) how many lists have a new item like each of the design's."""
    design, drawn = model.design, []
    places = design.profile_of.repeat(design.counts).argsort(kind="stable").argsort()
    for at in model.each(draws):
        patterns, counts, profiles = draw_table(model, at, rng)
        order = (profiles.repeat(counts) + rng.random(len(places))).argsort()
        drawn.append(patterns.sum(axis=1, dtype=np.int32).repeat(counts)[order[places]])
    return np.reshape(drawn, (*draws["intercept"].shape, -1))


def lists_depend(model: Regression, draws: Named, rng: np.random.Generator) -> bool:
    """Whether pairs of lists overlap otherwise than in new tables: one pair, or all together.

    Odds ratios are compared, as the overlaps themselves vary mostly with the lists' sizes.
    """
    design = model.design
    overlaps = replicate_statistics(model, draws, rng)["overlap"]
    own = pattern_statistics(design.listed, design.counts)["overlap"]
    ratios = _log_odds_ratios(np.vstack([own[None], *overlaps]), int(design.counts.sum()))
    squares = ((ratios - ratios[1:].mean(axis=0)) / (ratios[1:].std(axis=0) + 1e-3)) ** 2
    scores = np.array([squares.sum(axis=1), squares.max(axis=1)])
    return bool((scores[:, 1:] >= scores[:, :1]).mean(axis=1).min() < _UNLIKELY)


def _log_odds_ratios(overlaps: Integers, seen: int) -> Floats:
    one, other = np.triu_indices(overlaps.shape[-1], 1)
    both = overlaps[:, one, other]
    first, second = overlaps[:, one, one] - both, overlaps[:, other, other] - both
    cells = np.log(np.array([both, seen - both - first - second, first, second]) + 0.5)
    return cells[0] + cells[1] - cells[2] - cells[3]


def differing_by_list(model: Regression, draws: Named, rng: np.random.Generator) -> list[str]:
    """The covariates whose mean among some list's items is not as in new tables."""
    design = model.design
    parts = {
        name: pd.get_dummies(x, drop_first=x.nunique() == 2)
        if name in design.categories
        else (x / x.std()).to_frame()
        for name, x in design.profiles.items()
    }
    if not parts:
        return []
    columns = pd.concat(parts, axis=1)
    values = columns.to_numpy(float)
    values = values - np.average(values, 0, design.seen)
    tables = [draw_table(model, at, rng) for at in model.each(draws)]
    own, *drawn = (
        (values[profiles].T * counts) @ patterns
        for patterns, counts, profiles in [
            (design.listed, design.counts, design.profile_of),
            *tables,
        ]
    )
    gaps = np.abs(own - np.mean(drawn, axis=0)) / np.maximum(np.std(drawn, axis=0), 1)
    far = (gaps > -ndtri(_WORTH_A_WARNING / 2 / gaps.size)).any(axis=1)
    return list(columns.columns.get_level_values(0)[far].unique())
