"""Any `Model` under Dirichlet and Beta priors, as a target that starts from variational modes.

Most of a gradient's cost is in summing out the concepts' classes, while most of the posterior's
difficulty is in the term classes. So on a large table, transitions of the collapsed model alternate
with several cheap ones that draw each concept's class and hold it. Both keep the same posterior.
"""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple, Self

import jax
import numpy as np

from synestimate._base.arrays import Floats
from synestimate.mcmc import transitions
from synestimate.mcmc.diagnostics import tail_index
from synestimate.mcmc.log_ratios import Potential, log_cells, potential_and_gradient, whitening
from synestimate.mcmc.relabel import relabel
from synestimate.mcmc.samples import BLOCK, Statistics
from synestimate.mcmc.target import STRETCH, WINDOWS, Budget, Target
from synestimate.mcmc.transitions import Draws, State
from synestimate.mcmc.whitening import Whitening
from synestimate.model import dirichlet
from synestimate.model.device import DeviceTable
from synestimate.model.likelihood import Data
from synestimate.model.priors import Prior
from synestimate.model.table import Assigned, Table
from synestimate.model.totals import Totals
from synestimate.variational.ascent import Problem, Solution
from synestimate.variational.pooling import by_share, polish
from synestimate.variational.posterior import Variational
from synestimate.variational.response import log_posterior, respond

_DISPERSION = 1.5
_FEWEST_TUNING_DRAWS = 25
_RIVAL_WINDOW = 15.0
_IMPORTANCE_DRAWS = 1000
_MOST_HELD = 16
_MOST_WARM_UPS = 5
_REWARMING_DRAWS = 200


class _Kernel(NamedTuple):
    frame: Whitening
    state: State


@dataclass(frozen=True)
class _Chain:
    point: Floats
    collapsed: _Kernel
    held: _Kernel | None
    rng: np.random.Generator
    warm_ups: int = 1


@dataclass(frozen=True, eq=False)
class DirichletTarget(Target):
    """Chains start from each of `modes` in turn, whitened by its curvature."""

    prior: Prior
    modes: list[Solution]

    @classmethod
    def around(cls, table: Table, prior: Prior, found: Variational, most: int) -> Self:
        """From the best solution, then the other modes of its size that are nearly as good."""
        problem, model = Problem(table, prior, found.best.model), found.best.model
        floor = found.best.elbo - _RIVAL_WINDOW - 0.05 * model.free_parameters
        rivals = [rival for rival in found.rivals if rival.elbo > floor][: most - 1]
        modes = [found.best, *(by_share(polish(problem, rival)) for rival in rivals)]
        return cls(table, model, prior, modes)

    @property
    def potential(self) -> Potential:
        return Potential(self.model, self.prior)

    @property
    def data(self) -> Any:
        return self.model.on_device(self.table)

    @property
    def budget(self) -> Budget:
        return Budget(min(250 + self.model.free_parameters, 600))

    @property
    def held_cost(self) -> float:
        return 3e4 + self.model.pattern_cost(self.table) + self.model.free_parameters**2 / 2

    @property
    def step_cost(self) -> float:
        return self.held_cost + self.model.concept_cost(self.table)

    def cost(self, statistics: Statistics) -> float:
        costs = np.where(statistics["collapsed"], self.step_cost, self.held_cost)
        return (statistics["n_steps"] * costs).sum()

    @property
    def held_per_collapsed(self) -> int:
        """As many cheap transitions as take about the time of one dear one, if that is worth it."""
        ratio = self.model.holds_classes * self.step_cost / self.held_cost
        return min(round(2 * ratio), _MOST_HELD) if self.step_cost > 3e5 and ratio > 2 else 0

    def evaluate(self, data: Data, point: Floats) -> tuple[float, Floats]:
        return potential_and_gradient(data, self.model, self.prior, log_cells(self.model, point))

    def start(self, number: int, rng: np.random.Generator) -> _Chain:
        mode = self.modes[number % len(self.modes)]

        def kernel(classes_held: bool) -> _Kernel:
            frame = whitening(respond(self.table, self.prior, mode, classes_held=classes_held))
            return _Kernel(frame, transitions.new_state(frame.centre, int(rng.integers(2**32))))

        collapsed, held = kernel(False), kernel(True) if self.held_per_collapsed else None
        away = _DISPERSION * rng.standard_normal(self.model.free_parameters)
        return _Chain(collapsed.frame.centre + collapsed.frame.root @ away, collapsed, held, rng)

    def warm_up(self, number: int, draws: int, rng: np.random.Generator) -> _Chain:
        chain = self.start(number, rng)
        with jax.enable_x64(True):
            return _warmed(self, self.data, chain, draws)

    def extend(self, chain: _Chain, count: int) -> tuple[_Chain, Statistics, Totals]:
        blocks: list[Statistics] = []
        with jax.enable_x64(True):
            data = self.data
            for _ in range(-(-count // BLOCK)):
                chain, block = _block(self, data, chain)
                stuck = block["acceptance_rate"].mean() < 0.6 or block["diverging"].mean() > 0.15
                blocks.append(block | {"warm_ups": np.full(BLOCK, chain.warm_ups)})
                # A class that fills or empties changes the curvature. The limit keeps this valid.
                if stuck and chain.warm_ups < _MOST_WARM_UPS:
                    chain = _warmed(self, data, _adapted(self, chain, None), _REWARMING_DRAWS)
                    chain = replace(chain, warm_ups=chain.warm_ups + 1)
        draws = {
            name: np.concatenate([each[name] for each in blocks])[:count] for name in blocks[0]
        }
        return chain, draws, self.totals(draws["point"], chain.rng)

    def totals(self, points: Floats, rng: np.random.Generator) -> Totals:
        model, logs = self.model, log_cells(self.model, points)
        totals = model.draw_totals(self.table, model.natural(logs), self.prior.total, rng)
        return totals | model.size_moments(logs)

    def parameters(self, points: Floats, lp: Floats, rng: np.random.Generator) -> dict[str, Floats]:
        pivot = dirichlet.mean(self.model, self.modes[0].concentration)
        return self.model.by_name(np.exp(relabel(self.model, log_cells(self.model, points), pivot)))

    def pareto_k(self, rng: np.random.Generator) -> float:
        """The tail index of the importance ratios of the posterior to the widened Gaussian."""
        centre, root = whitening(respond(self.table, self.prior, self.modes[0]))
        noise = rng.standard_normal((_IMPORTANCE_DRAWS, len(centre)))
        logs = log_cells(self.model, centre + noise @ root.T)
        with np.errstate(all="ignore"):
            densities = [log_posterior(self.table, self.model, self.prior, one)[0] for one in logs]
        return tail_index(densities + (noise**2).sum(axis=1) / 2)


def _warmed(target: DirichletTarget, table: DeviceTable, chain: _Chain, warmup: int) -> _Chain:
    move = _move_held if chain.held else _move_collapsed
    for number, share in enumerate(WINDOWS):
        count = max(int(share * warmup), BLOCK * (number == len(WINDOWS) - 1))
        chain, window = move(target, table, chain, count, True)
        chain = _adapted(target, chain, window if 0 < number < len(WINDOWS) - 1 else None)
    if chain.held is None:
        return chain
    state = chain.collapsed.state._replace(step_size=chain.held.state.step_size)
    chain = replace(chain, collapsed=chain.collapsed._replace(state=transitions.retuned(state)))
    return _move_collapsed(target, table, chain, _FEWEST_TUNING_DRAWS, True)[0]


def _adapted(target: DirichletTarget, chain: _Chain, window: Draws | None) -> _Chain:
    def adapt(kernel: _Kernel, gradients: Floats | None) -> _Kernel:
        frame = kernel.frame
        if window is not None:
            if gradients is None:
                gradients = (
                    np.array([target.evaluate(target.table, x)[1] for x in window.point])
                    @ frame.root
                )
            frame = frame.rewhitened(window.point, gradients)
        return _Kernel(frame, transitions.retuned(kernel.state))

    own = None if window is None else window.gradient
    if chain.held is None:
        return replace(chain, collapsed=adapt(chain.collapsed, own))
    return replace(chain, collapsed=adapt(chain.collapsed, None), held=adapt(chain.held, own))


def _block(
    target: DirichletTarget, table: DeviceTable, chain: _Chain
) -> tuple[_Chain, dict[str, np.ndarray]]:
    cycle = target.held_per_collapsed + 1
    collapsed = np.arange(BLOCK) % cycle == cycle - 1
    parts = []
    for whole, run in groupby(collapsed):
        move = _move_collapsed if whole else _move_held
        chain, part = move(target, table, chain, len(list(run)), False)
        parts.append(part)
    draws = transitions.joined(parts)._asdict() | {"collapsed": collapsed}
    del draws["gradient"]
    return chain, draws


def _move_collapsed(
    target: DirichletTarget, table: DeviceTable, chain: _Chain, count: int, tune: bool
) -> tuple[_Chain, Draws]:
    frame, length = chain.collapsed.frame, 1 if chain.held else STRETCH
    state = _placed(target, target.table, frame, _at(chain.collapsed, chain.point), chain.point)
    potential, parts = target.potential, []
    for _ in range(-(-count // length)):
        state, part = transitions.advance(potential, length, table, frame, state, tune)
        parts.append(part)
    draws = transitions.joined(parts)
    return replace(chain, point=draws.point[-1], collapsed=_Kernel(frame, state)), draws


def _move_held(
    target: DirichletTarget, table: DeviceTable, chain: _Chain, count: int, tune: bool
) -> tuple[_Chain, Draws]:
    assert chain.held is not None
    frame, state, point = chain.held.frame, _at(chain.held, chain.point), chain.point
    model, potential, parts = target.model, target.potential, []
    for _ in range(count):
        seen = model.draw_classes(target.table, model.natural(log_cells(model, point)), chain.rng)
        state = _placed(target, Assigned.of(target.table, seen), frame, state, point)
        state, part = transitions.advance(
            potential, 1, table.with_classes_held(seen), frame, state, tune
        )
        point = part.point[0]
        # Report the collapsed density, so that all draws compare.
        lp = -np.array([target.evaluate(target.table, point)[0]])
        parts.append(part._replace(lp=lp, energy=part.energy + part.lp - lp))
    return replace(chain, point=point, held=_Kernel(frame, state)), transitions.joined(parts)


def _at(kernel: _Kernel, point: Floats) -> State:
    centre, root = kernel.frame
    return kernel.state._replace(position=np.linalg.solve(root, point - centre).astype(float))


def _placed(
    target: DirichletTarget, data: Data, frame: Whitening, state: State, point: Floats
) -> State:
    potential, gradient = target.evaluate(data, point)
    return state._replace(potential=np.float64(potential), gradient=gradient @ frame.root)
