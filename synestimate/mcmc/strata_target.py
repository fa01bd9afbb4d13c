"""Partly pooled strata of a capture table, as a target for NUTS."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logit, softmax

from synestimate._base.arrays import Array, Floats, Integers
from synestimate._base.notices import Notice
from synestimate.mcmc.logit_density import with_logits
from synestimate.mcmc.logit_target import LogitTarget
from synestimate.mcmc.strata_density import Posterior, potential, unpack
from synestimate.mcmc.target import Budget, Chain, Target
from synestimate.mcmc.whitening import BlockWhitening
from synestimate.model.priors import LogitPrior
from synestimate.model.totals import Totals

_MOST_FOR_DENSE_WHITENING = 120
_ABSENT_LOGIT = -30.0
# Rows are padded to a multiple of this, so that like tables share compiled code.
_ROW_STEP = 64
# What an item says of the effect that all lists share, against a binomial's information.
_COMMON_INFORMATION = 0.3
# The strata of a column's level have effects of their own, typically of this variance.
_STRATUM_VARIANCE = 0.05
# Points are unpacked so many at a time, as each takes a number for each stratum, class and list.
_BATCH = 200


@dataclass(frozen=True, eq=False)
class StrataTarget(Target):
    """`table` is that of all the strata together.

    Attributes:
        counts: (strata, patterns).
        levels: (strata, groupings), numbered from 0 in each. The last grouping is the strata.
        absent: (strata, lists) where a list does not operate.
    """

    prior: LogitPrior
    counts: sparse.csr_array
    levels: Integers
    absent: NDArray[np.bool_]

    @property
    def potential(self) -> Callable[[Posterior, Array], Array]:
        return potential

    @cached_property
    def _typical(self) -> LogitTarget:
        return LogitTarget(self.table, self.model, self.prior)

    @cached_property
    def data(self) -> Posterior:
        rows, patterns = self.counts.tocoo(), self.table.design[:-1, 1:]
        extra, seen = (0, -rows.nnz % _ROW_STEP), self.counts.sum(axis=1).astype(float)
        sizes = self.levels.max(axis=0) + 1
        levels_of = self.levels + np.cumsum(sizes) - sizes
        rates = self.table.counts @ patterns / self.table.seen
        own = np.outer(seen * (rates * (1 - rates)).mean(), [_COMMON_INFORMATION, 1])
        information = np.zeros((sizes.sum(), 2))
        np.add.at(information, levels_of[:, :-1], (own / (1 + _STRATUM_VARIANCE * own))[:, None])
        information[levels_of[:, -1]] = own
        return Posterior(
            self._typical.weighed(self.table.seen),
            np.pad(patterns[rows.col], (extra, (0, 0))),
            np.pad(rows.row, extra),
            np.pad(rows.data.astype(float), extra),
            seen,
            self.counts @ patterns,
            _ABSENT_LOGIT * self.absent,
            levels_of,
            np.arange(len(sizes)).repeat(sizes),
            information,
        )

    @property
    def step_cost(self) -> float:
        (strata, lists), classes = self.absent.shape, self.model.term_classes
        return 2e4 + classes * (len(self.data.counts) * (20 + lists / 4) + 15 * strata * lists)

    @property
    def budget(self) -> Budget:
        return Budget(300, 2e9, 1.2e11)

    @property
    def _shared_size(self) -> int:
        return self.model.free_parameters + 2

    def start(self, number: int, rng: np.random.Generator) -> Chain:
        """Classes around the rates that the lists would have if some items were unseen."""
        (spreads, *rest), shape = self.data.own_sizes, (self.model.term_classes, self.model.sources)
        rates = (self.data.listed.sum(axis=0) + 0.5) / (self.table.seen + 1) * rng.uniform(0.5, 1)
        logits = logit(rates) + rng.normal(0, 0.5, (shape[0], 1)) + rng.normal(0, 0.2, shape)
        shared = with_logits(self.data.typical, rng.normal(0, 0.5, self._shared_size), logits)
        point = np.concatenate(
            [shared, rng.normal(-1, 0.3, spreads), rng.normal(0, 0.5, sum(rest))]
        )
        chain = Chain.at(point, rng)
        if len(point) <= _MOST_FOR_DENSE_WHITENING:
            return chain
        dense = min(self._shared_size + spreads, _MOST_FOR_DENSE_WHITENING)
        basis = np.eye(dense, len(point), self._shared_size + spreads - dense)
        return replace(chain, frame=BlockWhitening(np.ones(len(point)), basis, np.eye(dense)))

    def totals(self, points: Floats, rng: np.random.Generator) -> Totals:
        """With `by_stratum`, which has a last axis of strata."""
        at, seen = self._unpacked(points), self.table.seen
        total = self.data.typical.total.draw(seen, at["overall"], rng)
        missed = at["log_share"] + np.log(np.maximum(-np.expm1(at["log_found"]), 1e-300))
        # The driver sets aside any draw that is past the prior's maximum.
        unseen = np.minimum(total - seen, 2.0**62).astype(np.int64)
        parts = rng.multinomial(unseen, softmax(missed, axis=1))
        return {"items": total, "by_stratum": self.data.seen + parts}

    def parameters(self, points: Floats, lp: Floats, rng: np.random.Generator) -> dict[str, Floats]:
        at = self._unpacked(points)
        return self._typical.parameters(points[:, : self._shared_size], lp, rng) | {
            "stratum_effect": at["effects"],
            "stratum_spread": at["spreads"][..., 0],
            "stratum_list_spread": at["spreads"][..., 1],
            "stratum_size_spread": at["size_spread"],
        }

    def cautions(self, totals: Totals) -> list[Notice]:
        return [w for w in self._typical.cautions(totals) if w.code != "items_scaled_down"]

    def _unpacked(self, points: Floats) -> dict[str, Floats]:
        parts = [unpack(self.data, points[k : k + _BATCH]) for k in range(0, len(points), _BATCH)]
        names = ("effects", "spreads", "size_spread", "log_share", "log_found")
        found = {name: np.concatenate([getattr(at, name) for at in parts]) for name in names}
        return found | {"overall": np.concatenate([at.log_found_overall for at in parts])}
