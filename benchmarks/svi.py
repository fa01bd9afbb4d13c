"""Our variational fit against NumPyro's SVI with AutoNormal, on the same model."""

from pathlib import Path

import jax
import numpy as np
from numpyro import optim
from numpyro.infer import SVI, Trace_ELBO, init_to_median
from numpyro.infer.autoguide import AutoNormal

import synestimate as se
from benchmarks.harness import Figures, main, timed
from benchmarks.sweeps import first_to_reach
from synestimate._base.arrays import Floats
from synestimate.model import dirichlet
from synestimate.model.likelihood import expect
from synestimate.variational.ascent import Problem, Solution

RATES = (0.1, 0.03, 0.01)
STRETCH = 250
STEPS = 10_000


def log_likelihood(fit: se.Fit, logs: Floats) -> float:
    return float(expect(fit.table, fit.likelihood.natural(logs), fit.prior.total).log_z)


def svi_path(fit: se.Fit, rate: float) -> tuple[float, Floats, Floats]:
    """The seconds to compile; then after each stretch, the seconds and log Z at the median."""
    model = fit.numpyro_model()
    with timed() as compiling:
        guide = AutoNormal(model, init_loc_fn=init_to_median)
        svi = SVI(model, guide, optim.Adam(lambda step: rate / (1 + step / 1000)), Trace_ELBO())
        state = svi.init(jax.random.key(0))
        stretch = jax.jit(lambda s: jax.lax.scan(lambda s, _: svi.update(s), s, length=STRETCH)[0])
        stretch = stretch.lower(state).compile()
    seconds, values = [], []
    for _ in range(STEPS // STRETCH):
        with timed() as elapsed:
            state = jax.block_until_ready(stretch(state))
        median = jax.device_get(guide.median(svi.get_params(state)))
        seconds.append(elapsed.cpu)
        values.append(log_likelihood(fit, fit.likelihood.flat_logs(median)))
    return compiling.cpu, np.cumsum(seconds), np.array(values)


def compare(data: se.Annotations, classes: int, terms: int) -> Figures:
    with timed() as whole:
        fit = se.fit(data, concept_classes=classes, term_classes=terms, workers=1, progress=False)

    def accuracy(solution: Solution) -> float:
        return log_likelihood(fit, np.log(dirichlet.mean(fit.likelihood, solution.concentration)))

    with jax.enable_x64(True):
        paths = [svi_path(fit, rate) for rate in RATES]
    # A tenth of the way from the mode to a typical posterior draw, below the worse method's best.
    reached = max(np.nanmax(values) for _, _, values in paths)
    target = min(reached, accuracy(fit.variational.best)) - fit.likelihood.free_parameters / 20
    warm = min(seconds[values >= target].min(initial=np.inf) for _, seconds, values in paths)
    cold = warm + paths[0][0]
    problem = Problem(fit.table, fit.prior, fit.likelihood, (classes,), (terms,))
    ours = first_to_reach(problem, lambda solution: accuracy(solution) >= target)
    name = f"diseases at {classes} × {terms}"
    return {
        f"{name}: log Z at our mean": accuracy(fit.variational.best),
        f"{name}: log Z at SVI's best median": reached,
        f"{name}: SVI's CPU seconds to the target, cold": cold,
        f"{name}: SVI's CPU seconds to the target, warm": warm,
        f"{name}: our CPU seconds to the target": ours,
        f"{name}: SVI over ours, cold": cold / ours,
        f"{name}: SVI over ours, warm": warm / ours,
        f"{name}: CPU seconds of a whole fit, with intervals": whole.cpu,
    }


def run(data: Path) -> Figures:
    """SVI is given the best of three learning rates, and is not charged for the other two."""
    diseases = se.annotate(data / "terminologies" / "diseases.csv.gz")
    return compare(diseases, 3, 2) | compare(diseases, 10, 4)


if __name__ == "__main__":
    main(run)
