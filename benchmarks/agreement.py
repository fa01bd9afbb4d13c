"""Whether the default fit, our NUTS and NumPyro's stock NUTS agree, on simulated tables."""

from pathlib import Path
from typing import Any

import jax
import numpy as np
import pandas as pd
from numpyro.infer import MCMC, NUTS, Predictive

import synestimate as se
from benchmarks.harness import Figures, main
from synestimate.mcmc.diagnostics import ess

# The verdict's criteria were chosen on the seeds below these.
VERDICT_SEEDS = range(59, 99)
TRUE_SIZE: dict[str, Any] = {"concept_classes": 2, "term_classes": 2}
CASES: dict[str, dict[str, Any]] = {
    "mixture": TRUE_SIZE,
    "mixture, a γ per class": TRUE_SIZE | {"size_prior": "per_class"},
    "mixture, 1/N": TRUE_SIZE | {"prior": {"total": (0, 1)}},
    "mixture, proper on N": TRUE_SIZE | {"prior": {"total": (100, 2000 / 2100), "listing": (2, 2)}},
    "two-stage": TRUE_SIZE | {"model": "two_stage"},
    "items, Beta prior": {"term_classes": 2, "method": "variational"},
    "items, logit prior": {},
}


def verdict(seed: int) -> dict[str, Any]:
    fit = se.fit(se.simulate(2000, seed=seed).data, workers=1, **TRUE_SIZE)
    found = fit.nuts(workers=1).verdict
    assert found is not None
    return {
        "default": found["agrees"],
        "mean field": found["mean_field"]["agrees"],
        "default within half a standard deviation and 0.75 to 1.5 times as wide": (
            abs(found["shift"]) <= 0.5 and 0.75 <= found["width_ratio"] <= 1.5
        ),
    }


def against_stock(name: str) -> Figures:
    """The gap at three of stock NUTS's quantiles, in Monte Carlo errors of the share below it."""
    options = CASES[name]
    drawn = se.simulate(2000, model=options.get("model", "mixture"), seed=1)
    data, total = (drawn.listed, "items") if name.startswith("items") else (drawn.data, "pairs")
    fit = se.fit(data, workers=1, **options)
    ours = (fit if fit.sampled else fit.nuts(workers=1)).totals[total]
    with jax.enable_x64(True):
        model = se.numpyro_model(data, **options)
        sampler = MCMC(NUTS(model), num_warmup=500, num_samples=1000, progress_bar=False)
        chains = []
        for key in jax.random.split(jax.random.key(0), 2):
            sampler.run(key)
            chains.append(Predictive(model, sampler.get_samples())(key)[total])
    stock, gaps = np.array(chains), []
    for point in np.quantile(stock, [0.1, 0.5, 0.9]):
        below = [(draws <= point).astype(float) for draws in (stock, ours)]
        error = np.sqrt(sum(each.var() / ess(each, "mean") for each in below))
        gaps.append((below[0].mean() - below[1].mean()) / error)
    return {
        f"{name}: median of stock NUTS": np.median(stock),
        f"{name}: median of ours": np.median(ours),
        f"{name}: largest gap, in Monte Carlo errors": np.abs(gaps).max(),
    }


def run(data: Path) -> Figures:
    """Tables of 2,000 concepts and five sources, fitted at their true size."""
    agreeing = pd.DataFrame(map(verdict, VERDICT_SEEDS)).sum()
    figures: Figures = {f"agree, of {len(VERDICT_SEEDS)}: {k}": n for k, n in agreeing.items()}
    for name in CASES:
        figures |= against_stock(name)
    return figures


if __name__ == "__main__":
    main(run)
