"""One chain under the logit prior: its warm-up, and its draws with their totals."""

from dataclasses import dataclass, replace

import jax
import numpy as np

from synestimate.inference import sampler
from synestimate.inference.logit_density import Posterior, potential, unpack
from synestimate.inference.sampler import Draws, State, Whitening
from synestimate.model.logit import LogitPrior
from synestimate.model.structure import Structure
from synestimate.model.table import Table
from synestimate.model.totals import Totals

_STRETCH = 25
_WINDOWS = (0.1, 0.15, 0.25, 0.35, 0.15)


@dataclass(frozen=True)
class Target:
    table: Table
    structure: Structure
    prior: LogitPrior

    @property
    def step_cost(self) -> float:
        """The work of a leapfrog step, in the units of `Problem.sweep_cost`."""
        return 2e4 + 10 * len(self.table.design) * self.structure.term_classes

    def posterior(self, power: float = 1.0) -> Posterior:
        return Posterior.of(self.table, self.structure.term_classes, self.prior, power)


@dataclass(frozen=True)
class Chain:
    frame: Whitening
    state: State
    rng: np.random.Generator


_evaluate = jax.jit(jax.value_and_grad(potential, argnums=1))


def begin(target: Target, warmup: int, rng: np.random.Generator) -> Chain:
    point = rng.standard_normal(target.structure.free_parameters + 2)
    frame = Whitening(0 * point, np.eye(len(point)))
    chain = Chain(frame, sampler.new_state(point, int(rng.integers(2**32))), rng)
    posterior = target.posterior()
    for number, share in enumerate(_WINDOWS):
        with jax.enable_x64(True):
            value, gradient = jax.device_get(_evaluate(posterior, point))
        state = chain.state._replace(
            position=np.linalg.solve(chain.frame.root, point).astype(float),
            potential=value,
            gradient=gradient @ chain.frame.root,
        )
        chain = replace(chain, state=sampler.retuned(state))
        chain, window = _move(posterior, chain, int(share * warmup), True)
        point = window.point[-1]
        if 0 < number < len(_WINDOWS) - 1:
            chain = replace(
                chain, frame=sampler.rewhiten(chain.frame, window.point, window.gradient)
            )
    return chain


def _move(posterior: Posterior, chain: Chain, count: int, tune: bool) -> tuple[Chain, Draws]:
    state, parts = chain.state, []
    with jax.enable_x64(True):
        for _ in range(-(-count // _STRETCH)):
            state, part = sampler.advance(potential, _STRETCH, posterior, chain.frame, state, tune)
            parts.append(part)
    return replace(chain, state=state), sampler.joined(parts)


def extend(target: Target, chain: Chain, count: int) -> tuple[Chain, dict[str, np.ndarray], Totals]:
    """The chain after `count` more draws, their points and statistics, and their totals."""
    posterior = target.posterior()
    chain, moved = _move(posterior, chain, count, False)
    draws = {name: values[:count] for name, values in moved._asdict().items() if name != "gradient"}
    (shape, rate), seen = target.prior.total, target.table.seen
    odds = 1 / np.expm1(-np.log(-rate * np.expm1(unpack(posterior, draws["point"]).log_found)))
    unseen = chain.rng.poisson(np.minimum(chain.rng.gamma(seen + shape, odds), 1e18))
    return chain, draws, {"items": seen + unseen.astype(float)}
