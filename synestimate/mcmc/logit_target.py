"""The one-level mixture under the hierarchical logit prior, for NUTS in lockstep."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, log_softmax, logit

from synestimate._base.arrays import Floats
from synestimate._base.notices import Notice
from synestimate.mcmc.logit_charts import Contrasts
from synestimate.mcmc.logit_density import Posterior, unpack, with_logits
from synestimate.mcmc.logit_gradient import LogitDensity, Values
from synestimate.mcmc.logit_warm_up import warmed
from synestimate.mcmc.pattern_chances import Outer, Rows, cheaper_layout
from synestimate.mcmc.relabel import relabel
from synestimate.mcmc.runnable import Budget, Extension, Runnable
from synestimate.mcmc.samples import Statistics
from synestimate.mcmc.swarm import Swarm
from synestimate.model.layout import Cells
from synestimate.model.priors import LogitPrior, draw_list_effects
from synestimate.model.totals import Totals

# The most items that count, with one class, with several, and with more parameters than patterns.
_MOST_ITEMS_ALONE, _MOST_ITEMS, _MOST_ITEMS_ON_A_RIDGE = 10**12, 10**6, 20_000
# Walkers are added until a step of all of them costs this much, which dwarfs NumPy's overhead.
_COST_OF_A_CALL, _MOST_WALKERS = 1.2e6, 128
# The transitions of a warm-up: at least so many for each walker, and so many for all.
_WARMUP_EACH, _WARMUP_IN_ALL = 28, 800
# The step size is cut, at most so often, after a run with this share of divergences.
_DIVERGENT_SHARE, _SHORTER, _MOST_CUTS = 0.005, 0.85, 4
# Standard deviations between the lists' mean logit and the prior's.
_CONFLICT = 3.5


class _Chain(NamedTuple):
    """The walkers of one chain, and how often their step size has been cut."""

    swarm: Swarm
    cuts: int = 0


@dataclass(frozen=True, eq=False)
class LogitTarget(Runnable):
    """All chains run in one swarm. Their draws are points of `logit_density`."""

    prior: LogitPrior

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

    @cached_property
    def _patterns(self) -> Rows | Outer:
        counts = self.table.counts / self.table.seen
        return cheaper_layout(self.table.design[:-1], counts, self.model.term_classes)

    def density(self, items: float) -> LogitDensity:
        posterior, patterns = self.weighed(items), self._patterns
        chart = Contrasts(posterior, self.model.term_classes)
        return LogitDensity(posterior, patterns._replace(counts=patterns.counts * items), chart)

    @property
    def step_cost(self) -> float:
        size = self.model
        of_prior = size.free_parameters * (60 + size.sources / 2)
        return 1500 + of_prior + self._patterns.cost(size.term_classes)

    @property
    def _walkers(self) -> float:
        return min(_COST_OF_A_CALL / self.step_cost, _MOST_WALKERS)

    @property
    def budget(self) -> Budget:
        warmup = max(_WARMUP_EACH, round(_WARMUP_IN_ALL / max(self._walkers, 8)))
        return Budget(warmup, 2.2e9 + 5e3 * self.items ** (self.model.term_classes > 1), 6e10)

    def warm_up_all(
        self, draws: int, rngs: list[np.random.Generator], workers: int
    ) -> list[_Chain]:
        """Each walker makes `draws`, so a long warm-up has fewer of them."""
        chains, rng = len(rngs), rngs[0]
        each = max(int(self._walkers * min(self.budget.warmup / draws, 1) / chains), 2)
        start = self._scattered(chains * max(each, -(-8 // chains)), rng)
        swarm = warmed(self.density, self.items, start, chains, draws, rng)
        return [_Chain(replace(swarm, points=own)) for own in np.split(swarm.points, chains, 1)]

    def _scattered(self, walkers: int, rng: np.random.Generator) -> Values:
        """Classes around the rates that the lists would have if some items were unseen."""
        classes, lists = self.model.term_classes, self.model.sources
        rates = (self.data.listed[:, None] + 0.5) / (self.table.seen + 1)
        raw = rng.normal(0, 0.5, (2, walkers))
        sigma, tau = np.minimum(self.data.spread_scales, 1)[:, None] * np.logaddexp(raw, 0)
        noise = rng.standard_normal((classes, 1 + lists, walkers))
        logits = logit(rates * rng.uniform(0.3, 1, walkers))
        logits = logits + 0.7 * sigma * noise[:, :1] + 0.4 * tau * noise[:, 1:]
        return Values(logits, log_softmax(rng.normal(0, 0.5, (classes, walkers)), axis=0), raw)

    def extend_all(self, chains: list[_Chain], count: int, workers: int) -> Iterator[Extension]:
        swarm, cuts = max(chains, key=lambda chain: chain.cuts)
        each = swarm.points.shape[1]
        swarm = replace(swarm, points=np.hstack([chain.swarm.points for chain in chains]))
        swarm, drawn = swarm.run(-(-count // each))
        if drawn["diverging"].mean() > _DIVERGENT_SHARE and cuts < _MOST_CUTS:
            swarm, cuts = replace(swarm, step=_SHORTER * swarm.step), cuts + 1
        drawn["point"], drawn["log_found"] = self._as_draws(swarm, drawn["point"])
        drawn["walker"] = np.indices(drawn["lp"].shape)[1] % each
        for number, points in enumerate(np.split(swarm.points, len(chains), axis=1)):
            own: Statistics = {
                name: np.concatenate(values[:, number * each : (number + 1) * each])
                for name, values in drawn.items()
            }
            items = self.data.total.draw(self.table.seen, own.pop("log_found"), swarm.rng)
            yield _Chain(replace(swarm, points=points), cuts), own, {"items": items}

    def _as_draws(self, swarm: Swarm, points: Floats) -> tuple[Floats, Floats]:
        """(transitions, walkers, ...) points of `logit_density`, and log chances of being seen."""
        assert isinstance(swarm.density, LogitDensity)
        converted, log_found = [], []
        for values in map(swarm.density.values, points):
            ratios = (values.log_shares - values.log_shares.mean(axis=0))[:-1]
            blank = np.vstack([np.zeros((values.logits[..., 0].size, ratios.shape[1])), ratios])
            logits = np.moveaxis(values.logits, -1, 0)
            converted.append(with_logits(self.data, np.vstack([blank, values.raw]).T, logits))
            log_found.append(values.log_found)
        return np.array(converted), np.array(log_found)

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
