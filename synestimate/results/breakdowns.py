"""What a fit says of its sources, concepts and classes."""

from typing import Any

import numpy as np
import pandas as pd

from synestimate._base import arguments
from synestimate._base.arrays import Floats
from synestimate._base.errors import InputError
from synestimate.model.base import Model
from synestimate.model.totals import Classes, expected_totals, extrapolate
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


def profiles(fit: Estimate) -> pd.DataFrame:
    parameters = fit.parameters
    classes, terms, _ = parameters.listing.shape
    columns = {
        "concept_share": parameters.concept_share.repeat(terms),
        "term_share": parameters.term_share.ravel(),
        "unseen": (1 - parameters.detection).prod(axis=-1).ravel(),
    }
    if parameters.gamma is not None:
        columns["terms_per_concept"] = np.broadcast_to(1 / parameters.gamma, classes).repeat(terms)
    index = pd.MultiIndex.from_product(
        [range(classes), range(terms)], names=["concept_class", "term_class"]
    )
    listing = pd.DataFrame(parameters.listing.reshape(len(index), -1), index, fit.data.sources)
    parts = [pd.DataFrame(columns, index), listing.add_prefix("p: ")]
    if parameters.coverage is not None:
        coverage = pd.DataFrame(parameters.coverage.repeat(terms, axis=0), index, fit.data.sources)
        parts.append(coverage.add_prefix("covers: "))
    return pd.concat(parts, axis=1)


def extrapolation(fit: Estimate, concepts: Any) -> pd.DataFrame:
    need_concepts(fit, "pairs to extrapolate")
    # 1e6 is a natural way to write a million.
    given = [
        int(n) if isinstance(n, float) and n % 1 == 0 else n for n in np.ravel(concepts).tolist()
    ]
    rng = np.random.default_rng(fit.seed)
    moments = fit.totals["size_mean"], fit.totals["size_variance"]
    draws = {
        n: extrapolate(arguments.whole("concepts", n, 1, 10**18), *moments, rng) for n in given
    }
    return fit.quantiles(draws).rename_axis("concepts")


def missing(fit: Estimate, top: int | None) -> pd.DataFrame:
    need_concepts(fit, "missing terms by concept")
    concepts = fit.data.concepts
    assert concepts is not None
    seen = concepts.multisets.sum(axis=1)
    points = [
        (weight, model.classes(fit.table, model.natural(logs)))
        for weight, model, logs in _points(fit)
    ]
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
    rng = np.random.default_rng(fit.seed)
    weights = np.cumsum([weight for weight, _ in points])
    counts = np.diff(np.round(weights * _DRAWS_PER_CONCEPT), prepend=0).astype(int)
    limits = []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        chunk = slice(start, start + _ROWS_AT_ONCE)
        odds = [
            classes.odds[classes.draw(rows[chunk, None].repeat(count, axis=1), rng)]
            for count, (_, classes) in zip(counts, points, strict=True)
        ]
        draws = rng.poisson(rng.gamma(seen[chunk, None] + 1, np.hstack(odds)))
        tails = [(1 - fit.level) / 2, (1 + fit.level) / 2]
        limits.append(np.quantile(draws, tails, axis=1, method="inverted_cdf"))
    return np.hstack(limits)
