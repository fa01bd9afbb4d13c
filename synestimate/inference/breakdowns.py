"""What a fit says of its sources, concepts and classes."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from synestimate.errors import InputError
from synestimate.inference import options
from synestimate.model import dirichlet
from synestimate.model.likelihood import concept_scores, term_mixture
from synestimate.model.parameters import Parameters, flat_logs
from synestimate.model.structure import Floats
from synestimate.model.totals import expected_totals, extrapolate, main_total

if TYPE_CHECKING:
    from synestimate.inference.result import Fit

_POINTS = 40
_DRAWS_PER_CONCEPT = 1000
_ROWS_AT_ONCE = 2000


def need_concepts(fit: "Fit", what: str) -> None:
    if fit.data.concepts is None:
        raise InputError(f"This table has no concepts, so it has no {what}.")


def mean_parameters(fit: "Fit") -> Parameters:
    if fit.modes is None:
        return Parameters.of(
            fit.structure, dirichlet.mean(fit.structure, fit.pool[0].concentration)
        )
    chains = list(fit.modes.chains.iloc[0])
    means = {name: values[chains].mean(axis=(0, 1)) for name, values in fit.samples.items()}
    return Parameters.of(fit.structure, np.exp(flat_logs(fit.structure, means)))


def expectations(fit: "Fit") -> pd.Series:
    means = expected_totals(fit.table, fit.pool[0].expectation(fit.table, fit.prior))
    if fit.size_prior == "shared":
        stopping = fit.pool[0].cells.stopping[0]
        means["gamma"] = stopping[0] / stopping.sum()
    return pd.Series(means)


def completeness(fit: "Fit", of: str | None) -> pd.DataFrame:
    concepts = fit.data.concepts
    choices = ("items",) if concepts is None else ("pairs", "concepts")
    total = options.one_of("of", of or main_total(fit.table), *choices)
    listed = fit.data.source_sizes
    if concepts is not None and total == "concepts":
        listed = concepts.counts @ (concepts.multisets @ fit.data.patterns.astype(np.int64) > 0)
    shares = {
        name: size / fit.totals[total] for name, size in zip(fit.data.sources, listed, strict=True)
    }
    table = fit.quantiles(shares).rename_axis("source")
    table.insert(0, "listed", listed)
    return table


def profiles(fit: "Fit") -> pd.DataFrame:
    parameters = fit.parameters
    classes, terms, _ = parameters.listing.shape
    columns = {
        "concept_share": parameters.concept_share.repeat(terms),
        "term_share": parameters.term_share.ravel(),
        "unseen": (1 - parameters.listing).prod(axis=-1).ravel(),
    }
    if parameters.gamma is not None:
        columns["terms_per_concept"] = np.broadcast_to(1 / parameters.gamma, classes).repeat(terms)
    index = pd.MultiIndex.from_product(
        [range(classes), range(terms)], names=["concept_class", "term_class"]
    )
    listing = pd.DataFrame(parameters.listing.reshape(len(index), -1), index, fit.data.sources)
    return pd.concat([pd.DataFrame(columns, index), listing.add_prefix("p: ")], axis=1)


def extrapolation(fit: "Fit", concepts: Any) -> pd.DataFrame:
    need_concepts(fit, "pairs to extrapolate")
    # 1e6 is a natural way to write a million.
    given = [
        int(n) if isinstance(n, float) and n % 1 == 0 else n for n in np.ravel(concepts).tolist()
    ]
    rng = np.random.default_rng(fit.seed)
    moments = fit.totals["size_mean"], fit.totals["size_variance"]
    draws = {n: extrapolate(options.whole("concepts", n, 1, 10**18), *moments, rng) for n in given}
    return fit.quantiles(draws).rename_axis("concepts")


def missing(fit: "Fit", top: int | None) -> pd.DataFrame:
    need_concepts(fit, "missing terms by concept")
    concepts = fit.data.concepts
    assert concepts is not None
    seen = concepts.multisets.sum(axis=1)
    points = _points(fit)
    expected = (seen + 1) * sum(weight * np.dot(*_classify(fit, point)) for weight, point in points)
    order = np.argsort(-expected[concepts.multiset_of], kind="stable")
    order = order[: None if top is None else options.whole("top", top)]
    rows, row_of = np.unique(concepts.multiset_of[order], return_inverse=True)
    lower, upper = _missing_limits(fit, points, rows, seen[rows])[:, row_of]
    return pd.DataFrame(
        {
            "concept": concepts.ids[order],
            "label": concepts.labels[order],
            "seen": seen[rows][row_of],
            "missing": expected[rows][row_of],
            "lower": lower,
            "upper": upper,
        }
    )


def _points(fit: "Fit") -> list[tuple[float, Floats]]:
    """Weighted natural weights that stand for the posterior."""
    if not fit.samples:
        return [
            (w, s.natural)
            for w, s in zip(fit.solutions.weight, fit.pool, strict=True)
            if not s.point
        ]
    chains, draws = fit.totals["pairs"].shape
    logs = flat_logs(fit.structure, fit.parameter_draws(max(chains * draws // _POINTS, 1)))
    naturals = fit.structure.natural(logs.reshape(-1, logs.shape[-1]))
    return [(1 / len(naturals), natural) for natural in naturals]


def _classify(fit: "Fit", natural: Floats) -> tuple[Floats, Floats]:
    """Each multiset's class probabilities, and each class's odds of missing a term."""
    terms = term_mixture(fit.table.design, natural)
    odds = 1 / np.expm1(-terms.log_pattern[:, -1])
    return fit.table.memberships(concept_scores(natural, terms)), odds


def _missing_limits(
    fit: "Fit", points: list[tuple[float, Floats]], rows: np.ndarray, seen: np.ndarray
) -> Floats:
    rng = np.random.default_rng(fit.seed)
    weights = np.cumsum([weight for weight, _ in points])
    counts = np.diff(np.round(weights * _DRAWS_PER_CONCEPT), prepend=0).astype(int)
    limits = []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        chunk, draws = slice(start, start + _ROWS_AT_ONCE), []
        for count, (_, natural) in zip(counts, points, strict=True):
            membership, odds = _classify(fit, natural)
            by_class = rng.multinomial(count, membership[rows[chunk]])
            repeated = np.tile(odds, len(by_class)).repeat(by_class.ravel())
            drawn_odds = repeated.reshape(len(by_class), count)
            draws.append(rng.poisson(rng.gamma(seen[chunk, None] + 1, drawn_odds)))
        tails = [(1 - fit.level) / 2, (1 + fit.level) / 2]
        limits.append(np.quantile(np.hstack(draws), tails, axis=1, method="inverted_cdf"))
    return np.hstack(limits)
