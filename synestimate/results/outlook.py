"""What further sources would add. A new source lists each class at an old one's rate, afresh."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from synestimate._base import arguments
from synestimate._base.arrays import Floats
from synestimate._base.workers import one_thread
from synestimate.model import dirichlet
from synestimate.model.base import Model
from synestimate.model.regression import Regression
from synestimate.results.draws import sampled_logs, thinned
from synestimate.results.estimate import Estimate
from synestimate.variational.response import draw_weights, respond

_DRAWS = 400
_SAMPLED = 64
_NUDGE = 1e-3
MAX_MORE_SOURCES = 1000
AVERAGE = "(average)"
_HALVINGS = 46


class Stock(NamedTuple):
    """The pairs of classes, laid flat, at each of several draws.

    Attributes:
        seen: (draws, classes) the expected seen terms.
        unseen: (draws, classes) the expected unseen terms.
        detection: (draws, classes, T) the chance that a new source like each one lists a term.
    """

    seen: Floats
    unseen: Floats
    detection: Floats


@dataclass(frozen=True)
class Outlook:
    """NUTS gives draws. A variational fit gives its solutions, and small steps from the best one.

    Attributes:
        draws: NUTS's draws, or a step a thousandth of the way to each widened draw.
        solutions: one for each of the fit's pool, solution and twin in turn.
        chosen: the solution that each draw goes with.
    """

    draws: Stock
    solutions: list[Stock]
    chosen: np.ndarray

    @classmethod
    def of(cls, fit: Estimate) -> "Outlook":
        with one_thread():
            if fit.regression:
                return cls(_stock_by_covariates(fit, fit.regression), [], np.empty(0))
            if fit.samples:
                return cls(_stock(fit, fit.likelihood, sampled_logs(fit, _DRAWS)), [], np.empty(0))
            (found, prior), rng = fit.variational_for(), np.random.default_rng(fit.seed)
            pool, centre = found.pool, found.best.log_weights
            widened = draw_weights(respond(fit.table, prior, found.best), _DRAWS, rng)
            weights = fit.solutions.weight.to_numpy()[::2]
            return cls(
                _stock(fit, fit.likelihood, centre + _NUDGE * (widened - centre)),
                [_stock(fit, one.model, one.log_weights[None]) for one in pool],
                2 * rng.choice(len(weights), _DRAWS, p=weights / weights.sum()),
            )

    def evaluate(self, quantity: Callable[[Stock], Floats]) -> list[Floats]:
        """Draws of a positive (draws, ...) quantity; for a variational fit, then its twins'.

        As with the totals, its log follows its tangent.
        """
        drawn = quantity(self.draws)
        if not self.solutions:
            return [drawn]
        centres = np.concatenate([quantity(one) for one in self.solutions]) + 1e-100
        noise = np.exp(np.clip(np.log((drawn + 1e-100) / centres[0]) / _NUDGE, -50, 50))
        return [centres[self.chosen + twin] * noise for twin in (0, 1)]


def limits(fit: Estimate, draws: list[Floats]) -> pd.DataFrame:
    """A row for each column of what `evaluate` gave; twins set the upper limit if higher."""
    table, twins = (fit.quantiles(dict(enumerate(x.T))) for x in (draws[0], draws[-1]))
    return table.assign(upper=np.maximum(table.upper, twins.upper))


def _stock(fit: Estimate, model: Model, logs: Floats) -> Stock:
    rows = []
    for weights in logs:
        expected = model.expect(fit.table, model.natural(weights), fit.prior.total)
        unseen = model.unseen_by_class(fit.table, weights, expected)
        terms = model.split(model.ties_transposed @ expected.gradient.ravel()).term_share
        seen = np.maximum(terms - unseen, 0)
        parameters = model.parameters(np.exp(dirichlet.log_normalise(model, weights)))
        rows.append((seen.ravel(), unseen.ravel(), parameters.detection.reshape(seen.size, -1)))
    return Stock(*map(np.array, zip(*rows, strict=True)))


def _stock_by_covariates(fit: Estimate, model: Regression) -> Stock:
    """Profiles may be many, so the classes are an evenly spaced sample of the unseen items."""
    rng, rows = np.random.default_rng(fit.seed), []
    for at in model.each(thinned(fit.samples, _DRAWS)):
        found, missed = model.fates(at)
        unseen = (missed * rng.gamma(model.design.seen) / found.sum(axis=0)).cumsum()
        places = np.searchsorted(unseen, (np.arange(_SAMPLED) + 0.5) / _SAMPLED * unseen[-1])
        component, profile = np.unravel_index(places, found.shape)
        each = np.full(_SAMPLED, unseen[-1] / _SAMPLED)
        seen = each * found[component, profile] / (missed[component, profile] + 1e-300)
        rows.append((seen, each, at.chances(model.design.basis[0], profile, component)))
    return Stock(*map(np.array, zip(*rows, strict=True)))


def accumulation(fit: Estimate, outlook: Outlook, more: int | None) -> pd.DataFrame:
    data, sources = fit.data, len(fit.data.sources)
    more = arguments.whole("more", sources if more is None else more, 0, MAX_MORE_SOURCES)
    times = np.bincount(data.patterns.sum(axis=1), data.pattern_counts, sources + 1)
    some = np.arange(1, sources + 1)
    from scipy.stats import hypergeom

    missed = hypergeom.pmf(0, sources, np.arange(sources + 1), some[:, None])
    table = pd.DataFrame(dict.fromkeys(["estimate", "lower", "upper"], (1 - missed) @ times))

    def found(stock: Stock) -> Floats:
        log_missed = np.log1p(-np.minimum(stock.detection.mean(axis=-1), 1 - 1e-12))
        added = [-(stock.unseen * np.expm1(n * log_missed)).sum(axis=1) for n in range(1, more + 1)]
        return np.transpose(added)

    if more:
        table = pd.concat([table, data.pair_count + _counts(fit, outlook.evaluate(found))])
    table.index = pd.RangeIndex(1, sources + more + 1, name="sources")
    return table.assign(predicted=table.index > sources)


def next_source(fit: Estimate, outlook: Outlook) -> pd.DataFrame:
    found = outlook.evaluate(lambda s: np.einsum("dc,dck->dk", s.unseen, s.detection))
    return _counts(fit, found).set_axis(pd.Index(fit.data.sources, name="like"))


def sources_needed(fit: Estimate, outlook: Outlook, completeness: Any) -> pd.DataFrame:
    wanted = arguments.between("completeness", completeness, 0, 1)

    def needed(stock: Stock) -> Floats:
        """The real number of sources at which the unseen fall to what is allowed, as e^u.

        It is negative once the goal is passed, so that a narrow pass keeps its uncertainty.
        """
        rates = np.concatenate([stock.detection, stock.detection.mean(-1, keepdims=True)], axis=-1)
        log_missed = np.log1p(-np.minimum(rates, 1 - 1e-12))
        allowed = (1 - wanted) * (fit.data.pair_count + stock.unseen.sum(axis=1, keepdims=True))
        low, step = np.full(log_missed[:, 0].shape, -32.0), 64.0
        for _ in range(_HALVINGS):
            step /= 2
            sources = np.sign(low + step) * np.expm1(np.abs(low + step))
            left = np.exp(np.minimum(sources[:, None] * log_missed, 200))
            low += step * (np.einsum("dc,dck->dk", stock.unseen, left) > allowed)
        return np.exp(low)

    table = np.ceil(limits(fit, outlook.evaluate(needed)).clip(lower=1) - 1)
    names = pd.Index([*fit.data.sources, AVERAGE], name="like")
    return table.where(table <= MAX_MORE_SOURCES, np.inf).set_axis(names)


def _counts(fit: Estimate, means: list[Floats]) -> pd.DataFrame:
    rng = np.random.default_rng(fit.seed)
    # One normal a draw, so that the noise of counting does not make a curve ragged.
    noise = rng.standard_normal((len(means[0]), 1))
    return limits(fit, [np.maximum(mean + noise * np.sqrt(mean), 0).round() for mean in means])
