"""One chain: its warm-up, and its draws with their totals.

Most of a gradient's cost is in summing out the concepts' classes, while most of the posterior's
difficulty is in the term classes. So on a large table, transitions of the collapsed model alternate
with several cheap ones that draw each concept's class and hold it. Both keep the same posterior.
"""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import jax
import numpy as np

from synestimate.inference import sampler
from synestimate.inference.ascent import Solution
from synestimate.inference.log_ratios import Potential, log_cells, potential_and_gradient, whitening
from synestimate.inference.response import respond
from synestimate.inference.sampler import Draws, State, Whitening
from synestimate.inference.term_moves import Assigned
from synestimate.model.device_table import DeviceTable
from synestimate.model.likelihood import Data
from synestimate.model.numpyro_model import on_device
from synestimate.model.priors import Prior
from synestimate.model.structure import Floats, Structure
from synestimate.model.table import Table
from synestimate.model.totals import Totals, draw_classes, draw_given, size_moments

_STRETCH = 25
BLOCK = 50
_DISPERSION = 1.5
# Shares of the warm-up. The first only brings the chain in, and the last tunes only the step size.
_WINDOWS = (0.1, 0.15, 0.25, 0.35, 0.15)
_FEWEST_TUNING_DRAWS = 25
_MOST_HELD = 16
_MOST_WARM_UPS = 5
_REWARMING_DRAWS = 200


@dataclass(frozen=True)
class Target:
    """Costs are the work of a leapfrog step, in the units of `Problem.sweep_cost`."""

    table: Table
    structure: Structure
    prior: Prior

    @property
    def held_cost(self) -> float:
        classes = self.structure.concept_classes * self.structure.term_classes
        patterns = len(self.table.design) * (10 + self.structure.sources / 4)
        return 3e4 + patterns * classes + self.structure.free_parameters**2 / 2

    @property
    def collapsed_cost(self) -> float:
        if self.table.multisets is None:
            return self.held_cost
        if self.structure.two_stage:
            rows, classes = self.table.coverage.rows, self.structure.concept_classes
            return self.held_cost + (rows.nnz + 2 * sum(rows.shape)) * (8 + classes)
        entries = self.table.multisets.nnz + 2 * len(self.table.counts)
        return self.held_cost + entries * (8 + self.structure.concept_classes)

    @property
    def held_per_collapsed(self) -> int:
        """As many cheap transitions as take about the time of one dear one, if that is worth it."""
        ratio = 0 if self.structure.two_stage else self.collapsed_cost / self.held_cost
        return min(round(2 * ratio), _MOST_HELD) if self.collapsed_cost > 3e5 and ratio > 2 else 0

    def evaluate(self, data: Data, point: Floats) -> tuple[float, Floats]:
        logs = log_cells(self.structure, point)
        return potential_and_gradient(data, self.structure, self.prior, logs)


class Kernel(NamedTuple):
    frame: Whitening
    state: State


@dataclass(frozen=True)
class Chain:
    point: Floats
    collapsed: Kernel
    held: Kernel | None
    rng: np.random.Generator
    warm_ups: int = 1


def begin(target: Target, mode: Solution, warmup: int, rng: np.random.Generator) -> Chain:
    """Start away from a mode, and tune the whitening and step size over growing windows."""

    def kernel(classes_held: bool) -> Kernel:
        frame = whitening(respond(target.table, target.prior, mode, classes_held=classes_held))
        return Kernel(frame, sampler.new_state(frame.centre, int(rng.integers(2**32))))

    collapsed, held = kernel(False), kernel(True) if target.held_per_collapsed else None
    away = _DISPERSION * rng.standard_normal(target.structure.free_parameters)
    chain = Chain(collapsed.frame.centre + collapsed.frame.root @ away, collapsed, held, rng)
    with jax.enable_x64(True):
        return _warmed(target, on_device(target.table, target.structure), chain, warmup)


def _warmed(target: Target, table: DeviceTable, chain: Chain, warmup: int) -> Chain:
    move = _move_held if chain.held else _move_collapsed
    for number, share in enumerate(_WINDOWS):
        count = max(int(share * warmup), BLOCK * (number == len(_WINDOWS) - 1))
        chain, window = move(target, table, chain, count, True)
        chain = _adapted(target, chain, window if 0 < number < len(_WINDOWS) - 1 else None)
    if chain.held is None:
        return chain
    state = chain.collapsed.state._replace(step_size=chain.held.state.step_size)
    chain = replace(chain, collapsed=chain.collapsed._replace(state=sampler.retuned(state)))
    return _move_collapsed(target, table, chain, _FEWEST_TUNING_DRAWS, True)[0]


def _adapted(target: Target, chain: Chain, window: Draws | None) -> Chain:
    def adapt(kernel: Kernel, gradients: Floats | None) -> Kernel:
        frame = kernel.frame
        if window is not None:
            if gradients is None:
                gradients = (
                    np.array([target.evaluate(target.table, x)[1] for x in window.point])
                    @ frame.root
                )
            frame = sampler.rewhiten(frame, window.point, gradients)
        return Kernel(frame, sampler.retuned(kernel.state))

    own = None if window is None else window.gradient
    if chain.held is None:
        return replace(chain, collapsed=adapt(chain.collapsed, own))
    return replace(chain, collapsed=adapt(chain.collapsed, None), held=adapt(chain.held, own))


def extend(target: Target, chain: Chain, count: int) -> tuple[Chain, dict[str, np.ndarray], Totals]:
    """The chain after `count` more draws, their points and statistics, and their totals."""
    table, structure, prior = target.table, target.structure, target.prior
    blocks: list[dict[str, np.ndarray]] = []
    with jax.enable_x64(True):
        data = on_device(table, structure)
        for _ in range(-(-count // BLOCK)):
            chain, block = _block(target, data, chain)
            stuck = block["acceptance_rate"].mean() < 0.6 or block["diverging"].mean() > 0.15
            blocks.append(block | {"warm_ups": np.full(BLOCK, chain.warm_ups)})
            # A class that fills or empties changes the curvature. The limit keeps the chain valid.
            if stuck and chain.warm_ups < _MOST_WARM_UPS:
                chain = _warmed(target, data, _adapted(target, chain, None), _REWARMING_DRAWS)
                chain = replace(chain, warm_ups=chain.warm_ups + 1)
    draws = {name: np.concatenate([block[name] for block in blocks])[:count] for name in blocks[0]}
    logs = log_cells(structure, draws["point"])
    totals = draw_given(table, structure, structure.natural(logs), prior, chain.rng)
    return chain, draws, totals | size_moments(structure, logs)


def _block(target: Target, table: DeviceTable, chain: Chain) -> tuple[Chain, dict[str, np.ndarray]]:
    cycle = target.held_per_collapsed + 1
    collapsed = np.arange(BLOCK) % cycle == cycle - 1
    parts = []
    for whole, run in groupby(collapsed):
        move = _move_collapsed if whole else _move_held
        chain, part = move(target, table, chain, len(list(run)), False)
        parts.append(part)
    draws = sampler.joined(parts)._asdict() | {"collapsed": collapsed}
    del draws["gradient"]
    return chain, draws


def _move_collapsed(
    target: Target, table: DeviceTable, chain: Chain, count: int, tune: bool
) -> tuple[Chain, Draws]:
    frame, length = chain.collapsed.frame, 1 if chain.held else _STRETCH
    state = _placed(target, target.table, frame, _at(chain.collapsed, chain.point), chain.point)
    potential, parts = Potential(target.structure, target.prior), []
    for _ in range(-(-count // length)):
        state, part = sampler.advance(potential, length, table, frame, state, tune)
        parts.append(part)
    draws = sampler.joined(parts)
    return replace(chain, point=draws.point[-1], collapsed=Kernel(frame, state)), draws


def _move_held(
    target: Target, table: DeviceTable, chain: Chain, count: int, tune: bool
) -> tuple[Chain, Draws]:
    assert chain.held is not None
    frame, state, point = chain.held.frame, _at(chain.held, chain.point), chain.point
    structure, potential, parts = target.structure, Potential(target.structure, target.prior), []
    for _ in range(count):
        seen = draw_classes(target.table, structure.natural(log_cells(structure, point)), chain.rng)
        state = _placed(target, Assigned.of(target.table, seen), frame, state, point)
        state, part = sampler.advance(
            potential, 1, table.with_classes_held(seen), frame, state, tune
        )
        point = part.point[0]
        # Report the collapsed density, so that all draws compare.
        lp = -np.array([target.evaluate(target.table, point)[0]])
        parts.append(part._replace(lp=lp, energy=part.energy + part.lp - lp))
    return replace(chain, point=point, held=Kernel(frame, state)), sampler.joined(parts)


def _at(kernel: Kernel, point: Floats) -> State:
    centre, root = kernel.frame
    return kernel.state._replace(position=np.linalg.solve(root, point - centre).astype(float))


def _placed(target: Target, data: Data, frame: Whitening, state: State, point: Floats) -> State:
    potential, gradient = target.evaluate(data, point)
    return state._replace(potential=np.float64(potential), gradient=gradient @ frame.root)
