"""How often the intervals of fits with covariates hold the truth, on simulated tables."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

import synestimate as se
from benchmarks.harness import Figures, main

SEED, TABLES = 2, 40


class Scenario(NamedTuple):
    """`spread` is of the items' own effects; `pairing` lets half of them favour two lists."""

    total: int
    lists: int
    logit: float
    formula: str
    spread: float = 0.0
    response: float = 0.0
    pairing: float = 0.0


SCENARIOS = {
    "a normal covariate, 4 lists": Scenario(250, 4, -0.9, "~ size"),
    "a uniform covariate, 8 lists": Scenario(150, 8, -1.5, "~ distance"),
    "a category, 3 lists": Scenario(1000, 3, -0.6, "~ sex"),
    "a covariate and hidden spread, 4 lists": Scenario(250, 4, -0.9, "~ size", spread=0.8),
    "a category and trap shyness, 6 occasions": Scenario(
        300, 6, -1.0, "~ sex + seen_before - list", response=-0.7
    ),
}
DEPENDENT = {"a category, 4 dependent lists": Scenario(1500, 4, -1.0, "~ sex", pairing=1.0)}


def simulate(scenario: Scenario, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.Series]:
    """The seen items, and the sex of all."""
    total, lists, formula = scenario.total, scenario.lists, scenario.formula
    size, distance = rng.normal(size=total), rng.uniform(0, 20, total)
    female = rng.random(total) < 0.4
    effect = (
        0.7 * size * ("size" in formula)
        - 0.12 * (distance - 10) * ("distance" in formula)
        + 0.8 * (female - 0.4) * ("sex" in formula)
        + rng.normal(0, scenario.spread, total)
    )
    of_lists = scenario.logit + rng.normal(0, 0.4, lists) * ("- list" not in formula)
    side = scenario.pairing * rng.choice([-1, 1], total)
    listed = np.zeros((total, lists), int)
    for k in range(lists):
        logits = of_lists[k] + effect + side * (k < 2) + scenario.response * listed.any(axis=1)
        listed[:, k] = rng.random(total) < expit(logits)
    table = pd.DataFrame(listed).add_prefix("y")
    table = table.assign(size=size, distance=distance, sex=np.where(female, "f", "m"))
    return table[listed.any(axis=1)], table.sex


def trial(scenario: Scenario, seed: list[int], **options: Any) -> dict[str, float]:
    table, sexes = simulate(scenario, np.random.default_rng(seed))
    fit = se.fit(table, covariates=scenario.formula, draws=1000, progress=False, **options)
    row, truth = fit.summary().loc["items"], scenario.total
    low, high = np.log([row.lower / truth, row.upper / truth])
    found = {
        "covered": low <= 0 <= high,
        "error": row.estimate / truth - 1,
        "width": row.upper / row.lower,
        "score": high - low + 40 * (max(low, 0) + max(-high, 0)),
        "classes": fit.term_classes > 1,
    }
    if "sex" in scenario.formula:
        groups, sizes = fit.by_group("sex"), sexes.value_counts().sort_index().to_numpy()
        found["groups"] = ((groups.lower <= sizes) & (sizes <= groups.upper)).mean()
    return found


def line(trials: pd.DataFrame) -> str:
    groups = f", groups {trials.groups.mean():.1%}" if "groups" in trials else ""
    return (
        f"covers {trials.covered.sum()} of {len(trials)}{groups}; error "
        f"{trials.error.median():+.1%}; upper/lower {trials.width.median():.2f}; interval score "
        f"{trials.score.mean():.2f}; classes in {trials.classes.sum()}"
    )


def trials_of(scenarios: dict, tables: int, seed: int = SEED, **options: Any) -> dict:
    return {
        name: pd.DataFrame([trial(each, [seed, place, n], **options) for n in range(tables)])
        for place, (name, each) in enumerate(scenarios.items())
    }


def run(_: Path) -> Figures:
    """Coverage of 95% intervals with covariates."""
    found = trials_of(SCENARIOS, TABLES)
    found["all of these"] = pd.concat(found.values())
    found |= trials_of(DEPENDENT, TABLES // 4, SEED + 1)
    rivals = {name: SCENARIOS[name] for name in SCENARIOS if "hidden" in name} | DEPENDENT
    for name, trials in trials_of(rivals, TABLES // 2, SEED + 2, term_classes=1).items():
        found[f"Huggins's model on {name}"] = trials
    return {name: line(trials) for name, trials in found.items()}


if __name__ == "__main__":
    main(run)
