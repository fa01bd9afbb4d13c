"""The one-level mixture under the hierarchical logit prior, as a target for NUTS."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, log_expit, logit

from synestimate._base.arrays import Array, Floats
from synestimate._base.notices import Notice
from synestimate.mcmc.logit_density import Grid, Posterior, potential, unpack, with_logits
from synestimate.mcmc.logit_jumps import find_anchors
from synestimate.mcmc.relabel import relabel
from synestimate.mcmc.target import EARLY, STRETCH, Budget, Chain, Target, rewhitened
from synestimate.mcmc.whitening import BlockWhitening
from synestimate.model.layout import Cells
from synestimate.model.priors import LogitPrior, draw_list_effects
from synestimate.model.totals import Totals

_MOST_FOR_DENSE_WHITENING = 200
_FIRST_ITEMS, _ITEMS_GROWTH = 400, 5
# The most items that count, with one class, with several, and with more parameters than patterns.
_MOST_ITEMS_ALONE, _MOST_ITEMS, _MOST_ITEMS_ON_A_RIDGE = 10**12, 10**6, 20_000
_ITEMS_WORTH_JUMPS = 30_000
# With jumps, the anchors must be found, and the total has a long tail that takes more draws.
_BUDGET, _BUDGET_WITH_JUMPS = Budget(300, 2e9, 6e10), Budget(500, 1.5e10, 6e10)
# Standard deviations between the lists' mean logit and the prior's.
_CONFLICT = 3.5


@dataclass(frozen=True, eq=False)
class LogitTarget(Target):
    prior: LogitPrior

    @property
    def potential(self) -> Callable[[Posterior, Array], Array]:
        return potential

    @property
    def items(self) -> int:
        """How many items the patterns count as.

        More items narrow the posterior across the ridge of parameters that fit equally well, until
        no sampler can follow it, but hardly along the ridge, which is where the total varies.
        """
        most = _MOST_ITEMS_ALONE if self.model.term_classes == 1 else _MOST_ITEMS
        if self.model.free_parameters > 2**self.model.sources - 2:
            most = _MOST_ITEMS_ON_A_RIDGE
        return min(self.table.seen, most)

    @cached_property
    def data(self) -> Posterior:
        return self.weighed(self.items)

    def weighed(self, items: float) -> Posterior:
        return Posterior.of(self.table, self.model.term_classes, self.prior, items)

    @property
    def jumps(self) -> bool:
        large = self.items >= _ITEMS_WORTH_JUMPS and self.model.term_classes > 1
        return large and isinstance(self.data.table, Grid)

    @property
    def step_cost(self) -> float:
        table, size = self.data.table, self.model
        each = 2 if isinstance(table, Grid) else 10 + size.sources / 4
        return 1.2e4 + 60 * size.free_parameters + each * table.counts.size * size.term_classes

    @property
    def budget(self) -> Budget:
        return _BUDGET_WITH_JUMPS if self.jumps else _BUDGET

    def start(self, number: int, rng: np.random.Generator) -> Chain:
        """A large table comes in by degrees, so that classes form before they can be trapped."""
        items = min(self.items, _FIRST_ITEMS)
        posterior = self.weighed(items)
        chain = self._scattered(posterior, rng)
        while items < self.items:
            chain = rewhitened(*self.tuned(posterior, chain, STRETCH, EARLY))
            logits, items = unpack(posterior, chain.point).logits, items * _ITEMS_GROWTH
            posterior = self.weighed(min(items, self.items))
            chain = replace(chain, point=with_logits(posterior, chain.point, logits))
        return chain

    def _scattered(self, posterior: Posterior, rng: np.random.Generator) -> Chain:
        """Classes around the rates that the lists would have if some items were unseen."""
        table, (_, classes), lists = self.table, self.model.size, self.model.sources
        listed = table.counts @ table.design[:-1, 1:]
        centre = logit((listed + 0.5) / (table.seen + 1) * rng.uniform(0.3, 1))
        logits = centre + rng.normal(0, 1, (classes, 1)) + rng.normal(0, 0.3, (classes, lists))
        size = self.model.free_parameters + 2
        chain = Chain.at(with_logits(posterior, rng.normal(0, 0.5, size), logits), rng)
        if self.jumps:
            return replace(chain, jumper=find_anchors(posterior, chain.point[None]))
        if size > _MOST_FOR_DENSE_WHITENING:
            return replace(chain, frame=BlockWhitening.identity(classes, lists))
        return chain

    def totals(self, points: Floats, rng: np.random.Generator) -> Totals:
        log_found = unpack(self.data, points).log_found
        return {"items": self.data.total.draw(self.table.seen, log_found, rng)}

    def parameters(self, points: Floats, lp: Floats, rng: np.random.Generator) -> dict[str, Floats]:
        model, at = self.model, unpack(self.data, points)
        listing = log_expit(np.stack([at.logits, -at.logits], axis=-1))
        logs = model.join(
            Cells(np.zeros((lp.size, 1)), at.log_share[:, None], listing[:, None], np.zeros((0, 2)))
        )
        sigma, tau = at.spreads.T
        return model.by_name(np.exp(relabel(model, logs, np.exp(logs[lp.argmax()])))) | {
            "list_effect": draw_list_effects(self.prior, at.logits, sigma, tau, rng),
            "class_spread": sigma,
            "interaction_spread": tau,
        }

    def cautions(self, totals: Totals) -> list[Notice]:
        estimate = float(np.median(totals["items"]))
        table, prior, size, cautions = self.table, self.prior, self.model, []
        if self.items < table.seen:
            cautions.append(
                Notice(
                    "items_scaled_down",
                    f"So that the chains can mix, the classes were fitted as if {self.items:,} "
                    "items had been seen, in the same proportions. The interval may be wider than "
                    "it need be.",
                )
            )
        typical = logit((table.counts @ table.design[:-1, 1:] + 0.5) / (estimate + 1)).mean()
        mean, spread = prior.list_effect
        allowed = np.sqrt(spread**2 / size.sources + prior.class_spread**2 / size.term_classes)
        if size.term_classes > 1 and abs(typical - mean) > _CONFLICT * allowed:
            cautions.append(
                Notice(
                    "prior_conflict",
                    f"A typical list finds {expit(typical):.1%} of the items, and the prior "
                    f"expects {expit(mean):.1%}. The model can explain so large a gap only by "
                    "classes that differ widely, which raises the total. Compare it with the prior "
                    f"list_effect=({typical:.0f}, {spread:g}).",
                )
            )
        return cautions
