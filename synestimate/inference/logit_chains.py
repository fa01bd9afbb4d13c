"""One chain under the logit prior: its warm-up, and its draws with their totals."""

from dataclasses import dataclass, replace
from functools import cached_property

import jax
import numpy as np
from scipy.special import logit

from synestimate.inference import logit_jumps, sampler
from synestimate.inference.logit_density import Grid, Posterior, potential, unpack, with_logits
from synestimate.inference.logit_jumps import Anchoring
from synestimate.inference.logit_whitening import BlockWhitening
from synestimate.inference.sampler import Draws, Jumps, State, Style, Whitening
from synestimate.model.logit import LogitPrior
from synestimate.model.priors import Prior
from synestimate.model.structure import Floats, Structure
from synestimate.model.table import Table
from synestimate.model.totals import Rates, Totals, draw_totals

_STRETCH = 25
# Shares of the warm-up. The last tunes only the step size.
_WINDOWS = (0.1, 0.15, 0.25, 0.35, 0.15)
_MOST_FOR_DENSE_WHITENING = 200
_FIRST_ITEMS, _ITEMS_GROWTH = 400, 5
# The most items that count, with one class, with several, and with more parameters than patterns.
_MOST_ITEMS_ALONE, _MOST_ITEMS, _MOST_ITEMS_ON_A_RIDGE = 10**12, 10**6, 20_000
_ITEMS_WORTH_JUMPS = 30_000
_STUCK_SHARE, _SHORTER, _MOST_REPAIRS = 0.1, 0.8, 4
_USUAL, _EARLY, _BETWEEN_JUMPS = Style(8, 0.85), Style(6, 0.8), Style(6, 0.95)


@dataclass(frozen=True)
class Target:
    table: Table
    structure: Structure
    prior: LogitPrior

    @property
    def items(self) -> int:
        """How many items the patterns count as.

        More items narrow the posterior across the ridge of parameters that fit equally well, until
        no sampler can follow it, but hardly along the ridge, which is where the total varies.
        """
        most = _MOST_ITEMS_ALONE if self.structure.term_classes == 1 else _MOST_ITEMS
        if self.structure.free_parameters > 2**self.structure.sources - 2:
            most = _MOST_ITEMS_ON_A_RIDGE
        return min(self.table.seen, most)

    @cached_property
    def posterior(self) -> Posterior:
        return self.weighed(self.items)

    def weighed(self, items: float) -> Posterior:
        return Posterior.of(self.table, self.structure.term_classes, self.prior, items)

    @property
    def jumps(self) -> bool:
        large = self.items >= _ITEMS_WORTH_JUMPS and self.structure.term_classes > 1
        return large and isinstance(self.posterior.table, Grid)

    @property
    def step_cost(self) -> float:
        """The work of a leapfrog step, in the units of `Problem.sweep_cost`."""
        table, size = self.posterior.table, self.structure
        each = 2 if isinstance(table, Grid) else 10 + size.sources / 4
        return 1.2e4 + 60 * size.free_parameters + each * table.counts.size * size.term_classes


@dataclass(frozen=True)
class Chain:
    point: Floats
    frame: Whitening | BlockWhitening
    state: State
    anchoring: Anchoring | None
    rng: np.random.Generator
    shortenings: int = 0
    renumberings: int = 0

    @property
    def style(self) -> Style:
        return _BETWEEN_JUMPS if self.anchoring and self.anchoring.is_useful else _USUAL


def begin(target: Target, warmup: int, rng: np.random.Generator) -> Chain:
    """Start at random, and tune the whitening and step size over growing windows.

    A large table is brought in by degrees, so that its classes form before they can be trapped.
    """
    items = min(target.items, _FIRST_ITEMS)
    posterior = target.weighed(items)
    chain = _start(target, posterior, rng)
    while items < target.items:
        chain = _adapted(*_move(posterior, _placed(posterior, chain), _STRETCH, True, _EARLY))
        logits, items = unpack(posterior, chain.point).logits, items * _ITEMS_GROWTH
        posterior = target.weighed(min(items, target.items))
        chain = replace(chain, point=with_logits(posterior, chain.point, logits))
    for number, share in enumerate(_WINDOWS):
        style = _EARLY if number < 2 else chain.style
        chain, window = _move(posterior, _placed(posterior, chain), share * warmup, True, style)
        if number < len(_WINDOWS) - 1:
            chain = _adapted(chain, window)
        if target.jumps and 0 < number < len(_WINDOWS) - 1:
            chain = replace(chain, anchoring=logit_jumps.find_anchors(posterior, window.point))
    return chain


def _start(target: Target, posterior: Posterior, rng: np.random.Generator) -> Chain:
    """Classes scattered around the rates that the lists would have if some items were unseen."""
    table, classes = target.table, target.structure.term_classes
    rates = (table.counts @ table.design[:-1, 1:] + 0.5) / (table.seen + 1) * rng.uniform(0.3, 1)
    logits = (
        logit(rates) + rng.normal(0, 1, (classes, 1)) + rng.normal(0, 0.3, (classes, len(rates)))
    )
    size = target.structure.free_parameters + 2
    point = with_logits(posterior, rng.normal(0, 0.5, size), logits)
    dense = size <= _MOST_FOR_DENSE_WHITENING or target.jumps
    frame = (
        Whitening(np.zeros(size), np.eye(size))
        if dense
        else BlockWhitening.identity(classes, len(rates))
    )
    state = sampler.new_state(point, int(rng.integers(2**32)))
    idle = logit_jumps.find_anchors(posterior, point[None]) if target.jumps else None
    return Chain(point, frame, state, idle, rng)


def _placed(posterior: Posterior, chain: Chain) -> Chain:
    """Ready to be tuned afresh. The first move finds the gradient, so nothing else is compiled."""
    state = chain.state._replace(
        position=chain.frame.position(chain.point),
        potential=potential(posterior, chain.point),
        gradient=np.zeros(len(chain.point)),
    )
    return replace(chain, state=sampler.retuned(state))


def _adapted(chain: Chain, window: Draws) -> Chain:
    # Draws from before the first move have the gradient that `_placed` made up.
    moved = window.gradient.any(axis=1)
    if moved.sum() < 2:
        return chain
    frame = chain.frame.rewhitened(window.point[moved], window.gradient[moved])
    return replace(chain, frame=frame)


def _move(
    posterior: Posterior, chain: Chain, count: float, tune: bool, style: Style
) -> tuple[Chain, Draws]:
    anchoring, jumps, parts = chain.anchoring, None, []
    if anchoring:
        anchoring = anchoring._replace(to_position=np.linalg.inv(chain.frame.root))
    with jax.enable_x64(True):
        data, frame, settings = jax.device_put((posterior, chain.frame, anchoring))
        for _ in range(int(-(-count // _STRETCH))):
            if anchoring:
                noise = logit_jumps.draw_noise(anchoring, _STRETCH, chain.rng)
                jumps = Jumps(logit_jumps.jump, settings, noise)
            state, part = sampler.advance(
                potential, _STRETCH, data, frame, chain.state, tune, style, jumps
            )
            chain = replace(chain, point=part.point[-1], state=state)
            chain = chain if tune else _repaired(posterior, chain, part)
            parts.append(part)
    return chain, sampler.joined(parts)


def _repaired(posterior: Posterior, chain: Chain, latest: Draws) -> Chain:
    """Mend what the warm-up did not foresee. The limit on repairs keeps the chain valid."""
    if chain.anchoring and chain.anchoring.is_useful and chain.renumberings < _MOST_REPAIRS:
        point = logit_jumps.restored(posterior, chain.anchoring, latest.point)
        if point is not None:
            # A jump comes next, and evaluates the potential afresh.
            state = chain.state._replace(position=chain.frame.position(point))
            return replace(chain, point=point, state=state, renumberings=chain.renumberings + 1)
    if latest.diverging.mean() > _STUCK_SHARE and chain.shortenings < _MOST_REPAIRS:
        state = chain.state._replace(step_size=_SHORTER * chain.state.step_size)
        return replace(chain, state=state, shortenings=chain.shortenings + 1)
    return chain


def extend(target: Target, chain: Chain, count: int) -> tuple[Chain, dict[str, np.ndarray], Totals]:
    """The chain after `count` more draws, their points and statistics, and their totals."""
    chain, moved = _move(target.posterior, chain, count, False, chain.style)
    draws = {name: values[:count] for name, values in moved._asdict().items() if name != "gradient"}
    (shape, rate), seen = target.prior.total, target.table.seen
    found = np.minimum(np.exp(unpack(target.posterior, draws["point"]).log_found), 1)
    unseen = (seen + shape) * rate * (1 - found) / (1 - rate + rate * found)
    rates = Rates(unseen[:, None], np.zeros((count, 1)), np.zeros((count, 1)))
    return chain, draws, draw_totals(target.table, rates, Prior(total=(shape, rate)), chain.rng)
