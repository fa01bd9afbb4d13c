"""The maximum-likelihood fits of log-linear models to one table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from synestimate._base.arrays import Floats
from synestimate.classical.estimators import Patterns, Unseen
from synestimate.classical.log_linear.cells import Cells, Counts, as_terms
from synestimate.classical.log_linear.design import Design
from synestimate.classical.log_linear.poisson import (
    Mask,
    Regressions,
    covariances,
    determined,
    regress,
)
from synestimate.classical.log_linear.structure import Column, Curve, Structure, Term

EXISTS, NONEXISTENT, UNIDENTIFIABLE = "exists", "does not exist", "not identifiable"
UNCONVERGED = "did not converge"
_BATCH_VALUES = 1_000_000


@dataclass(frozen=True, eq=False)
class Solution:
    """One model's fit.

    Attributes:
        columns: the intercept first, and without those of Chao's terms that came out negative.
        effects: of each column; minus infinity for lists that never meet.
        variances: of each effect; NaN where it has no finite estimate.
        parameters: the rank of the design, which counts effects of minus infinity.
        status: whether there is an estimate of the unseen.
    """

    model: Structure
    columns: list[Column]
    effects: Floats
    variances: Floats
    log_likelihood: float
    parameters: int
    status: str

    @property
    def exists(self) -> bool:
        return self.status == EXISTS

    @property
    def unseen(self) -> float:
        return float(np.exp(self.effects[0])) if self.exists else np.nan

    @property
    def start(self) -> dict[Column, float]:
        """For the fit of a similar model or table; nothing if effects have run off together."""
        finite = np.isfinite(self.effects)
        if np.isnan(self.variances[finite]).any():
            return {}
        return {c: x for c, x, f in zip(self.columns, self.effects, finite, strict=True) if f}

    def score(self, penalty: float) -> float:
        """AIC if the penalty is 2, and BIC if it is the log of the number seen."""
        return penalty * self.parameters - 2 * self.log_likelihood

    def expected(self, patterns: Patterns) -> Floats:
        terms = np.zeros(len(patterns), np.int64) if self.model.alike else as_terms(patterns)
        return self.means(Design(terms, patterns.sum(axis=1), self.columns))

    def means(self, design: Design, offset: Floats | float = 0) -> Floats:
        finite = np.isfinite(self.effects)
        log_means = design.values @ np.where(finite, self.effects, 0) + offset
        return np.exp(np.where(design.values[:, ~finite].any(axis=1), -np.inf, log_means))

    def information(self, cells: Cells) -> tuple[Floats, Floats, Floats]:
        """The design, the cells' means, and the covariance of the effects."""
        means = self.means(design := cells.design(self.columns), cells.offset)
        (covariance,) = covariances(design, means[None], np.isfinite(self.effects)[None])
        return design.values, means, covariance

    def linearised(self, table: Counts) -> Unseen:
        """The estimate, with its slope in the count of each pattern."""
        design, _, covariance = self.information(table.cells(alike=False))
        slope = design[as_terms(table.patterns) - 1] @ covariance[0]
        return Unseen(self.unseen, self.unseen * slope)


def solve(
    table: Counts, models: Sequence[Structure], start: Mapping[Column, float] | None = None
) -> list[Solution]:
    found: dict[Structure, Solution] = {}
    for alike, curve in dict.fromkeys((model.alike, model.heterogeneity) for model in models):
        group = [each for each in models if (each.alike, each.heterogeneity) == (alike, curve)]
        cells = table.cells(alike)
        width = len(_columns(table, group))
        size = max(
            _BATCH_VALUES // (width * min(len(cells.counts), 128) + 8 * len(cells.counts)), 1
        )
        for batch in (group[first : first + size] for first in range(0, len(group), size)):
            found |= zip(batch, _solve_batch(table, batch, start or cells.start), strict=True)
    return [found[model] for model in models]


def constrained(
    cells: Cells, design: Design, used: Mask, start: Mapping[Column, float]
) -> tuple[Regressions, Mask]:
    """The regressions and the columns that they kept.

    No mixture of items gives a negative term of Chao's. As in Rcapture, the first such term is
    dropped and the model refitted, until there is none.
    """
    effects = np.array([start.get(column, 0.0) for column in design.columns])
    fits = regress(design, cells.offset, cells.counts, used, effects)
    bounded = np.array([isinstance(x, Curve) and x.kind == "chao" for x in design.columns])
    if not bounded.any():
        return fits, used
    used, empty = used.copy(), cells.counts @ design.values == 0
    identified = determined(design, np.ones_like(fits.vanishing), used)[0][:, :1]
    while (negative := used & bounded & identified & (empty | (fits.effects < 0))).any():
        rows = np.flatnonzero(negative.any(axis=1))
        used[rows, negative[rows].argmax(axis=1)] = False
        again = regress(design, cells.offset, cells.counts, used[rows], effects)
        for whole, part in zip(fits, again, strict=True):
            whole[rows] = part
    return fits, used


def _columns(table: Counts, models: Sequence[Structure]) -> list[Column]:
    """Of models that differ only in their interactions."""
    terms = frozenset[Term]().union(*(each.interactions for each in models))
    return models[0]._replace(interactions=terms).columns(table.lists, table.most_times)


def _solve_batch(
    table: Counts, models: Sequence[Structure], start: Mapping[Column, float]
) -> list[Solution]:
    cells, columns = table.cells(models[0].alike), _columns(table, models)
    design = cells.design(columns)
    place = {column: k for k, column in enumerate(columns)}
    used = np.zeros((len(models), len(columns)), bool)
    for row, model in zip(used, models, strict=True):
        row[[place[column] for column in model.columns(table.lists, table.most_times)]] = True
    fits, used = constrained(cells, design, used, start)
    means, seen = np.exp(fits.log_means), cells.counts > 0
    log_likelihoods = (fits.log_means - cells.offset)[:, seen] @ cells.counts[seen]
    log_likelihoods -= means.sum(axis=1) + table.log_factorials

    known, parameters = used.copy(), used.sum(axis=1)
    if models[0].heterogeneity or (1 << table.lists) - 1 in place:
        known, parameters = determined(design, np.ones_like(fits.vanishing), used)
    status = np.where(known[:, 0], EXISTS, UNIDENTIFIABLE).astype(object)
    if (rows := np.flatnonzero(fits.vanishing.any(axis=1) & known[:, 0])).size:
        known[rows] = determined(design, ~fits.vanishing[rows], used[rows])[0]
        lost = rows[~known[rows, 0]]
        possible = determined(design, np.isfinite(fits.log_means[lost]), used[lost])[0]
        status[lost] = np.where(possible[:, 0], NONEXISTENT, UNIDENTIFIABLE)
    status[~fits.converged] = UNCONVERGED

    variances = np.where(known, covariances(design, means, used).diagonal(0, 1, 2), np.nan)
    effects = np.where(cells.counts @ design.values == 0, -np.inf, fits.effects)
    return [
        Solution(
            model,
            [columns[k] for k in np.flatnonzero(own)],
            effects[row, own],
            variances[row, own],
            float(log_likelihoods[row]),
            int(parameters[row]),
            str(status[row]),
        )
        for row, (model, own) in enumerate(zip(models, used, strict=True))
    ]
