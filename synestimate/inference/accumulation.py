"""What further sources would add. A new source lists each class at an old one's rate, afresh."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from synestimate._base import arguments
from synestimate.inference.outlook import Stock, limits
from synestimate.model.structure import Floats

if TYPE_CHECKING:
    from synestimate.inference.result import Fit

MAX_MORE_SOURCES = 1000
AVERAGE = "(average)"
_HALVINGS = 46


def accumulation(fit: "Fit", more: int | None) -> pd.DataFrame:
    data, sources = fit.data, len(fit.data.sources)
    more = arguments.whole("more", sources if more is None else more, 0, MAX_MORE_SOURCES)
    times = np.bincount(data.patterns.sum(axis=1), data.pattern_counts, sources + 1)
    some = np.arange(1, sources + 1)
    missed = hypergeom.pmf(0, sources, np.arange(sources + 1), some[:, None])
    table = pd.DataFrame(dict.fromkeys(["estimate", "lower", "upper"], (1 - missed) @ times))

    def found(stock: Stock) -> Floats:
        log_missed = np.log1p(-np.minimum(stock.detection.mean(axis=-1), 1 - 1e-12))
        added = [-(stock.unseen * np.expm1(n * log_missed)).sum(axis=1) for n in range(1, more + 1)]
        return np.transpose(added)

    if more:
        table = pd.concat([table, data.pair_count + _counts(fit, fit.outlook.evaluate(found))])
    table.index = pd.RangeIndex(1, sources + more + 1, name="sources")
    return table.assign(predicted=table.index > sources)


def next_source(fit: "Fit") -> pd.DataFrame:
    found = fit.outlook.evaluate(lambda s: np.einsum("dc,dck->dk", s.unseen, s.detection))
    return _counts(fit, found).set_axis(pd.Index(fit.data.sources, name="like"))


def sources_needed(fit: "Fit", completeness: Any) -> pd.DataFrame:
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

    table = np.ceil(limits(fit, fit.outlook.evaluate(needed)).clip(lower=1) - 1)
    names = pd.Index([*fit.data.sources, AVERAGE], name="like")
    return table.where(table <= MAX_MORE_SOURCES, np.inf).set_axis(names)


def _counts(fit: "Fit", means: list[Floats]) -> pd.DataFrame:
    rng = np.random.default_rng(fit.seed)
    # One normal a draw, so that the noise of counting does not make a curve ragged.
    noise = rng.standard_normal((len(means[0]), 1))
    return limits(fit, [np.maximum(mean + noise * np.sqrt(mean), 0).round() for mean in means])
