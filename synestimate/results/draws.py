"""Joint draws of a fit's parameters and totals, whether it is variational or from NUTS."""

from dataclasses import dataclass

import numpy as np

from synestimate._base.arrays import Floats
from synestimate._base.workers import one_thread
from synestimate.model.total_prior import capped
from synestimate.model.totals import Totals
from synestimate.results.estimate import Estimate
from synestimate.variational.joint import draw_logs

_VARIATIONAL_DRAWS = 1000


@dataclass(frozen=True, eq=False)
class Joint:
    """Every array is (chains, draws, ...). A variational fit's are of its best solution.

    Attributes:
        step: the spacing of these draws among all that there are.
    """

    parameters: dict[str, Floats]
    totals: Totals
    step: int = 1

    @classmethod
    def of(cls, fit: Estimate, draws: int | None = None) -> "Joint":
        """`draws` is for a variational fit."""
        if fit.sampled:
            return cls(fit.samples, fit.totals)
        (found, prior), model = fit.variational_for(), fit.likelihood
        draws = draws or min(fit.totals[fit.table.main_total].size, _VARIATIONAL_DRAWS)
        rng = np.random.default_rng(fit.seed)
        with one_thread():
            logs = draw_logs(fit.table, prior, found.best, draws, rng)
            totals = model.draw_totals(fit.table, model.natural(logs), prior.total, rng)
        totals = capped(totals | model.size_moments(logs) | {"logs": logs}, prior.maximum)
        logs = totals.pop("logs")
        return cls(model.by_name(np.exp(logs)[None]), {k: v[None] for k, v in totals.items()})

    @property
    def shape(self) -> tuple[int, int]:
        chains, draws = next(iter(self.parameters.values())).shape[:2]
        return chains, draws

    def at_most(self, draws: float) -> "Joint":
        """Evenly spaced draws, about so many in all."""
        step = int(np.ceil(np.prod(self.shape) / draws))
        parameters, totals = (
            {name: values[:, ::step] for name, values in part.items()}
            for part in (self.parameters, self.totals)
        )
        return Joint(parameters, totals, self.step * step)


def thinned(draws: dict[str, Floats], wanted: int) -> dict[str, Floats]:
    """About so many of (chains, draws), evenly spaced."""
    chains, length = next(iter(draws.values())).shape[:2]
    return {name: x[:, :: max(chains * length // wanted, 1)] for name, x in draws.items()}


def sampled_logs(fit: Estimate, wanted: int) -> Floats:
    """(draws, cells) of log θ, about so many of NUTS's draws, evenly spaced."""
    fit.refuse_covariates("parameters by class")
    logs = fit.likelihood.flat_logs(thinned(fit.samples, wanted))
    return logs.reshape(-1, fit.likelihood.cell_count)


def class_logs(fit: Estimate, joint: Joint, wanted: int) -> Floats:
    """(draws, cells) of log θ in which a class is one thing, so from NUTS's first mode alone."""
    fit.refuse_covariates("classes to show")
    chains = [0] if fit.modes is None else list(fit.modes.chains.iloc[0])
    kept = joint.at_most(wanted * joint.shape[0] / len(chains)).parameters
    return np.concatenate(fit.likelihood.flat_logs({name: x[chains] for name, x in kept.items()}))
