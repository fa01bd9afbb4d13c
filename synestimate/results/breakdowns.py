"""What a fit says of its sources and concepts."""

from typing import Any

import numpy as np
import pandas as pd

from synestimate._base import arguments
from synestimate._base.arrays import Floats
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_DRAWS, MAX_ROWS, check_limit
from synestimate._base.notices import some
from synestimate.model.base import Model
from synestimate.model.totals import Classes, expected_totals, extrapolate, pairs_chance
from synestimate.results.draws import sampled_logs
from synestimate.results.estimate import Estimate

_POINTS = 40
_DRAWS_PER_CONCEPT = 1000
_ROWS_AT_ONCE = 2000


def need_concepts(fit: Estimate, what: str) -> None:
    if fit.data.concepts is None:
        raise InputError(f"This table has no concepts, so it has no {what}.")


def expectations(fit: Estimate) -> pd.Series:
    found, prior = fit.variational_for("mean-field expectations")
    means = expected_totals(fit.table, found.best.expectation(fit.table, prior))
    if fit.size_prior == "shared":
        stopping = found.best.cells.stopping[0]
        means["gamma"] = stopping[0] / stopping.sum()
    return pd.Series(means)


def extrapolation(fit: Estimate, concepts: Any, pairs: Any) -> pd.DataFrame:
    need_concepts(fit, "pairs to extrapolate")
    sizes = _grid("concepts", concepts)
    mean, variance = fit.totals["size_mean"], fit.totals["size_variance"]
    if pairs is None:
        rng = np.random.default_rng(fit.seed)
        draws = {n: extrapolate(n, mean, variance, rng) for n in sizes}
        return fit.quantiles(draws).rename_axis("concepts")
    grid = pd.Index(_grid("pairs", pairs, 0), name="pairs")
    chances = [pairs_chance(grid.to_numpy(), n, mean.ravel(), variance.ravel()) for n in sizes]
    return pd.DataFrame(chances, pd.Index(sizes, name="concepts"), grid)


def _grid(name: str, values: Any, least: int = 1) -> list[int]:
    """Floats are rounded, as 1e6 and `geomspace` are natural ways to write such numbers."""
    given = np.ravel(values).tolist()
    rounded = (round(n) if isinstance(n, float) and least <= n < np.inf else n for n in given)
    return list(dict.fromkeys(arguments.whole(name, n, least, 10**18) for n in rounded))


def missing(fit: Estimate, top: int | None) -> pd.DataFrame:
    need_concepts(fit, "missing terms by concept")
    concepts = fit.data.concepts
    assert concepts is not None
    seen = concepts.multisets.sum(axis=1)
    points = _class_points(fit)
    expected = (seen + 1) * sum(weight * classes.mean(classes.odds) for weight, classes in points)
    order = np.argsort(-expected[concepts.multiset_of], kind="stable")
    order = order[: None if top is None else arguments.whole("top", top)]
    rows, row_of = np.unique(concepts.multiset_of[order], return_inverse=True)
    lower, upper = _missing_limits(fit, points, rows, seen[rows])[:, row_of]
    return pd.DataFrame(
        {
            "concept": concepts.identifiers[order],
            "label": concepts.labels[order],
            "seen": seen[rows][row_of],
            "missing": expected[rows][row_of],
            "lower": lower,
            "upper": upper,
        }
    )


def term_counts(fit: Estimate, wanted: Any, draws: int) -> pd.DataFrame:
    need_concepts(fit, "terms by concept")
    concepts, draws = fit.data.concepts, arguments.whole("draws", draws, 1, MAX_DRAWS)
    assert concepts is not None
    known = pd.Index(concepts.identifiers, name="concept")
    asked = known if wanted is None else pd.Index(np.atleast_1d(np.array(wanted, object)))
    if absent := [repr(each) for each in asked[~asked.isin(known)]]:
        raise InputError(f"The table has no concept {some(absent, 5)}.")
    check_limit(len(asked) * draws, MAX_ROWS, "draws in all", "Name fewer concepts, or draws.")
    places, rng = known.get_indexer(asked), np.random.default_rng(fit.seed)
    rows = concepts.multiset_of[places]
    seen = concepts.multisets.sum(axis=1)[rows]
    drawn = seen[:, None] + _draw_missing(_class_points(fit), rows, seen, draws, rng)
    return pd.DataFrame(drawn.T[rng.permutation(draws)], columns=known[places]).rename_axis("draw")


def _class_points(fit: Estimate) -> list[tuple[float, Classes]]:
    return [
        (weight, model.classes(fit.table, model.natural(logs)))
        for weight, model, logs in _points(fit)
    ]


def _points(fit: Estimate) -> list[tuple[float, Model, Floats]]:
    """Weighted log weights that stand for the posterior."""
    if not fit.samples:
        return [
            (w, s.model, s.log_weights)
            for w, s in zip(fit.solutions.weight, fit.variational_for()[0].pool, strict=True)
            if not s.point
        ]
    rows = sampled_logs(fit, _POINTS)
    return [(1 / len(rows), fit.likelihood, row) for row in rows]


def _missing_limits(
    fit: Estimate, points: list[tuple[float, Classes]], rows: np.ndarray, seen: np.ndarray
) -> Floats:
    rng, limits = np.random.default_rng(fit.seed), []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        chunk = slice(start, start + _ROWS_AT_ONCE)
        draws = _draw_missing(points, rows[chunk], seen[chunk], _DRAWS_PER_CONCEPT, rng)
        tails = [(1 - fit.level) / 2, (1 + fit.level) / 2]
        limits.append(np.quantile(draws, tails, axis=1, method="inverted_cdf"))
    return np.hstack(limits)


def _draw_missing(
    points: list[tuple[float, Classes]],
    rows: np.ndarray,
    seen: np.ndarray,
    draws: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """(rows, draws) the unseen terms of a concept with each of those multisets."""
    weights = np.cumsum([weight for weight, _ in points])
    counts = np.diff(np.round(weights * draws), prepend=0).astype(int)
    odds = [
        classes.odds[classes.draw(rows[:, None].repeat(count, axis=1), rng)]
        for count, (_, classes) in zip(counts, points, strict=True)
    ]
    return rng.poisson(rng.gamma(seen[:, None] + 1, np.hstack(odds)))
