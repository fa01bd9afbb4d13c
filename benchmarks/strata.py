"""Pooled strata against separate fits, on simulated thin strata and on two real tables."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

import synestimate as se
from benchmarks.harness import Figures, main, timed


class Scenario(NamedTuple):
    """`ease` and `own` are the spreads of a stratum's logits: for all lists, and for each."""

    concepts: bool
    ease: float
    own: float
    replicates: int
    strata: int = 12
    size: int = 40


SCENARIOS = {
    "capture, alike": Scenario(False, 0, 0, 15),
    "capture, differing": Scenario(False, 0.6, 0.4, 15),
    "terminology, very thin": Scenario(True, 0.3, 0.2, 15, strata=40, size=6),
    "terminology, alike": Scenario(True, 0, 0, 30, size=20),
    "terminology, differing": Scenario(True, 0.6, 0.4, 30, size=20),
}
REAL = {"scotland_pwid": ["Region", "Gender", "Age"], "spina_bifida_ny": "eth"}
_LISTS = (-0.6, -1.0, -1.2, -1.6)
# Of the log sizes of strata, and of the logits of a capture table's items.
_SIZE_SPREAD, _ITEM_SPREAD, _GAMMA = 0.5, 0.5, 0.45
_QUICK: dict[str, Any] = {"progress": False, "workers": 1, "draws": 1000}


def simulated(scenario: Scenario, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """What is seen, and the true pairs or items of each stratum."""
    rng, count = np.random.default_rng(seed), scenario.strata
    sizes = np.ceil(scenario.size * rng.lognormal(0, _SIZE_SPREAD, count)).astype(int)
    logits = rng.normal(0, scenario.ease, (count, 1)) + rng.normal(_LISTS, scenario.own, (count, 4))
    terms = rng.geometric(_GAMMA if scenario.concepts else 1, sizes.sum())
    unit = np.arange(sizes.sum()).repeat(terms)
    stratum = np.arange(count).repeat(sizes)[unit]
    ease = rng.normal(0, _ITEM_SPREAD * (not scenario.concepts), (len(unit), 1))
    listed = rng.random((len(unit), 4)) < expit(logits[stratum] + ease)
    table = pd.DataFrame(listed.astype(int), columns=list("abcd")).assign(part=stratum.astype(str))
    table = table.assign(concept=unit) if scenario.concepts else table
    return table[listed.any(axis=1)], table.part.value_counts()


def outcomes(scenario: Scenario, seed: int, pool: bool) -> Iterator[dict[str, Any]]:
    """A row for the total and one for each stratum. One without an estimate has what is seen."""
    table, truth = simulated(scenario, seed)
    result = se.fit(table, strata="part", pool=pool, seed=seed, as_is="all", **_QUICK)
    total = result.main_total
    views = {"": (result.summary(), result.by_stratum())}
    if scenario.concepts:
        views[", answer"] = result.answer(), result.answer_by_stratum()
    for view, (sums, parts) in views.items():
        yield {"of": f"total{view}", "truth": truth.sum(), **sums.loc[total]}
        for name, row in parts.iterrows():
            yield {"of": f"strata{view}", "truth": truth[name], **row.fillna(row.observed)}


def scores(rows: pd.DataFrame) -> dict[str, str]:
    rows = rows.assign(
        error=np.log(rows.estimate / rows.truth), held=rows.truth.between(rows.lower, rows.upper)
    )
    return {
        str(of): f"bias {np.expm1(part.error.mean()):+.1%}, "
        f"error {np.sqrt((part.error**2).mean()):.3f}, covers {part.held.sum()} of {len(part)}, "
        f"upper/lower {(part.upper / part.lower).median():.2f}"
        for of, part in rows.groupby("of", sort=False)
    }


def simulations(name: str, scenario: Scenario, pool: bool) -> Figures:
    with timed() as elapsed:
        rows = [
            row for seed in range(scenario.replicates) for row in outcomes(scenario, seed, pool)
        ]
    label = f"{name}, {'pooled' if pool else 'separate'}"
    figures: Figures = {f"{label}: {of}": x for of, x in scores(pd.DataFrame(rows)).items()}
    return figures | {f"{label}: CPU s a table": elapsed.cpu / scenario.replicates}


def real_tables(data: Path) -> Figures:
    figures: Figures = {}
    for name, columns in REAL.items():
        path = data / "capture" / "more" / f"{name}.csv"
        results: dict[str, Any] = {
            "pooled": se.fit(path, strata=columns, pool=True, progress=False),
            "separate": se.fit(path, strata=columns, pool=False, progress=False),
            "without strata": se.fit(path, exclude=columns, progress=False),
        }
        for how, result in results.items():
            row = result.summary().loc["items"]
            figures[f"{name}, {how}"] = (
                f"{row.estimate:,.0f} ({row.lower:,.0f} to {row.upper:,.0f})"
            )
    return figures


def run(data: Path) -> Figures:
    """Errors are the root mean square of log(estimate / truth), and intervals are 95% ones."""
    figures = real_tables(data)
    for name, scenario in SCENARIOS.items():
        figures |= simulations(name, scenario, True) | simulations(name, scenario, False)
    return figures


if __name__ == "__main__":
    main(run)
