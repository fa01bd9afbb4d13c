"""The unseen terms by class, and the uncertainty of anything that follows from them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from synestimate._base.workers import one_thread
from synestimate.inference.posterior import sampled_logs, widened_draws
from synestimate.model import dirichlet
from synestimate.model.kernels import terms_by_class
from synestimate.model.parameters import Parameters
from synestimate.model.structure import Floats, Structure

if TYPE_CHECKING:
    from synestimate.inference.result import Fit

_DRAWS = 400
_NUDGE = 1e-3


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
    def of(cls, fit: "Fit") -> "Outlook":
        with one_thread():
            if fit.samples:
                return cls(_stock(fit, fit.structure, sampled_logs(fit, _DRAWS)), [], np.empty(0))
            rng, centre = np.random.default_rng(fit.seed), fit.pool[0].log_weights
            widened = widened_draws(fit, _DRAWS, rng)
            weights = fit.solutions.weight.to_numpy()[::2]
            return cls(
                _stock(fit, fit.structure, centre + _NUDGE * (widened - centre)),
                [_stock(fit, one.structure, one.log_weights[None]) for one in fit.pool],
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


def limits(fit: "Fit", draws: list[Floats]) -> pd.DataFrame:
    """A row for each column of what `evaluate` gave; twins set the upper limit if higher."""
    table, twins = (fit.quantiles(dict(enumerate(x.T))) for x in (draws[0], draws[-1]))
    return table.assign(upper=np.maximum(table.upper, twins.upper))


def _stock(fit: "Fit", structure: Structure, logs: Floats) -> Stock:
    rows = []
    for weights in logs:
        seen, unseen = terms_by_class(fit.table, structure, weights, fit.prior.total)
        parameters = Parameters.of(structure, np.exp(dirichlet.log_normalise(structure, weights)))
        rows.append((seen.ravel(), unseen.ravel(), parameters.detection.reshape(seen.size, -1)))
    return Stock(*map(np.array, zip(*rows, strict=True)))
