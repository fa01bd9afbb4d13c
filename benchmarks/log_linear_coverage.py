"""How often the log-linear intervals hold the truth, and the warnings come, on simulated tables."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

import synestimate as se
from benchmarks.harness import Figures, main

TABLES, BOOTSTRAPPED, REPLICATES = 200, 50, 200
Maker = Callable[[np.random.Generator], np.ndarray]


def dependent(lists: int, total: int, share: float, rng: np.random.Generator) -> np.ndarray:
    """A log-linear population in which that share of the pairs of lists interact."""
    patterns = np.arange(1 << lists)[:, None] >> np.arange(lists) & 1
    first, second = np.triu_indices(lists, 1)
    interactions = rng.normal(0, 0.6, len(first)) * (rng.random(len(first)) < share)
    logs = patterns @ rng.normal(-1.4, 0.4, lists)
    logs += patterns[:, first] * patterns[:, second] @ interactions
    return patterns.repeat(rng.multinomial(total, softmax(logs)), axis=0)


def unequal(lists: int, total: int, rng: np.random.Generator) -> np.ndarray:
    """Each item has a normal shift of its logits, with a standard deviation of 1."""
    chances = expit(rng.normal(-1.4, 0.4, lists) + rng.normal(0, 1, (total, 1)))
    return (rng.random(chances.shape) < chances).astype(int)


SCENARIOS: dict[str, Maker] = {
    "Independent, 4 lists, 1,000": partial(dependent, 4, 1000, 0),
    "Dependent, 3 lists, 1,000": partial(dependent, 3, 1000, 0.5),
    "Dependent, 4 lists, 3,000": partial(dependent, 4, 3000, 0.4),
    "Dependent, 6 lists, 1,000": partial(dependent, 6, 1000, 0.25),
    "Unequal items, 4 lists, 1,000": partial(unequal, 4, 1000),
    "Unequal items, 7 lists, 300": partial(unequal, 7, 300),
}


def one_table(make: Maker, seed: int) -> dict[str, float]:
    listed = make(np.random.default_rng([2, seed]))
    resampled = seed < BOOTSTRAPPED and listed.shape[1] == 3
    fit = se.log_linear(
        listed[listed.any(axis=1)], bootstrap=REPLICATES * resampled, workers=1, progress=False
    )
    codes = {each.code for each in fit.warnings}
    row = {code: float(code in codes) for code in ("log_linear_misfit", "heterogeneity_ignored")}
    for kind in ("profile", "models", *["bootstrap"] * resampled):
        lower, upper = fit.limits(0.95, kind)
        row |= {f"{kind} covers": lower <= len(listed) <= upper, f"{kind} width": upper / lower}
    return row


def run(data: Path) -> Figures:
    """Shares of tables, and the median of upper over lower."""
    figures: Figures = {}
    for name, make in SCENARIOS.items():
        rows = pd.DataFrame([one_table(make, seed) for seed in range(TABLES)], dtype=float)
        for column, values in rows.items():
            figure = values.median() if str(column).endswith("width") else values.mean()
            figures[f"{name}: {column}"] = round(figure, 3)
    return figures


if __name__ == "__main__":
    main(run)
