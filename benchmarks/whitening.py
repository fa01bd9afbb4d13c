"""Our whitened NUTS against NumPyro's default NUTS, on the same model."""

from pathlib import Path

import jax
import numpy as np
from numpyro.infer import MCMC, NUTS

import synestimate as se
from benchmarks.harness import Figures, main, timed
from synestimate.mcmc.diagnostics import ess, r_hat

CHAINS, DRAWS = 4, 500


def default_nuts(fit: se.Fit) -> dict[str, tuple[float, np.ndarray]]:
    """Seconds and (chains, draws) of expected pairs. Only the number of draws is set."""
    runs = {}
    with jax.enable_x64(True):
        mcmc = MCMC(
            NUTS(fit.numpyro_model()), num_warmup=DRAWS, num_samples=DRAWS, progress_bar=False
        )
        seconds, chains = [], []
        for chain in range(CHAINS):
            with timed() as elapsed:
                mcmc.run(jax.random.key(chain))
                chains.append(np.asarray(mcmc.get_samples()["expected_pairs"]))
            seconds.append(elapsed.wall)
    runs["cold"] = sum(seconds), np.array(chains)
    runs["warm"] = CHAINS * float(np.mean(seconds[1:])), np.array(chains)
    return runs


def run(data: Path) -> Figures:
    """A simulated 4 × 3 table with 8 sources; chains run in turn; `data` is not used."""
    table = se.simulate(
        sources=8, concept_classes=4, term_classes=3, rates="separated", unseen=(0.3, 0.3)
    ).data
    figures: Figures = {"device": jax.devices()[0].device_kind}
    rates = {}
    for start in ("cold", "warm"):
        with timed() as elapsed:
            fit = se.fit(table, concept_classes=4, term_classes=3, workers=1, progress=False)
            sampled = fit.nuts(chains=CHAINS, draws=DRAWS, workers=1, progress=False)
        rates[start] = ess(sampled.totals["pairs"]) / elapsed.wall
        figures[f"ours, {start}, with the variational fit: ESS a second"] = rates[start]
    figures["ours: leapfrog steps a draw"] = float(sampled.sample_stats["n_steps"].mean())
    for start, (seconds, chains) in default_nuts(fit).items():
        # Chains are counted one by one, so that one stuck in a poor mode costs the peer nothing.
        rate = sum(ess(chain[None]) for chain in chains) / seconds
        figures[f"NumPyro's default, {start}: ESS a second"] = rate
        figures[f"ours over NumPyro's default, {start}"] = rates[start] / rate
    return figures | {"NumPyro's default: R-hat": r_hat(chains)}


if __name__ == "__main__":
    main(run)
